import { pause } from '../../cluster';
import { remember } from '../../model/collections';
import type { Edge, Node } from '../graph/graph';
import type { Target } from '../input/targets';
import { changes, writes, type Step } from '../plan/step';
import { Applier } from './apply';
import { Readiness, type Applied } from './readiness';
import type { Remover } from './removal';
import type { Run } from './run';
import { mayBeStuck, unstick } from './unstick';

// How long what a new webhook intercepts is held for the webhook's backend. No longer, since the backend may need it.
export const HOPE_MS = 30_000;
const JUNCTION: Applied = { object: undefined };

/** Runs the steps along their graph: each as soon as its own prerequisites allow, with no barrier between layers. */
export class Schedule {
  private readonly stepOf: ReadonlyMap<Target | undefined, Step>;
  /** `undefined` where the step failed, or something that it waits for did. */
  private readonly applied = new Map<Node<Target>, Promise<Applied | undefined>>();
  private readonly hopes = new Map<Node<Target>, Promise<unknown>>();
  private readonly prerequisites = new Map<Step, Set<Node<Target>>>();
  private readonly ended = new AbortController();
  private readonly applier: Applier;
  private readonly readiness: Readiness;

  constructor(
    private readonly run: Run,
    remover: Remover,
  ) {
    this.stepOf = new Map(run.blueprint.steps.map((step) => [step.target, step]));
    this.applier = new Applier(run, remover);
    this.readiness = new Readiness(run, (dependent, on) => this.prerequisitesOf(dependent).has(this.nodeOf(on)));
  }

  /** `order` has prerequisites first. */
  async execute(order: readonly Node<Target>[], wait: boolean): Promise<void> {
    // An owner that the run is about to make has no UID until then.
    for (const step of this.stepOf.values())
      if (step.work === 'create' || step.work === 'replace') step.uid = undefined;
    const turns = order.map((node) => remember(this.applied, node, () => this.takeTurn(node)));
    const owned = this.run.blueprint.steps
      .filter(({ owners }) => owners.length > 0)
      .map((step) => this.attachOwners(step));
    const awaited = wait
      ? order.filter(({ item }) => this.stepOf.get(item)?.selected).map((node) => this.isReady(node))
      : [];
    await Promise.all([...turns, ...owned]);
    // Once something has failed and all else is applied, more waiting would only delay the report.
    const giveUp = setInterval(() => this.run.failures.length > 0 && this.run.deadline.shortenTo(1000), 100);
    await Promise.all(awaited).finally(() => clearInterval(giveUp));
    this.ended.abort();
  }

  private nodeOf({ target }: Step): Node<Target> {
    return this.run.blueprint.order.graph.nodeOf(target);
  }

  private prerequisitesOf(step: Step): Set<Node<Target>> {
    return remember(this.prerequisites, step, () => {
      const found = new Set([this.nodeOf(step)]);
      for (const node of found) for (const { on } of node.edges) found.add(on);
      return found;
    });
  }

  private async isReady(node: Node<Target>): Promise<boolean> {
    const applied = await this.applied.get(node);
    const step = this.stepOf.get(node.item);
    return applied !== undefined && (!step || this.readiness.of(step, applied));
  }

  private async isMet({ on, until }: Edge<Target>, dependent: Step | undefined): Promise<boolean> {
    if (until === 'ready') return this.isReady(on);
    const applied = await this.applied.get(on);
    if (until === 'hopeful' && applied?.written && (!dependent || writes(dependent))) {
      await remember(this.hopes, on, () =>
        Promise.race([this.isReady(on), pause(HOPE_MS, this.ended.signal).catch(() => undefined)]),
      );
    }
    return applied !== undefined;
  }

  private async takeTurn(node: Node<Target>): Promise<Applied | undefined> {
    const step = this.stepOf.get(node.item);
    if (step && !step.selected) return { object: step.live };
    const outside = step?.awaits.map((subject) => this.readiness.ofOutside(subject)) ?? [];
    const met = !(await Promise.all([...node.edges.map((edge) => this.isMet(edge, step)), ...outside])).includes(false);
    if (!step) return met ? JUNCTION : undefined;
    let applied: Applied | undefined;
    if (met) await this.run.attempt(step, async () => Boolean((applied = await this.perform(step))));
    this.readiness.passed(step, applied);
    return applied;
  }

  private async perform(step: Step): Promise<Applied | undefined> {
    const { work, ref, live } = step;
    if (work === 'blocked')
      return void this.run.fail({ reason: 'refused', ref, place: step.place(), message: step.note ?? '' });
    // A Job that is set aside is not this run's to judge.
    if (work === 'skip' && ref.kind === 'Job') return { object: undefined };
    step.unowned = step.owners.some(({ owner }) => owner.uid === undefined);
    const object = writes(step) ? await this.applier.apply(step) : live;
    if (work === 'create' || work === 'update' || work === 'replace') this.run.report({ action: work, ref });
    if (object && mayBeStuck(step)) await unstick(this.run, step, object);
    return {
      object,
      written: changes(step) ? { how: work === 'update' ? 'updated' : 'created', at: performance.now() } : undefined,
    };
  }

  /** Points a dependent that had to go before its owners at them, now that they have UIDs. */
  private async attachOwners(step: Step): Promise<void> {
    const owners = this.run.blueprint.order.owners.get(step.target) ?? [];
    const nodes = [step.target, ...owners].map((target) => this.run.blueprint.order.graph.nodeOf(target));
    const [applied, ...others] = await Promise.all(nodes.map((node) => this.applied.get(node)));
    if (!applied?.object || !step.unowned || !writes(step) || others.includes(undefined)) return;
    const { object } = applied;
    await this.run.attempt(step, async () => Boolean(await this.applier.write(step, object)));
  }
}
