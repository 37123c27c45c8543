import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { KeelsonError } from '../model/errors';
import { isFields, itemsAt, valueAt, withValueAt } from '../model/json';
import { identityOf, refOf, type KubeObject } from '../model/object';
import { isSecret } from '../model/secrets';

// The same for every value: a digest would give a weak password away, and a generated one would break the snapshot.
const MASK = '(hidden)';
const LAST_APPLIED = ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'];

function unpacked(object: KubeObject): KubeObject[] {
  return object.kind === 'List' ? (itemsAt(object, 'items') as KubeObject[]).flatMap(unpacked) : [object];
}

/** Every object beneath a construct. It skips cdk8s's dependency sort, whose time can be exponential. */
export function synthObjects(scope: IConstruct): KubeObject[] {
  const constructs = scope.node.findAll();
  const problems = constructs.flatMap(({ node }) => node.validate().map((problem) => `${node.path}: ${problem}`));
  if (problems.length > 0) throw new KeelsonError('SynthFailed', problems.join('\n'));
  return constructs.filter((construct) => ApiObject.isApiObject(construct)).flatMap((o) => unpacked(o.toJson()));
}

export function masked(object: KubeObject): KubeObject {
  if (!isSecret(object)) return object;
  return [['data'], ['stringData'], LAST_APPLIED].reduce((secret, path) => {
    const value = valueAt(secret, ...path);
    if (value == null) return secret;
    const mask = isFields(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, MASK])) : MASK;
    return withValueAt(secret, path, mask);
  }, object);
}

/**
 * The manifests of an app, a chart or any construct, for `toMatchSnapshot`. They are sorted by kind, namespace and
 * name, so that moving code does not change the snapshot, and the values of Secrets are masked. Nothing is written.
 */
export function synthSnapshot(scope: IConstruct): KubeObject[] {
  return synthObjects(scope)
    .map((object) => ({ key: identityOf(refOf(object)), object }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ object }) => masked(object));
}
