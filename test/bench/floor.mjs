// The least that an install can cost: bare creates, 32 at once, with no parsing, planning, record or waiting.
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';

const { clusters, users, contexts } = JSON.parse(fs.readFileSync(process.env.KUBECONFIG, 'utf8'));
const queue = JSON.parse(fs.readFileSync(process.argv[2], 'utf8')).toReversed();
const agent = new https.Agent({
  keepAlive: true,
  ca: fs.readFileSync(clusters[0].cluster['certificate-authority']),
});
const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };

async function create(object) {
  const { apiVersion, kind } = object;
  const scope = kind === 'CustomResourceDefinition' ? '' : `/namespaces/${contexts[0].context.namespace}`;
  const path = `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${kind.toLowerCase()}s`;
  const [response] = await once(
    https.request(clusters[0].cluster.server + path, { method: 'POST', agent, headers }).end(JSON.stringify(object)),
    'response',
  );
  if (response.statusCode !== 201) throw new Error(`${path}: ${response.statusCode}`);
  await once(response.resume(), 'end');
}

await Promise.all(
  Array.from({ length: 32 }, async () => {
    while (queue.length > 0) await create(queue.pop());
  }),
);
