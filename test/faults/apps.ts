import { randomBytes } from 'node:crypto';
import { configMap, deployment, job, object, ownedBy } from '../support/objects';

const worker = object('v1', 'ConfigMap', '', { metadata: { generateName: 'worker-' } });
const web = deployment('web', { container: { envFrom: [{ configMapRef: { name: 'settings' } }] } });
const migration = (version) => job('migrate', { image: `migrate:${version}`, spec: { ttlSecondsAfterFinished: 0 } });

function shop({ level, edition, workers, extras }) {
  const frozen = configMap('frozen', { edition }, { immutable: true });
  const note = ownedBy(configMap('note'), frozen);
  return [configMap('settings', { level }), web, frozen, note, ...Array(workers).fill(worker), ...extras];
}

/** From `first` to `second`, an owner is replaced, config changes, a Job runs, a name is generated and `old` goes. */
export const SHOP = {
  options: { wait: true, replace: ['ConfigMap/frozen'] },
  first: shop({ level: '1', edition: '1', workers: 1, extras: [configMap('old'), migration(1)] }),
  second: shop({ level: '2', edition: '2', workers: 2, extras: [migration(2)] }),
  other: shop({ level: '2', edition: '1', workers: 1, extras: [configMap('extra')] }),
};

export const SMALL = {
  options: {},
  first: [configMap('settings', { level: '1' }), worker],
  second: [configMap('settings', { level: '2' })],
  other: [configMap('settings', { level: '3' }), configMap('extra')],
};

const noise = (bytes) => randomBytes(bytes).toString('base64');
const bulk = ['a', 'b'].map((name) => object('v1', 'ConfigMap', name, { binaryData: { noise: noise(480_000) } }));

/** Neither its record, for the length of the project's name, nor its first revision fits in one Secret. */
export const BULKY = {
  ...SMALL,
  options: { project: noise(950_000), historyLimit: 1 },
  first: [...SMALL.first, ...bulk],
};

const nameOf = ({ metadata }) => metadata.generateName ?? metadata.name;
const contents = (configMaps) => configMaps.map((one) => `${nameOf(one)} ${JSON.stringify(one.data)}`).toSorted();

/** The cluster and the inventory hold what is declared, and no more. */
export async function expectDeployed(stack, declared) {
  const ofKind = (kind) => declared.filter((manifest) => manifest.kind === kind);
  const configMaps = (await stack.list(worker)).filter((one) => !/^(kube-root|worker-other)/.test(one.metadata.name));
  const deployments = await stack.list(web);
  expect(contents(configMaps)).toEqual(contents(ofKind('ConfigMap')));
  expect(deployments.map(nameOf)).toEqual(ofKind('Deployment').map(nameOf));
  const [frozen, note] = ['frozen', 'note'].map((name) => configMaps.find((one) => nameOf(one) === name));
  if (note) expect(note.metadata.ownerReferences.map(({ uid }) => uid)).toEqual([frozen.metadata.uid]);

  const listed = [...configMaps, ...deployments, ...ofKind('Job'), ...ofKind('Namespace')];
  const record = await stack.record();
  expect(record && (await stack.inventory())).toEqual(
    declared.length > 0 ? listed.map(({ kind, metadata }) => `${kind}/${metadata.name}`).toSorted() : undefined,
  );
  await stack.expectTidy();
}
