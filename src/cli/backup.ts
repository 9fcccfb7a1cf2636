import { closeSync, fsyncSync, lstatSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import Sqlite from 'better-sqlite3';
import { homePath } from '../config/home.ts';
import { size } from '../i18n/format.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
import { joined, type Text, t } from '../i18n/text.ts';
import { asStorageFault, StorageFault } from '../store/faults.ts';
import { assertNotTruncated } from '../store/open.ts';
import { shellWord } from '../system/command-line.ts';
import { errorCode, expandHome, isFolder, realPath } from '../system/paths.ts';
import { addFiles, DATABASE, dropTokens, HOOKS, readBackup, restOfHome, SETTINGS, SKILLS } from './backup/archive.ts';
import { whyReadOnly } from './checks/database.ts';
import { say } from './output.ts';

const USAGE = t('Usage: nodgate backup <file> [--force]', '用法：nodgate backup <文件> [--force]');

function closeAfter<Result>(sqlite: Sqlite.Database, work: (sqlite: Sqlite.Database) => Result): Result {
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

const NEEDS_TO_WRITE = t(
  'The database can be opened only in a folder that can be written to. Make it writable, or copy the folder elsewhere and set NODGATE_HOME to the copy.',
  '数据库只能在可写的文件夹里打开。请让它可写，或把整个文件夹复制到别处，再把 NODGATE_HOME 设为那个副本。',
);

/** Opens the database and reads from it, so that a fault of the home is not blamed on the backup's folder. */
function openLive(home: string): Sqlite.Database {
  const path = join(home, DATABASE);
  let live: Sqlite.Database | undefined;
  try {
    // `existsSync` would report a home that cannot be entered as empty.
    if (!statSync(path, { throwIfNoEntry: false }))
      throw new Problem(
        t(
          `There is nothing to back up: Nodgate has not run in ${home} yet.`,
          `没有可备份的内容：Nodgate 还没有在 ${home} 运行过。`,
        ),
      );
    assertNotTruncated(path);
    live = new Sqlite(path, { fileMustExist: true });
    live.pragma('schema_version');
    return live;
  } catch (error) {
    live?.close();
    const fault = asStorageFault(error, path);
    const why = fault instanceof StorageFault && fault.kind === 'unwritable' && whyReadOnly(home);
    throw why ? new Problem(joined([t('No backup was written.', '未能写入备份。'), why, NEEDS_TO_WRITE])) : fault;
  }
}

/** The file gets its name only once it is whole and checked. */
function writeBackup(live: Sqlite.Database, home: string, file: string): { names: string[]; leftOut: Text[] } {
  const temporary = `${file}.${process.pid}.tmp`;
  const descriptor = openSync(temporary, 'wx', 0o600);
  try {
    // One read transaction: the copy is a consistent snapshot, and the gateway can keep writing.
    live.prepare('VACUUM INTO ?').run(temporary);
    const leftOut = closeAfter(new Sqlite(temporary), (archive) => {
      dropTokens(archive);
      return addFiles(archive, home);
    });
    fsyncSync(descriptor);
    const names = readBackup(temporary).map(({ name }) => name);
    closeSync(descriptor);
    renameSync(temporary, file);
    return { names, leftOut };
  } finally {
    rmSync(temporary, { force: true });
  }
}

function assertCanWrite(home: string, file: string, force: boolean): void {
  if (isFolder(file))
    throw new Problem(
      t(
        `${file} is a folder. Name a file, such as nodgate.sqlar.`,
        `${file} 是文件夹。请指定文件名，例如 nodgate.sqlar。`,
      ),
    );
  if (!lstatSync(file, { throwIfNoEntry: false })) return;
  if (!force)
    throw new Problem(
      t(
        `${file} exists. Choose another name, or add --force to replace it.`,
        `${file} 已存在。请换个名字，或加上 --force 覆盖它。`,
      ),
    );
  const live = [DATABASE, `${DATABASE}-wal`, ...SETTINGS].map((name) => realPath(name, home));
  if (live.includes(realPath(file, '/')))
    throw new Problem(
      t(`${file} is one of Nodgate's own files. Choose another name.`, `${file} 是 Nodgate 自己的文件，请换个名字。`),
    );
}

export async function backup(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: { force: { type: 'boolean' } } });
  const [typed, ...more] = positionals;
  if (!typed || more.length > 0) throw new Problem(USAGE);
  const [home, file] = [homePath(process.env), resolve(expandHome(typed))];
  assertCanWrite(home, file, values.force === true);
  let written: ReturnType<typeof writeBackup>;
  try {
    written = closeAfter(openLive(home), (live) => writeBackup(live, home, file));
  } catch (error) {
    if (error instanceof Problem) throw error;
    const fault = asStorageFault(error, join(home, DATABASE));
    if (fault instanceof StorageFault && fault.kind === 'damaged') throw fault;
    const reason = errorCode(error) ?? messageOf(error);
    throw new Problem(
      t(
        `No backup was written to ${file} (${reason}). Check that its folder exists, has room and can be written to.`,
        `未能写入备份 ${file}（${reason}）。请确认所在文件夹存在、空间充足且可写。`,
      ),
      { cause: error },
    );
  }
  const { names, leftOut } = written;
  const skills = new Set(names.filter((name) => name.startsWith(`${SKILLS}/`)).map((name) => name.split('/')[1])).size;
  const settings = [...SETTINGS, `${HOOKS}/`].filter((held) => names.some((name) => name.startsWith(held)));
  const rest = restOfHome(home).filter((name) => realPath(name, home) !== realPath(file, '/'));
  const bytes = size(statSync(file).size);
  await say(
    joined([
      t(`Saved and checked ${file} (${bytes}).`, `已保存并校验 ${file}（${bytes}）。`),
      t(
        `It holds ${['the database', ...settings, `skills (${skills})`].join(', ')}. Keep it as private as your keys.`,
        `内含${['数据库', ...settings, `${skills} 个技能`].join('、')}。请像密钥一样妥善保管。`,
      ),
      ...leftOut,
      rest.length > 0 && t(`Left out, from ${home}: ${rest.join(', ')}`, `${home} 中未备份：${rest.join('、')}`),
      t('Session folders and your projects are not in it.', '会话文件夹和你的项目不在备份中。'),
      t(`To go back to it: nodgate restore ${shellWord(file)}`, `恢复方法：nodgate restore ${shellWord(file)}`),
    ]),
  );
  return 0;
}
