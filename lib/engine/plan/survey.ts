import { KeelsonError } from '../../model/errors';
import { isGeneratedFrom, randomName } from '../../model/random-name';
import { identityOf, type KubeObject, type ObjectRef } from '../../model/object';
import type { Kind } from '../input/kinds';
import type { Target } from '../input/targets';
import { readLive, type LiveObjects, type Located } from '../live/read';
import type { Entry } from '../record/format';
import type { Planning } from './context';
import type { Leftover, Step } from './step';

/** The declared objects and the inventory, each beside what the cluster has. */
export interface Survey {
  readonly steps: readonly Step[];
  readonly leftovers: readonly Leftover[];
}

interface Listed {
  readonly id: string;
  readonly ref: ObjectRef;
  readonly entry: Entry;
  readonly kind: Kind;
}

/** A kind that was not served when its object entered the inventory was taken for namespaced. */
async function inventoryOf({ record, kinds }: Planning): Promise<Map<string, Listed>> {
  const listed = await Promise.all(
    (record?.inventory ?? []).map(async (entry) => {
      const kind = await kinds.resolve(entry);
      const ref = { apiVersion: entry.apiVersion, kind: entry.kind, name: entry.name, namespace: entry.namespace };
      if (kind.served?.namespaced === false) ref.namespace = undefined;
      return { id: identityOf(ref), ref, entry, kind };
    }),
  );
  return new Map(listed.map((item) => [item.id, item]));
}

function named(target: Target, name: string): Pick<Located, 'id' | 'ref'> {
  const ref = { ...target.ref, name };
  return { id: identityOf(ref), ref };
}

const objectIn = (live: LiveObjects, id: string): KubeObject | undefined => {
  const found = live.get(id);
  return KeelsonError.is(found) ? undefined : found;
};

function leftoverOf({ id, ref, entry, kind }: Listed, live: LiveObjects): Leftover {
  const found = live.get(id);
  const error = kind.error ?? (KeelsonError.is(found) ? found : undefined);
  const base = { id, ref, entry, resource: kind.served, live: objectIn(live, id) };
  if (error) return { ...base, fate: 'unknown', note: `it could not be read: ${error.message}` };
  if (!kind.served) return { ...base, fate: 'keep', note: 'the cluster does not serve its kind now' };
  return { ...base, fate: base.live ? 'delete' : 'forget' };
}

export async function survey(
  planning: Planning,
  targets: readonly Target[],
  isSelected: (target: Target) => boolean,
): Promise<Survey> {
  const { stack, record } = planning;
  const inventory = await inventoryOf(planning);
  const slots = new Map([...inventory.values()].map(({ entry }) => [entry.slot, entry.name]));
  const taken = new Set(slots.values());
  function freshName({ id }: Target, prefix: string, unusable?: string): string {
    const earlier = stack.generated.get(id);
    const name =
      earlier && earlier !== unusable && isGeneratedFrom(prefix, earlier) ? earlier : randomName(prefix, taken);
    stack.generated.set(id, name);
    return name;
  }
  const placed = targets.map((target) => {
    const { generateName: prefix, id, ref } = target;
    if (prefix === undefined) return { target, id, ref };
    const name = slots.get(id);
    return { target, ...named(target, name && isGeneratedFrom(prefix, name) ? name : freshName(target, prefix)) };
  });

  const wanted = new Map<string, Located>();
  for (const { id, ref, kind } of inventory.values())
    if (kind.served) wanted.set(id, { id, ref, resource: kind.served });
  for (const { id, ref, target } of placed)
    if (target.kind.served) wanted.set(id, { id, ref, resource: target.kind.served });
  const live = await readLive(
    stack.cluster,
    [...wanted.values()],
    record || planning.purpose === 'diff' ? stack.selector : undefined,
  );

  const steps = placed.map(({ target, ...known }): Step => {
    const seen = objectIn(live, known.id);
    // A generated name is given up where its object is going, or has become someone else's.
    const givenUp = target.generateName !== undefined && seen && (seen.metadata.deletionTimestamp || !stack.owns(seen));
    const { id, ref } = givenUp ? named(target, freshName(target, target.generateName, known.ref.name)) : known;
    const object = objectIn(live, id);
    const found = live.get(id);
    const error = target.kind.error ?? (KeelsonError.is(found) ? found : undefined);
    const terminating = object?.metadata.deletionTimestamp ? object : undefined;
    const entry = inventory.get(id)?.entry;
    inventory.delete(id);
    return {
      id,
      ref,
      resource: target.kind.resource,
      target,
      entry,
      live: terminating ? undefined : object,
      terminating,
      uid: terminating ? undefined : object?.metadata.uid,
      selected: isSelected(target),
      work: error ? 'blocked' : 'none',
      note: error && `it could not be read: ${error.message}`,
      frozen: target.directives.createOnly,
      owners: [],
      awaits: [],
      place: target.place,
    };
  });
  return { steps, leftovers: [...inventory.values()].map((listed) => leftoverOf(listed, live)) };
}
