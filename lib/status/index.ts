export { assess, readStatus } from './assess';
export { jobOutcome } from './built-in/job';
export { stuckPods } from './built-in/stateful-set';
export { culpritChain } from './children';
export type * from './types';
export { defineReader } from './user-reader';
export { parseWaitFor, type WaitFor } from './wait-for';
