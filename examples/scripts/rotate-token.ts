// Gives a Deployment a new token and rolls it. The Deployment may be a stack's: neither drops the other's fields.
//   ts-node rotate-token.ts NAME
import { randomBytes } from 'node:crypto';
import { connect, KeelsonError } from 'keelson';

async function rotate(name: string): Promise<void> {
  const client = connect({ writer: 'rotate-token' });
  if (!(await client.get({ kind: 'Deployment', name })))
    throw new KeelsonError('NotFound', `There is no Deployment ${name} in ${client.namespace}.`);

  const { object: secret } = await client.apply({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: `${name}-token` },
    stringData: { token: randomBytes(24).toString('hex') },
  });
  const annotations = { 'example.com/token-version': String(secret.metadata.resourceVersion) };
  const { object: deployment } = await client.apply({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { template: { metadata: { annotations } } },
  });

  const { status } = await client.waitFor(deployment, { timeoutMs: 120_000 });
  console.log(`${name} has a new token. Pods ready: ${status?.readyReplicas}`);
}

rotate(process.argv[2] ?? 'web').catch((error: unknown) => {
  console.error(KeelsonError.is(error) ? error.message : error);
  process.exitCode = 1;
});
