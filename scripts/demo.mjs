// `npm start`: deploys the example to a sandbox, shows it ready, and rolls out a new version shard by shard.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { startSandbox } from 'keelson/testing';

const root = path.resolve(import.meta.dirname, '..');

console.log('Starting a sandbox: a real control plane on loopback, with a simulated node.');
const sandbox = await startSandbox({ onInstall: (folder) => console.log(`Installing it once, into ${folder}.`) });

async function keelson(command, version) {
  console.log(`\n$ ${version ? `SHOP_VERSION=${version} ` : ''}keelson ${command}`);
  const env = { ...process.env, KUBECONFIG: sandbox.kubeconfig, SHOP_VERSION: version };
  const child = spawn(process.execPath, ['build/cli.js', ...command.split(' ')], { cwd: root, env, stdio: 'inherit' });
  const [code] = await once(child, 'exit');
  process.exitCode = code ?? 1;
  return code === 0;
}

try {
  const steps = [['synth'], ['deploy --yes'], ['status'], ['diff', '1.1.0'], ['deploy --yes', '1.1.0'], ['history']];
  for (const [command, version] of steps) if (!(await keelson(command, version))) break;
} finally {
  await sandbox.stop();
  console.log('\nThe sandbox is stopped.');
}
