// A small operator: it keeps one worker for each ConfigMap with the label example.com/tenant, until Ctrl-C.
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, KeelsonError, Naming, ownerReference, type BatchResult } from 'keelson';

const client = connect({ writer: 'tenant-operator' });
const stop = new AbortController();
const { signal } = stop;
process.once('SIGINT', () => stop.abort());

function log({ done }: BatchResult): void {
  for (const { action, ref } of done) console.log(action, ref.name);
}

async function reconcile(): Promise<void> {
  const selector = { matchExpressions: [{ key: 'example.com/tenant', operator: 'Exists' }] };
  const tenants = await client.list('ConfigMap', { selector, signal });
  const workers = await client.liveSet('Deployment', {
    name: 'workers',
    naming: Naming.forEach('worker', tenants, (tenant) => tenant.metadata.name),
    signal,
    template: ({ name, item: tenant }) => ({
      metadata: { ownerReferences: [ownerReference(tenant, { controller: true })] },
      spec: {
        selector: { matchLabels: { app: name } },
        template: {
          metadata: { labels: { app: name } },
          spec: { containers: [{ name: 'worker', image: `registry.example.com/worker:${tenant.data?.version}` }] },
        },
      },
    }),
  });

  log(await workers.toCreate.all());
  // One at a time. A worker that does not get ready ends this pass.
  for (const { live } of workers.toUpdate) {
    log(await workers.toUpdate.one());
    await client.waitFor(live, { signal });
  }
  log(await workers.toDelete.one());
}

async function main(): Promise<void> {
  while (!signal.aborted) {
    await reconcile().catch((error: unknown) => {
      if (!signal.aborted) console.error(KeelsonError.is(error) ? error.message : error);
    });
    await sleep(1000, undefined, { signal }).catch(() => undefined);
  }
}

void main();
