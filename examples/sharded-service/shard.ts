import { Construct } from 'constructs';
import { k8s } from 'keelson';

export interface ShardProps {
  readonly name: string;
  readonly index: number;
  readonly image: string;
}

const PORT = 7000;

/** One slice of the orders: a store with its own disk, and the Service that finds it. */
export class Shard extends Construct {
  /** Where the gateway reaches this shard. */
  readonly address: string;

  constructor(scope: Construct, id: string, { name, index, image }: ShardProps) {
    super(scope, id);
    const labels = { app: 'orders', shard: name };
    this.address = `${name}:${PORT}`;

    new k8s.Service(this, 'service', {
      metadata: { name },
      spec: { clusterIP: 'None', selector: labels, ports: [{ name: 'store', port: PORT }] },
    });

    const store: k8s.Container = {
      name: 'store',
      image,
      args: [`--shard=${index}`, '--data-dir=/data', '--log-level=warn'],
      ports: [{ name: 'store', containerPort: PORT }],
      readinessProbe: { tcpSocket: { port: 'store' } },
      resources: { requests: { cpu: '250m', memory: '256Mi' } },
      volumeMounts: [{ name: 'data', mountPath: '/data' }],
    };
    new k8s.StatefulSet(this, 'store', {
      metadata: { name },
      spec: {
        serviceName: name,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [store] } },
        volumeClaimTemplates: [
          {
            metadata: { name: 'data' },
            spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '10Gi' } } },
          },
        ],
      },
    });
  }
}
