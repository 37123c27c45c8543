import { createInterface } from 'node:readline';
import { numberAt } from '../model/json';
import type { KubeObject } from '../model/object';
import { hasStatus, refusal } from './api-error';
import { backoffMs, pause } from './client';
import type { Cluster, Selection } from './cluster';
import { collectionPath, type Named, type Resource } from './resource';

export interface InformerOptions extends Selection {
  /** For a deletion, `object` is its last known state. */
  readonly onChange?: (object: KubeObject, deleted: boolean) => void;
  /** After each list, whether it succeeded or set `error`. */
  readonly onSync?: () => void;
}

const WATCH_SECONDS = 60;
// A user who may list but not watch is served by listing again.
const POLL_MS = 1000;

const keyOf = ({ namespace, name }: Named): string => `${namespace ?? ''}/${name}`;

/** A copy of one collection, kept current by a watch until it is stopped. It outlasts every fault by listing again. */
export class Informer {
  /** Settles once the first list has succeeded or failed. */
  readonly started: Promise<void>;
  /** Why the last list failed. While this is set, the copy says nothing about the cluster. */
  error: Error | undefined;
  /** Whether the copy reflects the cluster. */
  synced = false;
  private objects = new Map<string, KubeObject>();
  private readonly stopped = new AbortController();

  constructor(
    private readonly cluster: Cluster,
    private readonly resource: Resource,
    private readonly options: InformerOptions = {},
  ) {
    this.started = new Promise((resolve) => void this.run(resolve));
  }

  get(target: Named): KubeObject | undefined {
    return this.objects.get(keyOf(target));
  }

  values(): Iterable<KubeObject> {
    return this.objects.values();
  }

  stop(): void {
    this.stopped.abort();
  }

  private async run(onStarted: () => void): Promise<void> {
    const { signal } = this.stopped;
    for (let failures = 0; !signal.aborted; failures += 1) {
      let version = await this.list();
      onStarted();
      let delay = backoffMs(failures);
      try {
        while (version !== undefined && !signal.aborted) {
          const next = await this.watch(version);
          if (next === version) await pause(backoffMs(2), signal);
          else failures = 0;
          version = next;
        }
      } catch (error) {
        if (hasStatus(error, 403, 405)) delay = POLL_MS;
      }
      await pause(delay, signal).catch(() => undefined);
    }
  }

  private async list(): Promise<string | undefined> {
    const { namespace, labelSelector, fieldSelector, onChange, onSync } = this.options;
    const { signal } = this.stopped;
    const listing = await this.cluster
      .list(this.resource, { namespace, labelSelector, fieldSelector, signal })
      .catch((error: Error) => {
        this.error = error;
        this.synced = false;
      });
    if (signal.aborted) return undefined;
    if (listing) {
      const before = this.objects;
      this.objects = new Map(listing.items.map((object) => [keyOf(object.metadata), object]));
      this.error = undefined;
      this.synced = true;
      for (const [key, object] of before) {
        if (this.objects.get(key)?.metadata.uid !== object.metadata.uid) onChange?.(object, true);
      }
      for (const [key, object] of this.objects) {
        if (before.get(key)?.metadata.resourceVersion !== object.metadata.resourceVersion) onChange?.(object, false);
      }
    }
    onSync?.();
    return listing?.resourceVersion;
  }

  /** Follows changes until the server ends the watch, and gives the version to resume from. */
  private async watch(from: string): Promise<string> {
    const { namespace, labelSelector, fieldSelector, onChange } = this.options;
    const query = {
      watch: true,
      allowWatchBookmarks: true,
      timeoutSeconds: WATCH_SECONDS,
      labelSelector,
      fieldSelector,
    };
    const response = await this.cluster.client.stream(
      {
        path: collectionPath(this.resource, namespace),
        query: { ...query, resourceVersion: from },
        signal: this.stopped.signal,
      },
      (WATCH_SECONDS + 10) * 1000,
    );
    let version = from;
    try {
      for await (const line of createInterface({ input: response })) {
        const { type, object }: { type: string; object: KubeObject } = JSON.parse(line);
        if (type === 'ERROR') throw refusal(numberAt(object, 'code') ?? 500, object);
        version = object.metadata.resourceVersion ?? version;
        if (type === 'BOOKMARK' || this.stopped.signal.aborted) continue;
        if (type === 'DELETED') this.objects.delete(keyOf(object.metadata));
        else this.objects.set(keyOf(object.metadata), object);
        onChange?.(object, type === 'DELETED');
      }
    } finally {
      response.on('error', () => undefined).destroy();
    }
    return version;
  }
}
