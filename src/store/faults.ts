// What can be wrong with the database's file, as opposed to a query, and what a person can do about it.
import { Problem, textOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { errorCode, tildePath } from '../system/paths.ts';

type Kind = 'full' | 'locked' | 'unwritable' | 'damaged';

const KINDS: [RegExp, Kind][] = [
  [/^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)$/, 'full'],
  [/^SQLITE_BUSY/, 'locked'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'damaged'],
  [/^(SQLITE_(IOERR|READONLY|CANTOPEN)|EIO$|EROFS$|EACCES$|EISDIR$)/, 'unwritable'],
];

const ADVICE: Record<Kind, (path: string, cause: Text) => Text> = {
  full: (path) =>
    t(
      `The disk that holds ${path} is full, so nothing new can be stored. Free some space on it.`,
      `${path} 所在的磁盘已满，无法保存新内容。请清理出一些空间。`,
    ),
  locked: (path) =>
    t(
      `Another program has locked ${path}, so nothing new can be stored. Close that program, such as a database viewer.`,
      `${path} 被其他程序锁住了，无法保存新内容。请关闭那个程序（比如数据库查看器）。`,
    ),
  unwritable: (path, cause) =>
    t(
      `${path} cannot be written (${cause.en}). Check its permissions, and the disk's space and health.`,
      `无法写入 ${path}（${cause.zh}）。请检查文件权限、磁盘空间和磁盘状况。`,
    ),
  damaged: (path, cause) =>
    t(
      `${path} is damaged (${cause.en}). With Nodgate stopped, run "nodgate restore" on a backup, or move nodgate.db* away to start afresh.`,
      `${path} 已损坏（${cause.zh}）。请在 Nodgate 停止后用“nodgate restore”恢复备份；或移走 nodgate.db*，从头开始。`,
    ),
};

export class StorageFault extends Problem {
  constructor(
    readonly kind: Kind,
    path: string,
    cause: unknown,
  ) {
    super(ADVICE[kind](tildePath(path), textOf(cause)), { cause });
  }
}

/** Any other error comes back as it is. */
export function asStorageFault(error: unknown, path: string): unknown {
  const kind = KINDS.find(([codes]) => codes.test(errorCode(error) ?? ''))?.[1];
  return kind ? new StorageFault(kind, path, error) : error;
}

/** Whether the same work may well succeed later, so that it must be kept rather than given up. */
export function isOutage(error: unknown): error is StorageFault {
  return error instanceof StorageFault && error.kind !== 'damaged';
}
