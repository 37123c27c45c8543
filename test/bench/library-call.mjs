// Times one call of the library, with the loading of its manifests, in a process that has already started.
import { deploy, destroy, diff, loadManifestsAsync } from 'keelson';

const [call, manifests] = process.argv.slice(2);
const started = performance.now();
await { deploy, destroy, diff }[call]({
  stack: 'bench',
  allowDelete: ['crd'],
  bundle: () => loadManifestsAsync([manifests]),
});
console.log(`own time: ${(performance.now() - started) / 1000}`);
