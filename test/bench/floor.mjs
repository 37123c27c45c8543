// The least that each piece of work can cost: bare requests, 48 at once, with no YAML, planning or record.
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import tls from 'node:tls';

const [work, file] = process.argv.slice(2);
const { clusters, users, contexts } = JSON.parse(fs.readFileSync(process.env.KUBECONFIG, 'utf8'));
const { server, 'certificate-authority': authority } = clusters[0].cluster;
const objects = JSON.parse(fs.readFileSync(file, 'utf8'));
const agent = new https.Agent({
  keepAlive: true,
  secureContext: tls.createSecureContext({ ca: fs.readFileSync(authority) }),
});

function collectionOf({ apiVersion, kind }) {
  const scope = kind === 'CustomResourceDefinition' ? '' : `/namespaces/${contexts[0].context.namespace}`;
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${kind.toLowerCase()}s`;
}

const pathOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;

async function open(method, path, body) {
  const type = method === 'PATCH' ? 'application/json-patch+json' : 'application/json';
  const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': type };
  const request = https.request(server + path, { method, agent, headers }).end(JSON.stringify(body));
  const [response] = await once(request, 'response');
  if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${response.statusCode}`);
  return response;
}

async function sendAll(requests) {
  const queue = requests.toReversed();
  const sender = async () => {
    while (queue.length > 0) {
      const [method, ...rest] = queue.pop();
      const response = await open(method, ...rest);
      await (method === 'GET' ? json(response) : once(response.resume(), 'end'));
    }
  };
  await Promise.all(Array.from({ length: 48 }, sender));
}

const IS_READY = {
  Deployment: ({ spec, status }) => status.observedGeneration && (status.availableReplicas ?? 0) === spec.replicas,
  CustomResourceDefinition: ({ status }) =>
    status.conditions?.some((c) => c.type === 'Established' && c.status === 'True'),
};

async function untilReady() {
  const awaited = objects.filter(({ kind }) => IS_READY[kind]);
  const unready = new Set(awaited.map(({ metadata }) => metadata.name));
  const input = await open('GET', `${collectionOf(awaited[0])}?watch=true`);
  for await (const line of createInterface({ input })) {
    const { object } = JSON.parse(line);
    if (IS_READY[object.kind](object)) unready.delete(object.metadata.name);
    if (unready.size === 0) process.exit();
  }
}

const install = () => sendAll(objects.map((object) => ['POST', collectionOf(object), object]));
const list = () => sendAll([...new Set(objects.map(collectionOf))].map((path) => ['GET', path]));
const relabel = (query) =>
  sendAll(
    objects.map((object) => [
      'PATCH',
      pathOf(object) + query,
      [{ op: 'add', path: '/metadata/labels', value: object.metadata.labels }],
    ]),
  );

await {
  install,
  wait: () => Promise.all([untilReady(), install()]),
  diff: list,
  change: () =>
    list()
      .then(() => relabel('?dryRun=All'))
      .then(() => relabel('')),
  destroy: () => sendAll(objects.map((object) => ['DELETE', pathOf(object)])),
}[work]();
