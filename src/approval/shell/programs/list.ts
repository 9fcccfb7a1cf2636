import { git } from '../git/commands.ts';
import { FILES } from './files.ts';
import { MUTATING } from './mutating.ts';
import type { Program } from './program.ts';
import { SCRIPTED } from './scripted.ts';
import { SEARCH } from './search.ts';
import { SYSTEM } from './system.ts';
import { TEXT } from './text.ts';
import { VERSIONS } from './versions.ts';
import { WRAPPERS } from './wrappers.ts';

/**
 * Every known program, by name. To add one, list its harmless flags in the file for its group. Leave out a flag that
 * takes a value in GNU's version but not in BSD's: on BSD the "value" would be a file that was never judged.
 */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({ ...FILES, ...TEXT, ...SCRIPTED, ...SEARCH, ...SYSTEM, ...VERSIONS, ...MUTATING, ...WRAPPERS, git }),
);

/** The programs that reveal nothing about this computer except the files that they name, and the time. */
export const FILES_ONLY: ReadonlySet<string> = new Set([
  ...Object.keys({ ...FILES, ...TEXT, ...SCRIPTED, ...SEARCH }),
  ...['tar', 'unzip', 'date', 'cal'],
]);
