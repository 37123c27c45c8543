import { Resources } from '../../cluster';
import { remember } from '../../model/collections';
import { identity, isCustom, type KubeObject } from '../../model/object';
import { jobOutcome, type StatusResult } from '../../status';
import type { Located } from '../live/read';
import { isJob, type Step } from '../plan/step';
import type { ReadyOptions, Verdict } from '../wait/waiter';
import type { Run } from './run';

type Missing = NonNullable<StatusResult['missing']>;

export interface Applied {
  /** Absent where there is nothing to wait for, such as a Job that completed and was cleaned up. */
  readonly object: KubeObject | undefined;
  readonly written?: ReadyOptions['written'];
}

/** Waits for a run's objects, and reports each that gets ready or does not. */
export class Readiness {
  private readonly verdicts = new Map<string, Promise<boolean>>();
  /** Jobs and custom resources, which may produce config, until they are ready or have failed. */
  private readonly producers: Set<Step>;
  private readonly unwritten: Set<string>;

  constructor(
    private readonly run: Run,
    private readonly waitsFor: (dependent: Step, on: Step) => boolean,
  ) {
    const selected = run.blueprint.steps.filter(({ work }) => work !== 'skip');
    this.producers = new Set(selected.filter((step) => isJob(step) || isCustom(step.ref)));
    this.unwritten = new Set(selected.filter(({ work }) => work === 'create').map(({ id }) => id));
  }

  /** Tells that a step has had its turn. */
  passed(step: Step, applied: Applied | undefined): void {
    this.unwritten.delete(step.id);
    if (!applied?.object) this.producers.delete(step);
  }

  of(step: Step, { object, written }: Applied): Promise<boolean> {
    return remember(this.verdicts, step.id, async () => {
      if (!object) return true;
      const options = { seen: object, written, graceMs: step.target.directives.failureGraceMs };
      const ready = await this.await(
        step,
        { ...options, mayAppear: (missing) => this.mayAppear(step, missing) },
        async ({ tree }) => {
          if (
            !tree ||
            step.work === 'skip' ||
            !isJob(step) ||
            jobOutcome(tree.object) !== 'complete' ||
            jobOutcome(object)
          )
            return;
          this.run.ledger.inventory.observed(step, tree.object);
          // Nothing goes on from a Job's completion until a later run would know of it.
          await this.run.ledger.checkpoint();
        },
      );
      this.producers.delete(step);
      return ready;
    });
  }

  /** For another stack's object, which need not exist yet. */
  ofOutside(subject: Located): Promise<boolean> {
    return remember(this.verdicts, subject.id, () => this.await(subject, { seen: undefined }));
  }

  private mayAppear(step: Step, { kind, name }: Missing): boolean {
    if (this.unwritten.has(identity(kind, step.ref.namespace, name))) return true;
    for (const producer of this.producers) if (producer !== step && !this.waitsFor(producer, step)) return true;
    return false;
  }

  /** A kubelet may take minutes to retry a mount, and until then the Pod goes on saying that its config is missing. */
  private async hasAppeared({ ref: { namespace } }: Located, { tree }: Verdict): Promise<boolean> {
    if (!tree?.missing || this.run.deadline.passed) return false;
    const resource = tree.missing.kind === 'Secret' ? Resources.secrets : Resources.configMaps;
    return (
      (await this.run.stack.cluster.get(resource, { namespace, name: tree.missing.name }).catch(() => undefined)) !==
      undefined
    );
  }

  private await(
    subject: Located & { place?(): string },
    options: ReadyOptions,
    onReady?: (verdict: Verdict) => Promise<void>,
  ): Promise<boolean> {
    const { run } = this;
    const { ref } = subject;
    const onProgress = (message: string) => run.stack.emit({ type: 'waiting', ref, message });
    return run.attempt(subject, async () => {
      let verdict: Verdict;
      do verdict = await run.waiter.ready(subject, { ...options, onProgress });
      while (verdict.outcome === 'failed' && (await this.hasAppeared(subject, verdict)));
      const { outcome, message, tree } = verdict;
      if (outcome === 'ready') {
        await onReady?.(verdict);
        run.stack.emit({
          type: 'ready',
          ref,
          message,
          caveat: tree?.idle ? 'idle' : tree?.unverified ? 'unverified' : undefined,
        });
        return true;
      }
      const reason = outcome === 'timeout' && run.deadline.shortened ? 'unfinished' : outcome;
      run.fail({ reason, ref, place: subject.place?.(), ...(await run.explainer.explain(verdict)) });
      return false;
    });
  }
}
