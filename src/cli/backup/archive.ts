// A backup is a copy of the database with the other files in one more table, which makes it a standard
// SQLite Archive (https://sqlite.org/sqlar.html): one file, which SQLite itself can check and unpack.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { z } from 'zod';
import { OWN_SKILLS } from '../../config/schema/skills.ts';
import { TOKEN_MESSAGE } from '../../features/automations/tokens.ts';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { errorCode, expandHome } from '../../system/paths.ts';

export const DATABASE = 'nodgate.db';
export const SETTINGS = ['config.json', '.env'];
export const SKILLS = 'skills';
export const HOOKS = 'hooks';
const CREATE_TABLE = 'CREATE TABLE sqlar (name TEXT PRIMARY KEY, mode INT, mtime INT, sz INT, data BLOB)';
/** They can be large, and can be fetched again. */
const EXCLUDED_FOLDERS = ['node_modules', '.git', '.venv', '__pycache__'];
/** Hooks run in their folder, so a log of theirs may lie there. It must not make the backup fail. */
const MAX_HOOK_BYTES = 50 * 1024 * 1024;
/** Files that the gateway creates again by itself, so a backup does not report them as left out. */
const REGENERATED =
  /^((nodgate|checkpoints)\.db-(wal|shm)|gateway\.lock.*|jobs|logs|sockets|models\.json|console-(address|run))$/;

function isKnownName(name: string): boolean {
  const [first, ...rest] = name.split(process.platform === 'win32' ? /[\\/]/ : '/');
  const staysInside = rest.length > 0 && rest.every((part) => !['', '.', '..'].includes(part));
  return SETTINGS.includes(name) || ((first === SKILLS || first === HOOKS) && staysInside);
}

const entry = z.object({ name: z.string().refine(isKnownName), mode: z.number(), data: z.instanceof(Buffer) });
export type Entry = z.infer<typeof entry>;

/** The folders that a backup holds: the name of each in it, and its place on this machine. */
export function foldersOf(home: string): [name: string, path: string][] {
  return [
    [SKILLS, expandHome(OWN_SKILLS)],
    [HOOKS, join(home, HOOKS)],
  ];
}

/** The names in the home that a backup does not hold. */
export function restOfHome(home: string): string[] {
  return readdirSync(home).filter((name) => ![DATABASE, ...SETTINGS, HOOKS].includes(name) && !REGENERATED.test(name));
}

/** Wipes the messages that carried a webhook's token from a copy of the database. */
export function dropTokens(archive: Sqlite.Database): void {
  archive.pragma('secure_delete = ON');
  archive.prepare('DELETE FROM outbox WHERE key = ?').run(TOKEN_MESSAGE);
}

/** Names the file that could not be read, since any other failure is reported as a problem with the backup's folder. */
function fromSource<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    const reason = errorCode(cause) ?? messageOf(cause);
    throw new Problem(
      t(
        `No backup was written: ${path} cannot be read (${reason}). Check its permissions.`,
        `未能写入备份：无法读取 ${path}（${reason}）。请检查它的权限。`,
      ),
      { cause },
    );
  }
}

/** Adds the settings, the skills and the hooks to a copy of the database. Returns a line for each file that it leaves out. */
export function addFiles(archive: Sqlite.Database, home: string): Text[] {
  archive.exec(CREATE_TABLE);
  const insert = archive.prepare('INSERT INTO sqlar VALUES (?, ?, ?, ?, ?)');
  const leftOut: Text[] = [];
  const add = (name: string, path: string): void => {
    const [{ mode, mtimeMs }, data] = fromSource(path, () => [statSync(path), readFileSync(path)] as const);
    insert.run(name, mode, Math.floor(mtimeMs / 1000), data.length, data);
  };
  const addFolder = (name: string, folder: string): void => {
    for (const each of fromSource(folder, () => readdirSync(folder, { withFileTypes: true }))) {
      const [inner, path] = [`${name}/${each.name}`, join(folder, each.name)];
      if (each.isSymbolicLink()) leftOut.push(t(`Left out, as it is a link: ${path}`, `这是链接，未备份：${path}`));
      else if (inner.startsWith(`${HOOKS}/`) && statSync(path).size > MAX_HOOK_BYTES)
        leftOut.push(t(`Left out, as it is over 50 MB: ${path}`, `超过 50 MB，未备份：${path}`));
      else if (each.isFile()) add(inner, path);
      else if (each.isDirectory() && !EXCLUDED_FOLDERS.includes(each.name)) addFolder(inner, path);
    }
  };
  archive.transaction(() => {
    for (const name of SETTINGS) if (existsSync(join(home, name))) add(name, join(home, name));
    for (const [name, path] of foldersOf(home)) if (existsSync(path)) addFolder(name, path);
  })();
  return leftOut;
}

/** Checks the whole of a backup, and returns its files. Throws if it is damaged or is something else. */
export function readBackup(path: string): Entry[] {
  const archive = new Sqlite(path, { readonly: true, fileMustExist: true });
  try {
    const verdict = archive.pragma('integrity_check', { simple: true });
    if (verdict !== 'ok') throw new Error(String(verdict));
    archive.prepare('SELECT 1 FROM sessions, history, cards LIMIT 1').get();
    const entries = entry.array().safeParse(archive.prepare('SELECT name, mode, data FROM sqlar').all());
    if (!entries.success) throw new Error('it holds a file that does not belong');
    return entries.data;
  } finally {
    archive.close();
  }
}
