import { FIELD_MANAGER } from '../cluster';
import { baselineKey, type Declaration } from '../merge';
import { invalid } from './subject';

/** Under whose name fields are written, and where they are remembered. */
export type Writer = Pick<Declaration, 'fieldManager' | 'baselineKey'>;

// The name ends the key of an annotation, whose last part has 63 characters at most.
const NAME = /^[a-z\d]([a-z\d-]{0,52}[a-z\d])?$/;

export function checkedName(name: string | undefined): string {
  if (name === undefined)
    throw invalid('Name your program, as in connect({ writer: "backup" }): what it declares is kept under that name.');
  if (typeof name === 'string' && NAME.test(name)) return name;
  throw invalid(`"${name}" cannot name a writer: use up to 54 lower-case letters, digits and hyphens.`);
}

export function threeWay(name: string): Writer {
  return { fieldManager: `${FIELD_MANAGER}.${name}`, baselineKey: baselineKey(name) };
}

/** A manager of its own: where a baseline is missing, a merge takes all of its manager's fields for declared. */
export function withoutBaseline(name = 'script'): Writer {
  return { fieldManager: `${FIELD_MANAGER}.${name}.patch`, baselineKey: undefined };
}

export function writerOf(name: string | undefined, baseline = true): Writer {
  return baseline ? threeWay(checkedName(name)) : withoutBaseline(name);
}
