// Runs one command in its project's sandbox.
import { messageOf } from '../i18n/problem.ts';
import type { WorkingSandbox } from '../system/sandbox/probe.ts';
import { type Command, type CommandResult, runCommand } from '../tools/shell/command.ts';
import { sandboxEnvironment } from './environment.ts';
import { hintsFor } from './hints.ts';
import type { projectLayers } from './layers.ts';
import type { SandboxView } from './project-paths.ts';
import type { Supervisor } from './supervisor.ts';

export interface SandboxedCommand {
  command: Command;
  view: SandboxView;
  /** No earlier command of the task could write. */
  isFirst: boolean;
  mounts: ReturnType<typeof projectLayers>;
  sandbox: WorkingSandbox;
  supervisor: Supervisor;
}

async function runInside({ command, mounts, sandbox, supervisor }: SandboxedCommand): Promise<CommandResult> {
  const { order, guarded, member, judge, stopping } = supervisor;
  const { keep } = command;
  const network = await supervisor.start();
  const { enter, proxyPort } = network;
  const inside: Command = {
    ...command,
    launcher: sandbox.launcher({ kind: 'project', ...mounts, cwd: command.cwd, network }),
    env: { ...sandboxEnvironment(command.env, order.project), ...network.env },
    waitedMs: () => judge.waitedMs(),
    onStart: (pid) => {
      member.group = pid;
    },
    keep: keep && ((running) => keep(running, { order, guarded, proxyPort, group: running.group }, enter)),
  };
  return runCommand(inside, stopping.signal);
}

/** Never rejects. */
export async function runSandboxed(sandboxed: SandboxedCommand, signal: AbortSignal): Promise<CommandResult> {
  const { command, view, isFirst, supervisor } = sandboxed;
  const onAbort = (): void => supervisor.stopping.abort();
  signal.addEventListener('abort', onAbort);
  if (signal.aborted) onAbort();
  const result = await runInside(sandboxed).catch(
    (error: unknown): CommandResult => ({
      output: '',
      outcome: `The sandbox could not start: ${messageOf(error)}`,
      failed: true,
    }),
  );
  signal.removeEventListener('abort', onAbort);
  const hints = (ended: { output: string; failed: boolean }): string[] =>
    hintsFor({ ...ended, line: command.line, isFirst }, supervisor.order, view);
  if (result.job) supervisor.follow(result.job, hints);
  const blocked = result.job ? [] : await supervisor.end(result.failed ? signal : undefined);
  if (supervisor.stopReason && !result.job) return { ...result, outcome: supervisor.stopReason.outcome, failed: true };
  return { ...result, outcome: [result.outcome, ...blocked, ...(signal.aborted ? [] : hints(result))].join(' ') };
}
