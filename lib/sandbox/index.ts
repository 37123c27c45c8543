export type { ImageBehavior } from './images';
export { Sandbox, type SandboxNamespace } from './sandbox';
export { startSandbox, type RunningSandbox, type SandboxOptions } from './start';
export type { PolicyRule, SandboxUser, UserOptions } from './users';
