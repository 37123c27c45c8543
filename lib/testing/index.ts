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
