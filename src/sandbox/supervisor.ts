// Looks after one sandboxed command until its last process has gone: its connections, the files that its sandbox guards,
// and the free disk space. For a job, a later gateway makes a new one.
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import { clipped } from '../i18n/format.ts';
import { t } from '../i18n/text.ts';
import { pause } from '../system/pause.ts';
import { DiskReserve, freeSpaceAt } from '../system/sandbox/disk.ts';
import type { SandboxOrder } from '../tools/contract.ts';
import { type Job, replaced, type StopReason } from '../tools/shell/job.ts';
import { type Asker, ConnectionJudge, type JudgeDependencies, type JudgedCommand } from './connection-judge.ts';
import type { Member, Membership } from './network.ts';
import type { NetworkLease } from './networks.ts';
import { type RunningCommand, type RunningSandboxes, watchReplacing } from './running.ts';

const DISK_FULL: StopReason = {
  outcome: 'Ended because the disk was about to fill. Ask the person to free some space.',
  shown: t('the disk was about to fill', '磁盘即将写满'),
};

export interface SupervisorDependencies extends JudgeDependencies {
  checkpoints: Pick<Checkpoints, 'log'>;
  runningSandboxes: RunningSandboxes;
}

export interface Supervised extends Pick<JudgedCommand, 'line' | 'order'>, Pick<RunningCommand, 'guarded'> {
  context: Asker & { turnId: number };
}

export class Supervisor implements RunningCommand {
  readonly order: SandboxOrder;
  readonly guarded: string[];
  readonly judge: ConnectionJudge;
  readonly member: Member;
  /** Aborts when the command must be stopped. */
  readonly stopping = new AbortController();
  stopReason: StopReason | undefined;
  readonly #ended = new AbortController();
  #membership: Promise<Membership> | undefined;
  #job: Job | undefined;
  #notes: Promise<string[]> | undefined;

  constructor(
    private readonly deps: SupervisorDependencies,
    { line, order, guarded, context }: Supervised,
    private readonly lease: NetworkLease,
  ) {
    this.order = order;
    this.guarded = guarded;
    const onFirstConnection = (): void =>
      deps.checkpoints.log.addLasting(context, [{ kind: 'network', by: clipped(line, 200) }]);
    this.judge = new ConnectionJudge(deps, { line, order, context, onFirstConnection });
    this.member = { connect: (url, gone) => this.judge.connect(url, gone), isJob: false };
    deps.runningSandboxes.commands.add(this);
    watchReplacing(guarded, (path) => void this.stop(replaced(path)), this.#ended.signal);
  }

  /** Begins to watch the disk, and opens the command's proxy: on `proxyPort`, if its programs already know one. */
  async start(proxyPort = 0): Promise<Membership> {
    const { reads, project } = this.order;
    const disk = reads ? undefined : new DiskReserve(project, await freeSpaceAt(project));
    void disk?.watch(this.#ended.signal).then((isFull) => (isFull ? this.stop(DISK_FULL) : undefined));
    const network = await this.lease.network;
    this.#ended.signal.throwIfAborted();
    this.#membership = network.join(this.member, proxyPort);
    return this.#membership;
  }

  /** From now on it ends with the job. `hints` adds to what the model is then told. */
  follow(job: Job, hints: (ended: { output: string; failed: boolean }) => string[] = () => []): void {
    this.#job = job;
    this.member.isJob = true;
    job.beforeEnd = async (ended) => [...(await this.end()), ...hints(ended)];
    void job.gone.then(() => this.end());
    if (this.stopReason) void job.stop(this.stopReason);
  }

  /** Resolves when its processes have gone, and for a job, when its model has been left word of that. */
  async stop(reason: StopReason): Promise<void> {
    this.stopReason ??= reason;
    this.stopping.abort();
    await Promise.all([this.#job?.stop(reason), pause(Number.POSITIVE_INFINITY, this.#ended.signal)]);
  }

  /** Call when its processes have gone. Returns notes for the model. For `waitUntil`, see `ConnectionJudge.end`. */
  end(waitUntil?: AbortSignal): Promise<string[]> {
    this.#notes ??= this.#end(waitUntil);
    return this.#notes;
  }

  async #end(waitUntil: AbortSignal | undefined): Promise<string[]> {
    this.deps.runningSandboxes.commands.delete(this);
    this.#ended.abort();
    await this.#membership?.then(({ leave }) => leave()).catch(() => {});
    this.lease.release();
    return this.judge.end(waitUntil);
  }
}
