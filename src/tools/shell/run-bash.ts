import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { clipped, oversize, size } from '../../i18n/format.ts';
import { code, plain, revealed } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { isFolder, tildePath } from '../../system/paths.ts';
import type { SandboxOrder } from '../contract.ts';
import {
  type CallContext,
  defineTool,
  type Effect,
  type Preview,
  type Screening,
  type Tool,
  type ToolResult,
} from '../contract.ts';
import type { RunCommand } from './command.ts';
import { type Command, report, runCommand } from './command.ts';
import type { Confine } from './confinement.ts';
import { commandEnvironment } from './environment.ts';
import type { Jobs } from './jobs.ts';
import { CommandOutput } from './output.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3600;
const MAX_BACKGROUND_SECONDS = 7 * 24 * 3600;
/** Linux takes no single argument of 128 KB or more. */
const MAX_COMMAND_BYTES = 120 * 1024;
const PURPOSE_LENGTH = 120;
const NOTHING_TO_SCREEN: Screening = { needs: [], skipped: [], prelude: '', note: '' };

export interface ShellDependencies {
  /** The gateway's environment, without its secrets. */
  env: () => NodeJS.ProcessEnv;
  screen(command: string, context: CallContext, signal: AbortSignal): Promise<Screening>;
  jobs: Jobs;
  confine: Confine;
  /** Prepares a project's sandbox for this call, and returns what runs a command in it. */
  enterSandbox(order: SandboxOrder, context: CallContext, signal: AbortSignal): Promise<RunCommand>;
}

const schema = z.object({
  command: z.string(),
  purpose: z.string().optional().describe("A few words for the approval card, in the person's language"),
  timeout_seconds: z.number().positive().optional().describe(`Default ${DEFAULT_SECONDS}, at most ${MAX_SECONDS}`),
  background: z
    .boolean()
    .optional()
    .describe('For servers and long work. It outlives the task; you are told when it ends'),
  full_access: z.boolean().optional().describe("Outside a trusted project's sandbox, after a card"),
});
type Input = z.infer<typeof schema>;

export function runBash(dependencies: ShellDependencies): Tool {
  return defineTool({
    name: 'run_bash',
    description: 'Run a bash command in the working folder. Each call is a new shell, with no stdin or terminal.',
    input: schema,
    listed: true,
    editable: 'command',
    covers: t('any command', '任何命令'),
    plan(input, context) {
      checkCommand(input.command);
      const line: Effect = { kind: 'shell', command: input.command, cwd: context.cwd };
      const effects: Effect[] = [line];
      /** The line was allowed before the session's folders existed. A path through them may now lead elsewhere. */
      let clearedEarly = false;
      if (input.background) effects.push({ kind: 'background' });
      if (input.full_access) effects.push({ kind: 'full-access' });
      return {
        title: t('Run a command', '运行命令'),
        subject: input.command,
        effects,
        preview() {
          checkWorkingFolder(context);
          clearedEarly = !existsSync(join(context.folder, 'tmp')) && context.allows(line);
          dependencies.confine();
          if (input.background) dependencies.jobs.checkLimits(context.sessionId);
          return previewOf(input, context.cwd);
        },
        async run(signal) {
          checkWorkingFolder(context);
          makeSessionFolders(context);
          return clearedEarly && !context.allows(line)
            ? { text: '', needs: [] }
            : run(input, context, dependencies, signal);
        },
      };
    },
  });
}

function checkCommand(command: string): void {
  const bytes = Buffer.byteLength(command);
  if (bytes > MAX_COMMAND_BYTES) {
    throw new Problem(
      t(
        `The command is ${oversize(bytes)}, and the limit is ${size(MAX_COMMAND_BYTES)}. Write it to a file and run that.`,
        `命令长 ${oversize(bytes)}，超过了 ${size(MAX_COMMAND_BYTES)} 的上限。请先写入文件再运行。`,
      ),
    );
  }
  if (command.includes('\0')) {
    throw new Problem(
      t(
        "A command cannot hold a NUL character. To print one, use printf '\\0'.",
        "命令中不能含有 NUL 字符。如需输出它，请用 printf '\\0'。",
      ),
    );
  }
  if (!command.trim()) throw new Problem(t('The command is empty. Give one to run.', '命令为空，请给出要运行的命令。'));
}

function checkWorkingFolder({ cwd, folder }: CallContext): void {
  if (cwd === folder || isFolder(cwd)) return;
  throw new Problem(
    t(
      `The working folder ${cwd} is missing. Restore it, or choose another with /folder.`,
      `找不到工作目录 ${cwd}。请恢复它，或用 /folder 另选一个。`,
    ),
  );
}

const PHONE_PUNCTUATION = t(
  '⚠️ The shell treats curly quotes and long dashes as ordinary text. If they are a slip, use Edit.',
  '⚠️ 命令里的弯引号或长横线会被当成普通文字。如果是误输入，请点“修改”。',
);

/**
 * A phone's keyboard turns `"` into `“` and `--` into `—`. Inside straight quotes or a here-document they are intended.
 */
function hasPhonePunctuation(command: string): boolean {
  return !command.includes('<<') && /[ =][“”‘’]| [—–]\w/.test(command.replace(/"[^"]*"|'[^']*'/g, ''));
}

function previewOf({ command, purpose, background }: Input, cwd: string): Preview {
  const folder = code(tildePath(cwd));
  const lines = [
    background
      ? t(`In ${folder}, in the background`, `目录：${folder}，后台运行`)
      : t(`In ${folder}`, `目录：${folder}`),
  ];
  if (hasPhonePunctuation(command)) lines.push(PHONE_PUNCTUATION);
  // Nothing checks the purpose against the command, so the card says whose words they are.
  const words = plain(revealed(clipped(purpose?.trim() ?? '', PURPOSE_LENGTH)));
  if (words) lines.push(t(`The agent says: “${words}”`, `助手的说明：“${words}”`));
  return { block: { language: 'sh', text: command }, lines };
}

async function run(
  input: Input,
  context: CallContext,
  { env, screen, jobs, confine, enterSandbox }: ShellDependencies,
  signal: AbortSignal,
): Promise<ToolResult> {
  const sandbox = context.sandbox();
  const { needs, prelude, note } = sandbox?.hidesSecrets
    ? NOTHING_TO_SCREEN
    : await screen(input.command, context, signal);
  if (needs.length > 0) return { text: '', needs };
  const isBackground = input.background === true;
  if (isBackground) jobs.checkLimits(context.sessionId);
  const runIt = sandbox ? await enterSandbox(sandbox, context, signal) : runCommand;
  const output = new CommandOutput(context.mask, context);
  const timeoutMs = timeoutOf(input);
  const command: Command = {
    line: input.command,
    prelude,
    launcher: sandbox ? [] : confine(),
    cwd: context.cwd,
    env: commandEnvironment(env(), context.folder),
    isBackground,
    timeoutMs: isBackground ? undefined : timeoutMs,
    timeoutAdvice: 'If it needs longer, raise timeout_seconds or leave it running with background: true.',
    output,
    keep: (running, jobSandbox, enter) =>
      jobs.start(running, context, {
        command: input.command,
        output: output.soFar(),
        isAwaited: isBackground,
        timeoutMs: isBackground ? timeoutMs : undefined,
        sandbox: jobSandbox,
        enter,
      }),
  };
  const { job, outcome, failed, cutOff, ...result } = await runIt(command, signal);
  const continues = job && { continues: job.gone };
  if (job && isBackground) {
    return {
      ...continues,
      text: `Started as job ${job.id}. You will be told when it ends, so do not poll. ${howToManage(job.id)}`,
    };
  }
  const left = job && `What it left running stays up, as job ${job.id}. ${howToManage(job.id)}`;
  const text = report(result.output, [outcome, left, note].filter(Boolean).join(' '));
  return { text, failed, ...(cutOff && { cutOff }), ...continues };
}

function howToManage(id: number): string {
  return `To read its output or stop it, call_tool manage_process {action: "read" | "stop", id: ${id}}. The person has /jobs.`;
}

function makeSessionFolders({ cwd, folder }: CallContext): void {
  try {
    mkdirSync(join(folder, 'tmp'), { recursive: true });
  } catch (error) {
    // On a full disk, the commands that find and free space must still run.
    if (!existsSync(cwd)) throw error;
  }
}

function timeoutOf({ timeout_seconds: seconds, background }: Input): number | undefined {
  if (!background) return Math.min(seconds ?? DEFAULT_SECONDS, MAX_SECONDS) * 1000;
  return seconds && Math.min(seconds, MAX_BACKGROUND_SECONDS) * 1000;
}
