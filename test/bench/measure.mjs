import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'keelson-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

/** Linux alone says how much memory a process has had at most. */
function peakMegabytes(pid) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  } catch {
    return 0;
  }
}

/** Times a whole process. One that prints `own time: SECONDS` has timed a call inside itself. */
export async function measure([command, ...args], { env, ...options } = {}) {
  const started = performance.now();
  const child = spawn(command, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, ...env },
    ...options,
  });
  let output = '';
  let megabytes = 0;
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => (output = (output + chunk).slice(-2000)));
  const sampler = setInterval(() => (megabytes = Math.max(megabytes, peakMegabytes(child.pid))), 20);
  const [code] = await once(child, 'close').finally(() => clearInterval(sampler));
  const seconds = Number(/^own time: (\S+)/m.exec(output)?.[1] ?? (performance.now() - started) / 1000);
  if (code !== 0) throw new Error(`${path.basename(command)} ${args[0]} failed: ${output.trim().slice(-400)}`);
  return { seconds, megabytes };
}

export function medians(samples) {
  const median = (field) =>
    samples.map((sample) => sample[field]).toSorted((a, b) => a - b)[Math.floor(samples.length / 2)];
  return {
    seconds: median('seconds'),
    megabytes: median('megabytes'),
    requests: median('requests'),
    runs: samples.length,
  };
}

export function printTable(title, rows) {
  console.log(`\n### ${title}\n`);
  for (const row of [rows[0], rows[0].map(() => '---'), ...rows.slice(1)]) console.log(`| ${row.join(' | ')} |`);
}
