import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-test-')));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** A new folder with these files, which lasts until the test file ends. */
export const folderWith = (files) => writeFiles(fs.mkdtempSync(path.join(root, 'folder-')), files);

export const filesIn = (folder) =>
  [...fs.readdirSync(folder, { recursive: true })]
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .sort();

/** A bundle's dependencies, as `dependent > dependency` by name. */
export function waits({ manifests, dependencies }) {
  const name = (position) => manifests[position].object.metadata.name;
  return dependencies
    .flatMap(({ dependents, on }) => dependents.flatMap((a) => on.map((b) => `${name(a)} > ${name(b)}`)))
    .sort();
}
