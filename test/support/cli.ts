import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(__dirname, '../..');

/**
 * Starts the built command. Its result has `code`, `stdout` and `stderr`; the promise also has `child`, and the `output`
 * so far. An `input` of null stays open.
 */
export function keelson(args, { cwd = os.tmpdir(), env = {}, input = '' } = {}) {
  const words = Array.isArray(args) ? args : args.split(' ');
  const child = spawn(process.execPath, [path.join(ROOT, 'build/cli.js'), ...words], {
    cwd,
    env: { ...process.env, FORCE_COLOR: undefined, ...env },
  });
  child.stdin.on('error', () => undefined);
  if (input !== null) child.stdin.end(input);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (chunk) => (output[stream] += chunk));
  const result = once(child, 'close').then(([code]) => ({ code, ...output }));
  return Object.assign(result, { child, output });
}

const folders = [];
afterAll(() => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder with these files, in which `keelson` and the packages that it is tested with can be required. */
export function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-cli-'));
  folders.push(folder);
  fs.mkdirSync(path.join(folder, 'node_modules'));
  fs.symlinkSync(ROOT, path.join(folder, 'node_modules/keelson'));
  for (const name of ['cdk8s', 'constructs', 'ts-node', 'typescript', '@types']) {
    fs.symlinkSync(path.join(ROOT, 'node_modules', name), path.join(folder, 'node_modules', name));
  }
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return folder;
}

export const asInput = (objects) => objects.map((object) => JSON.stringify(object)).join('\n');
export const jsonLines = (output) =>
  output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
