// Runs one script in a new folder, inside the sandbox and the limits, and collects its output files.
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Core } from '../../gateway/core.ts';
import { commandLine } from '../../system/command-line.ts';
import { isWithin, realPath } from '../../system/paths.ts';
import { DiskReserve, freeSpaceAt, MIN_FREE_BYTES } from '../../system/sandbox/disk.ts';
import { watchMemory } from '../../system/sandbox/memory.ts';
import type { WorkingSandbox } from '../../system/sandbox/probe.ts';
import type { CallContext, ToolResult } from '../../tools/contract.ts';
import { type Command, type CommandResult, report, runCommand } from '../../tools/shell/command.ts';
import { commandEnvironment } from '../../tools/shell/environment.ts';
import { CommandOutput } from '../../tools/shell/output.ts';
import { draftsOf } from './drafts.ts';
import { interpreterFor, type Language, scriptFileFor } from './languages.ts';
import { machineOf } from './machine.ts';
import { collectOutputs, makeRealFolder, strayFiles } from './outputs.ts';
import { withPythonSupport } from './python/support.ts';
import { scriptEnvironment, scriptLayers } from './sandbox.ts';

const MAX_OUTPUT_BYTES = 64 * 1024;
/** Node 24 reserves this much for compiled code as it starts. It is hardly touched, but `ulimit -d` counts it all. */
const RESERVED_MB = 512;
const DISK_LOW = 'The disk is nearly full, so no script can run. Ask the person to free some space.';

export interface Script {
  language: Language;
  code: string;
  network: boolean;
  seconds: number;
  skillFolder: string | undefined;
  /** Without one, it runs as an ordinary command. */
  sandbox: WorkingSandbox | undefined;
}

/** Hints for the model, chosen from the end of a failed script's output. */
function hintsFor(output: string, { sandbox, network, skillFolder }: Script, memoryMb: number): string[] {
  const hints: [applies: unknown, sign: RegExp, hint: string][] = [
    [
      true,
      /ModuleNotFoundError/,
      'call_tool python_env {action: "install", packages: […]} installs packages: name all that you need at once. For a document, load its skill first.',
    ],
    [true, /MemoryError|out of memory|allocation failed|(cannot|failed to) allocate/i, memoryHint(memoryMb)],
    [true, /UnicodeDecodeError/, 'Chinese text files are often in gb18030.'],
    [
      sandbox,
      /not a git repository/,
      'The sandbox hides a repository that has held a secret file. Use run_bash for git.',
    ],
    [!skillFolder, /\bskill\//, "A skill's files are at ./skill/ only if `skill` names it."],
    [
      sandbox,
      /Read-only file system|EROFS|No such file|ENOENT|Permission denied|EACCES/,
      'The sandbox starts in an empty folder. It reads the folders in scope by absolute path, but no secret file such as .env, and writes only ./, ./out/ and $TMPDIR.',
    ],
    [
      sandbox && !network,
      /name resolution|not known|unreachable|resolve host|Connection refused|EAI_AGAIN|\bENOTFOUND|ECONNREFUSED/i,
      'There is no network without network: true.',
    ],
  ];
  return hints.filter(([applies, sign]) => applies && sign.test(output.slice(-2000))).map(([, , hint]) => hint);
}

function memoryHint(memoryMb: number): string {
  return `A script may use ${memoryMb} MB of memory. Work on the data in pieces.`;
}

/** Deletes the run's folder, and returns what to tell the model. */
async function afterFillingDisk(cwd: string, scratch: string): Promise<string> {
  const cleanup = await rm(cwd, { recursive: true, force: true }).then(
    () => 'Its working folder was deleted, ./out/ included.',
    () => `Its working folder ${cwd} could not be deleted.`,
  );
  return `Ended because the disk was about to fill. ${cleanup} Delete any large file that it left in ${scratch}, and write less.`;
}

async function runWithLimits(
  memoryMb: number,
  disk: DiskReserve,
  command: Command,
  signal: AbortSignal,
): Promise<CommandResult & { filledDisk: boolean }> {
  const stop = new AbortController();
  const onAbort = (): void => stop.abort();
  let overMemory = false;
  const onStart = async (pid: number): Promise<void> => {
    overMemory = await watchMemory(pid, memoryMb, stop.signal);
    stop.abort();
  };
  signal.addEventListener('abort', onAbort);
  if (signal.aborted) onAbort();
  const watching = disk.watch(stop.signal).finally(onAbort);
  const fileLimit = `ulimit -f ${Math.floor(disk.maxFileBytes / 1024)} 2>/dev/null`;
  const line = `ulimit -c 0; ${fileLimit}; ulimit -d ${(memoryMb + RESERVED_MB) * 1024} 2>/dev/null; exec ${command.line}`;
  const result = await runCommand({ ...command, line, onStart }, stop.signal);
  signal.removeEventListener('abort', onAbort);
  stop.abort();
  const filledDisk = (await watching) || (await disk.isBreached());
  return {
    ...result,
    filledDisk,
    outcome: overMemory ? `Ended for its size. ${memoryHint(memoryMb)}` : result.outcome,
  };
}

export async function run(
  script: Script,
  context: CallContext,
  deps: Pick<Core, 'home' | 'config' | 'env' | 'gate' | 'db' | 'files' | 'turns'>,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { language, network, sandbox, skillFolder } = script;
  const { config, gate } = deps;
  const { env, pythonFolder } = machineOf(deps);
  const privatePaths = gate.privatePaths();
  const machine = { env, userHome: privatePaths.userHome, pythonFolder };
  const interpreter = await interpreterFor(language, machine);
  // A shell script may call Python and Node too.
  const others = language === 'bash' ? (['python', 'node'] as const) : [];
  const helpers = await Promise.all(others.map((other) => interpreterFor(other, machine).catch(() => [])));
  const interpreters = [...helpers.flat(), interpreter];

  const folder = realPath(context.folder, '/');
  const scratch = join(folder, 'tmp');
  const runs = await makeRealFolder(join(scratch, 'runs'));
  const freeSpace = await freeSpaceAt(runs);
  if (freeSpace.bytes < MIN_FREE_BYTES) return { text: DISK_LOW, failed: true };
  const cwd = mkdtempSync(join(runs, `${context.callId}-`));
  const support = join(cwd, '.nodgate');
  const { file, text, flags } = scriptFileFor(language, script.code);
  for (const each of [join(cwd, 'out'), support]) mkdirSync(each);
  writeFileSync(join(cwd, file), text);
  if (skillFolder) symlinkSync(skillFolder, join(cwd, 'skill'));

  const denied = gate.ruled.unreadable(context.cwd, 'run_script');
  const scope = context.scope
    .map(({ path }) => path)
    // Each was a real path when it was added. Skip any that has since been replaced by a link.
    .filter((path) => realPath(path, '/') === path && (!denied.all || isWithin(path, folder)));
  const reads = [...scope, ...interpreters.flatMap(({ needs }) => needs), skillFolder ?? []].flat();
  const secrets = sandbox ? await gate.secretsIn([...scope, skillFolder ?? []].flat(), context, signal) : [];
  const launcher = sandbox?.launcher({
    kind: 'script',
    layers: scriptLayers({ ...privatePaths, reads, denied: [...denied.paths, ...secrets], pythonFolder, scratch, cwd }),
    ...{ network, cwd, sharedMemory: support },
  });
  const programs = interpreters.map(({ program }) => program);
  const memoryMb = config().sandbox.memoryMb;
  const variables = sandbox ? scriptEnvironment(env, { scratch, programs, network }) : commandEnvironment(env, folder);
  const command: Command = {
    line: commandLine([interpreter.program, ...flags, file]),
    launcher: launcher ?? [],
    cwd,
    env: withPythonSupport(variables, support, scratch),
    timeoutMs: script.seconds * 1000,
    timeoutAdvice: 'If it needs longer, raise timeout_seconds, to 1800 at most.',
    output: new CommandOutput(context.mask, context, MAX_OUTPUT_BYTES),
  };
  const { output, outcome, failed, filledDisk } = await runWithLimits(
    memoryMb,
    new DiskReserve(runs, freeSpace),
    command,
    signal,
  );
  if (filledDisk) return { text: report(output, await afterFillingDisk(cwd, scratch)), failed: true };
  const ending = [outcome, ...(failed ? hintsFor(output, script, memoryMb) : [])].join(' ');
  const outputs = await collectOutputs(cwd, folder, draftsOf(deps, context));
  if (outputs.length === 0 && !failed) outputs.push(...(await strayFiles(cwd, file)));
  return { text: [report(output, ending), ...outputs].join('\n'), failed };
}
