import fs from 'node:fs';
import path from 'node:path';
import { mixed } from './apps.mjs';
import { onFreshSandbox } from './deploys.mjs';
import { measure, medians, printTable, ROOT, scratch, writeFiles } from './measure.mjs';

const PROGRAM = `
const { ApiObject, Chart } = require('cdk8s');
const [from, count, charts, edges] = process.argv.slice(2);
const app = new (require(from).App)();
const scopes = Array.from({ length: Number(charts) }, (_, index) => new Chart(app, 'chart' + index));
const made = [];
for (const [index, object] of require('./objects.json').slice(0, Number(count)).entries()) {
  const next = new ApiObject(scopes[Math.floor((index * charts) / count)], 'object' + index, object);
  if (edges) next.addDependency(...made.slice(-2));
  made.push(next);
}
app.synth();
`;

/** Runs the commands in turn, again and again, and gives each one's medians. */
async function inTurns(runs, commands) {
  const samples = commands.map(() => []);
  for (let run = 0; run < runs; run += 1)
    for (const [position, command] of commands.entries()) samples[position].push(await command());
  return samples.map(medians);
}

function row(name, ours, theirs) {
  return [name, ours.seconds.toFixed(2), theirs.seconds.toFixed(2), `${(theirs.seconds / ours.seconds).toFixed(1)}x`];
}

export async function timeSynths({ runs }) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'synth-'));
  writeFiles(cwd, { 'main.js': PROGRAM, 'objects.json': JSON.stringify(mixed(10_000)(() => 'first')) });
  fs.mkdirSync(path.join(cwd, 'node_modules'));
  fs.symlinkSync(ROOT, path.join(cwd, 'node_modules/keelson'));
  fs.symlinkSync(path.join(ROOT, 'node_modules/cdk8s'), path.join(cwd, 'node_modules/cdk8s'));
  const synth = (args) => () => {
    fs.rmSync(path.join(cwd, 'dist'), { recursive: true, force: true });
    return measure([process.execPath, 'main.js', ...args.split(' ')], { cwd });
  };
  const pairs = [
    ["10,000 objects in one chart, against cdk8s's App", 'keelson 10000 1', 'cdk8s 10000 1'],
    ["10,000 objects in 2,000 charts, against cdk8s's App", 'keelson 10000 2000', 'cdk8s 10000 2000'],
    ['1,000 objects that each depend on the two before, against no edges', 'keelson 1000 1 edges', 'keelson 1000 1'],
    ['10,000 objects, against 1,000', 'keelson 10000 1', 'keelson 1000 1'],
  ];
  const rows = [];
  for (const [name, ours, theirs] of pairs)
    rows.push(row(name, ...(await inTurns(runs, [synth(ours), synth(theirs)]))));
  printTable('Synth', [['Work', 'Seconds', 'The other', 'Ratio'], ...rows]);
}

const mainOf = (from) => `import { ApiObject, Chart } from 'cdk8s';
import { App } from '${from}';
const app = new App();
const chart = new Chart(app, 'bench');
${mixed(25)(() => 'first')
  .map((object, index) => `new ApiObject(chart, 'object${index}', ${JSON.stringify(object)});`)
  .join('\n')}
app.synth();
`;

/** Both projects are installed from the npm registry, as a user's would be. */
export async function timeScaffold({ runs }) {
  const [ours, theirs] = ['ours', 'theirs'].map((name) => path.join(scratch, name));
  await measure([process.execPath, path.join(ROOT, 'build/cli.js'), 'init', ours], { cwd: scratch });
  writeFiles(ours, { 'main.ts': mainOf('keelson') });
  writeFiles(theirs, {
    'main.ts': mainOf('cdk8s'),
    'cdk8s.yaml': 'language: typescript\napp: npx ts-node main.ts\n',
    'tsconfig.json':
      '{ "compilerOptions": { "module": "commonjs", "target": "es2020", "strict": true, "skipLibCheck": true } }',
    'package.json': '{ "private": true }',
  });
  await measure(['npm', 'install', 'cdk8s', 'cdk8s-cli', 'constructs', 'ts-node', 'typescript@5', '@types/node@20'], {
    cwd: theirs,
  });
  const twice = (cwd, line) =>
    onFreshSandbox(0, async ({ binaries, timed }) => {
      const env = { PATH: [path.join(cwd, 'node_modules/.bin'), binaries, process.env.PATH].join(path.delimiter) };
      return [await timed(['sh', '-c', line], { cwd, env }), await timed(['sh', '-c', line], { cwd, env })];
    });
  const rounds = [];
  for (let run = 0; run < runs; run += 1) {
    rounds.push([
      await twice(ours, 'keelson deploy --yes'),
      await twice(theirs, 'cdk8s synth --no-check-upgrade && kubectl apply --server-side -f dist'),
    ]);
  }
  const rows = ['install', 'unchanged'].map((name, work) =>
    row(name, ...[0, 1].map((side) => medians(rounds.map((round) => round[side][work])))),
  );
  printTable('A scaffolded project of 25 objects, type check included', [
    ['Work', 'Seconds', 'cdk8s and kubectl', 'Ratio'],
    ...rows,
  ]);
}
