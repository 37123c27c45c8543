export { startSandbox } from '../sandbox';
export type {
  ImageBehavior,
  PolicyRule,
  RunningSandbox,
  Sandbox,
  SandboxNamespace,
  SandboxOptions,
  SandboxUser,
  UserOptions,
} from '../sandbox';
export { sharedSandbox, testNamespace } from './shared-sandbox';
export { findContainer, findObject, type ObjectSource, type Selected } from './find';
export { matchers, type KeelsonMatchers, type Subset } from './matchers';
export { synthSnapshot } from './snapshot';
