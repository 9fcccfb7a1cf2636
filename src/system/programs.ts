// Finds the machine's programs, and runs short commands.
import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { buildPath } from './build.ts';
import { isFolder } from './paths.ts';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return !isFolder(path);
  } catch {
    return false;
  }
}

/** The first of `names` that is on the PATH. */
export function findProgram(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

/** What a trusted program prints, or nothing if it fails. */
export function outputOf([program = '', ...args]: string[], env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile(program, args, { cwd: '/', env, timeout: 20_000 }, (error, stdout) => resolve(error ? undefined : stdout));
  });
}

/** The built form of the source file `<name>.entry.ts`, which runs apart from the gateway. */
export function ownFile(name: string): string {
  return buildPath(`${name}.entry.js`);
}

/** The command that runs such a file as a process of its own. */
export function ownProgram(name: string): string[] {
  return [process.execPath, ownFile(name)];
}
