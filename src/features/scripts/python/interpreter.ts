// Which Python runs scripts, and which folders it needs.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { isWithin, realPath } from '../../../system/paths.ts';
import { findProgram, outputOf } from '../../../system/programs.ts';

export interface Interpreter {
  program: string;
  /** What it must be able to read in order to start. */
  needs: string[];
}

const PRINT_PATHS =
  'import json, os, sys; print(json.dumps([sys.executable, os.path.dirname(os.__file__), sys.prefix, sys.base_prefix]))';
const printedPaths = z.tuple([z.string(), z.string()], z.string());

/** What a script may read under `prefix`. Never the whole prefix, which may be ~/.local or hold conda's tokens. */
export function installedAt(prefix: string, userHome: string, parts: string[]): string[] {
  return isWithin(userHome, prefix) ? [] : parts.map((part) => join(prefix, part));
}

const PREFIX_FOLDERS = ['bin', 'lib', 'lib64', 'ssl', 'etc/fonts', 'pyvenv.cfg'];

/** The Python on the PATH. It is run to learn its real location, since tools like pyenv put only a shim there. */
export async function machinePython(env: NodeJS.ProcessEnv, userHome: string): Promise<Interpreter> {
  const found = findProgram(['python3', 'python'], env);
  const answer = found && (await outputOf([found, '-I', '-c', PRINT_PATHS], env));
  if (!answer) {
    throw new Problem(
      t(
        'No working Python 3 was found on this computer. Install it, or use node or bash.',
        '这台电脑上没有可用的 Python 3。请先安装，或改用 node、bash。',
      ),
    );
  }
  const [program, library, ...prefixes] = printedPaths.parse(JSON.parse(answer.trim().split('\n').at(-1) ?? ''));
  return {
    program,
    needs: [program, library, ...prefixes.flatMap((prefix) => installedAt(prefix, userHome, PREFIX_FOLDERS))],
  };
}

/** The Python of the gateway's environment, if that exists. It is not run here, as that would run its packages' code. */
export function gatewayPython(folder: string, userHome: string): Interpreter | undefined {
  const program = join(folder, 'bin', 'python');
  const settings = join(folder, 'pyvenv.cfg');
  if (!existsSync(program) || !existsSync(settings)) return undefined;
  const base = /^home = (.+)$/m.exec(readFileSync(settings, 'utf8'))?.[1];
  if (!base) return undefined;
  // `base` may hold only a link to the real Python, as ~/.local/bin does.
  const prefixes = new Set([base, dirname(realPath(program, '/'))].map((bin) => dirname(bin)));
  return { program, needs: [program, ...[...prefixes].flatMap((each) => installedAt(each, userHome, PREFIX_FOLDERS))] };
}
