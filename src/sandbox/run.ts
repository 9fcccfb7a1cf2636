// Runs one command in its project's sandbox.
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import { clipped } from '../i18n/format.ts';
import { messageOf } from '../i18n/problem.ts';
import { DiskReserve, freeSpaceAt } from '../system/sandbox/disk.ts';
import type { WorkingSandbox } from '../system/sandbox/probe.ts';
import type { CallContext, SandboxOrder } from '../tools/contract.ts';
import { type Command, type CommandResult, runCommand } from '../tools/shell/command.ts';
import { ConnectionJudge, type JudgeDependencies } from './connection-judge.ts';
import { sandboxEnvironment } from './environment.ts';
import { hintsFor } from './hints.ts';
import type { projectLayers } from './layers.ts';
import type { Member, ProjectNetwork } from './network.ts';
import type { SandboxView } from './project-paths.ts';

const DISK_FULL = 'Ended because the disk was about to fill. Ask the person to free some space.';

export interface RunDependencies extends JudgeDependencies {
  checkpoints: Pick<Checkpoints, 'log'>;
}

export interface SandboxedCommand {
  command: Command;
  order: SandboxOrder;
  context: CallContext;
  view: SandboxView;
  /** No earlier command of the task could write. */
  isFirst: boolean;
  mounts: ReturnType<typeof projectLayers>;
  sandbox: WorkingSandbox;
  network: Promise<ProjectNetwork>;
}

async function runJoined(
  sandboxed: SandboxedCommand,
  judge: ConnectionJudge,
  signal: AbortSignal,
): Promise<CommandResult> {
  const { command, order, mounts, sandbox } = sandboxed;
  const disk = order.reads ? undefined : new DiskReserve(order.project, await freeSpaceAt(order.project));
  const member: Member = {
    connect: (url, gone) => judge.connect(url, gone),
    isBackground: command.isBackground === true,
  };
  const network = await (await sandboxed.network).join(member);
  const stop = new AbortController();
  const onAbort = (): void => stop.abort();
  signal.addEventListener('abort', onAbort);
  if (signal.aborted) onAbort();
  const filledDisk = disk?.watch(stop.signal).finally(onAbort);
  try {
    const inside: Command = {
      ...command,
      launcher: sandbox.launcher({ kind: 'project', ...mounts, cwd: command.cwd, network }),
      env: { ...sandboxEnvironment(command.env, order.project), ...network.env },
      waitedMs: () => judge.waitedMs(),
      onStart: (pid) => {
        member.pid = pid;
      },
    };
    const result = await runCommand(inside, stop.signal);
    onAbort();
    return (await filledDisk) ? { ...result, outcome: DISK_FULL, failed: true } : result;
  } finally {
    onAbort();
    signal.removeEventListener('abort', onAbort);
    await network.leave();
  }
}

/** Never rejects. */
export async function runSandboxed(
  deps: RunDependencies,
  sandboxed: SandboxedCommand,
  signal: AbortSignal,
): Promise<CommandResult> {
  const { command, order, context, view, isFirst } = sandboxed;
  const line = context.mask(command.line);
  const isBackground = command.isBackground === true;
  const onFirstConnection = (): void =>
    deps.checkpoints.log.addLasting(context, [{ kind: 'network', by: clipped(line, 200) }]);
  const judge = new ConnectionJudge(deps, { line, order, context, onFirstConnection });
  const result = await runJoined(sandboxed, judge, signal).catch(
    (error: unknown): CommandResult => ({
      output: '',
      outcome: `The sandbox could not start: ${messageOf(error)}`,
      failed: true,
    }),
  );
  const blocked = await judge.end(result.failed && !isBackground ? signal : undefined);
  const hints = signal.aborted ? [] : hintsFor({ ...result, line, isBackground, isFirst }, order, view);
  return { ...result, outcome: [result.outcome, ...blocked, ...hints].join(' ') };
}
