import path from 'node:path';
import { Chart } from 'cdk8s';
import { App, ContainerPatch, Manifests, OwnedBy } from 'keelson';

const app = new App();
const chart = new Chart(app, 'vendor');

const vendor = new Manifests(chart, 'cache', { paths: [path.join(__dirname, 'vendor')] });

new ContainerPatch(chart, 'sizing', {
  target: vendor,
  container: 'cache',
  patch: { args: ['--max-memory=900mb'], resources: { limits: { memory: '1Gi' } } },
  remove: { args: ['--telemetry'] },
});
new OwnedBy(chart, 'cleanup', { owner: vendor.find('deployments/cache'), dependents: [vendor.find('svc/cache')] });

app.synth();
