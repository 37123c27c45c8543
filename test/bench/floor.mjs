// The least that each piece of work can cost: bare requests, 32 at once, with no YAML, planning, record or waiting.
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { json } from 'node:stream/consumers';

const [work, file] = process.argv.slice(2);
const { clusters, users, contexts } = JSON.parse(fs.readFileSync(process.env.KUBECONFIG, 'utf8'));
const { server, 'certificate-authority': authority } = clusters[0].cluster;
const objects = JSON.parse(fs.readFileSync(file, 'utf8'));
const agent = new https.Agent({ keepAlive: true, ca: fs.readFileSync(authority) });
const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };

function collectionOf({ apiVersion, kind }) {
  const scope = kind === 'CustomResourceDefinition' ? '' : `/namespaces/${contexts[0].context.namespace}`;
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${kind.toLowerCase()}s`;
}

async function send(method, path, body) {
  const request = https.request(server + path, { method, agent, headers }).end(JSON.stringify(body));
  const [response] = await once(request, 'response');
  if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${response.statusCode}`);
  await (method === 'GET' ? json(response) : once(response.resume(), 'end'));
}

const REQUESTS = {
  install: () => objects.map((object) => ['POST', collectionOf(object), object]),
  diff: () => [...new Set(objects.map(collectionOf))].map((path) => ['GET', path]),
  destroy: () => objects.map((object) => ['DELETE', `${collectionOf(object)}/${object.metadata.name}`]),
};

const queue = REQUESTS[work]().toReversed();
await Promise.all(
  Array.from({ length: 32 }, async () => {
    while (queue.length > 0) await send(...queue.pop());
  }),
);
