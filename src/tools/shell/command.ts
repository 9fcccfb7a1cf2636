import { constants } from 'node:os';
import { duration } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { type ProcessResult, type RunningGroup, runProcess } from '../../system/process.ts';
import { bashFor } from './bash.ts';
import type { Job, JobSandbox } from './job.ts';
import type { CommandOutput } from './output.ts';

export interface Command {
  line: string;
  /** Shell source that runs first. */
  prelude?: string;
  /** The words that start it in a sandbox, or none. */
  launcher: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number | undefined;
  /** What the model is advised after a timeout. */
  timeoutAdvice: string;
  output: CommandOutput;
  /** It becomes a job as soon as it has started. */
  isBackground?: boolean;
  /** Makes a job of what the command leaves running. Without this, that is ended. */
  keep?(running: RunningGroup, sandbox?: JobSandbox, enter?: string[]): Job;
  onStart?(pid: number): void;
  /** How long it has waited for a person so far. That time does not count against the timeout. */
  waitedMs?(): number;
}

export type RunCommand = (command: Command, signal: AbortSignal) => Promise<CommandResult>;

export interface CommandResult {
  /** Masked and cut. */
  output: string;
  /** How it ended and what to do about it, for the model. */
  outcome: string;
  failed: boolean;
  /** Something outside ended it, as a shutdown does. */
  cutOff?: boolean;
  job?: Job;
}

const MIN_TIMER_MS = 50;
const KILLED = (['SIGHUP', 'SIGINT', 'SIGKILL', 'SIGTERM'] as const).map((name) => 128 + constants.signals[name]);

/** What sudo, su, ssh, git and others print when they have nowhere to ask. */
const WANTED_TERMINAL =
  /a (terminal|password) is required|no tty present|must be run from a terminal|terminal prompts disabled|could not read (Username|Password)|Permission denied \([\w,-]*(publickey|password)|Host key verification failed|not a (tty|terminal)|\/dev\/tty\b|^Password:|需要密码|需要一个终端/im;

const TERMINAL_ADVICE =
  'There is no terminal here, so a password or confirmation prompt cannot be answered. Use a way that does not prompt (a key, a credential helper, a flag such as -y), or ask the person to run it in their own terminal. Never ask for a password in the chat.';

const LEFTOVER_ADVICE = 'It left processes running, which were ended. Only run_bash can leave one running.';

/** Runs a line in bash until it ends, times out or is aborted. Never rejects. */
export async function runCommand(command: Command, signal: AbortSignal): Promise<CommandResult> {
  const { launcher, cwd, env, timeoutMs, timeoutAdvice, output, onStart, keep, isBackground = false } = command;
  const stop = new AbortController();
  const onAbort = (): void => stop.abort('Stopped before it finished, with its children.');
  let timer: NodeJS.Timeout | undefined;
  const onTimeout = (limitMs: number, addedMs: number): void => {
    const waitedMs = command.waitedMs?.() ?? 0;
    if (waitedMs > addedMs)
      timer = setTimeout(onTimeout, Math.max(waitedMs - addedMs, MIN_TIMER_MS), limitMs, waitedMs);
    else stop.abort(timedOut(limitMs, timeoutAdvice));
  };
  if (timeoutMs !== undefined) timer = setTimeout(onTimeout, timeoutMs, timeoutMs, 0);
  signal.addEventListener('abort', onAbort);
  if (signal.aborted) onAbort();
  try {
    const bash = bashFor((command.prelude ?? '') + command.line, keep !== undefined, isBackground);
    let job: Job | undefined;
    const to = (running: RunningGroup): void => {
      job = keep?.(running);
    };
    const ending = await runProcess([...launcher, ...bash.argv], {
      cwd,
      env: { ...env, ...bash.env },
      handover: keep && { atOnce: isBackground, reportsEarly: bash.reportsEarly, to },
      signal: stop.signal,
      onStart,
      onOutput: (chunk) => output.write(chunk),
    });
    if (ending.interrupted) return { output: output.end(), outcome: String(stop.signal.reason), failed: true };
    if (job && isBackground) return { output: output.end(), outcome: 'Started.', failed: false, job };
    return { ...resultOf(ending, output.end()), job };
  } catch (error) {
    return { output: output.end(), outcome: `Could not start: ${messageOf(error)}.`, failed: true };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
  }
}

/** The output, with the outcome on a line of its own below. */
export function report(output: string, outcome: string): string {
  return `${output.trimEnd() || '(no output)'}\n[${outcome}]`;
}

function timedOut(ms: number, advice: string): string {
  return `Timed out after ${duration(ms).en}, and was ended with its children. ${advice}`;
}

export function resultOf({ status, leftChildren }: Omit<ProcessResult, 'interrupted'>, output: string): CommandResult {
  const failed = status !== 0;
  const sentences = [statusSentence(status)];
  if (leftChildren) sentences.push(LEFTOVER_ADVICE);
  if (failed && WANTED_TERMINAL.test(output.slice(-2000))) sentences.push(TERMINAL_ADVICE);
  return { output, outcome: sentences.join(' '), failed, cutOff: status === undefined || KILLED.includes(status) };
}

function statusSentence(status: number | undefined): string {
  if (status === undefined) return 'Killed by a signal, with its whole process group.';
  const signal = Object.entries(constants.signals).find(([, number]) => number === status - 128)?.[0];
  return signal ? `Exit code ${status} (${signal}).` : `Exit code ${status}.`;
}

/** A command's result for a person to read: without the exit code and the "no output" note, which are for the model. */
export function withoutExitCode(result: string): string {
  return result.replace(/(^\(no output\))?\n\[Exit code \d+\.\]$/, '');
}
