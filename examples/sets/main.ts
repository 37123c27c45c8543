import { Chart } from 'cdk8s';
import { App, k8s, Naming, ReplicaSetOf } from 'keelson';

const app = new App();
const chart = new Chart(app, 'sets');

const tenants = [
  { name: 'acme', replicas: 2 },
  { name: 'globex', replicas: 1 },
  { name: 'initech', replicas: 1 },
];

// A worker for each tenant, updated two at a time. Taking a tenant out renames no other.
new ReplicaSetOf(chart, 'workers', {
  naming: Naming.forEach('worker', tenants),
  rollout: { maxUnavailable: 2 },
  template: (scope, { name, item: tenant }) =>
    new k8s.Deployment(scope, name, {
      metadata: { name },
      spec: {
        replicas: tenant.replicas,
        selector: { matchLabels: { app: name } },
        template: {
          metadata: { labels: { app: name } },
          spec: {
            containers: [
              { name: 'worker', image: 'registry.example.com/worker:1.0.0', args: [`--tenant=${tenant.name}`] },
            ],
          },
        },
      },
    }),
});

// Two Pods with random suffixes. Most of a Pod cannot change, so an update replaces it.
new ReplicaSetOf(chart, 'runners', {
  naming: Naming.generated('runner', 2),
  rollout: { strategy: 'recreate' },
  template: (scope, { name }) =>
    new k8s.Pod(scope, name, {
      metadata: { name },
      spec: { containers: [{ name: 'runner', image: 'registry.example.com/runner:1.0.0' }] },
    }),
});

app.synth();
