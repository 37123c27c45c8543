import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const root = path.resolve(__dirname, '../..');
const installed = (name) => path.join(root, 'node_modules', name);

/** What the compiler says of some files, or of sources by file name. */
export function typeErrors(files, sources = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-types-'));
  try {
    for (const [file, source] of Object.entries(sources)) fs.writeFileSync(path.join(folder, file), source);
    const paths = {
      keelson: [path.join(root, 'lib/index.ts')],
      cdk8s: [installed('cdk8s')],
      constructs: [installed('constructs')],
    };
    const compilerOptions = { paths, typeRoots: [installed('@types')], noUnusedLocals: false };
    const project = { extends: path.join(root, 'tsconfig.json'), compilerOptions, include: [...files, '*.ts'] };
    fs.writeFileSync(path.join(folder, 'tsconfig.json'), JSON.stringify(project));
    const { stdout, stderr } = spawnSync(process.execPath, [installed('typescript-native/bin/tsc'), '-p', folder], {
      encoding: 'utf8',
    });
    return stdout + stderr;
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
