import { ignoring, Resources } from '../../cluster';
import { refOf } from '../../model/object';
import type { Stack } from '../stack';
import type { StackRecord } from './format';
import type { Saved } from './store';

export interface Loaded {
  readonly saved: Saved | undefined;
  readonly record: StackRecord | undefined;
}

/** A first run that was cut off may have made the stack's own namespace, and no record in it yet. */
export async function loadRecord(stack: Stack): Promise<Loaded> {
  const saved = await stack.store.load();
  if (saved) return { saved, record: saved.record };
  const namespace = await stack.cluster.get(Resources.namespaces, { name: stack.namespace }).catch(ignoring(403));
  const ours = namespace && stack.owns(namespace) && !namespace.metadata.deletionTimestamp;
  return { saved, record: ours ? { inventory: [refOf(namespace)], revisions: [] } : undefined };
}
