// Runs Python, Node and bash scripts in a sandbox.
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { pythonEnv } from './python/python-env.ts';
import { runScript } from './run-script.ts';

export function scripts(core: Core): Feature {
  const { home, config, gate, mask, confine, services } = core;
  const env = (): NodeJS.ProcessEnv => ownersEnvironment(core.env());
  // What is installed there runs in every later script, and in the home no tool can write to it.
  const pythonFolder = join(home, 'python');
  return {
    tools: [
      runScript({
        ...{ env, pythonFolder },
        secretsIn: (...given) => gate.secretsIn(...given),
        privatePaths: () => gate.privatePaths(),
        denied: (cwd) => gate.unreadable(cwd),
        memoryMb: () => config().sandbox.memoryMb,
        mustConfine: () => config().sandbox.commands,
        skillFolder: (name, audience) => services.skillFolder?.(name, audience),
      }),
      pythonEnv({
        ...{ env, mask, folder: pythonFolder, userHome: homedir() },
        indexUrl: () => config().python.indexUrl,
        confine,
      }),
    ],
  };
}
