export { loadProject, loadValidations } from './load';
export type { Project, StackConfig, StackTarget, ValidationConfig } from './project';
export { resolveStacks, type StackChoice } from './stacks';
