// Times 1,000 applies on a sandbox. Build first, then: node test/api/bench.cjs
const { bundleOf, connect, Naming } = require('keelson');
const { startSandbox } = require('keelson/testing');

const COUNT = 1000;
const template = ({ name }) => ({ data: { name, text: 'x'.repeat(200) } });
const objects = Array.from({ length: COUNT }, (_, index) => `c-${index}`).map((name) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  ...template({ name }),
}));

const ways = {
  'one after another': async (client) => {
    for (const object of objects) await client.apply(object);
  },
  'together, a signal each': (client) =>
    Promise.all(objects.map((object) => client.apply(object, { signal: new AbortController().signal }))),
  together: (client) => Promise.all(objects.map((object) => client.apply(object))),
  manifests: async (client) => (await client.manifests(bundleOf(objects))).apply(),
  'live set': async (client) =>
    (await client.liveSet('ConfigMap', { name: 'bench', naming: Naming.indexed('c', COUNT), template })).ensure(),
};

async function main() {
  const sandbox = await startSandbox();
  const rows = {};
  try {
    for (const [way, work] of Object.entries(ways)) {
      const { kubeconfig, cluster } = await sandbox.createNamespace();
      cluster.close();
      rows[way] = {};
      for (const pass of ['first', 'unchanged']) {
        let requests = 0;
        const started = performance.now();
        const client = connect({ kubeconfig, writer: 'bench', onRequest: () => (requests += 1) });
        await work(client).finally(() => client.close());
        rows[way][pass] = `${Math.round(performance.now() - started)} ms, ${requests} requests`;
      }
    }
  } finally {
    await sandbox.stop();
  }
  console.table(rows);
}

void main();
