import { pause } from '../cluster';
import { KeelsonError } from '../model/errors';

const INTERVAL_MS = 25;
const PATIENCE_MS = 120_000;

/** Asks until the answer is truthy. `what` completes "Gave up waiting for". */
export async function poll(what: string, ask: () => Promise<unknown>, signal?: AbortSignal): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !(await ask()); await pause(INTERVAL_MS, signal)) {
    if (Date.now() > deadline) throw new KeelsonError('Sandbox', `Gave up waiting for ${what}.`);
  }
}
