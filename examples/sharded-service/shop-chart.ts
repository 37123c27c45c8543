import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { ContainerPatch, k8s, Naming, OwnedBy, ReplicaSetOf } from 'keelson';
import { Shard } from './shard';

export interface ShopProps {
  /** The tag of the store's image. A new one rolls the shards, one at a time. */
  readonly version: string;
  readonly shards: number;
}

const REGISTRY = 'registry.example.com/shop';

/** An order store in shards, a gateway that routes to them, and a nightly report. */
export class ShopChart extends Chart {
  constructor(scope: Construct, id: string, { version, shards: count }: ShopProps) {
    super(scope, id, { namespace: 'shop' });
    new k8s.Namespace(this, 'namespace', { metadata: { name: 'shop' } });

    const shards = new ReplicaSetOf(this, 'shards', {
      naming: Naming.indexed('orders', count),
      template: (member, { name, index }) =>
        new Shard(member, 'shard', { name, index, image: `${REGISTRY}/store:${version}` }),
    });

    // What this environment adds to the shards, kept apart from what a shard is.
    new ContainerPatch(this, 'tracing', {
      target: shards,
      container: 'store',
      patch: {
        args: ['--log-level=info'],
        env: [{ name: 'OTEL_EXPORTER_OTLP_ENDPOINT', value: 'http://tracing:4317' }],
      },
    });

    this.addGateway(shards.members);
    this.addReport();
  }

  private addGateway(shards: readonly Shard[]): void {
    const labels = { app: 'gateway' };
    const gateway: k8s.Container = {
      name: 'gateway',
      image: `${REGISTRY}/gateway:2.4.1`,
      env: [{ name: 'SHARDS', value: shards.map(({ address }) => address).join(',') }],
      ports: [{ name: 'http', containerPort: 8080 }],
      readinessProbe: { httpGet: { path: '/healthz', port: 'http' } },
    };
    new k8s.Deployment(this, 'gateway', {
      metadata: { name: 'gateway' },
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [gateway] } },
      },
    });
    new k8s.Service(this, 'gateway-service', {
      metadata: { name: 'gateway' },
      spec: { selector: labels, ports: [{ port: 80, targetPort: 'http' }] },
    });
  }

  private addReport(): void {
    const query = new k8s.ConfigMap(this, 'query', {
      metadata: { name: 'report-query' },
      data: { 'report.sql': 'SELECT day, sum(total) FROM orders GROUP BY day;\n' },
    });
    const pod: k8s.PodSpec = {
      restartPolicy: 'OnFailure',
      containers: [
        {
          name: 'report',
          image: `${REGISTRY}/report:1.2.0`,
          args: ['--gateway=http://gateway', '/query/report.sql'],
          volumeMounts: [{ name: 'query', mountPath: '/query' }],
        },
      ],
      volumes: [{ name: 'query', configMap: { name: query.name } }],
    };
    const report = new k8s.CronJob(this, 'report', {
      metadata: { name: 'report' },
      spec: { schedule: '0 3 * * *', jobTemplate: { spec: { template: { spec: pod } } } },
    });

    // Whoever deletes the CronJob deletes its query too.
    new OwnedBy(this, 'cleanup', { owner: report, dependents: [query] });
  }
}
