import type { KubeObject } from '../../model/object';
import { conditionOf, describeCondition } from '../conditions';
import { behind, observedIn } from '../generation';
import { current, inProgress, unverified } from '../reader';
import type { StatusResult } from '../types';

export function readCustom(object: KubeObject): StatusResult {
  const ready = conditionOf(object, 'Ready');
  const stale = behind(object, ready?.observed ?? observedIn(object.status));
  if (stale || !ready) return stale ?? unverified('It reports no status');
  return (ready.status === 'True' ? current : inProgress)(describeCondition(ready));
}
