import { startSandbox } from 'keelson/testing';
import { eventually } from '../support/eventually';
import { annotated, configMap, deployment, gadgets, object } from '../support/objects';
import { actionsOf, failureOf } from '../support/stack';
import { SHOP } from './apps';
import { rig } from './rig';

const settings = (level) => configMap('settings', { level });

async function withGadget(space?) {
  const stack = await rig({}, space);
  const { definition, gadget, group } = gadgets(stack.namespace);
  await stack.create(definition);
  await stack.get(gadget('g'));
  await stack.deploy([settings('1'), configMap('old'), gadget('g')]);
  return { stack, definition, group, gadget: gadget('g') };
}

const discovered = (stack, group) =>
  stack.cluster.request({ path: `/apis/${group}/v1` }).then(
    ({ resources }) => resources.some(({ kind }) => kind === 'Gadget'),
    ({ status }) => (status === 404 ? false : status),
  );

/** With the Gadget out of sight, all else goes on, and once it is `mended` the Gadget is still there to be pruned. */
async function expectRemembered({ stack, gadget }, faulty, mend?) {
  const { done } = await stack.deploy([settings('2')], faulty);
  expect(actionsOf(done)).toEqual(['update ConfigMap/settings', 'delete ConfigMap/old']);
  expect(await stack.inventory()).toEqual(['ConfigMap/settings', 'Gadget/g']);
  const destroyed = await stack.destroy(faulty).catch((error) => error.result);
  expect([...destroyed.failures, ...destroyed.kept].map(({ ref }) => ref.kind)).toEqual(['Gadget']);
  expect(await stack.inventory()).toEqual(['Gadget/g']);
  await mend?.();
  expect(actionsOf((await stack.destroy()).done)).toEqual(['delete Gadget/g']);
  expect([await stack.get(gadget), await stack.record()]).toEqual([undefined, undefined]);
}

const NO_ROUTE = { status: 404, reason: 'NotFound', message: 'the server could not find the requested resource' };

describe.each([
  ['is forbidden', { status: 403, reason: 'Forbidden' }],
  ['is unavailable', { status: 503 }],
  ['stopped being served after discovery', NO_ROUTE],
  ["gets a gateway's own 404", { status: 404, body: '404 page not found' }],
])('an object whose kind %s', (_fault, answer) => {
  const refusing = (stack, matches = (_request) => true) =>
    stack.proxy((request) => (request.path.includes('/gadgets') && matches(request) ? answer : 'pass'));

  test.concurrent('stays in the record, and the rest is deployed and pruned', async () => {
    const deployed = await withGadget();
    await expectRemembered(deployed, { kubeconfig: (await refusing(deployed.stack)).kubeconfig });
  });

  test.concurrent('is not written while it is declared, and the rest is applied', async () => {
    const { stack, gadget } = await withGadget();
    const { kubeconfig, requests } = await refusing(stack);
    const { result } = await failureOf(stack.deploy([settings('2'), gadget], { kubeconfig }));
    expect([actionsOf(result.done), result.failures[0].ref.kind]).toEqual([['update ConfigMap/settings'], 'Gadget']);
    expect(requests.filter(({ isWrite, path }) => isWrite && path.includes('/gadgets'))).toEqual([]);
    expect(await stack.inventory()).toContain('Gadget/g');
  });

  test.concurrent('stays in the record if only its deletion meets that', async () => {
    const { stack } = await withGadget();
    const { kubeconfig } = await refusing(stack, (request) => request.isWrite);
    await failureOf(stack.destroy({ kubeconfig }));
    expect(await stack.inventory()).toContain('Gadget/g');
  });
});

test.concurrent.each([
  ['', false],
  [', though another CRD of its group is new', true],
])('an object whose version is no longer served stays in the record%s', async (_name, addsSibling) => {
  const deployed = await withGadget();
  const { stack, definition, group } = deployed;
  async function serve(value) {
    await stack.patch(definition, [{ op: 'replace', path: '/spec/versions/0/served', value }]);
    await eventually(async () => expect(await discovered(stack, group)).toBe(value));
  }
  await serve(false);
  if (!addsSibling) return expectRemembered(deployed, {}, () => serve(true));
  const spec = { ...definition.spec, names: { kind: 'Widget', plural: 'widgets' } };
  await stack.deploy([settings('2'), { ...definition, metadata: { name: `widgets.${group}` }, spec }]);
  expect(await stack.inventory()).toContain('Gadget/g');
});

test.concurrent('a workload that could not be read while its config changed is rolled by the next run', async () => {
  const stack = await rig();
  const web = SHOP.first.find(({ kind }) => kind === 'Deployment');
  await stack.deploy([settings('1'), web]);
  const { kubeconfig } = await stack.proxy(({ path }) => (path.includes('/deployments') ? { status: 403 } : 'pass'));
  await failureOf(stack.deploy([settings('2'), web], { kubeconfig }));
  expect(actionsOf((await stack.deploy([settings('2'), web])).done)).toEqual(['update Deployment/web']);
  expect((await stack.get(deployment('web'))).spec.template.metadata.annotations).toBeDefined();
});

test.concurrent("a dependency on a broken API's object holds back only its dependent", async () => {
  const { stack, group } = await withGadget();
  const { kubeconfig } = await stack.proxy(({ path }) => (path.includes(`/apis/${group}`) ? { status: 503 } : 'pass'));
  const dependent = annotated(configMap('dependent'), {
    'config.kubernetes.io/depends-on': `${group}/namespaces/${stack.namespace}/Gadget/theirs`,
  });
  const { result } = await failureOf(stack.deploy([settings('2'), dependent], { kubeconfig }));
  expect([actionsOf(result.done), result.failures[0].ref.name]).toEqual([['update ConfigMap/settings'], 'dependent']);
});

// In a sandbox of its own, since a broken APIService keeps every namespace of a cluster from being deleted.
test.concurrent('an object of a broken aggregated API stays in the record', async () => {
  const sandbox = await startSandbox();
  try {
    const deployed = await withGadget(await sandbox.createNamespace());
    const { stack, group } = deployed;
    const api = object('apiregistration.k8s.io/v1', 'APIService', `v1.${group}`);
    await stack.patch(api, {
      metadata: { labels: null },
      spec: { service: { namespace: stack.namespace, name: 'absent' }, insecureSkipTLSVerify: true },
    });
    await eventually(async () => expect(await discovered(stack, group)).toBe(503));
    await expectRemembered(deployed, {}, async () => {
      await stack.patch(api, { spec: { service: null, insecureSkipTLSVerify: null } });
      await eventually(async () => expect(await discovered(stack, group)).toBe(true));
    });
  } finally {
    await sandbox.stop();
  }
});
