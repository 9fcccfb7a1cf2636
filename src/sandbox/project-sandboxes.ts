import { grantOf } from '../approval/card.ts';
import type { Cards } from '../approval/cards.ts';
import { isLive } from '../approval/live-cards.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import { Problem } from '../i18n/problem.ts';
import type { CallContext, SandboxOrder } from '../tools/contract.ts';
import type { RunCommand } from '../tools/shell/command.ts';
import type { ProjectNetwork } from './network.ts';
import type { SandboxProbe } from './probe.ts';
import type { PathDependencies } from './project-paths.ts';
import type { RunDependencies } from './run.ts';
import { type RunningCommand, type RunningSandboxes, replacedOutcome, watchReplacing } from './running.ts';
import { pruneStorage, removeStorage, storageOf } from './storage.ts';
import type { Launch, UnattendedOrder } from './unattended.ts';

/** A network costs a process, so it is closed soon after its last command. */
const IDLE_MS = 60_000;
/** Git replaces it all the time, and the real one holds no secret. */
const GIT_INDEX = /\/\.git\/index$/;
const TRUST_ENDED = "Stopped, because an owner ended this project's trust.";

interface Dependencies extends PathDependencies, RunDependencies {
  cards: Cards;
  checkpoints: Checkpoints;
  probe: SandboxProbe;
  runningSandboxes: RunningSandboxes;
}

interface SharedNetwork {
  starting: Promise<ProjectNetwork>;
  started?: ProjectNetwork;
  users: number;
  idle?: NodeJS.Timeout;
}

export class ProjectSandboxes {
  readonly #networks = new Map<string, SharedNetwork>();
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
    const [{ viewFor }, { runSandboxed }, { projectLayers }, { ProjectNetwork }, sandbox] = await Promise.all([
      import('./project-paths.ts'),
      import('./run.ts'),
      import('./layers.ts'),
      import('./network.ts'),
      this.deps.probe.result(),
    ]);
    if (!sandbox.works) throw new Problem(sandbox.problem);
    const view = await viewFor(this.deps, order, context, signal);
    if (order.trusted && !this.deps.trust.has(order.project)) throw new Error(TRUST_ENDED);
    const isFirst = !order.reads && this.#latestTurns.get(order.project) !== context.turnId;
    if (isFirst) this.#latestTurns.set(order.project, context.turnId);
    const mounts = projectLayers(view);
    const guarded = mounts.restrictions
      .filter(({ access, path }) => access !== 'write' && !GIT_INDEX.test(path))
      .map(({ path }) => path);
    return async (command, given) => {
      const stop = new AbortController();
      const onAbort = (): void => stop.abort();
      given.addEventListener('abort', onAbort);
      if (given.aborted) onAbort();
      const shared = this.#acquire(order.project, () => ProjectNetwork.start(this.deps.env()));
      const ended = runSandboxed(
        this.deps,
        { command, order, context, view, isFirst, mounts, sandbox, network: shared.starting },
        stop.signal,
      );
      const running: RunningCommand = {
        order,
        guarded,
        stop: (why) => {
          stop.abort(why);
          return ended;
        },
      };
      this.deps.runningSandboxes.commands.add(running);
      const unwatch = watchReplacing(guarded, (path) => running.stop(replacedOutcome(path)));
      const result = await ended;
      unwatch();
      this.deps.runningSandboxes.commands.delete(running);
      given.removeEventListener('abort', onAbort);
      this.#release(order.project, shared);
      return typeof stop.signal.reason === 'string' ? { ...result, outcome: stop.signal.reason } : result;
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
    const shared = this.#acquire(order.project, () => ProjectNetwork.start(this.deps.env()));
    try {
      return await launchUnattended({ ...this.deps, sandbox, network: shared.starting }, order, run, signal);
    } finally {
      this.#release(order.project, shared);
    }
  }

  /** Stops the commands that run by the project's trust, and then deletes its package caches. Never rejects. */
  async endTrust(project: string): Promise<void> {
    const here = (): RunningCommand[] =>
      [...this.deps.runningSandboxes.commands].filter(({ order }) => order.project === project);
    const stopped = here().filter(({ order }) => order.trusted);
    await Promise.all(stopped.map(({ stop }) => stop(TRUST_ENDED)));
    if (here().every((each) => stopped.includes(each))) await removeStorage(storageOf(project).root);
  }

  prune(now: number): Promise<void> {
    return pruneStorage(now, [...this.#networks.keys()]);
  }

  close(): void {
    for (const [project, shared] of this.#networks) this.#close(project, shared);
  }

  #acquire(project: string, start: () => Promise<ProjectNetwork>): SharedNetwork {
    const known = this.#networks.get(project);
    if (known?.started?.isAlive === false) this.#close(project, known);
    const shared: SharedNetwork = this.#networks.get(project) ?? { starting: start(), users: 0 };
    this.#networks.set(project, shared);
    clearTimeout(shared.idle);
    shared.users++;
    shared.starting.then(
      (network) => {
        shared.started = network;
      },
      () => this.#close(project, shared),
    );
    return shared;
  }

  #release(project: string, shared: SharedNetwork): void {
    if (--shared.users === 0) shared.idle = setTimeout(() => this.#close(project, shared), IDLE_MS).unref();
  }

  #close(project: string, shared: SharedNetwork): void {
    if (this.#networks.get(project) === shared) this.#networks.delete(project);
    clearTimeout(shared.idle);
    shared.starting.then(
      (network) => network.close(),
      () => {},
    );
  }
}
