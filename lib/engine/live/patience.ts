import { ApiError, backoffMs, pause } from '../../cluster';
import type { Deadline } from '../wait/deadline';

// How long the server's caches get to notice a prerequisite that was just written.
const PROPAGATION_MS = 10_000;
// How long someone else's webhook gets to come up. One of the stack's own gets all the time that the run has.
const WEBHOOK_MS = 60_000;

export interface Patience {
  readonly deadline: Deadline;
  /** Whether webhooks are among what is being written. */
  readonly ownWebhooks?: boolean;
  /** Whether something that was just written may lift the refusal. */
  readonly passes?: (error: ApiError) => boolean;
  readonly onWait?: (message: string) => void;
  readonly signal?: AbortSignal;
}

/** Tries again while a refusal is one that passes: a webhook is starting, or a prerequisite has only just landed. */
export async function patiently<T>(work: () => Promise<T>, patience: Patience): Promise<T> {
  const { deadline, ownWebhooks, passes, onWait, signal } = patience;
  const webhookMs = ownWebhooks ? Infinity : WEBHOOK_MS;
  let since: number | undefined;
  for (let attempt = 0; ; attempt += 1) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const patienceMs = error.webhookDown ? webhookMs : passes?.(error) ? PROPAGATION_MS : 0;
      since ??= performance.now();
      if (performance.now() - since >= patienceMs || deadline.passed) throw error;
      if (attempt === 2) onWait?.(error.message);
      await pause(backoffMs(attempt), signal);
    }
  }
}
