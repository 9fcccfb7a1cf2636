import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { openHome } from '../config/home.ts';
import { HomeInUse, lockHome } from '../gateway/lock.ts';
import { messageOf, Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { expandHome } from '../system/paths.ts';
import { DATABASE, type Entry, foldersOf, readBackup, SETTINGS } from './backup/archive.ts';
import { carryOverReceived, settle } from './backup/settle.ts';
import { whyReadOnly } from './checks/database.ts';
import { say } from './output.ts';

const USAGE = t('Usage: nodgate restore <file>', '用法：nodgate restore <文件>');
const STILL_RUNNING = t(
  'Nodgate is running, so nothing was restored. Stop it first: Ctrl+C in its terminal, or "nodgate service uninstall".',
  'Nodgate 正在运行，未作恢复。请先停止它：在它的终端里按 Ctrl+C，或运行“nodgate service uninstall”。',
);
const NEEDS_TO_WRITE = t(
  'Nothing was restored. Make it writable, or set NODGATE_HOME to another folder.',
  '未作恢复。请让它可写，或把 NODGATE_HOME 设为别的文件夹。',
);
const MAY_REDELIVER = t(
  '⚠️ There is no record here of what arrived after the backup, so a chat app may deliver some of it again. A message over an hour old asks before it runs.',
  '⚠️ 这里没有备份之后的收信记录，聊天应用可能会重发其中一些消息。超过一小时的消息会先询问再执行。',
);

function readCheckedBackup(file: string): Entry[] {
  try {
    if (existsSync(file)) return readBackup(file);
  } catch (error) {
    const reason = messageOf(error);
    throw new Problem(
      t(
        `${file} is damaged, or is not a Nodgate backup (${reason}). Nothing was changed.`,
        `${file} 已损坏，或不是 Nodgate 的备份（${reason}）。未作任何改动。`,
      ),
    );
  }
  throw new Problem(t(`There is no file ${file}.`, `找不到文件 ${file}。`));
}

function lock(home: string): () => void {
  try {
    return lockHome(home);
  } catch (error) {
    throw error instanceof HomeInUse ? new Problem(STILL_RUNNING) : error;
  }
}

/** The skills may be on another disk. Only the skills and hooks that the backup has are replaced. */
function swapFolders(home: string, staged: string, kept: string): void {
  for (const [folder, path] of foldersOf(home)) {
    if (!existsSync(join(staged, folder))) continue;
    for (const name of readdirSync(join(staged, folder))) {
      const target = join(path, name);
      if (existsSync(target)) cpSync(target, join(kept, folder, name), { recursive: true, verbatimSymlinks: true });
      rmSync(target, { recursive: true, force: true });
      cpSync(join(staged, folder, name), target, { recursive: true });
    }
  }
}

/** Everything is made ready in `staged` before anything is replaced. */
function replace(home: string, file: string, entries: Entry[], staged: string): Text {
  const database = join(staged, DATABASE);
  copyFileSync(file, database);
  chmodSync(database, 0o600);
  const { tasks, skipped } = settle(database);
  const knowsReceived = existsSync(join(home, DATABASE)) && carryOverReceived(database, join(home, DATABASE));
  for (const { name, mode, data } of entries) {
    mkdirSync(dirname(join(staged, name)), { recursive: true });
    writeFileSync(join(staged, name), data, { mode: SETTINGS.includes(name) ? 0o600 : mode & 0o755, flush: true });
  }

  const kept = mkdtempSync(join(home, `before-restore-${new Date().toISOString().slice(0, 10)}-`));
  const restored = [DATABASE, ...SETTINGS].filter((name) => existsSync(join(staged, name)));
  // A write-ahead log that stayed behind would be applied to the restored database.
  for (const name of [...restored, `${DATABASE}-wal`, `${DATABASE}-shm`]) {
    if (existsSync(join(home, name))) renameSync(join(home, name), join(kept, name));
  }
  for (const name of restored) renameSync(join(staged, name), join(home, name));
  swapFolders(home, staged, kept);
  const keptSomething = readdirSync(kept).length > 0;
  if (!keptSomething) rmSync(kept, { recursive: true });
  return joined([
    t(`Restored ${file}.`, `已恢复 ${file}。`),
    keptSomething && t(`What it replaced is kept in ${kept}.`, `被替换的内容保留在 ${kept}。`),
    tasks > 0 &&
      t(
        `Tasks that were unfinished in the backup (${tasks}) are called off, so that nothing runs twice.`,
        `备份时尚未完成的 ${tasks} 个任务已取消，以免重复执行。`,
      ),
    skipped.length > 0 &&
      t(
        '⚠️ These fell due after the backup and are skipped. Set again any that you still need:',
        '⚠️ 以下提醒或任务在备份之后到期，已跳过。仍有需要的请重新设置：',
      ),
    ...skipped.map((line) => verbatim(`  ${line}`)),
    !knowsReceived && MAY_REDELIVER,
    t(
      'Owners and rules are as they were then. Now run "nodgate start" or "nodgate service install".',
      '所有者和规则已回到备份时的状态。现在可以运行“nodgate start”或“nodgate service install”。',
    ),
  ]);
}

export async function restore(args: string[]): Promise<number> {
  const [typed, ...more] = parseArgs({ args, allowPositionals: true }).positionals;
  if (!typed || more.length > 0) throw new Problem(USAGE);
  const file = resolve(expandHome(typed));
  const entries = readCheckedBackup(file);
  const home = openHome(process.env);
  const readOnly = whyReadOnly(home);
  if (readOnly) throw new Problem(joined([readOnly, NEEDS_TO_WRITE]));
  const unlock = lock(home);
  const staged = mkdtempSync(join(home, 'restoring-'));
  try {
    await say(replace(home, file, entries, staged));
  } finally {
    rmSync(staged, { recursive: true, force: true });
    unlock();
  }
  return 0;
}
