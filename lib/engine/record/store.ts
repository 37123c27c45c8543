import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { hasStatus, Resources, type CallOptions, type Cluster } from '../../cluster';
import { PREFIX } from '../../model/annotations';
import { assertKnownFormat, KeelsonError, messageOf } from '../../model/errors';
import { textAt } from '../../model/json';
import type { KubeObject } from '../../model/object';
import { RECORD_FORMAT, type Content, type StackRecord, type StoredManifests } from './format';

export const RECORD_LABEL = `${PREFIX}record`;
export const HEAD_TYPE = `${PREFIX}record`;
const PART_TYPE = `${PREFIX}record-part`;
const FORMAT_ANNOTATION = `${PREFIX}record-format`;
const CONTENT_ANNOTATION = `${PREFIX}record-content`;
// A Secret holds at most 1 MiB.
const PART_BYTES = 900 * 1024;

/** A record, and the Secret that it was read from. Saving succeeds only while that Secret is unchanged. */
export interface Saved {
  readonly record: StackRecord;
  readonly resourceVersion: string | undefined;
  readonly content: Content;
}

export interface Packed extends Content {
  readonly chunks: readonly Buffer[];
}

export function pack(value: StackRecord | StoredManifests): Packed {
  const bytes = gzipSync(JSON.stringify(value), { level: 1 });
  const parts = Math.ceil(bytes.length / PART_BYTES);
  const chunks = Array.from({ length: parts }, (_, part) => bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
  return { id: randomBytes(6).toString('hex'), parts, chunks };
}

function contentOf(head: KubeObject): Content {
  const [id = '', parts] = (textAt(head, 'metadata', 'annotations', CONTENT_ANNOTATION) ?? '').split('/');
  return { id, parts: Number(parts) };
}

const chunkOf = (secret: KubeObject | undefined) => Buffer.from(textAt(secret, 'data', 'content') ?? '', 'base64');

/**
 * A stack's record in Secrets. The head holds the first part of the record and names the others, which never change
 * once written, so one write of the head switches the whole record.
 */
export class RecordStore {
  private readonly headName: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly stack: string,
    private readonly namespace = cluster.namespace,
  ) {
    this.headName = `keelson.${stack}`;
  }

  async load(): Promise<Saved | undefined> {
    for (let head = await this.get(this.headName); head;) {
      try {
        return await this.open(head);
      } catch (error) {
        // A run may have switched the head, and swept the old parts, while they were being read.
        const latest = await this.get(this.headName);
        if (latest?.metadata.resourceVersion === head.metadata.resourceVersion) throw error;
        head = latest;
      }
    }
    return undefined;
  }

  async open(head: KubeObject): Promise<Saved> {
    const what = `The record of stack ${this.stack} (Secret ${this.namespace}/${this.headName})`;
    if (head.type !== HEAD_TYPE) throw new KeelsonError('Refused', `${what} is not Keelson's. Use another stack name.`);
    assertKnownFormat(what, Number(textAt(head, 'metadata', 'annotations', FORMAT_ANNOTATION)), RECORD_FORMAT);
    const content = contentOf(head);
    const record = await this.read<StackRecord>(what, content, head);
    return { record, content, resourceVersion: head.metadata.resourceVersion };
  }

  /** Gives `undefined` if another run has saved the record since `previous` was read. */
  async save(record: StackRecord, previous: Saved | undefined, options: CallOptions): Promise<Saved | undefined> {
    const packed = pack(record);
    await this.writeParts(packed, options, 1);
    const head = this.secret(this.headName, HEAD_TYPE, packed.chunks[0]);
    head.metadata.resourceVersion = previous?.resourceVersion;
    head.metadata.annotations = {
      [FORMAT_ANNOTATION]: String(RECORD_FORMAT),
      [CONTENT_ANNOTATION]: `${packed.id}/${packed.parts}`,
    };
    const written = await this.cluster[previous ? 'update' : 'create'](Resources.secrets, head, options).catch(
      (error: unknown) => {
        // Where only the reply was lost, the retry conflicts with our own write.
        if (hasStatus(error, 409) || (previous && hasStatus(error, 404))) return this.get(this.headName);
        throw error;
      },
    );
    if (!written || contentOf(written).id !== packed.id) return undefined;
    return { record, content: contentOf(written), resourceVersion: written.metadata.resourceVersion };
  }

  async writeParts({ id, chunks }: Packed, options: CallOptions, first = 0): Promise<void> {
    const writes = chunks.slice(first).map(async (chunk, index) => {
      const part = this.secret(this.partName(id, first + index), PART_TYPE, chunk);
      await this.cluster.create(Resources.secrets, part, options).catch((error: unknown) => {
        if (!hasStatus(error, 409)) throw error;
      });
    });
    await Promise.all(writes);
  }

  readManifests(revision: number, content: Content): Promise<StoredManifests> {
    return this.read(`Revision ${revision} of stack ${this.stack}`, content);
  }

  /** The names of all parts, including those that a run cut short has left. */
  async listParts(): Promise<string[]> {
    const selection = {
      namespace: this.namespace,
      labelSelector: `${RECORD_LABEL}=${this.stack}`,
      fieldSelector: `type=${PART_TYPE}`,
    };
    const { items } = await this.cluster.list(Resources.secrets, { ...selection, metadataOnly: true });
    return items.map((part) => part.metadata.name).filter((name) => name.startsWith(`${this.headName}.`));
  }

  /** Deletes the parts that `saved` does not refer to. */
  async sweep(parts: readonly string[], saved: Saved | undefined, options: CallOptions): Promise<void> {
    const contents = saved ? [saved.content, ...saved.record.revisions.map((revision) => revision.manifests)] : [];
    const used = new Set(contents.map((content) => content.id));
    await Promise.all(
      parts.filter((name) => !used.has(name.split('.')[2] ?? '')).map((name) => this.remove(name, options)),
    );
  }

  async erase(options: CallOptions): Promise<void> {
    await this.remove(this.headName, options);
  }

  private remove(name: string, options: CallOptions): Promise<unknown> {
    return this.cluster.delete(Resources.secrets, { name, namespace: this.namespace }, options);
  }

  private get(name: string): Promise<KubeObject | undefined> {
    return this.cluster.get(Resources.secrets, { name, namespace: this.namespace }, { urgent: true });
  }

  private partName(id: string, part: number): string {
    return `${this.headName}.${id}.${part}`;
  }

  private secret(name: string, type: string, chunk: Buffer | undefined): KubeObject {
    const metadata = { name, namespace: this.namespace, labels: { [RECORD_LABEL]: this.stack } };
    return { apiVersion: 'v1', kind: 'Secret', metadata, type, data: { content: chunk?.toString('base64') } };
  }

  private async read<T>(what: string, { id, parts }: Content, head?: KubeObject): Promise<T> {
    const secrets = await Promise.all(
      Array.from({ length: parts || 1 }, (_, part) => (head && part === 0 ? head : this.get(this.partName(id, part)))),
    );
    const missing = secrets.indexOf(undefined);
    if (missing >= 0) throw new KeelsonError('NotFound', `${what} lacks its Secret ${this.partName(id, missing)}.`);
    try {
      return JSON.parse(gunzipSync(Buffer.concat(secrets.map(chunkOf))).toString());
    } catch (error) {
      throw new KeelsonError(
        'InvalidInput',
        `${what} is damaged: ${error instanceof SyntaxError ? 'not JSON' : messageOf(error)}.`,
      );
    }
  }
}
