import { App, connect, deploy, k8s } from 'keelson';
import { synthBundle, testNamespace } from 'keelson/testing';
import { WebChart } from './web-chart';

function release(kubeconfig: string, image: string) {
  const bundle = synthBundle(new WebChart(new App(), 'web', { image }));
  return deploy({ stack: 'web', kubeconfig, bundle, rollbackOnFailure: true });
}

test('the API server takes the chart, and it becomes ready', async () => {
  const { kubeconfig } = await testNamespace();
  await release(kubeconfig, 'example.com/web:1');

  const [deployment] = await connect({ kubeconfig }).list(k8s.Deployment);
  expect(deployment?.status?.availableReplicas).toBe(2);
});

test('a release that crashes is reported with its logs, and rolled back', async () => {
  const { kubeconfig, setImage } = await testNamespace();
  setImage('example.com/web:2', { outcome: 'crash', logs: 'table orders is missing\n' });
  await release(kubeconfig, 'example.com/web:1');

  await expect(release(kubeconfig, 'example.com/web:2')).rejects.toMatchObject({
    result: { failures: [{ log: { lines: ['table orders is missing'] } }], rollback: { status: 'succeeded' } },
  });
});
