// Regenerates lib/model/api and constructs/k8s from the sandbox's API server: npx ts-node scripts/generate-k8s.ts
import fs from 'node:fs';
import path from 'node:path';
import { format, resolveConfig } from 'prettier';
import type { Cluster } from '../lib/cluster';
import { generateBuiltIns, type ServedApi } from '../lib/codegen/built-ins';
import { fieldsAt } from '../lib/model/json';
import { startSandbox } from '../lib/sandbox';

async function stableApis(cluster: Cluster): Promise<ServedApi[]> {
  const index = await cluster.request({ path: '/openapi/v3' });
  const stable = Object.keys(fieldsAt(index, 'paths')).filter((api) => /^apis?\/(.+\/)?v\d+$/.test(api));
  return Promise.all(
    stable.sort().map(async (api) => ({
      resources: await cluster.request({ path: `/${api}` }),
      openApi: await cluster.request({ path: `/openapi/v3/${api}` }),
    })),
  );
}

async function main(): Promise<void> {
  const sandbox = await startSandbox();
  const files = generateBuiltIns(await stableApis(sandbox.cluster).finally(() => sandbox.stop()));
  for (const folder of new Set(files.map(({ file }) => path.dirname(file)))) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder);
  }
  for (const { file, source } of files) {
    fs.writeFileSync(file, await format(source, { ...(await resolveConfig(file)), filepath: file }));
  }
}

void main();
