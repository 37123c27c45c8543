import type { ImageBehavior } from '../images';
import { timestamp, type Container, type Warning } from './pod';

interface ContainerState {
  readonly waiting?: { readonly reason: string; readonly message?: string };
  readonly running?: { readonly startedAt: string };
  readonly terminated?: { exitCode: number; reason: string; startedAt: string; finishedAt: string };
}

/** What a container's next step depends on. */
export interface Turn {
  readonly now: number;
  readonly container: Container;
  readonly behavior: ImageBehavior;
  /** Why the container's environment cannot be put together. */
  readonly configFault: string | undefined;
  readonly warn: (warning: Warning) => void;
}

export interface Role {
  /** A task completes; a server or a sidecar keeps running. */
  readonly task: boolean;
  readonly restartsOnFailure: boolean;
  /** Why it waits before its first start. */
  readonly firstReason: string;
}

/** How long a passing state lasts: long enough for a watch to see it. */
const MOMENT_MS = 100;

/** A kubelet's back-off runs from 10 s to 5 minutes. A test has less time. */
const backoffSeconds = (failures: number) => Math.min(2 ** failures, 30);

/** One container's life, in the states and words of a kubelet. It does no I/O and reads no clock. */
export class ContainerRun {
  state: ContainerState;
  lastState: ContainerState = {};
  ready = false;
  /** When its state next changes by itself. */
  dueAt = 0;
  behavior: ImageBehavior = {};
  private image: string | undefined;
  private restartCount = 0;
  private failedPulls = 0;
  private startedAt = 0;
  private probeFailed = false;

  constructor(readonly role: Role) {
    this.state = { waiting: { reason: role.firstReason } };
  }

  /** Whether it has exited for good. */
  get finished(): boolean {
    const { terminated } = this.state;
    return terminated !== undefined && this.dueAt === Infinity;
  }

  get succeeded(): boolean {
    return this.finished && this.state.terminated?.exitCode === 0;
  }

  advance(turn: Turn): void {
    if (this.finished) return;
    this.noticeChanges(turn);
    if (this.state.terminated && turn.now >= this.dueAt) this.backOff(turn);
    if (this.state.waiting && turn.now >= this.dueAt) this.start(turn);
    if (this.state.running) this.run(turn);
  }

  /** Ends it for good. */
  stop(now: number, exitCode: number): void {
    if (this.state.running) this.exit(now, exitCode);
    this.dueAt = Infinity;
  }

  status({ name, image }: Container) {
    const { state, lastState, ready, restartCount } = this;
    return { name, image, imageID: '', state, lastState, ready, restartCount, started: state.running !== undefined };
  }

  private noticeChanges({ now, container, behavior }: Turn): void {
    if (container.image === this.image && behavior === this.behavior) return;
    if (container.image !== this.image && this.state.running) {
      this.exit(now, 0);
      this.lastState = this.state;
      this.state = { waiting: { reason: this.role.firstReason } };
    }
    this.image = container.image;
    this.behavior = behavior;
    this.dueAt = now;
  }

  private backOff({ now, container, warn }: Turn): void {
    this.lastState = this.state;
    // The first restart comes at once.
    const seconds = this.restartCount === 0 ? 0 : backoffSeconds(this.restartCount - 1);
    const message = `back-off ${seconds}s restarting failed container=${container.name}`;
    this.state = { waiting: { reason: 'CrashLoopBackOff', message } };
    this.dueAt = now + seconds * 1000;
    if (seconds > 0) warn({ reason: 'BackOff', message: `Back-off restarting failed container ${container.name}` });
  }

  private start(turn: Turn): void {
    const { now, behavior, configFault, warn } = turn;
    if (behavior.outcome === 'pull-error') return this.failToPull(turn);
    if (configFault) {
      if (this.state.waiting?.message !== configFault) warn({ reason: 'Failed', message: `Error: ${configFault}` });
      this.state = { waiting: { reason: 'CreateContainerConfigError', message: configFault } };
      return;
    }
    if (this.lastState.terminated) this.restartCount += 1;
    this.startedAt = now;
    this.state = { running: { startedAt: timestamp(now) } };
  }

  private failToPull({ now, container: { image }, warn }: Turn): void {
    const cause = `failed to pull and unpack image "${image}": not found`;
    if (this.state.waiting?.reason === 'ErrImagePull') {
      this.state = { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": ${cause}` } };
      this.dueAt = now + backoffSeconds(this.failedPulls) * 1000;
      warn({ reason: 'Failed', message: 'Error: ImagePullBackOff' });
    } else {
      this.state = { waiting: { reason: 'ErrImagePull', message: cause } };
      this.dueAt = now + MOMENT_MS;
      this.failedPulls += 1;
      warn({ reason: 'Failed', message: `Failed to pull image "${image}": ${cause}` });
      warn({ reason: 'Failed', message: 'Error: ErrImagePull' });
    }
  }

  private run({ now, container, behavior, warn }: Turn): void {
    const { outcome, delayMs = 0, exitCode = 1 } = behavior;
    const stuck = outcome === 'never-ready';
    if (stuck && container.readinessProbe && !this.probeFailed) {
      warn({ reason: 'Unhealthy', message: 'Readiness probe failed: the simulated container is never ready' });
    }
    this.probeFailed = stuck;
    this.ready = false;
    this.dueAt = stuck ? Infinity : this.startedAt + Math.max(delayMs, outcome === 'crash' ? MOMENT_MS : 0);
    if (now < this.dueAt) return;
    this.dueAt = Infinity;
    if (outcome === 'crash') {
      this.exit(now, exitCode);
      if (!this.role.task || (this.role.restartsOnFailure && exitCode !== 0)) this.dueAt = now + MOMENT_MS;
    } else if (this.role.task) this.exit(now, 0);
    else this.ready = true;
  }

  private exit(now: number, exitCode: number): void {
    const reason = exitCode === 0 ? 'Completed' : 'Error';
    this.state = { terminated: { exitCode, reason, startedAt: timestamp(this.startedAt), finishedAt: timestamp(now) } };
    this.ready = false;
  }
}
