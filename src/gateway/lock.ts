import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { errorCode } from '../system/paths.ts';

export class HomeInUse extends Problem {}

export const lockPath = (home: string): string => join(home, 'gateway.lock');

/**
 * One gateway for each home. SQLite is borrowed for its file lock, which the system drops when the
 * process dies, so a crash leaves nothing that blocks. Returns the function that unlocks.
 */
export function lockHome(home: string): () => void {
  const lock = new Sqlite(lockPath(home), { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (errorCode(error) !== 'SQLITE_BUSY') throw error;
    throw new HomeInUse(
      t(
        `Nodgate is already running for ${home}. Join it with "nodgate chat", or stop it first.`,
        `${home} 的 Nodgate 已在运行。可以用“nodgate chat”加入，或先停止它。`,
      ),
    );
  }
  return () => lock.close();
}
