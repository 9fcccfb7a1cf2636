// The gateway's own Python environment. The system's packages show through it, and are never changed.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Core } from '../../../gateway/core.ts';
import { commandLine } from '../../../system/command-line.ts';
import { findProgram, outputOf } from '../../../system/programs.ts';
import type { CallContext, ToolResult } from '../../../tools/contract.ts';
import { report, runCommand } from '../../../tools/shell/command.ts';
import { CommandOutput } from '../../../tools/shell/output.ts';
import { machinePython, ownPython } from './interpreter.ts';
import { mirrorVariables } from './mirror.ts';

const INSTALL_MS = 20 * 60_000;
const ROOM = 5000;
const MIRROR_ADVICE = 'If the index cannot be reached, an owner can set a mirror as python.indexUrl in the config.';

/** Reads the packages' records, and runs none of their code. */
const LIST = `
import glob, importlib.metadata as m, sys
own = glob.glob(glob.escape(sys.argv[1]) + "/lib/python*/site-packages")
seen = {}
for each in m.distributions(path=own + sys.path):
    seen.setdefault(str(each.metadata["Name"]).lower(), each.version)
print("Python", sys.version.split()[0])
print(", ".join(f"{name} {version}" for name, version in sorted(seen.items())) or "No packages.")`;

export interface PythonDependencies extends Pick<Core, 'mask' | 'confine'> {
  folder: string;
  userHome: string;
  env(): NodeJS.ProcessEnv;
  indexUrl(): string | undefined;
}

export async function listPackages({ folder, userHome, env }: PythonDependencies): Promise<ToolResult> {
  const { program } = await machinePython(env(), userHome);
  const text = await outputOf([program, '-I', '-c', LIST, folder], env());
  return text ? { text } : { text: 'The packages could not be listed. It takes Python 3.8 or later.', failed: true };
}

async function steps(packages: string[], { folder, userHome, env }: PythonDependencies): Promise<string[][]> {
  const uv = findProgram(['uv'], env());
  const python = join(folder, 'bin', 'python');
  // One that uv made, or that a crash cut short, has no pip.
  const ready = ownPython(folder, userHome) && (uv || existsSync(join(folder, 'bin', 'pip')));
  const install = uv
    ? [uv, 'pip', 'install', '--python', python, '--', ...packages]
    : [python, '-I', '-m', 'pip', 'install', '--no-input', '--disable-pip-version-check', '--', ...packages];
  if (ready) return [install];
  const { program } = await machinePython(env(), userHome);
  const make = uv
    ? [uv, 'venv', '--no-project', '--allow-existing', '--python', program]
    : [program, '-I', '-m', 'venv'];
  return [[...make, '--system-site-packages', folder], install];
}

export async function installPackages(
  packages: string[],
  context: CallContext,
  deps: PythonDependencies,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { folder, userHome, env, indexUrl, mask, confine } = deps;
  mkdirSync(folder, { recursive: true });
  const { output, outcome, failed } = await runCommand(
    {
      line: (await steps(packages, deps)).map(commandLine).join(' && '),
      launcher: confine(folder),
      cwd: folder,
      env: {
        // These would send the packages somewhere else.
        ...Object.fromEntries(Object.entries(env()).filter(([name]) => !/^PIP_(TARGET|PREFIX|ROOT)$/.test(name))),
        PIP_USER: '0',
        ...mirrorVariables(indexUrl(), env(), userHome),
      },
      timeoutMs: INSTALL_MS,
      timeoutAdvice: 'Try fewer packages at a time.',
      output: new CommandOutput(mask, { ...context, room: Math.min(context.room, ROOM) }),
    },
    signal,
  );
  return { text: report(output, failed ? `${outcome} ${MIRROR_ADVICE}` : 'Installed, for run_script.'), failed };
}
