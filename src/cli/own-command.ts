// How another program starts this same Nodgate, for the settings that are printed for it.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { homePath } from '../config/home.ts';
import { shellWord } from '../system/command-line.ts';

export function ownCommand(): string {
  const script = realpathSync(process.argv[1] ?? '');
  const first = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'nodgate'))
    .find((path) => existsSync(path));
  // npm puts such a folder on the PATH only for as long as its command runs.
  const isInstalled = first && !first.includes('node_modules') && realpathSync(first) === script;
  return isInstalled ? 'nodgate' : [process.execPath, script].map(shellWord).join(' ');
}

/** `NODGATE_HOME=…` for the other program, or nothing if the home is the default one. */
export function homeVariable(): string | undefined {
  const home = homePath(process.env);
  return home === homePath({ HOME: process.env.HOME }) ? undefined : `NODGATE_HOME=${shellWord(home)}`;
}
