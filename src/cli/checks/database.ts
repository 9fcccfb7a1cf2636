// Reads the database without changing it, whether or not a gateway has it open.
import { accessSync, constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Config, channelsOf } from '../../config/schema.ts';
import { type Text, t } from '../../i18n/text.ts';
import { assertNotTruncated } from '../../store/open.ts';
import { errorCode } from '../../system/paths.ts';

export const databasePath = (home: string): string => join(home, 'nodgate.db');

/** Why the home cannot be written to, if it is there and cannot. SQLite says only that it is unable to open a file. */
export function whyReadOnly(home: string): Text | undefined {
  try {
    accessSync(home, constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    return errorCode(error) === 'EROFS'
      ? t(`${home} is on a read-only disk.`, `${home} 所在的磁盘是只读的。`)
      : t(`This user may not write to ${home}.`, `当前用户没有 ${home} 的写入权限。`);
  }
}

/** Nothing if there is no database yet. */
export function readDatabase<Result>(home: string, read: (sqlite: Sqlite.Database) => Result): Result | undefined {
  const path = databasePath(home);
  assertNotTruncated(path);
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
      readDatabase(home, (sqlite) => sqlite.prepare<[], string>('SELECT person FROM paired_owners').pluck().all()) ?? []
    );
  } catch {
    // A damaged database is a finding of its own.
    return [];
  }
}

/** The channels that are on but have no owner, and so would refuse everyone. */
export function channelsWithoutOwner(home: string, config: Config): string[] {
  const paired = pairedOwners(home);
  return Object.entries(channelsOf(config))
    .filter(([name, settings]) => settings?.allowFrom.length === 0 && !paired.some((id) => id.startsWith(`${name}:`)))
    .map(([name]) => name);
}
