import { renameSync, rmSync, writeFileSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { messageOf, Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { asStorageFault, StorageFault } from './faults.ts';
import { MIGRATION_1 } from './migrations/1.ts';
import { MIGRATION_2 } from './migrations/2.ts';

/** Migration n takes a database from `user_version` n to n + 1. A released one is never edited. */
export const MIGRATIONS: readonly string[] = [MIGRATION_1, MIGRATION_2];

/** Throws if it is a version that these migrations do not know. */
export function versionOf(sqlite: Sqlite.Database, migrations: readonly string[] = MIGRATIONS): number {
  const version = Number(sqlite.pragma('user_version', { simple: true }));
  if (version > migrations.length) {
    throw new Problem(
      t(
        `${sqlite.name} was written by a newer Nodgate. Upgrade Nodgate to open it; nothing was changed.`,
        `${sqlite.name} 由更新版本的 Nodgate 写入。请升级 Nodgate 后再打开，数据未作改动。`,
      ),
    );
  }
  return version;
}

/** The copy gets its name only once it is whole. */
export function copyDatabase(sqlite: Sqlite.Database, copy: string): void {
  const draft = `${copy}.tmp`;
  try {
    writeFileSync(draft, '', { mode: 0o600 });
    sqlite.prepare('VACUUM INTO ?').run(draft);
    renameSync(draft, copy);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Backs the database up, then brings it up to date in one transaction, so that a failure leaves the old data usable. */
export function migrate(sqlite: Sqlite.Database, migrations: readonly string[] = MIGRATIONS): void {
  const version = versionOf(sqlite, migrations);
  if (version === migrations.length) return;
  try {
    if (version > 0) copyDatabase(sqlite, `${sqlite.name}.v${version}.bak`);
    sqlite.transaction(() => {
      for (const migration of migrations.slice(version)) sqlite.exec(migration);
      sqlite.pragma(`user_version = ${migrations.length}`);
    })();
  } catch (cause) {
    const fault = asStorageFault(cause, sqlite.name);
    if (fault instanceof StorageFault) throw fault;
    throw new Problem(
      t(
        `${sqlite.name} could not be upgraded (${messageOf(cause)}), and is as it was. Go back to the Nodgate that you had, and report this.`,
        `${sqlite.name} 升级失败（${messageOf(cause)}），数据保持原样。请先换回之前的 Nodgate 版本，并反馈这个问题。`,
      ),
      { cause },
    );
  }
}
