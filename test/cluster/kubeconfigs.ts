import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sharedSandbox } from 'keelson/testing';
import { Cluster } from '../../lib/cluster';

export const tokenOf = ({ kubeconfig }) => JSON.parse(fs.readFileSync(kubeconfig, 'utf8')).users[0].user.token;

export const authorityOf = (sandbox) => fs.readFileSync(path.join(sandbox.directory, 'apiserver.crt'));

export async function whoAmI(cluster: Cluster): Promise<string> {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  return (await cluster.request({ method: 'POST', path, body: {} })).status.userInfo.username;
}

export async function newUser() {
  const user = await sharedSandbox().createUser();
  return { token: tokenOf(user), name: `system:serviceaccount:kube-system:${user.subject.name}` };
}

/** A folder for each test of a file, and kubeconfigs in it. What a test opens or sets in `process.env` is undone. */
export function useKubeconfigs(sandbox = sharedSandbox) {
  const environment = { ...process.env };
  const opened = [];
  let folder;

  beforeEach(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-kubeconfig-'));
    for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) delete process.env[name];
  });

  afterEach(async () => {
    for (const closable of opened.splice(0).reverse()) await closable.close();
    process.env = { ...environment };
    jest.restoreAllMocks();
    fs.rmSync(folder, { recursive: true });
  });

  const closing = (closable) => (opened.push(closable), closable);

  function write(name, content, mode = 0o600) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content.constructor === Object ? JSON.stringify(content) : content, { mode });
    return file;
  }

  const config = ({ cluster = {}, user = { token: tokenOf(sandbox()) } } = {}) => ({
    'current-context': 'x',
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    users: [{ name: 'u', user }],
    clusters: [
      {
        name: 'c',
        cluster: {
          server: sandbox().cluster.server,
          'certificate-authority-data': authorityOf(sandbox()).toString('base64'),
          ...cluster,
        },
      },
    ],
  });

  const open = (options?) => closing(Cluster.connect(options));
  const connect = (entries?) => open({ kubeconfig: write('config', config(entries)) });
  return { at: (name) => path.join(folder, name), write, config, open, connect, closing };
}
