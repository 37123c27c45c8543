export { generateConstructs } from './crds';
export type { GeneratedFile } from './syntax';
