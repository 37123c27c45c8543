import { ignoring, Resources } from '../cluster';
import { forCreation } from '../merge';
import { KeelsonError } from '../model/errors';
import { identity, identityOf, refOf } from '../model/object';
import { readStatus } from '../status';
import { PlanError, type RunResult } from './events';
import { execute, resultOf } from './execute/execute';
import { Run } from './execute/run';
import { mayBeStuck } from './execute/unstick';
import type { RunOptions } from './options';
import { declarationOf } from './plan/desired';
import { makePlan, type Blueprint, type Intent } from './plan/planner';
import { isJob, writes } from './plan/step';
import { Ledger } from './record/ledger';
import { loadRecord, type Loaded } from './record/load';
import { currentHolder, Lock } from './record/lock';
import type { Stack } from './stack';
import { Deadline } from './wait/deadline';
import { Tracker } from './wait/tracker';
import { Waiter } from './wait/waiter';

/** What a run wants, which for a rollback depends on the record. */
export type Wish = (loaded: Loaded) => Intent | Promise<Intent>;

interface Planned {
  readonly blueprint: Blueprint;
  readonly ledger: Ledger;
}

/** What the user approved is what runs: nothing is deleted, replaced or taken over that they did not see. */
function assertApproved(approved: Blueprint, actual: Blueprint): void {
  const drastic = ({ plan }: Blueprint) =>
    plan.changes.filter(
      ({ action, note }) => ['replace', 'delete', 'release'].includes(action) || note?.startsWith('adopted'),
    );
  const seen = new Set(drastic(approved).map(({ action, ref }) => action + identityOf(ref)));
  const unseen = drastic(actual).filter(({ action, ref }) => !seen.has(action + identityOf(ref)));
  if (unseen.length === 0) return;
  throw new PlanError(
    unseen.map(({ action, ref }) => ({
      ref,
      message: `the cluster changed after the plan was approved, and this now needs a ${action}`,
    })),
  );
}

/** A run that finds nothing to write, to the objects or to the record, takes no lock. */
function needsLock({ blueprint: { plan, steps, intent }, ledger }: Planned): boolean {
  const mayWriteLater = steps.some(
    (step) => mayBeStuck(step) || (isJob(step) && readStatus(step.live).status === 'InProgress'),
  );
  return plan.hasChanges || ledger.isNeeded || intent.purpose === 'destroy' || mayWriteLater || steps.some(writes);
}

/** Brings one stack to what is wished, as deploy, rollback and destroy all do. It holds the lock until it is closed. */
export class Convergence {
  private lock: Lock | undefined;

  constructor(
    private readonly stack: Stack,
    private readonly options: RunOptions,
  ) {}

  async run(wish: Wish, first: Loaded, confirm = this.options.confirm): Promise<RunResult> {
    const deadline = new Deadline(this.options.timeoutMs);
    const replan = async () => this.plan(wish, await loadRecord(this.stack), deadline);
    let planned = await this.planWhenFree(wish, first, deadline);
    const approved = this.announce(planned);
    const asks = confirm && approved.plan.hasChanges;
    if (asks && !(await deadline.excluding(() => confirm(approved.plan)))) {
      return resultOf({ blueprint: approved, done: [], failures: [] }, 'declined');
    }
    const nothingThere =
      approved.intent.purpose === 'destroy' && approved.namespaces.missing.includes(this.stack.namespace);
    if (nothingThere) return resultOf({ blueprint: approved, done: [], failures: [] }, 'succeeded');
    if (needsLock(planned)) {
      this.options.signal?.throwIfAborted();
      this.stack.writing = true;
      await this.createNamespaces(approved);
      const contended = !this.lock && (this.lock = await Lock.acquire(this.stack, deadline)).contended;
      // The plan was made without the lock. It holds if no one has run since, and no person has had time to think.
      for (
        let stale = asks || contended;
        stale || !(await planned.ledger.begin({ permit: this.lock?.assertHeld }));
        stale = false
      ) {
        planned = await replan();
        if (planned.blueprint.plan.problems.length > 0 || !confirm) this.announce(planned);
        else assertApproved(approved, planned.blueprint);
      }
    }
    const { blueprint, ledger } = planned;
    const { steps, leftovers, intent } = blueprint;
    const removals = intent.only ? 0 : leftovers.filter(({ fate }) => fate === 'delete' || fate === 'release').length;
    const changing = steps.filter((step) => writes(step) && step.work !== 'annotate').length;
    this.stack.emit({
      type: 'started',
      revision: ledger.revision,
      objects: steps.filter((step) => step.selected).length,
      writes: changing + removals,
    });
    return execute(new Run(this.stack, blueprint, ledger, this.lock, deadline), this.options.wait ?? true);
  }

  async close(): Promise<void> {
    await this.lock?.release();
  }

  private announce({ blueprint }: Planned): Blueprint {
    this.stack.emit({ type: 'plan', plan: blueprint.plan });
    if (blueprint.plan.problems.length > 0) throw new PlanError(blueprint.plan.problems);
    return blueprint;
  }

  /** A plan made while another run is writing is worthless, so then the lock is awaited first. */
  private async planWhenFree(wish: Wish, loaded: Loaded, deadline: Deadline): Promise<Planned> {
    if (this.lock) return this.plan(wish, loaded, deadline);
    const [holder, planned] = await Promise.allSettled([currentHolder(this.stack), this.plan(wish, loaded, deadline)]);
    if (holder.status === 'fulfilled' && holder.value !== undefined) {
      this.lock = await Lock.acquire(this.stack, deadline);
      return this.plan(wish, await loadRecord(this.stack), deadline);
    }
    if (planned.status === 'rejected') throw planned.reason;
    if (holder.status === 'rejected') throw holder.reason;
    return planned.value;
  }

  private async plan(wish: Wish, loaded: Loaded, deadline: Deadline): Promise<Planned> {
    const blueprint = await makePlan(this.stack, await wish(loaded), loaded.record);
    const { terminating } = blueprint.namespaces;
    if (terminating.length === 0)
      return { blueprint, ledger: new Ledger(this.stack, blueprint, loaded.saved, this.options.historyLimit) };
    const tracker = new Tracker(this.stack.cluster, { permit: () => this.options.signal?.throwIfAborted() });
    try {
      for (const namespace of terminating) {
        const ref = refOf(namespace);
        const onProgress = (message: string) => this.stack.emit({ type: 'waiting', ref, message });
        const hold = await new Waiter(tracker, deadline).gone(
          { id: identityOf(ref), ref, resource: Resources.namespaces },
          namespace,
          onProgress,
        );
        if (hold) throw new PlanError([{ ref, message: hold }]);
      }
    } finally {
      tracker.stop(new KeelsonError('Interrupted', 'The wait has ended.'));
    }
    return this.plan(wish, await loadRecord(this.stack), deadline);
  }

  /** The lock and the record need their namespace. If the stack declares it, its mark stands in for the inventory. */
  private async createNamespaces({ namespaces, steps, planning }: Blueprint): Promise<void> {
    const { cluster, namespace } = this.stack;
    for (const name of namespaces.toCreate) {
      await cluster
        .create(Resources.namespaces, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } })
        .catch(ignoring(409));
    }
    const step = steps.find(({ id, work }) => work === 'create' && id === identity('Namespace', undefined, namespace));
    if (!step) return;
    await cluster
      .create(Resources.namespaces, forCreation(await declarationOf(planning, step, undefined)).object)
      .catch(ignoring(409));
  }
}
