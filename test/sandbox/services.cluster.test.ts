import { sharedSandbox, testNamespace } from 'keelson/testing';
import { Cluster, Resources } from '../../lib/cluster';
import { eventually } from '../support/eventually';
import { condition, READY, workbench } from './workloads';

const CLAIM = 'PersistentVolumeClaim';
const claim = (extra = {}) => ({
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...extra },
});
const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];

test.concurrent('a LoadBalancer Service gets an address on loopback', async () => {
  const { add, becomes } = await workbench();
  await add('Service', 'web', { spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } });
  await becomes('Service', 'web', { status: { loadBalancer: { ingress: [{ ip: expect.stringMatching(/^127\./) }] } } });
});

test.concurrent('a claim is provisioned, expanded and reclaimed', async () => {
  const { add, becomes, get, patch, remove } = await workbench();
  await add(CLAIM, 'data', claim());
  const { spec } = await becomes(CLAIM, 'data', { status: { phase: 'Bound', capacity: { storage: '1Gi' } } });
  await patch(CLAIM, 'data', { spec: { resources: { requests: { storage: '2Gi' } } } });
  await becomes(CLAIM, 'data', { status: { capacity: { storage: '2Gi' } } });
  await remove(CLAIM, 'data');
  await eventually(async () => expect(await get('PersistentVolume', spec.volumeName)).toBeUndefined());
});

test.concurrent("a Pod waits for its claim, and is the first consumer that the claim's class waits for", async () => {
  const { add, addPod, get, podBecomes, namespace } = await workbench();
  const storageClass = { provisioner: 'example.com/disk', volumeBindingMode: 'WaitForFirstConsumer' };
  await add('storage.k8s.io/v1/StorageClass', namespace, storageClass);
  await addPod({ volumes });
  await podBecomes({ conditions: condition({ message: expect.stringContaining('claim "data" not found') }) });
  await add(CLAIM, 'data', claim({ storageClassName: namespace }));
  await podBecomes(READY);
  expect((await get(CLAIM, 'data')).status.phase).toBe('Bound');
});

test.concurrent('a claim of an unknown class makes its Pod unschedulable', async () => {
  const { add, addPod, get, podBecomes } = await workbench();
  await add(CLAIM, 'data', claim({ storageClassName: 'unknown' }));
  await addPod({ volumes });
  await podBecomes({ conditions: condition({ message: expect.stringContaining('unbound immediate') }) });
  expect((await get(CLAIM, 'data')).status.phase).toBe('Pending');
});

test('a user has the rights that were asked for, at once, and no others', async () => {
  const { createUser, namespace } = await testNamespace();
  const reader = Cluster.connect(await createUser([{ apiGroups: [''], resources: ['secrets'], verbs: ['list'] }]));
  expect(reader.namespace).toBe(namespace);
  expect((await reader.list(Resources.secrets, { namespace })).items).toEqual([]);
  await expect(reader.list(Resources.secrets, { namespace: 'default' })).rejects.toMatchObject({ status: 403 });
  const nobody = Cluster.connect(await sharedSandbox().createUser());
  await expect(nobody.list(Resources.secrets, { namespace })).rejects.toMatchObject({ status: 403 });
});

test('Ünruly / NAMES -- become namespaces', async () => {
  const { namespace, cluster } = await testNamespace();
  expect(namespace).toMatch(/^nruly-names-become-names-[\da-f]{8}$/);
  expect(await cluster.get(Resources.namespaces, { name: namespace })).toBeDefined();
});
