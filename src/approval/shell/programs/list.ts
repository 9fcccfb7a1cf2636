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
 * Every program that is known, by name. To add one, list its harmless flags in the file of its family. Leave out
 * a flag that takes a value in GNU's version but not in BSD's: there the "value" would be a file nobody judged.
 */
export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  Object.entries({ ...FILES, ...TEXT, ...SCRIPTED, ...SEARCH, ...SYSTEM, ...VERSIONS, ...MUTATING, ...WRAPPERS, git }),
);

/** Those that show nothing of this computer but the files that they name, and the time. */
export const FILES_ONLY: ReadonlySet<string> = new Set([
  ...Object.keys({ ...FILES, ...TEXT, ...SCRIPTED, ...SEARCH }),
  ...['tar', 'unzip', 'date', 'cal'],
]);
