import type { Kinds } from '../input/kinds';
import type { Consents } from '../options';
import type { StackRecord } from '../record/format';
import type { Stack } from '../stack';
import type { Findings } from './plan';

export type Purpose = 'diff' | 'deploy' | 'rollback' | 'destroy';

/** What every stage of planning has at hand. */
export interface Planning {
  readonly stack: Stack;
  readonly purpose: Purpose;
  readonly consents: Consents;
  readonly kinds: Kinds;
  readonly record: StackRecord | undefined;
  readonly findings: Findings;
}
