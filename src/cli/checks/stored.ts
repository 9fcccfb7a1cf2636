// Looks into the database, whether or not a gateway has it, and changes nothing.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Config, channelsOf } from '../../config/schema.ts';
import { expectWhole } from '../../store/open.ts';

export const databasePath = (home: string): string => join(home, 'nodgate.db');

/** Nothing if there is no database yet. */
export function reading<Result>(home: string, read: (sqlite: Sqlite.Database) => Result): Result | undefined {
  const path = databasePath(home);
  expectWhole(path);
  if (!existsSync(path)) return undefined;
  // A read-only connection cannot remove the side files that it makes, so it is used only where they exist.
  const sqlite = new Sqlite(path, { fileMustExist: true, readonly: existsSync(`${path}-wal`) });
  try {
    sqlite.pragma('query_only = ON');
    return read(sqlite);
  } finally {
    sqlite.close();
  }
}

/** Each as `channel:id`. */
function pairedOwners(home: string): string[] {
  try {
    return (
      reading(home, (sqlite) => sqlite.prepare<[], string>('SELECT person FROM paired_owners').pluck().all()) ?? []
    );
  } catch {
    // A damaged database is a finding of its own.
    return [];
  }
}

/** The channels that are on, and would turn everyone away. */
export function ownerless(home: string, config: Config): string[] {
  const paired = pairedOwners(home);
  return Object.entries(channelsOf(config))
    .filter(([name, settings]) => settings?.allowFrom.length === 0 && !paired.some((id) => id.startsWith(`${name}:`)))
    .map(([name]) => name);
}
