// Bundles each entry point with its dependencies, so that a command starts without resolving hundreds of files.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.resolve(import.meta.dirname, '..');
process.chdir(root);

const entryPoints = {
  index: 'lib/index.ts',
  testing: 'lib/testing/index.ts',
  'testing-setup': 'lib/testing/setup.ts',
  'sandbox-host': 'lib/sandbox/host/main.ts',
  cli: 'lib/cli/main.ts',
  preload: 'synth/preload.ts',
};

function licenceNotices(inputs) {
  const folders = new Set(inputs.map((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0]).filter(Boolean));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), 'utf8') : ''}`;
  });
}

const { metafile } = await build({
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, file]) => fs.existsSync(file))),
  outdir: 'build',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: ['cdk8s', 'constructs', 'jiti'],
  metafile: true,
  logLevel: 'warning',
});
fs.writeFileSync('build/THIRD-PARTY-NOTICES', licenceNotices(Object.keys(metafile.inputs)).join('\n\n'));

if (!process.argv.includes('--no-types')) {
  fs.rmSync('build/types', { recursive: true, force: true });
  const compiler = 'node_modules/typescript-native/bin/tsc';
  execFileSync(process.execPath, [compiler, '-p', 'tsconfig.build.json'], { stdio: 'inherit' });
}
