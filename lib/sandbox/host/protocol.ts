import type { Login } from '../files';

/** The host process's one argument, as JSON. */
export interface HostOrder {
  readonly directory: string;
  readonly binaries: string;
  readonly apiServerFlags: readonly string[];
}

/** What the host tells its parent: that the sandbox is ready, or why it is about to end. */
export type HostReport = Login | { readonly failure: string };
