import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats assertions until they hold, and fails with the last failure if they never do. */
export async function eventually<T>(check: () => T | Promise<T>, patienceMs = 60_000): Promise<T> {
  for (const deadline = Date.now() + patienceMs; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
