// Whole copies of a database that an upgrade, a restore, a rescue or damage left in the home.
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Session } from '../../agent/sessions/session.ts';
import { CONTENTS_FILE } from '../../checkpoints/checkpoints.ts';
import type { Core } from '../core.ts';

type Dependencies = Pick<Core, 'home' | 'db'>;

function holds(path: string, { id, code }: Session): boolean {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = new Sqlite(path, { readonly: true });
    return !!sqlite.prepare('SELECT 1 FROM sessions WHERE id = ? AND code = ? AND title IS NOT NULL').get(id, code);
  } catch {
    // What cannot be read as a database can still be read as bytes.
    return true;
  } finally {
    sqlite?.close();
  }
}

export function copiesHolding({ home, db }: Dependencies, session: Session): string[] {
  return readdirSync(home)
    .flatMap((name) => {
      if (/^nodgate\.db\.v\d+\.bak$/.test(name) || name === `${CONTENTS_FILE}.damaged`) return join(home, name);
      return /^(before-restore|rescued)-/.test(name) ? join(home, name, 'nodgate.db') : [];
    })
    .filter((path) => path !== db.location && existsSync(path) && holds(path, session));
}

export async function removeCopies(deps: Dependencies, session: Session): Promise<void> {
  // The main file goes last, because it is how the others are found again after a kill.
  for (const path of copiesHolding(deps, session))
    for (const end of ['-shm', '-wal', '']) await rm(path + end, { force: true });
}
