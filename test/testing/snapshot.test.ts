import { ApiObject, Chart, Testing } from 'cdk8s';
import fc from 'fast-check';
import { synthBundle, synthSnapshot } from 'keelson/testing';

const add = (scope, kind, name, fields = {}) =>
  new ApiObject(scope, `${kind}-${name}`, { apiVersion: 'v1', kind, metadata: { name }, ...fields });

test('the order of the code does not matter', () => {
  const names = ['B', 'a', 'a-1', 'b', 'c'];
  const property = fc.property(fc.shuffledSubarray(names, { minLength: names.length }), (shuffled) => {
    const chart = Testing.chart();
    for (const name of shuffled) add(chart, 'ConfigMap', name);
    expect(synthSnapshot(chart).map(({ metadata }) => metadata.name)).toEqual(names);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test('an app gives the objects of all its charts, and a chart those beneath it, as cdk8s renders them', () => {
  const app = Testing.app();
  const [one, two] = [new Chart(app, 'one', { namespace: 'n', labels: { a: 'b' } }), new Chart(app, 'two')];
  add(one, 'ConfigMap', 'a', { data: { key: 'value' } });
  add(new Chart(two, 'nested'), 'ConfigMap', 'b');
  expect(synthSnapshot(one)).toEqual(Testing.synth(one));
  expect(synthSnapshot(two)).toMatchObject([{ metadata: { name: 'b' } }]);
  expect(synthSnapshot(app)).toHaveLength(2);
});

test('the keys of Secrets show and their values do not, in a List too', () => {
  const chart = Testing.chart();
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"a":"aHVudGVyMg=="}}' };
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'b', annotations },
    data: { a: 'aHVudGVyMg==' },
  };
  add(chart, 'Secret', 'a', { stringData: { password: 'hunter2' } });
  add(chart, 'List', 'list', { items: [secret] });
  const snapshot = synthSnapshot(chart);
  expect(snapshot).toMatchObject([{ stringData: { password: '(hidden)' } }, { data: { a: '(hidden)' } }]);
  expect(JSON.stringify(snapshot)).not.toMatch(/hunter2|aHVudGVyMg/);
});

test('a failed validation names its construct', () => {
  const chart = Testing.chart();
  add(chart, 'ConfigMap', 'a').node.addValidation({ validate: () => ['too small'] });
  expect(() => synthSnapshot(chart)).toThrow('[test/ConfigMap-a] too small');
});

test("dependencies on which cdk8s's own sort never ends are no obstacle", () => {
  const chart = Testing.chart();
  const objects = [];
  for (let i = 0; i < 200; i += 1) objects.push(add(chart, 'ConfigMap', `c${i}`));
  for (let i = 2; i < 200; i += 1) objects[i].addDependency(objects[i - 1], objects[i - 2]);
  expect(synthSnapshot(chart)).toHaveLength(200);
});

test('a chart that overrides toJson has the last word', () => {
  const chart = Testing.chart();
  add(chart, 'ConfigMap', 'a');
  chart.toJson = () => Chart.prototype.toJson.call(chart).map((object) => ({ ...object, immutable: true }));
  expect(synthSnapshot(chart)).toMatchObject([{ immutable: true }]);
});

test('a bundle keeps the values of Secrets, construct paths and dependencies', () => {
  const chart = Testing.chart();
  const secret = add(chart, 'Secret', 'a', { stringData: { password: 'hunter2' } });
  add(chart, 'ConfigMap', 'b').addDependency(secret);
  const { manifests, dependencies } = synthBundle(chart);
  expect(manifests[0].object.stringData).toEqual({ password: 'hunter2' });
  expect(manifests.map(({ place }) => place())).toEqual(['test/Secret-a', 'test/ConfigMap-b']);
  expect(dependencies).toEqual([{ dependents: [1], on: [0] }]);
  expect(synthSnapshot(secret)).toMatchObject([{ kind: 'Secret' }]);
});
