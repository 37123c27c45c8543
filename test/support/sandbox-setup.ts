import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import setup from '../../lib/testing/setup';

/** The users' set-up, after bundling the sandbox's host process: it runs outside jest, and must match the source. */
export default async function buildAndSetUp(): Promise<void> {
  const root = path.resolve(__dirname, '../..');
  const { outputFiles } = await build({
    entryPoints: [path.join(root, 'lib/sandbox/host/main.ts')],
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    write: false,
  });
  fs.mkdirSync(path.join(root, 'build'), { recursive: true });
  await writeFileAtomic(path.join(root, 'build/sandbox-host.js'), outputFiles[0].text);
  await setup();
}
