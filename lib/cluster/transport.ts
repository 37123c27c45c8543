import http from 'node:http';
import https from 'node:https';
import tls from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { getProxyForUrl } from 'proxy-from-env';
import { KeelsonError } from '../model/errors';
import { pem, type Credential } from './credentials';
import type { Access } from './kubeconfig';

export interface Exchange {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal?: AbortSignal;
  /** How long the server may stay silent once connected. */
  readonly patienceMs: number;
}

const CONNECT_TIMEOUT_MS = 15_000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

async function createAgent(server: URL, proxy: string): Promise<http.Agent> {
  const options = { keepAlive: true, timeout: CONNECT_TIMEOUT_MS };
  if (proxy.startsWith('socks')) return new (await import('socks-proxy-agent')).SocksProxyAgent(proxy, options);
  if (proxy) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return server.protocol === 'http:' ? new http.Agent(options) : new https.Agent(options);
}

/** Sends single requests to one API server, over connections that it keeps open. */
export class Transport {
  private readonly server: URL;
  private readonly target: https.RequestOptions;
  private readonly agent: Promise<http.Agent>;
  private readonly authority: string | undefined;
  private secure: { readonly cert: string | undefined; readonly secureContext: tls.SecureContext } | undefined;
  /** Whether the server is on this machine, where compression and proxies only cost time. */
  readonly local: boolean;

  constructor({ cluster }: Access) {
    const address = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`;
    if (!URL.canParse(address)) throw new KeelsonError('Kubeconfig', `The server of "${cluster.name}" is not a URL.`);
    this.server = new URL(address);
    this.local = LOOPBACK.test(this.server.hostname);
    this.authority = pem(cluster.caData, cluster.caFile);
    const { protocol, hostname, port } = urlToHttpOptions(this.server);
    this.target = { protocol, hostname, port, rejectUnauthorized: !cluster.skipTLSVerify };
    if (cluster.tlsServerName) this.target.servername = cluster.tlsServerName;
    this.agent = createAgent(this.server, cluster.proxyUrl ?? (this.local ? '' : getProxyForUrl(address)));
    this.agent.catch(() => undefined);
  }

  async send(exchange: Exchange, credential: Credential): Promise<http.IncomingMessage> {
    const { method, path, headers, body, signal, patienceMs } = exchange;
    const agent = await this.agent;
    const options: https.RequestOptions & Pick<tls.ConnectionOptions, 'secureContext'> = {
      ...this.target,
      // `cert` keeps the connections of an expired certificate out of the pool for its successor.
      ...this.secureFor(credential),
      agent,
      method,
      signal,
      path: this.server.pathname.replace(/\/$/, '') + path,
      headers: { 'user-agent': 'keelson', ...credential.headers, ...headers },
    };
    return new Promise((resolve, reject) => {
      const request = (this.server.protocol === 'http:' ? http : https).request(options, resolve);
      request.setTimeout(patienceMs, () =>
        request.destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' })),
      );
      request.on('error', reject).end(body);
    });
  }

  /** Parsing certificates is the dearest part of a new connection, so it is done once. */
  private secureFor({ cert, key }: Credential) {
    if (!this.secure || this.secure.cert !== cert) {
      this.secure = { cert, secureContext: tls.createSecureContext({ ca: this.authority, cert, key }) };
    }
    return this.secure;
  }

  close(): void {
    this.agent.then(
      (agent) => agent.destroy(),
      () => undefined,
    );
  }
}
