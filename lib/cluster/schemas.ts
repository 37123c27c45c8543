import fs from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { cacheDirectory } from '../model/cache';
import { remember } from '../model/collections';
import { digest } from '../model/digest';
import { fieldsAt, isFields, itemsAt, own, textAt } from '../model/json';
import { groupOf, isCustom } from '../model/object';
import { objectShape, shapeOf, type Shape } from '../model/shape';
import { ApiError, ignoring } from './api-error';
import { pause, type Client } from './client';
import { apiPath, type Resource } from './resource';

type ShapesByKind = Record<string, Shape>;

const CACHE_FOLDER = 'schemas-v2';
// A new CRD's schema is published a moment after the kind is served.
const PUBLICATION_DELAYS_MS = [200, 400, 800];

function shapesIn(document: unknown, apiVersion: string): ShapesByKind {
  const components = fieldsAt(document, 'components', 'schemas');
  const group = groupOf(apiVersion);
  return Object.fromEntries(
    Object.values(components)
      .filter(isFields)
      .flatMap((schema) =>
        itemsAt(schema, 'x-kubernetes-group-version-kind')
          .filter((type) => type.group === group)
          .map((type) => [String(type.kind), shapeOf(schema, components)]),
      ),
  );
}

/** The shapes of a cluster's kinds. The server names each document by its hash, so a cached one is never stale. */
export class Schemas {
  private index: Promise<unknown> | undefined;
  private readonly documents = new Map<string, Promise<ShapesByKind>>();
  private readonly shapes = new Map<string, Promise<Shape>>();

  constructor(
    private readonly client: Client,
    private readonly server: string,
  ) {}

  shapeOf({ apiVersion, kind }: Resource): Promise<Shape> {
    const key = `${apiVersion} ${kind}`;
    return remember(this.shapes, key, () =>
      this.find(apiVersion, kind).catch((error: unknown) => {
        this.forget();
        throw error;
      }),
    );
  }

  /** Makes the next question go to the server, which may have changed a CRD since. */
  forget(): void {
    this.index = undefined;
    this.shapes.clear();
  }

  private async find(apiVersion: string, kind: string): Promise<Shape> {
    for (const delay of [0, ...PUBLICATION_DELAYS_MS]) {
      if (delay > 0) {
        await pause(delay);
        this.index = undefined;
      }
      this.index ??= this.client.request({ path: '/openapi/v3' });
      const url = textAt(await this.index, 'paths', apiPath(apiVersion).slice(1), 'serverRelativeURL');
      const shape = url && own(await this.document(apiVersion, url), kind);
      if (shape) return shape;
    }
    // Merged without their keys, lists would lose what others have put in them.
    if (!isCustom({ apiVersion })) throw new ApiError(503, `the server publishes no OpenAPI v3 schema for ${kind}`);
    return objectShape();
  }

  private document(apiVersion: string, url: string): Promise<ShapesByKind> {
    return remember(this.documents, url, () =>
      this.load(apiVersion, url).catch((error: unknown) => {
        this.documents.delete(url);
        throw error;
      }),
    );
  }

  private async load(apiVersion: string, url: string): Promise<ShapesByKind> {
    const file = path.join(cacheDirectory(), CACHE_FOLDER, `${digest(this.server + url)}.json`);
    const cached = await fs
      .readFile(file, 'utf8')
      .then((text): ShapesByKind => JSON.parse(text))
      .catch(() => undefined);
    if (cached) return cached;
    const request = { path: `/openapi/v3${apiPath(apiVersion)}` };
    const hash = /[?&]hash=(\w+)/.exec(url)?.[1];
    // The server redirects where the document has changed since the index was read.
    const hashed = hash && (await this.client.request({ ...request, query: { hash } }).catch(ignoring(301, 302, 404)));
    const shapes = shapesIn(hashed ?? (await this.client.request(request).catch(ignoring(404))), apiVersion);
    if (hashed) {
      // A cache that cannot be written only costs the next run some time.
      await fs
        .mkdir(path.dirname(file), { recursive: true })
        .then(() => writeFileAtomic(file, JSON.stringify(shapes), { fsync: false }))
        .catch(() => undefined);
    }
    return shapes;
  }
}
