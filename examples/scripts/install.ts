// Installs a vendor's manifests without their NetworkPolicies, or removes them again.
//   ts-node install.ts FOLDER [--remove]
import { BatchError, connect, KeelsonError } from 'keelson';

async function main(folder: string, remove: boolean): Promise<void> {
  const manifests = await connect({ writer: 'installer' }).manifests(folder);
  const filter = ({ kind }: { kind: string }) => kind !== 'NetworkPolicy';
  const { done, kept } = await (remove ? manifests.delete({ filter }) : manifests.apply({ filter, wait: true }));
  for (const { action, ref } of done) console.log(action, `${ref.kind}/${ref.name}`);
  for (const { ref, message } of kept) console.log('kept', `${ref?.kind}/${ref?.name}: ${message}`);
}

main(process.argv[2] ?? '.', process.argv.includes('--remove')).catch((error: unknown) => {
  console.error(KeelsonError.is(error) ? error.message : error);
  if (error instanceof BatchError) for (const ref of error.result.notDone) console.error('not done', ref.name);
  process.exitCode = 1;
});
