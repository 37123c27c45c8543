import { FIELD_MANAGER } from '../../cluster';
import { baselineKey, liveFingerprint, readBaseline, type Declaration, type Merged } from '../../merge';
import { PREFIX } from '../../model/annotations';
import { digest } from '../../model/digest';
import { itemsAt, own, withValueAt } from '../../model/json';
import type { KubeObject, OwnerReference } from '../../model/object';
import { withKeptValues } from '../input/secret-values';
import type { Planning } from './context';
import type { Step } from './step';

export const STAMP_PATH = ['spec', 'template', 'metadata', 'annotations', `${PREFIX}config-revision`];

/** Stands, while planning, for the UID of an owner that the run will create. */
export const PENDING_UID = '(known after it is created)';

function ownerReferences({ owners }: Step): OwnerReference[] {
  return owners.flatMap(({ declared: { apiVersion, kind, controller, blockOwnerDeletion }, owner: { ref, uid } }) =>
    uid === undefined ? [] : { apiVersion, kind, name: ref.name, uid, controller, blockOwnerDeletion },
  );
}

/** Of a create-only object that exists, only what tells Keelson how to treat it. */
function policiesOf({ apiVersion, kind, metadata: { name, namespace, annotations = {} } }: KubeObject): KubeObject {
  const policies = Object.entries(annotations).filter(([key]) => key.startsWith(PREFIX));
  return { apiVersion, kind, metadata: { name, namespace, annotations: Object.fromEntries(policies) } };
}

/** The manifest with all that the engine adds to it. */
function desiredObject({ stack }: Planning, step: Step, live: KubeObject | undefined): KubeObject {
  const { directives } = step.target;
  const { name, namespace } = step.ref;
  let object: KubeObject = { ...step.target.object, metadata: { ...step.target.object.metadata, name, namespace } };
  object = withKeptValues(object, directives, live ?? step.live);
  if (step.stamp !== undefined) object = withValueAt(object, STAMP_PATH, String(step.stamp));
  if (live && directives.createOnly) object = policiesOf(object);
  const references = [...itemsAt(object, 'metadata', 'ownerReferences'), ...ownerReferences(step)];
  return stack.mark(references.length > 0 ? withValueAt(object, ['metadata', 'ownerReferences'], references) : object);
}

export async function declarationOf(
  planning: Planning,
  step: Step,
  live: KubeObject | undefined,
): Promise<Declaration> {
  const { createOnly, createOnlyFields } = step.target.directives;
  const frozen = live !== undefined && createOnly;
  return {
    shape: await planning.kinds.shapeOf(step.resource),
    object: desiredObject(planning, step, live),
    fieldManager: FIELD_MANAGER,
    baselineKey: frozen ? undefined : baselineKey(),
    held: step.autoscaled ? [...createOnlyFields, ['spec', 'replicas']] : createOnlyFields,
    overflow: step.entry?.baseline,
    adopt: step.adoptedFrom !== undefined && !frozen,
  };
}

export function desiredFingerprintOf(step: Step): string {
  const { fingerprint } = step.target;
  if (step.owners.length === 0 && step.stamp === undefined) return fingerprint;
  return digest(JSON.stringify([fingerprint, ownerReferences(step), step.stamp]));
}

export function declaredBy({ object, fields }: Merged): Step['declared'] {
  return { fields, overflows: own(object.metadata.annotations, baselineKey()) === undefined };
}

export function storedFingerprintOf(live: KubeObject, overflow: Declaration['overflow']): string | undefined {
  const fields = readBaseline(live, baselineKey())?.fields ?? overflow;
  return fields === undefined ? undefined : liveFingerprint(live, fields);
}

/** Whether neither what is declared nor what the server made of it has changed since the last write. */
export function isAsRecorded(step: Step): boolean {
  const { entry, live } = step;
  if (!live || !entry?.stored || entry.desired !== desiredFingerprintOf(step)) return false;
  return entry.stored === storedFingerprintOf(live, entry.baseline);
}
