import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { findBinaries } from '../../lib/sandbox/binaries';

const original = { ...process.env };
let folder;

beforeEach(() => {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-binaries-'));
  Object.assign(process.env, { PATH: folder, KEELSON_CACHE_DIR: path.join(folder, 'cache') });
});

afterEach(() => {
  process.env = { ...original };
  fs.rmSync(folder, { recursive: true });
});

function installer(name, script) {
  fs.writeFileSync(path.join(folder, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
}

const install = () => `echo "$@" >> ${folder}/calls; mkdir -p "$5/bin"; cd "$5/bin"
  touch etcd kube-apiserver; sleep 0.2; touch kube-controller-manager; chmod +x *`;

test.each(['micromamba', 'conda'])('%s installs once, from conda-forge alone, for callers that race', async (name) => {
  installer(name, install());
  const folders = await Promise.all([findBinaries(undefined), findBinaries(undefined), findBinaries(undefined)]);
  const onInstall = jest.fn();
  expect(new Set([...folders, await findBinaries(undefined, onInstall)]).size).toBe(1);
  expect(onInstall).not.toHaveBeenCalled();
  expect(fs.readFileSync(`${folder}/calls`, 'utf8')).toMatch(
    /^create .* --override-channels --channel conda-forge .*\n$/,
  );
});

test('a failed installation is reported, and tried afresh the next time', async () => {
  installer('conda', 'mkdir -p "$5/bin"; echo no network >&2; exit 1');
  await expect(findBinaries(undefined)).rejects.toThrow(/conda could not install .*\nno network$/);
  installer('conda', install());
  expect(fs.readdirSync(await findBinaries(undefined))).toHaveLength(3);
});

test('without an installer, the error says what to install', async () => {
  await expect(findBinaries(undefined)).rejects.toThrow(/Install micromamba or conda.*KEELSON_SANDBOX_BIN/);
});

test('a folder that the user names must have every server', async () => {
  installer('etcd', '');
  await expect(findBinaries(folder)).rejects.toThrow(`needs kube-apiserver, kube-controller-manager in ${folder}`);
});
