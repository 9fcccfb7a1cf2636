import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Core } from '../../gateway/core.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';

/** What is needed to find an interpreter on this computer. */
export interface Machine {
  env: NodeJS.ProcessEnv;
  userHome: string;
  /** The gateway's Python environment. Its packages run in every later script, so it is where no tool can write. */
  pythonFolder: string;
}

export function machineOf({ home, env }: Pick<Core, 'home' | 'env'>): Machine {
  return { env: ownersEnvironment(env()), userHome: homedir(), pythonFolder: join(home, 'python') };
}
