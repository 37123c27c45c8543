/** One finished request. It holds no credentials and no body. */
export interface RequestLog {
  readonly method: string;
  readonly path: string;
  /** Absent where no reply came. */
  readonly status?: number;
  readonly milliseconds: number;
}

export interface ConnectOptions {
  /** @default the files in `KUBECONFIG`, then `~/.kube/config`, then the Pod's service account */
  readonly kubeconfig?: string;
  /** @default the kubeconfig's current context */
  readonly context?: string;
  /** @default the context's namespace, then `default` */
  readonly namespace?: string;
  readonly onRequest?: (request: RequestLog) => void;
}
