import { PlanError } from '../../engine/events';
import { HOPE_MS } from '../../engine/execute/schedule';
import type { Edge, Node } from '../../engine/graph/graph';
import { linkImplied } from '../../engine/graph/implied';
import { isWebhookConfiguration } from '../../engine/graph/webhooks';
import type { Target } from '../../engine/input/targets';
import { patiently } from '../../engine/live/patience';
import { remarkOn } from '../../engine/plan/plan';
import { Pending, type Planned } from '../../engine/plan/validate';
import { Deadline } from '../../engine/wait/deadline';
import type { Bundle } from '../../model/bundle';
import { remember } from '../../model/collections';
import { KeelsonError } from '../../model/errors';
import { readAndWrite, wishFor, type Applying } from '../apply';
import { Batch } from '../batch';
import { check, obstaclesToApplying, type Checked } from '../input';
import type { BatchResult } from '../results';
import type { Scope } from '../scope';
import { untilReady } from '../wait';
import type { Wish } from '../write';
import { writerOf } from '../writer';
import type { ApplyManifestsOptions } from './types';

/** An unknown kind is a mistake, unless the object waits for something that may bring the kind. */
async function assertKindsKnown(scope: Scope, { targets, graph, outside }: Checked): Promise<void> {
  const awaitsKind = (target: Target) =>
    outside.has(target) || graph.nodeOf(target).edges.some(({ until }) => until === 'ready');
  const checks = targets
    .filter((target) => !target.kind.defined && !(awaitsKind(target) && !target.kind.served))
    .map(async (target) => {
      try {
        return (await scope.locate(target.ref, undefined), []);
      } catch (error) {
        if (!KeelsonError.is(error) || error.code !== 'NotFound') throw error;
        return [remarkOn(target, error.message)];
      }
    });
  const problems = (await Promise.all(checks)).flat();
  if (problems.length > 0) throw new PlanError(problems);
}

/** Applies along the graph, with no barrier between its layers. */
class Walk {
  /** `false` where the object failed, or something that it waits for did; `true` for a junction. */
  private readonly applied = new Map<Node<Target>, Promise<Wish | boolean>>();
  private readonly ready = new Map<Node<Target>, Promise<boolean>>();
  private readonly hopes = new Map<Node<Target>, Promise<unknown>>();
  /** Only what has just been written can be the reason for a refusal that passes. */
  private readonly changed: Planned[] = [];
  private pending: Pending | undefined;
  private readonly ownWebhooks: boolean;

  constructor(
    private readonly applying: Applying,
    private readonly batch: Batch,
  ) {
    this.ownWebhooks = applying.input.targets.some(({ ref }) => isWebhookConfiguration(ref));
  }

  /** `order` has prerequisites first. */
  async run(order: readonly Node<Target>[], wait: boolean): Promise<void> {
    await Promise.all(order.map((node) => remember(this.applied, node, () => this.takeTurn(node))));
    if (wait && this.batch.flawless) await Promise.all(order.map((node) => this.isReady(node)));
  }

  private isReady(node: Node<Target>): Promise<boolean> {
    const { scope, deadline } = this.applying;
    return remember(this.ready, node, async () => {
      const wish = await this.applied.get(node);
      if (typeof wish !== 'object' || !node.item) return wish === true;
      return (await this.batch.attempt(node.item, () => untilReady(scope, wish, deadline))) !== undefined;
    });
  }

  private async isMet({ on, until }: Edge<Target>): Promise<boolean> {
    if (until === 'ready') return this.isReady(on);
    const wish = await this.applied.get(on);
    if (until === 'hopeful' && typeof wish === 'object') {
      const { scope, deadline } = this.applying;
      const hope = new Deadline(Math.min(HOPE_MS, deadline.timeoutMs));
      await remember(this.hopes, on, () => untilReady(scope, wish, hope).catch(() => undefined));
    }
    return Boolean(wish);
  }

  private async takeTurn({ item: target, edges }: Node<Target>): Promise<Wish | boolean> {
    const met = !(await Promise.all(edges.map((edge) => this.isMet(edge)))).includes(false);
    if (!met || !target) return met;
    return (await this.batch.attempt(target, () => this.perform(target))) ?? false;
  }

  private async perform(target: Target): Promise<Wish> {
    const { applying, batch, ownWebhooks } = this;
    const { scope, deadline } = applying;
    const wish = await wishFor(applying, target, deadline.timeoutMs);
    const step: Planned = { target, ref: wish.ref, work: 'create', live: undefined };
    const { action } = await patiently(() => readAndWrite(scope, wish, batch.how), {
      deadline,
      ownWebhooks,
      signal: scope.signal,
      passes: (error) => (this.pending ??= new Pending(this.changed)).explains(step, error),
    });
    if (action !== 'none') {
      this.changed.push({ ...step, work: action });
      this.pending = undefined;
    }
    batch.report(target, action, { ...target.ref, name: wish.ref.name });
    return wish;
  }
}

export async function applyManifests(
  scope: Scope,
  bundle: Bundle,
  options: ApplyManifestsOptions,
): Promise<BatchResult> {
  const writer = writerOf(scope.options.writer, options.baseline);
  const input = await check(scope, bundle, undefined, obstaclesToApplying);
  linkImplied(input);
  await assertKindsKnown(scope, input);
  const batch = new Batch(scope, input.targets, options.timeoutMs);
  const walk = new Walk({ scope, input, writer, deadline: batch.deadline }, batch);
  await walk.run(input.graph.sort().order, options.wait === true);
  return batch.finish();
}
