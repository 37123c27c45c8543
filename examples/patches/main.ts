import { Chart } from 'cdk8s';
import { App, ContainerPatch, k8s, MetadataPatch, PodPatch } from 'keelson';

const app = new App();
const chart = new Chart(app, 'patches');

// A patch reaches what is added to its target later. This one gives every Pod of the chart a log shipper.
new PodPatch(chart, 'logging', {
  target: chart,
  patch: {
    volumes: [{ name: 'logs', emptyDir: {} }],
    initContainers: [{ name: 'shipper', image: 'registry.example.com/shipper:3.1.0', restartPolicy: 'Always' }],
    tolerations: [{ key: 'spot', operator: 'Exists', effect: 'NoSchedule' }],
  },
});

const web = new k8s.Deployment(chart, 'web', {
  metadata: { name: 'web' },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: {
      metadata: { labels: { app: 'web' } },
      spec: {
        containers: [
          {
            name: 'web',
            image: 'registry.example.com/web:1.0.0',
            args: ['serve', '--log-to=stderr'],
            env: [{ name: 'LEGACY_LOGS', value: '1' }],
          },
        ],
      },
    },
  },
});

const logs = { name: 'logs', mountPath: '/var/log/web' };
new ContainerPatch(chart, 'write-logs', {
  target: web,
  container: 'web',
  patch: { args: ['--log-to=/var/log/web'], volumeMounts: [logs] },
  remove: { env: ['LEGACY_LOGS'] },
});
new ContainerPatch(chart, 'read-logs', {
  target: web,
  container: 'shipper',
  patch: { volumeMounts: [{ ...logs, readOnly: true }] },
});

new MetadataPatch(chart, 'team', { target: chart, patch: { labels: { team: 'storefront' } } });

app.synth();
