// How a script in each language is started.

import { basename, dirname } from 'node:path';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { realPath } from '../../system/paths.ts';
import { findProgram } from '../../system/programs.ts';
import type { Machine } from './machine.ts';
import { gatewayPython, type Interpreter, installedAt, machinePython } from './python/interpreter.ts';

export const LANGUAGES = ['python', 'node', 'bash', 'powershell', 'cmd'] as const;
export type Language = (typeof LANGUAGES)[number];

/** Under WSL, the programs of Windows are on the PATH. */
const PROGRAMS = { bash: ['bash'], powershell: ['pwsh', 'powershell.exe'], cmd: ['cmd.exe'] };

function programFor(language: keyof typeof PROGRAMS, env: NodeJS.ProcessEnv): string {
  const program = findProgram(PROGRAMS[language], env);
  if (program) return program;
  throw new Problem(
    t(
      `This computer has no ${language}. Use python, node or bash.`,
      `这台电脑上没有 ${language}，请改用 python、node 或 bash。`,
    ),
  );
}

/** Whether Windows would run it (under WSL), outside any Linux sandbox. Throws if it cannot be run at all. */
export function runsOnWindows(language: Language, env: NodeJS.ProcessEnv): boolean {
  return language !== 'python' && language !== 'node' && basename(programFor(language, env)).endsWith('.exe');
}

export async function interpreterFor(
  language: Language,
  { env, userHome, pythonFolder }: Machine,
): Promise<Interpreter> {
  if (language === 'python') return gatewayPython(pythonFolder, userHome) ?? machinePython(env, userHome);
  const program = realPath(language === 'node' ? process.execPath : programFor(language, env), '/');
  // PowerShell keeps its libraries beside it.
  const beside = language === 'powershell' ? installedAt(dirname(program), userHome, ['.']) : [];
  return { program, needs: [program, ...beside, ...installedAt(dirname(dirname(program)), userHome, ['lib'])] };
}

/** The script's file, and the arguments that come before its name. */
export function scriptFileFor(language: Language, code: string): { file: string; text: string; flags: string[] } {
  switch (language) {
    case 'python':
      return { file: 'script.py', text: code, flags: [] };
    case 'node': {
      const isCommonJs = /\brequire\(/.test(code) && !/^[ \t]*(import|export)\s/m.test(code);
      return { file: isCommonJs ? 'script.cjs' : 'script.mjs', text: code, flags: [] };
    }
    case 'bash':
      return { file: 'script.sh', text: code, flags: ['--norc'] };
    case 'powershell':
      // Without the byte order mark, Windows PowerShell reads the file in the local code page.
      return { file: 'script.ps1', text: `\ufeff${code}`, flags: ['-NoProfile', '-NonInteractive', '-File'] };
    case 'cmd':
      return { file: 'script.cmd', text: code.replace(/\r?\n/g, '\r\n'), flags: ['/d', '/c'] };
  }
}
