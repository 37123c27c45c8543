import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startSandbox } from 'keelson/testing';
import { generate } from 'selfsigned';
import { authorityOf, tokenOf, useKubeconfigs, whoAmI } from './kubeconfigs';

const certificateFor = (value, options = {}) =>
  generate([{ name: 'commonName', value }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'extKeyUsage', clientAuth: true }],
    ...options,
  });

let authority;
let sandbox;

// The shared sandbox trusts no issuer of client certificates.
beforeAll(async () => {
  authority = await certificateFor('authority', { extensions: [{ name: 'basicConstraints', cA: true }] });
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-authority-'));
  fs.writeFileSync(`${folder}/ca.crt`, authority.cert);
  sandbox = await startSandbox({ apiServerFlags: [`--client-ca-file=${folder}/ca.crt`] });
  fs.rmSync(folder, { recursive: true });
});
afterAll(() => sandbox.stop());

const { at, write, connect } = useKubeconfigs(() => sandbox);
const issue = (name) => certificateFor(name, { ca: { cert: authority.cert, key: authority.private } });
const manyAtOnce = async (cluster) => [
  ...new Set(await Promise.all(Array.from({ length: 40 }, () => whoAmI(cluster)))),
];

function moveClock(milliseconds) {
  const { now } = Date;
  jest.spyOn(Date, 'now').mockImplementation(() => now() + milliseconds);
}

test('a client certificate, inline or in files', async () => {
  const { cert, private: key } = await issue('ada');
  write('ada.crt', cert);
  write('ada.key', key);
  const inline = { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
  expect(await whoAmI(connect({ user: inline }))).toBe('ada');
  expect(await whoAmI(connect({ user: { 'client-certificate': 'ada.crt', 'client-key': 'ada.key' } }))).toBe('ada');
});

test("a key that is not the certificate's is reported", async () => {
  const user = {
    'client-certificate-data': btoa((await issue('ada')).cert),
    'client-key-data': btoa(authority.private),
  };
  await expect(whoAmI(connect({ user }))).rejects.toThrow(/^TLS with .*mismatch.*Check the certificates.*$/);
});

test('a token file is read again when its token is rejected, and after a minute', async () => {
  const other = await sandbox.createUser();
  write('token', 'revoked');
  const cluster = connect({ user: { tokenFile: 'token' } });
  const asking = whoAmI(cluster);
  write('token', `${tokenOf(sandbox)}\n`);
  expect(await asking).toBe('admin');
  write('token', tokenOf(other));
  expect(await whoAmI(cluster)).toBe('admin');
  moveClock(61_000);
  expect(await whoAmI(cluster)).toContain(other.subject.name);
});

test('a user may act as another', async () => {
  const extra = { 'example.com/scopes': ['read', 'write'], 'a(b)': ['日本'] };
  const user = { token: tokenOf(sandbox), as: 'ada', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': extra };
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  const { status } = await connect({ user }).request({ method: 'POST', path, body: {} });
  expect(status.userInfo).toEqual({ username: 'ada', uid: '7', groups: ['a', 'b', 'system:authenticated'], extra });
});

describe('an exec plugin', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();
  const runs = () => fs.readFileSync(at('runs'), 'utf8').trim().split('\n');

  function withScript(script, exec = {}) {
    write('plugin', `#!/bin/sh\ncd "$(dirname "$0")"\n${script}`, 0o700);
    return connect({ user: { exec: { apiVersion, command: './plugin', ...exec } } });
  }

  /** Its nth run gives the nth status. */
  function withStatuses(statuses, exec?) {
    write('replies', statuses.map((status) => JSON.stringify({ apiVersion, status })).join('\n'));
    return withScript('echo "$1 $REGION $KUBERNETES_EXEC_INFO" >> runs; sed -n "$(($(wc -l < runs)))p" replies', exec);
  }

  test('runs once for many requests, also if its token never expires', async () => {
    const cluster = withStatuses([{ token: tokenOf(sandbox) }]);
    expect(await manyAtOnce(cluster)).toEqual(['admin']);
    moveClock(86_400_000);
    expect(await manyAtOnce(cluster)).toEqual(['admin']);
    expect(runs()).toHaveLength(1);
  });

  test('runs once more when its certificate expires, and no connection keeps the old one', async () => {
    const status = ({ cert, private: key }) => ({ clientCertificateData: cert, clientKeyData: key });
    const first = { ...status(await issue('first')), expirationTimestamp: inAnHour() };
    const cluster = withStatuses([first, status(await issue('second'))]);
    expect(await manyAtOnce(cluster)).toEqual(['first']);
    moveClock(3_600_000);
    expect(await manyAtOnce(cluster)).toEqual(['second']);
    expect(runs()).toHaveLength(2);
  });

  test('runs once more when its token is rejected before its time', async () => {
    const cluster = withStatuses([{ token: 'revoked', expirationTimestamp: inAnHour() }, { token: tokenOf(sandbox) }]);
    expect(await manyAtOnce(cluster)).toEqual(['admin']);
    expect(runs()).toHaveLength(2);
  });

  test('gets its arguments, its environment and the cluster', async () => {
    const exec = { args: ['login'], env: [{ name: 'REGION', value: 'north' }], provideClusterInfo: true };
    await whoAmI(withStatuses([{ token: tokenOf(sandbox) }], exec));
    const [argument, region, info] = runs()[0].split(' ');
    expect([argument, region]).toEqual(['login', 'north']);
    const cluster = {
      server: sandbox.cluster.server,
      'certificate-authority-data': authorityOf(sandbox).toString('base64'),
    };
    expect(JSON.parse(info)).toMatchObject({ apiVersion, kind: 'ExecCredential', spec: { cluster } });
  });

  test.each([
    ['echo "Your session has\nexpired." >&2; exit 1', {}, 'Your session has expired.'],
    ['exit 1', {}, 'it gave no reason.'],
    ['read password || { echo no input >&2; exit 1; }', { interactiveMode: 'Never' }, 'no input.'],
    ['echo hunter2', {}, 'its output is not an ExecCredential.'],
    ['echo {}', {}, 'its output is not an ExecCredential.'],
    ['', { command: './absent', installHint: 'Get it\nfrom us.' }, 'it was not found. Get it from us.'],
  ])('that does `%s` is reported in one line', async (script, exec, cause) => {
    const error = await whoAmI(withScript(script, exec)).catch((thrown) => thrown);
    expect(error.message.replace(/".*"/, 'P')).toBe(`The credential plugin P failed: ${cause}`);
  });
});
