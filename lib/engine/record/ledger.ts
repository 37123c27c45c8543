import type { CallOptions } from '../../cluster';
import { digest } from '../../model/digest';
import { KeelsonError } from '../../model/errors';
import { identityOf, refOf } from '../../model/object';
import type { Blueprint } from '../plan/planner';
import { writes, type Step } from '../plan/step';
import type { Stack } from '../stack';
import type { Revision, StackRecord, StoredManifests, StoredRevision } from './format';
import { Inventory } from './inventory';
import { whoRuns } from './lock';
import { DEFAULT_HISTORY_LIMIT, lastSucceeded, trimmed } from './revisions';
import { pack, type Saved } from './store';

function digestOf(steps: readonly Step[], base = ''): string {
  const lines = steps.map(({ target: { id, fingerprint, directives } }) => {
    const { sets, owners, secretValues } = directives;
    const generated = Object.entries(secretValues).filter(([, source]) => 'generate' in source);
    return (
      id +
      fingerprint +
      (sets.length + owners.length + generated.length > 0 ? JSON.stringify([sets, owners, generated]) : '')
    );
  });
  return digest(base + lines.toSorted().join('\n'));
}

/** Keeps the stack's record true through one run. */
export class Ledger {
  readonly inventory: Inventory;
  private readonly digest: string;
  private revisions: readonly StoredRevision[];
  /** The revision that this run is making, unless it only confirms the last one. */
  private making: StoredRevision | undefined;
  private background: Promise<unknown> = Promise.resolve();
  private begun = false;
  private checkpointQueued = false;
  private options: CallOptions = {};

  constructor(
    private readonly stack: Stack,
    private readonly blueprint: Blueprint,
    private saved: Saved | undefined,
    private readonly historyLimit = DEFAULT_HISTORY_LIMIT,
  ) {
    const { steps, intent } = blueprint;
    this.inventory = new Inventory(blueprint);
    this.revisions = saved?.record.revisions ?? [];
    this.digest = intent.only
      ? digestOf(
          steps.filter((step) => step.selected),
          lastSucceeded(this.revisions)?.digest,
        )
      : digestOf(steps);
  }

  get revision(): number | undefined {
    return this.revisions.at(-1)?.number;
  }

  /** Whether the run has anything to write to the record. */
  get isNeeded(): boolean {
    const { project } = this.stack.options;
    return (
      this.inventory.differs || this.makesRevision || (project !== undefined && project !== this.saved?.record.project)
    );
  }

  private get makesRevision(): boolean {
    if (this.blueprint.intent.only) return this.blueprint.steps.some(writes);
    const last = this.revisions.at(-1);
    return last?.digest !== this.digest || last.status !== 'succeeded';
  }

  /** Saves what the run is about to do. Says `false` if another run has saved the record since it was read. */
  async begin(options: CallOptions): Promise<boolean> {
    this.options = options;
    this.begun = true;
    if (!this.makesRevision) return this.save();
    const manifests = await this.manifests();
    const packed = pack(manifests);
    const last = this.revisions.at(-1);
    const again = last?.digest === this.digest && last.status !== 'succeeded';
    this.making = {
      number: (last?.number ?? 0) + (again ? 0 : 1),
      status: 'running',
      time: new Date().toISOString(),
      by: whoRuns(),
      description: this.blueprint.intent.description,
      objects: manifests.objects.length,
      digest: this.digest,
      manifests: { id: packed.id, parts: packed.parts },
    };
    const earlier = this.revisions.slice(0, again ? -1 : undefined);
    this.revisions = [
      ...earlier.map((revision) =>
        revision.status === 'running' ? { ...revision, status: 'interrupted' as const } : revision,
      ),
      this.making,
    ];
    if (!(await this.save())) return false;
    // Only a revision that has ended is ever read, so its manifests are written beside the objects.
    this.inBackground(() => this.stack.store.writeParts(packed, options));
    return true;
  }

  /** Saves soon what must not be forgotten if the run is cut off, such as a Job's completion. */
  checkpoint(): void {
    if (this.checkpointQueued || !this.begun) return;
    this.checkpointQueued = true;
    this.inBackground(() => {
      this.checkpointQueued = false;
      return this.saveOrThrow();
    });
  }

  /** A destroy that leaves nothing erases the record. */
  async finish(status: Revision['status']): Promise<void> {
    const { store } = this.stack;
    if (!this.begun) return;
    await this.background;
    const erases = this.blueprint.intent.purpose === 'destroy' && this.inventory.list().length === 0;
    this.revisions = trimmed(
      this.revisions.map((revision) => (revision === this.making ? { ...revision, status } : revision)),
      this.historyLimit,
    );
    const [parts] = await Promise.all([store.listParts(), erases ? store.erase(this.options) : this.saveOrThrow()]);
    await store.sweep(parts, erases ? undefined : this.saved, this.options);
  }

  private inBackground(work: () => Promise<unknown>): void {
    this.background = this.background.then(work);
    this.background.catch(() => undefined);
  }

  private async save(): Promise<boolean> {
    const project = this.stack.options.project ?? this.saved?.record.project;
    const record: StackRecord = { project, inventory: this.inventory.list(), revisions: this.revisions };
    const saved = await this.stack.store.save(record, this.saved, this.options);
    this.saved = saved ?? this.saved;
    return saved !== undefined;
  }

  private async saveOrThrow(): Promise<void> {
    if (!(await this.save()))
      throw new KeelsonError('Locked', `Someone changed the record of stack ${this.stack.name} during this run.`);
  }

  /** A revision is always a whole stack: a partial deploy is laid over the last successful one. */
  private async manifests(): Promise<StoredManifests> {
    const { steps, dependencies, intent } = this.blueprint;
    const objects = steps.filter((step) => step.selected).map(({ target }) => target.source);
    if (!intent.only) return { objects, dependencies };
    const base = lastSucceeded(this.revisions);
    const earlier = base
      ? await this.stack.store.readManifests(base.number, base.manifests)
      : { objects: [], dependencies: [] };
    const keyOf = (object: (typeof objects)[number]) =>
      identityOf(refOf(object)) + (object.metadata.generateName ?? '');
    const overlay = new Map(objects.map((object) => [keyOf(object), object]));
    const known = new Set(earlier.objects.map(keyOf));
    const updated = earlier.objects.map((object) => overlay.get(keyOf(object)) ?? object);
    return {
      objects: [...updated, ...objects.filter((object) => !known.has(keyOf(object)))],
      dependencies: earlier.dependencies,
    };
  }
}
