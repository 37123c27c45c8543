export { deploy, destroy, diff, rollback } from './commands';
export { dependencyGraph, type DependencyGraph } from './dependency-graph';
export { PlanError, RunError } from './events';
export type { ChainLink, Failure, Outcome, RunEvent, RunResult } from './events';
export { history, listStacks, type StackSummary } from './history';
export type * from './options';
export type { Action, Change, Plan, Remark, StackAddress } from './plan/plan';
export type { Revision } from './record/format';
export { stackStatus, watchStackStatus, type ObjectStatus, type StackStatus, type StatusOptions } from './status';
