import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { k8s } from 'keelson';

export interface WebChartProps {
  readonly image: string;
}

/** A web server, its password and its Service. */
export class WebChart extends Chart {
  constructor(scope: Construct, id: string, { image }: WebChartProps) {
    super(scope, id);
    const metadata = { name: 'web' };
    const labels = { app: 'web' };

    const secret = new k8s.Secret(this, 'secret', { metadata, stringData: { PASSWORD: 'only-an-example' } });
    const server = { name: 'server', image, envFrom: [{ secretRef: { name: secret.name } }] };
    new k8s.Deployment(this, 'deployment', {
      metadata,
      spec: {
        replicas: 2,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [server] } },
      },
    });
    new k8s.Service(this, 'service', { metadata, spec: { selector: labels, ports: [{ port: 80 }] } });
  }
}
