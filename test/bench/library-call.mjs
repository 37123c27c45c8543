// Times one call of the library, with the loading of its manifests, in a process that has already started.
import * as keelson from 'keelson';

const [call, manifests] = process.argv.slice(2);
const started = performance.now();
await keelson[call]({ stack: 'bench', allowDelete: ['crd'], bundle: () => keelson.loadManifests([manifests]) });
console.log(`own time: ${(performance.now() - started) / 1000}`);
