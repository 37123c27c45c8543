import { stripVTControlCharacters } from 'node:util';
import { ApiObject, Testing } from 'cdk8s';
import { getContainer, getObject, matchers, synthSnapshot } from 'keelson/testing';

expect.extend(matchers);

const chart = Testing.chart();
const add = (apiVersion, kind, namespace, name, fields = {}) =>
  new ApiObject(chart, [kind, namespace, name].join('-'), {
    apiVersion,
    kind,
    metadata: { namespace, name },
    ...fields,
  });
const pod = { initContainers: [{ name: 'migrate', image: 'm:1' }], containers: [{ name: 'server', image: 'web:2' }] };
add('apps/v1', 'Deployment', 'shop', 'web', { spec: { replicas: 2, template: { spec: pod } } });
add('v1', 'Service', 'shop', 'web');
add('v1', 'Service', 'blog', 'web');
add('v1', 'Secret', 'shop', 'db', { stringData: { password: 'hunter2' } });

function failureOf(assertion) {
  try {
    assertion();
  } catch (error) {
    return stripVTControlCharacters(error.message);
  }
  return 'it passed';
}

test.each(['Deployment', 'Deployment/web', 'deploy/web in shop', 'deployments.apps in shop'])(
  'finds %s',
  (selector) => {
    expect(getObject(chart, selector).spec.replicas).toBe(2);
    expect(getContainer(synthSnapshot(chart), selector, 'migrate').image).toBe('m:1');
  },
);

test('matchers compare the fields that are given', () => {
  expect(chart).toHaveObject('Service/web in blog');
  expect(chart).toHaveObject('Deployment/web', { spec: { template: { spec: { containers: [{ name: 'server' }] } } } });
  expect(chart).toHaveObject('Secret/db', { stringData: { password: 'hunter2' } });
  expect(chart).toHaveContainer('Deployment/web', 'server', { image: expect.stringMatching(/:2$/) });
  expect(chart).not.toHaveObject('Deployment/web', { spec: { template: { spec: { containers: [] } } } });
  expect(chart).not.toHaveObject('Deployment/web', { spec: { strategy: {} } });
  expect(chart).not.toHaveObject('Ingress');
  expect(chart).not.toHaveContainer('Deployment/web', 'debug');
});

test.each([
  ['Deployment/wbe', 'There is no Deployment/wbe. Did you mean "web"? Found:\n  Deployment/web in shop'],
  ['Service/web in x', 'There is no Service/web in x. Found:\n  Service/web in shop\n  Service/web in blog'],
  ['Service/web', 'Service/web fits several objects:\n  Service/web in shop\n  Service/web in blog'],
  ['Job', expect.stringMatching(/^There is no Job. Found:\n {2}Deployment.*Secret\/db in shop$/s)],
])('a failure to find %s says what is there', (selector, message) => {
  expect(failureOf(() => expect(chart).toHaveObject(selector))).toEqual(message);
});

test('a missing container is reported with the ones that there are', () => {
  expect(failureOf(() => expect(chart).toHaveContainer('Deployment', 'sever'))).toBe(
    'Deployment/web in shop has no container "sever". Did you mean "server"? Found:\n  migrate\n  server',
  );
});

test("a difference shows the fields that were asked about, and no Secret's value", () => {
  const failure = failureOf(() => expect(chart).toHaveObject('Deployment', { spec: { replicas: 3 } }));
  expect(failure).toMatch(/- +"replicas": 3,\n\+ +"replicas": 2/);
  expect(failure).not.toContain('template');
  const secret = failureOf(() => expect(chart).toHaveObject('Secret', { stringData: { password: 'other' } }));
  expect(secret).toMatch(/\+ +"password": "\(hidden\)"/);
});

test('a negated matcher fails on a match, an ambiguous selector or a mistyped workload', () => {
  expect(failureOf(() => expect(chart).not.toHaveObject('Secret'))).toBe(
    'Expected no object Secret, but there is one.',
  );
  expect(failureOf(() => expect(chart).not.toHaveObject('Service/web'))).toContain('several objects');
  expect(failureOf(() => expect(chart).not.toHaveContainer('Deployment/wbe', 'debug'))).toContain('There is no');
});
