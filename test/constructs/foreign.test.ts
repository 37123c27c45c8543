import fs from 'node:fs';
import path from 'node:path';
import { Chart, Include, Testing, Yaml, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-33';
import { ContainerPatch, SecretValues } from 'keelson';
import { expectConstructsReach } from './foreign';
import { marks, newChart, podOf, synth, workload } from './support';

const container = { name: 'app', image: 'app:1', args: ['--level=info'] };

function plus(scope, name) {
  const deployment = new kplus.Deployment(scope, name, { metadata: { name } });
  deployment.addContainer(container);
  return deployment;
}

// cdk8s-plus ships the classes that `cdk8s import` makes, with their converters.
function imported(scope, name) {
  const resources = { limits: { cpu: kplus.k8s.Quantity.fromNumber(1) } };
  const template = { spec: { hostPid: true, containers: [{ ...container, resources }] } };
  return new kplus.k8s.KubeDeployment(scope, name, { metadata: { name }, spec: { selector: {}, template } });
}

function included(scope, name) {
  const include = new Include(scope, name, { url: path.join(__dirname, 'fixtures/vendor/app.yaml') });
  for (const { node } of include.apiObjects.slice(1)) include.node.tryRemoveChild(node.id);
  return include;
}

test.each([
  ['cdk8s-plus', plus],
  ['cdk8s import', imported],
  ['Include', included],
])('the constructs reach an object from %s', (_, make) => {
  expect.hasAssertions();
  expectConstructsReach(make);
});

test('SecretValues reaches a Secret from cdk8s-plus', () => {
  const chart = newChart();
  const secret = new kplus.Secret(chart, 's', { metadata: { name: 's' } });
  new SecretValues(chart, 'v', { secret, values: { a: { env: 'A' } } });
  expect(marks(synth(chart).s, 'secret-values')).toEqual({ a: { env: 'A' } });
});

test.each(['FILE_PER_APP', 'FILE_PER_CHART', 'FILE_PER_RESOURCE', 'FOLDER_PER_CHART_FILE_PER_RESOURCE'])(
  "cdk8s's App writes a later object patched, as %s",
  (type) => {
    const app = Testing.app({ yamlOutputType: YamlOutputType[type] });
    const chart = new Chart(app, 'chart');
    new ContainerPatch(chart, 'p', { target: chart, container: 'app', patch: { image: 'app:2' } });
    workload(chart, 'web');
    app.synth();
    const file = fs.readdirSync(app.outdir, { recursive: true }).find((name) => name.endsWith('.yaml'));
    const [web] = Yaml.load(path.join(app.outdir, file));
    fs.rmSync(app.outdir, { recursive: true });
    expect(podOf(web).containers[0].image).toBe('app:2');
  },
);
