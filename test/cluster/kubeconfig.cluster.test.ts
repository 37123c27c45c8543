import os from 'node:os';
import path from 'node:path';
import { dump } from 'js-yaml';
import { sharedSandbox } from 'keelson/testing';
import { Cluster, Resources } from '../../lib/cluster';
import { inCluster } from '../../lib/cluster/kubeconfig';
import { authorityOf, newUser, useKubeconfigs, whoAmI } from './kubeconfigs';

const { at, write, config, open, connect, closing } = useKubeconfigs();

test('the files in KUBECONFIG are merged: the first to give a name wins, and paths are relative to their file', async () => {
  const user = await newUser();
  const { contexts, users } = config();
  const cluster = { server: sharedSandbox().cluster.server, 'certificate-authority': 'ca.crt' };
  write('b/ca.crt', authorityOf(sharedSandbox()));
  process.env.KUBECONFIG = [
    at('absent'),
    write('empty', ''),
    write('a/config', { 'current-context': 'x', users: [{ name: 'u', user: { token: user.token } }] }),
    '',
    write('b/config', { 'current-context': 'other', contexts, users, clusters: [{ name: 'c', cluster }] }),
  ].join(path.delimiter);
  expect(await whoAmI(open())).toBe(user.name);
});

test('without KUBECONFIG, the file in the home folder is read', async () => {
  jest.spyOn(os, 'homedir').mockReturnValue(at('home'));
  delete process.env.KUBECONFIG;
  write('home/.kube/config', config());
  const cluster = open();
  expect(cluster.context).toBe('x');
  expect(await whoAmI(cluster)).toBe('admin');
});

test('options choose the context and the namespace', () => {
  const base = config();
  const contexts = [...base.contexts, { name: 'y', context: { cluster: 'c', user: 'u', namespace: 'shop' } }];
  const kubeconfig = write('config', { ...base, contexts });
  expect(open({ kubeconfig })).toMatchObject({ context: 'x', namespace: 'default' });
  expect(open({ kubeconfig, context: 'y' })).toMatchObject({ context: 'y', namespace: 'shop' });
  expect(open({ kubeconfig, context: 'y', namespace: 'blog' }).namespace).toBe('blog');
});

test.each([
  ['CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16, as PowerShell writes it', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('a kubeconfig may be saved with %s', async (_name, save) => {
  expect(await whoAmI(open({ kubeconfig: write('config', save(dump(config()))) }))).toBe('admin');
});

test('in a Pod, the service account is used', async () => {
  const user = await newUser();
  const { hostname, port } = new URL(sharedSandbox().cluster.server);
  write('account/token', user.token);
  write('account/namespace', 'shop');
  write('account/ca.crt', authorityOf(sharedSandbox()));
  expect(inCluster(at('account'))).toBeUndefined();
  Object.assign(process.env, { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port });
  const cluster = closing(new Cluster(inCluster(at('account'))));
  expect(cluster.namespace).toBe('shop');
  expect(await whoAmI(cluster)).toBe(user.name);
});

describe('one line says what to do', () => {
  const opening = (content, context?) => () => open({ kubeconfig: write('config', content), context });

  test('no kubeconfig', () => {
    process.env.KUBECONFIG = at('absent');
    expect(open).toThrow(/^There is no kubeconfig at \S+absent\. Pass --kubeconfig or set KUBECONFIG.*$/);
    expect(() => open({ kubeconfig: at('absent') })).toThrow(/^Cannot read the kubeconfig \S+absent: ENOENT.*$/);
  });

  test('a broken kubeconfig, whose text is not quoted', () => {
    expect(opening('users:\n- user:\n    token: hunter2\n  : [')).toThrow(/^Cannot read the kubeconfig [^\n]* line 4$/);
    expect(opening('users:\n- user:\n    token: hunter2\n  : [')).not.toThrow('hunter2');
  });

  test('no such context', () => {
    expect(opening({ ...config(), 'current-context': '' })).toThrow(/no current context\. Name one with --context\.$/);
    expect(opening(config(), 'xx')).toThrow(/^No context is named "xx" in \S+ Did you mean "x"\?$/);
  });

  test('wrong credentials', async () => {
    await expect(whoAmI(connect({ user: { token: 'wrong' } }))).rejects.toThrow(/^Unauthorized\. .*Log in again.*$/);
  });

  test('missing rights', async () => {
    const listing = connect({ user: { token: (await newUser()).token } }).list(Resources.secrets, { namespace: 'x' });
    await expect(listing).rejects.toThrow(/^.*cannot list resource "secrets".* namespace "x"\. Ask a cluster admin.*$/);
  });
});
