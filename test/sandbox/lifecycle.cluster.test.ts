import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { sharedSandbox, startSandbox } from 'keelson/testing';
import { eventually } from '../support/eventually';

const SERVERS = ['etcd', 'kube-apiserver', 'kube-controller-manager'];
const root = path.resolve(__dirname, '../..');
let folder;

beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-lifecycle-'));
  fs.mkdirSync(`${folder}/tmp`);
  jest.spyOn(os, 'tmpdir').mockReturnValue(`${folder}/tmp`);
});

afterEach(() => {
  jest.restoreAllMocks();
  fs.rmSync(folder, { recursive: true });
});

/** A folder of the real servers, behind scripts that note their own process and their parent's. */
function binaries(preludes = {}) {
  for (const name of SERVERS) {
    const lines = [
      '#!/bin/sh',
      `echo $$ > ${folder}/${name}.pid; echo $PPID > ${folder}/host.pid`,
      preludes[name],
      `exec "${sharedSandbox().binaries}/${name}" "$@"`,
    ];
    fs.writeFileSync(path.join(folder, name), lines.join('\n'), { mode: 0o755 });
  }
  return folder;
}

const pidOf = (name) => Number(fs.readFileSync(`${folder}/${name}.pid`, 'utf8'));

function leftovers() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  const running = [...SERVERS, 'host']
    .filter((name) => fs.existsSync(`${folder}/${name}.pid`))
    .filter((name) => new RegExp(`^ *${pidOf(name)} +[^Z ]`, 'm').test(table));
  return [...running, ...fs.readdirSync(`${folder}/tmp`)];
}

/** Another process that starts a sandbox, and exits when its input ends. */
function startOwner(preludes?) {
  const contents = `require('./lib/sandbox').startSandbox().then(() => console.log('ready'));
    process.stdin.on('end', () => process.exit()).resume();`;
  const outfile = `${folder}/owner.js`;
  buildSync({ stdin: { contents, resolveDir: root }, bundle: true, platform: 'node', outfile });
  fs.mkdirSync(`${folder}/node_modules`);
  fs.symlinkSync(root, `${folder}/node_modules/keelson`);
  const env = { ...process.env, TMPDIR: `${folder}/tmp`, KEELSON_SANDBOX_BIN: binaries(preludes) };
  return spawn(process.execPath, [outfile], { env, detached: true, stdio: ['pipe', 'pipe', 'inherit'] });
}

test('a lost race for the port is run again, and stop leaves nothing', async () => {
  const loseOnce = `mkdir ${folder}/lost && echo 'bind: address already in use' && exit 1`;
  const sandbox = await startSandbox({ binaries: binaries({ 'kube-apiserver': loseOnce }) });
  expect(await sandbox.cluster.request({ path: '/readyz' })).toBe('ok');
  expect(fs.statSync(sandbox.directory).mode & 0o777).toBe(0o700);
  expect(leftovers()).toHaveLength(5);
  await Promise.all([sandbox.stop(), sandbox.stop()]);
  expect(await sandbox.ended).toBeUndefined();
  expect(leftovers()).toEqual([]);
});

test('a failed start quotes the server, and leaves nothing', async () => {
  const starting = startSandbox({ binaries: binaries(), apiServerFlags: ['--no-such-flag'] });
  await expect(starting).rejects.toThrow(/kube-apiserver ended with code 1.*unknown flag: --no-such-flag/s);
  expect(leftovers()).toEqual([]);
});

test.each([
  ['etcd', 'etcd ended with SIGKILL'],
  ['host', 'its host process ended with SIGKILL'],
])('when %s dies, the sandbox says so and leaves nothing', async (name, cause) => {
  const sandbox = await startSandbox({ binaries: binaries() });
  process.kill(pidOf(name), 'SIGKILL');
  expect((await sandbox.ended).message).toContain(cause);
  await eventually(() => expect(leftovers()).toEqual([]));
});

test.each([
  ['exits', (owner) => owner.stdin.end()],
  ['gets Ctrl-C', (owner) => process.kill(-owner.pid, 'SIGINT')],
  ['is killed', (owner) => process.kill(-owner.pid, 'SIGKILL')],
])('nothing is left when the owner %s', async (_how, end) => {
  const owner = startOwner();
  await once(owner.stdout, 'data');
  expect(leftovers()).toHaveLength(5);
  end(owner);
  await eventually(() => expect(leftovers()).toEqual([]));
});

test('nothing is left when the owner is killed during the start', async () => {
  const owner = startOwner({ 'kube-apiserver': `touch ${folder}/starting` });
  await eventually(() => fs.statSync(`${folder}/starting`));
  owner.kill('SIGKILL');
  await eventually(() => expect(leftovers()).toEqual([]));
});
