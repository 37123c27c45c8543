import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** How to reach a sandbox's API server, and as whom. */
export interface Login {
  readonly server: string;
  readonly token: string;
  readonly namespace?: string;
}

const CONTEXT = 'keelson-sandbox';

/** The private folder through which a sandbox's processes, and every process that uses it, find each other. */
export class SandboxFiles {
  readonly kubeconfig: string;
  readonly images: string;
  /** The API server writes these two itself. The certificate's file also holds its issuer. */
  readonly certificate: string;
  readonly key: string;

  constructor(readonly directory: string) {
    this.kubeconfig = this.at('kubeconfig');
    this.images = this.at('images.jsonl');
    this.certificate = this.at('apiserver.crt');
    this.key = this.at('apiserver.key');
  }

  at(name: string): string {
    return path.join(this.directory, name);
  }

  write(name: string, content: string | Buffer): string {
    fs.writeFileSync(this.at(name), content, { mode: 0o600 });
    return this.at(name);
  }

  writeKubeconfig({ server, token, namespace }: Login, name = `kubeconfig-${randomUUID()}`): string {
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': CONTEXT,
      contexts: [{ name: CONTEXT, context: { cluster: CONTEXT, user: CONTEXT, namespace } }],
      clusters: [{ name: CONTEXT, cluster: { server, 'certificate-authority': this.certificate } }],
      users: [{ name: CONTEXT, user: { token } }],
    };
    return this.write(name, JSON.stringify(config, undefined, 2));
  }

  remove(): void {
    fs.rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
