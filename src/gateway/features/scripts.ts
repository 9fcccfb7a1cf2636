import { homedir } from 'node:os';
import { join } from 'node:path';
import { pythonEnv } from '../../tools/python/python-env.ts';
import { runScript } from '../../tools/scripts/run-script.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { usable } from '../../tools/skills/catalogue.ts';
import { named } from '../../tools/skills/library.ts';
import { commandConfinement } from '../tools.ts';
import type { Feature, Parts } from './contract.ts';
import { skillLibrary } from './skills.ts';

export function scripts(parts: Parts): Feature {
  const { home, config, gate, mask } = parts;
  const env = (): NodeJS.ProcessEnv => ownersEnvironment(parts.env());
  // What is installed there runs in every later script, and in the home no tool can write to it.
  const pythonFolder = join(home, 'python');
  const library = skillLibrary(config);
  return {
    tools: [
      runScript({
        ...{ env, pythonFolder },
        secretsIn: (...given) => gate.secretsIn(...given),
        places: () => gate.privatePlaces(),
        denied: (cwd) => gate.unreadable(cwd),
        memoryMb: () => config().sandbox.memoryMb,
        mustConfine: () => config().sandbox.commands,
        skillFolder: (name, audience) =>
          named(usable(library.fresh(), audience, config().notes.folder !== undefined), name)?.folder,
      }),
      pythonEnv({
        ...{ env, mask, folder: pythonFolder, userHome: homedir() },
        indexUrl: () => config().python.indexUrl,
        confine: commandConfinement(parts),
      }),
    ],
  };
}
