import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Feature, Parts } from '../../gateway/feature.ts';
import { commandConfinement } from '../../gateway/tools.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { usable } from '../skills/catalogue.ts';
import { skillLibrary } from '../skills/index.ts';
import { named } from '../skills/library.ts';
import { pythonEnv } from './python/python-env.ts';
import { runScript } from './run-script.ts';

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
