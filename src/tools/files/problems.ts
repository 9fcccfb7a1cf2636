import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import { errorCode } from '../../system/paths.ts';

/** A problem whose text is the file's path followed by `rest`, such as "is a folder." */
export function fileProblem(path: string, rest: Text): Problem {
  return new Problem(t(`${path} ${rest.en}`, `${path} ${rest.zh}`));
}

export const MISSING = t('does not exist. Check the path.', '不存在，请检查路径。');
export const CHANGED = t(
  'changed after this call was prepared, so nothing was done. Read it again, then retry.',
  '在此期间已被改动，因此未做任何操作。请重新读取后再试。',
);

const DENIED = t(
  'cannot be used: permission denied. Check the permissions of it and its folder.',
  '没有访问权限，请检查它和所在文件夹的权限。',
);
const FULL = t('cannot be written: the disk is full. Free some space.', '无法写入：磁盘已满，请先腾出空间。');

const CAUSES: Record<string, Text> = {
  ENOENT: MISSING,
  EACCES: DENIED,
  EPERM: DENIED,
  ENOSPC: FULL,
  EDQUOT: FULL,
  EROFS: t('is on a read-only disk. Write somewhere else.', '位于只读磁盘上，请换个位置写入。'),
  ENOTDIR: t('has a file where a folder should be. Check the path.', '的路径中有一级是文件而非文件夹，请检查路径。'),
  ENAMETOOLONG: t('is too long a name. Use a shorter one.', '名称过长，请缩短。'),
};

/** A system error in plain words, naming `path` and not some temporary file. Other errors stay as they are. */
export function toFileProblem(error: unknown, path: string): unknown {
  const cause = CAUSES[errorCode(error) ?? ''];
  return cause ? fileProblem(path, cause) : error;
}

export async function withFileProblems<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw toFileProblem(error, path);
  }
}
