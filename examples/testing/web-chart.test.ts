import { App } from 'keelson';
import { getObject, matchers, synthSnapshot } from 'keelson/testing';
import { WebChart } from './web-chart';

expect.extend(matchers);

const chart = new WebChart(new App(), 'web', { image: 'example.com/web:1' });

test('the manifests', () => {
  expect(synthSnapshot(chart)).toMatchSnapshot();
});

test('the server runs twice, and gets its password', () => {
  expect(chart).toHaveObject('Deployment/web', { spec: { replicas: 2 } });
  expect(chart).toHaveContainer('Deployment/web', 'server', { envFrom: [{ secretRef: { name: 'web' } }] });
});

test('the Service selects the Pods', () => {
  const labels = getObject(chart, 'Deployment/web').spec?.template.metadata?.labels;
  expect(getObject(chart, 'Service/web').spec?.selector).toEqual(labels);
});
