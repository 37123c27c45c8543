import { bundleOf, connect, Naming } from 'keelson';
import { startSandbox } from 'keelson/testing';
import { medians, printTable } from './measure.mjs';

const COUNT = 1000;
const template = ({ name }) => ({ data: { name, text: 'x'.repeat(200) } });
const objects = Array.from({ length: COUNT }, (_, index) => `c-${index}`).map((name) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  ...template({ name }),
}));

const WAYS = {
  'apply, one after another': async (client) => {
    for (const object of objects) await client.apply(object);
  },
  'apply, together': (client) => Promise.all(objects.map((object) => client.apply(object))),
  manifests: async (client) => (await client.manifests(bundleOf(objects))).apply(),
  'a live set': async (client) =>
    (await client.liveSet('ConfigMap', { name: 'bench', naming: Naming.indexed('c', COUNT), template })).ensure(),
};

async function timed(kubeconfig, work) {
  let requests = 0;
  const started = performance.now();
  const client = connect({ kubeconfig, writer: 'bench', onRequest: () => (requests += 1) });
  await work(client).finally(() => client.close());
  return { seconds: (performance.now() - started) / 1000, requests };
}

export async function timeApplies({ runs }) {
  const rows = [];
  for (const [way, work] of Object.entries(WAYS)) {
    const passes = [[], []];
    for (let run = 0; run < runs; run += 1) {
      const { kubeconfig, stop } = await startSandbox();
      for (const pass of passes) pass.push(await timed(kubeconfig, work));
      await stop();
    }
    rows.push([way, ...passes.map(medians).flatMap(({ seconds, requests }) => [seconds.toFixed(2), requests])]);
  }
  printTable('1,000 ConfigMaps through the cluster API', [
    ['Way', 'First', 'Requests', 'Unchanged', 'Requests'],
    ...rows,
  ]);
}
