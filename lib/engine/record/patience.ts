import { patiently } from '../live/patience';
import type { Stack } from '../stack';
import type { Deadline } from '../wait/deadline';

export type Patient = <T>(write: () => Promise<T>) => Promise<T>;

/** The lock and the record pass through admission webhooks too, and must outlast one that is starting. */
export function patientFor(stack: Stack, deadline: Deadline): Patient {
  const onWait = (cause: string) => stack.emit({ type: 'warning', message: `Waiting for a webhook: ${cause}` });
  return (write) => patiently(write, { deadline, onWait, signal: stack.options.signal });
}
