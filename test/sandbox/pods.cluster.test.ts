import { execFileSync } from 'node:child_process';
import { sharedSandbox } from 'keelson/testing';
import { eventually } from '../support/eventually';
import { app, condition, READY, template, workbench } from './workloads';

const selector = { matchLabels: { app: 'a' } };
const waiting = (reason, more = {}) => ({ containerStatuses: [{ state: { waiting: { reason, ...more } } }] });

test.concurrent.each([
  ['Deployment', { replicas: 3 }, { availableReplicas: 3 }],
  ['StatefulSet', { replicas: 3 }, { readyReplicas: 3 }],
  ['DaemonSet', {}, { desiredNumberScheduled: 1, numberAvailable: 1 }],
])('a %s becomes ready, and rolls', async (kind, spec, status) => {
  const { add, becomes, patch, warnings } = await workbench();
  const type = `apps/v1/${kind}`;
  await add(type, 'a', { spec: { ...spec, selector, template: template() } });
  await becomes(type, 'a', { status });
  await patch(type, 'a', { spec: { template: template({ containers: [app({ image: 'app:2' })] }) } });
  const updated = kind === 'DaemonSet' ? { updatedNumberScheduled: 1 } : { replicas: 3, updatedReplicas: 3 };
  await becomes(type, 'a', { status: { ...status, ...updated, observedGeneration: 2 } });
  expect(await warnings()).toEqual([]);
});

test.concurrent.each([
  ['Never', 'healthy', 'Complete'],
  ['OnFailure', 'healthy', 'Complete'],
  ['Never', 'crash', 'Failed'],
  ['OnFailure', 'crash', 'Failed'],
])('a Job that restarts %s with a %s image ends as %s', async (restartPolicy, outcome, type) => {
  const { add, becomes, setImage } = await workbench();
  setImage('app:1', { outcome });
  await add('batch/v1/Job', 'a', { spec: { backoffLimit: 0, template: template({ restartPolicy }) } });
  const job = await becomes('batch/v1/Job', 'a', { status: { conditions: condition({ type, status: 'True' }) } });
  expect(job.status.succeeded).toBe(type === 'Complete' ? 1 : undefined);
});

test.concurrent('a crashing container backs off, has logs, and recovers when its image is mended', async () => {
  const { addPod, podBecomes, setImage, logs, warnings } = await workbench();
  setImage('app:1', { outcome: 'crash', exitCode: 3, logs: 'one\ntwo\nthree\n' });
  await addPod();
  const pod = await podBecomes({ phase: 'Running', ...waiting('CrashLoopBackOff') });
  expect(pod.status.containerStatuses[0].restartCount).toBeGreaterThan(0);
  expect(pod.status.containerStatuses[0].lastState.terminated).toMatchObject({ exitCode: 3, reason: 'Error' });
  expect(await logs({ previous: true, tailLines: 2 })).toBe('two\nthree\n');
  expect(await logs({ limitBytes: 2 })).toBe('on');
  expect(await warnings()).toEqual(['BackOff: Back-off restarting failed container app']);
  setImage('app:1', {});
  await podBecomes(READY);
});

test.concurrent('an image that cannot be pulled leaves the Pod pending, without logs', async () => {
  const { addPod, podBecomes, setImage, logs, warnings } = await workbench();
  setImage('app:1', { outcome: 'pull-error' });
  await addPod();
  await podBecomes({ phase: 'Pending', ...waiting('ImagePullBackOff') });
  expect(await warnings()).toContainEqual(expect.stringContaining('Failed: Failed to pull image "app:1"'));
  await expect(logs()).rejects.toThrow('is waiting to start');
});

test.concurrent('a healthy container says in its logs that it is simulated', async () => {
  const { addPod, podBecomes, logs } = await workbench();
  await addPod();
  await podBecomes(READY);
  expect(await logs()).toContain('simulated');
  await expect(logs({ previous: true })).rejects.toThrow('previous terminated container "app" in pod "pod" not found');
});

test.concurrent("a namespace's behavior beats the sandbox's, and stays in the namespace", async () => {
  const [own, other] = [await workbench(), await workbench()];
  const image = `${own.namespace}:1`;
  own.setImage(image, {});
  sharedSandbox().setImage(image, { outcome: 'pull-error' });
  for (const { addPod } of [own, other]) await addPod({ containers: [app({ image })] });
  await own.podBecomes(READY);
  expect((await other.podBecomes(waiting('ImagePullBackOff'))).status.phase).toBe('Pending');
});

test.concurrent('a container waits for the Secret and the key that its environment needs', async () => {
  const { add, addPod, patch, podBecomes, namespace, warnings } = await workbench();
  const env = [{ name: 'A', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }];
  await addPod({ containers: [app({ env, envFrom: [{ configMapRef: { name: 'extra', optional: true } }] })] });
  await podBecomes(waiting('CreateContainerConfigError', { message: 'secret "db" not found' }));
  expect(await warnings()).toEqual(['Failed: Error: secret "db" not found']);
  await add('Secret', 'db', {});
  const message = `couldn't find key password in Secret ${namespace}/db`;
  await podBecomes(waiting('CreateContainerConfigError', { message }));
  await patch('Secret', 'db', { stringData: { password: '' } });
  await podBecomes(READY);
});

test.concurrent('a Pod waits for the ConfigMap that it mounts', async () => {
  const { add, addPod, podBecomes, warnings } = await workbench();
  const containers = [app({ volumeMounts: [{ name: 'v', mountPath: '/v' }] })];
  await addPod({ containers, volumes: [{ name: 'v', configMap: { name: 'settings' } }] });
  await podBecomes({ phase: 'Pending', ...waiting('ContainerCreating') });
  expect(await warnings()).toEqual([
    'FailedMount: MountVolume.SetUp failed for volume "v" : configmap "settings" not found',
  ]);
  await add('ConfigMap', 'settings', {});
  await podBecomes(READY);
});

test.concurrent('a Pod is unschedulable until the node has the label that it selects', async () => {
  const { addPod, patch, podBecomes, namespace, warnings } = await workbench();
  await addPod({ nodeSelector: { [namespace]: 'yes' } });
  await podBecomes({ conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] });
  expect(await warnings()).toEqual([expect.stringMatching(/^FailedScheduling: .*didn't match Pod's node affinity/)]);
  await patch('Node', 'simulated-node', { metadata: { labels: { [namespace]: 'yes' } } });
  const { status } = await podBecomes(READY);
  expect(status.conditions.find(({ type }) => type === 'PodScheduled').reason).toBeUndefined();
});

test.concurrent('a deleted Pod lingers while its container shuts down', async () => {
  const { addPod, get, podBecomes, remove, setImage } = await workbench();
  setImage('app:1', { shutdownMs: 600_000 });
  await addPod();
  await podBecomes(READY);
  await remove('Pod', 'pod', { gracePeriodSeconds: 600 });
  expect(await get('Pod', 'pod')).toMatchObject({ metadata: { deletionGracePeriodSeconds: 600 } });
  await remove('Pod', 'pod', { gracePeriodSeconds: 1 });
  await eventually(async () => expect(await get('Pod', 'pod')).toBeUndefined());
});

test('the node works while the test blocks on kubectl, which finds the sandbox by itself', async () => {
  const { namespace } = await workbench();
  const env = { ...process.env, PATH: `${sharedSandbox().binaries}:${process.env.PATH}` };
  const kubectl = (line) => execFileSync('kubectl', ['-n', namespace, ...line.split(' ')], { env, encoding: 'utf8' });
  kubectl('create deployment web --image=web');
  expect(kubectl('rollout status deployment/web --timeout=60s')).toContain('successfully rolled out');
});
