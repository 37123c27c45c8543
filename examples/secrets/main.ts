import { Chart } from 'cdk8s';
import { App, k8s, SecretValues } from 'keelson';

const app = new App();
const chart = new Chart(app, 'secrets');

// Deploy with: PAYMENTS_TOKEN=... keelson deploy
const credentials = new SecretValues(chart, 'values', {
  secret: new k8s.Secret(chart, 'credentials', { metadata: { name: 'checkout' } }),
  values: { 'session-key': { generate: { length: 48 } }, 'payments-token': { env: 'PAYMENTS_TOKEN' } },
});

new k8s.Deployment(chart, 'checkout', {
  metadata: { name: 'checkout' },
  spec: {
    selector: { matchLabels: { app: 'checkout' } },
    template: {
      metadata: { labels: { app: 'checkout' } },
      spec: {
        containers: [
          {
            name: 'checkout',
            image: 'registry.example.com/checkout:1.0.0',
            env: [
              { name: 'SESSION_KEY', valueFrom: credentials.ref('session-key') },
              { name: 'PAYMENTS_TOKEN', valueFrom: credentials.ref('payments-token') },
            ],
          },
        ],
      },
    },
  },
});

app.synth();
