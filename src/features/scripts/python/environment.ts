// The gateway's own Python environment. It can import the system's packages, and never changes them.

import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Core } from '../../../gateway/core.ts';
import { commandLine } from '../../../system/command-line.ts';
import { findProgram } from '../../../system/programs.ts';
import type { CallContext, ToolResult } from '../../../tools/contract.ts';
import { report, runCommand } from '../../../tools/shell/command.ts';
import { CommandOutput } from '../../../tools/shell/output.ts';
import { type Machine, machineOf } from '../machine.ts';
import { installedPackages, isSatisfied, packageName, withVersions } from './installed.ts';
import { gatewayPython, machinePython } from './interpreter.ts';
import { mirrorVariables } from './mirror.ts';

const INSTALL_TIMEOUT_MS = 20 * 60_000;
const MAX_OUTPUT_CHARS = 5000;
const MIRROR_ADVICE = 'If the index cannot be reached, an owner can set a mirror as python.indexUrl in the config.';

export type PythonDependencies = Pick<Core, 'home' | 'config' | 'env' | 'mask' | 'confine'>;

export async function listPackages(machine: Machine): Promise<ToolResult> {
  const installed = await installedPackages(machine);
  if (!installed) return { text: 'The packages could not be listed. It takes Python 3.8 or later.', failed: true };
  const all = withVersions([...installed.versions.keys()].sort(), installed);
  return { text: `Python ${installed.python}\n${all || 'No packages.'}` };
}

/** The result to give if nothing has to be installed. */
export async function alreadyInstalled(packages: string[], machine: Machine): Promise<ToolResult | undefined> {
  const installed = await installedPackages(machine);
  if (!installed || !packages.every((each) => isSatisfied(each, installed))) return undefined;
  return { text: `Already installed, for run_script: ${withVersions(packages.map(packageName), installed)}.` };
}

async function installCommands(packages: string[], { pythonFolder, userHome, env }: Machine): Promise<string[][]> {
  const uv = findProgram(['uv'], env);
  const python = join(pythonFolder, 'bin', 'python');
  // An environment has no pip if uv made it, or if a crash interrupted its creation.
  const ready = gatewayPython(pythonFolder, userHome) && (uv || existsSync(join(pythonFolder, 'bin', 'pip')));
  const install = uv
    ? [uv, 'pip', 'install', '--quiet', '--python', python, '--', ...packages]
    : [python, '-I', '-m', 'pip', 'install', '--quiet', '--no-input', '--disable-pip-version-check', '--', ...packages];
  if (ready) return [install];
  const { program } = await machinePython(env, userHome);
  const make = uv
    ? [uv, 'venv', '--quiet', '--no-project', '--allow-existing', '--python', program]
    : [program, '-I', '-m', 'venv'];
  return [[...make, '--system-site-packages', pythonFolder], install];
}

export async function installPackages(
  packages: string[],
  context: CallContext,
  deps: PythonDependencies,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { config, mask, confine } = deps;
  const machine = machineOf(deps);
  const { pythonFolder, userHome, env } = machine;
  mkdirSync(pythonFolder, { recursive: true });
  const { output, outcome, failed } = await runCommand(
    {
      line: (await installCommands(packages, machine)).map(commandLine).join(' && '),
      launcher: confine(pythonFolder),
      cwd: pythonFolder,
      env: {
        // These variables would install the packages somewhere else.
        ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^PIP_(TARGET|PREFIX|ROOT)$/.test(name))),
        PIP_USER: '0',
        ...mirrorVariables(config().python.indexUrl, env, userHome),
      },
      timeoutMs: INSTALL_TIMEOUT_MS,
      timeoutAdvice: 'Try fewer packages at a time.',
      output: new CommandOutput(mask, { ...context, room: Math.min(context.room, MAX_OUTPUT_CHARS) }),
    },
    signal,
  );
  if (failed) return { text: report(output, `${outcome} ${MIRROR_ADVICE}`), failed };
  const installed = await installedPackages(machine);
  return { text: `Installed, for run_script: ${withVersions(packages.map(packageName), installed)}.` };
}
