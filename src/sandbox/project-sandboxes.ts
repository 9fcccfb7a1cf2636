import { readlinkSync } from 'node:fs';
import type { Logger } from 'pino';
import { grantOf } from '../approval/card.ts';
import type { Cards } from '../approval/cards.ts';
import { isLive } from '../approval/live-cards.ts';
import { attempt } from '../approval/shell/disk.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import type { Mask } from '../i18n/mask.ts';
import { Problem } from '../i18n/problem.ts';
import type { CallContext, SandboxOrder } from '../tools/contract.ts';
import type { RunCommand } from '../tools/shell/command.ts';
import type { Job, StopReason } from '../tools/shell/job.ts';
import { Networks } from './networks.ts';
import type { SandboxProbe } from './probe.ts';
import type { PathDependencies } from './project-paths.ts';
import type { RunningCommand } from './running.ts';
import { pruneStorage, removeStorage, storageOf } from './storage.ts';
import type { SupervisorDependencies } from './supervisor.ts';
import type { Launch, UnattendedOrder } from './unattended.ts';

/** Git replaces it all the time, and the real one holds no secret. */
const GIT_INDEX = /\/\.git\/index$/;
export const TRUST_ENDED: StopReason = { outcome: "Stopped, because an owner ended this project's trust." };

interface Dependencies extends PathDependencies, SupervisorDependencies {
  cards: Cards;
  checkpoints: Checkpoints;
  probe: SandboxProbe;
  log: Logger;
  mask: Mask;
}

export class ProjectSandboxes {
  readonly #networks = new Networks();
  /** By project, the latest task that ran a command which may write. */
  readonly #latestTurns = new Map<string, number>();

  constructor(private readonly deps: Dependencies) {
    deps.cards.on('closed', (card) => {
      const grant = isLive(card) ? grantOf(card) : undefined;
      if (grant?.kind === 'site' && grant.project) deps.trust.grant(grant.project, 'site', grant.host);
    });
  }

  /** Call it while the call's checkpoint is open, since what that cannot hold is made read-only. */
  async enter(order: SandboxOrder, context: CallContext, signal: AbortSignal): Promise<RunCommand> {
    const [{ viewFor }, { runSandboxed }, { projectLayers }, { ProjectNetwork }, { Supervisor }, sandbox] =
      await Promise.all([
        import('./project-paths.ts'),
        import('./run.ts'),
        import('./layers.ts'),
        import('./network.ts'),
        import('./supervisor.ts'),
        this.deps.probe.result(),
      ]);
    if (!sandbox.works) throw new Problem(sandbox.problem);
    const view = await viewFor(this.deps, order, context, signal);
    if (order.trusted && !this.deps.trust.has(order.project)) throw new Error(TRUST_ENDED.outcome);
    const isFirst = !order.reads && this.#latestTurns.get(order.project) !== context.turnId;
    if (isFirst) this.#latestTurns.set(order.project, context.turnId);
    const mounts = projectLayers(view);
    const guarded = mounts.restrictions
      .filter(({ access, path }) => access !== 'write' && !GIT_INDEX.test(path))
      .map(({ path }) => path);
    return (command, given) => {
      const lease = this.#networks.lease(order.project, () => ProjectNetwork.start(this.deps.env()));
      const supervisor = new Supervisor(
        this.deps,
        { line: context.mask(command.line), order, guarded, context },
        lease,
      );
      return runSandboxed({ command, view, isFirst, mounts, sandbox, supervisor }, given);
    };
  }

  /** For a short check that no call stands behind. It can only read the project. */
  async runUnattended<Result>(
    order: UnattendedOrder,
    run: (launch: Launch) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    const [{ launchUnattended }, { ProjectNetwork }, sandbox] = await Promise.all([
      import('./unattended.ts'),
      import('./network.ts'),
      this.deps.probe.result(),
    ]);
    if (!sandbox.works) throw new Problem(sandbox.problem);
    const { network, release } = this.#networks.lease(order.project, () => ProjectNetwork.start(this.deps.env()));
    try {
      return await launchUnattended({ ...this.deps, sandbox, network }, order, run, signal);
    } finally {
      release();
    }
  }

  /** Call at start: looks after the sandboxed jobs again, each in the network that it has kept. */
  async resume(jobs: Job[]): Promise<void> {
    const { env, mask, log } = this.deps;
    const namespaces = new Map<string, string | undefined>();
    for (const job of jobs) {
      if (!job.sandbox || job.endedAt !== undefined) continue;
      const [{ Supervisor }, { ProjectNetwork }] = await Promise.all([
        import('./supervisor.ts'),
        import('./network.ts'),
      ]);
      const { order, guarded, proxyPort, group } = job.sandbox;
      const keeper = job.keeperPid();
      // A project's jobs share one namespace, unless its holder died between their starts.
      const namespace = attempt(() => readlinkSync(`/proc/${keeper}/ns/net`));
      if (!namespaces.has(order.project)) namespaces.set(order.project, namespace);
      const key = namespaces.get(order.project) === namespace ? order.project : String(namespace);
      const lease = this.#networks.lease(key, () => ProjectNetwork.start(env(), keeper));
      const supervisor = new Supervisor(
        this.deps,
        { line: job.command, order, guarded, context: { ...job, mask } },
        lease,
      );
      supervisor.member.group = group;
      supervisor.follow(job);
      supervisor.start(proxyPort).catch((error: unknown) => log.warn({ err: error }, 'a job has lost its network'));
    }
  }

  /** Stops the commands that run by the project's trust, and then deletes its package caches. Never rejects. */
  async endTrust(project: string): Promise<void> {
    const here = (): RunningCommand[] =>
      [...this.deps.runningSandboxes.commands].filter(({ order }) => order.project === project);
    const stopped = here().filter(({ order }) => order.trusted);
    await Promise.all(stopped.map((command) => command.stop(TRUST_ENDED)));
    if (here().every((each) => stopped.includes(each))) await removeStorage(storageOf(project).root);
  }

  prune(now: number): Promise<void> {
    return pruneStorage(now, this.#networks.keys());
  }

  close(): void {
    for (const command of this.deps.runningSandboxes.commands) void command.end();
    this.#networks.close();
  }
}
