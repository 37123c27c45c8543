import type { IConstruct } from 'constructs';
import { KeelsonError, messageOf } from '../lib/model/errors';

export function invalid(message: string): KeelsonError {
  return new KeelsonError('InvalidInput', message);
}

/** Runs some work of a construct. A failure is reported with the construct's path before its message. */
export function inConstruct<T>(construct: IConstruct, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!KeelsonError.is(error)) throw error;
    throw new KeelsonError(error.code, `${construct.node.path}: ${messageOf(error)}`, { cause: error });
  }
}
