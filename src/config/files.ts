// Reading and writing the two files that people edit by hand, whatever their editor did to them.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { messageOf, Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { decode, detectEncoding, otherReadings } from '../system/encoding.ts';
import { errorCode, realPath } from '../system/paths.ts';

/** A missing file reads as an empty one. */
export function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    const reason = errorCode(error) ?? messageOf(error);
    if (reason === 'ENOENT') return '';
    throw new Problem(
      t(
        `${path} cannot be read (${reason}). Check that it is a file and that you may read it.`,
        `无法读取 ${path}（${reason}）。请确认它是文件，且你有读取权限。`,
      ),
    );
  }
  const encoding = detectEncoding(bytes);
  // A wrong guess would be saved for good. GBK is what Chinese Notepad saves, with often only a word or two in it.
  if (encoding && (encoding.charset === 'GBK' || otherReadings(bytes, encoding).length === 0))
    return decode(bytes, encoding);
  throw new Problem(
    t(`${path} is in an unknown encoding. Save it as UTF-8.`, `无法识别 ${path} 的编码，请另存为 UTF-8。`),
  );
}

/** Replaces a file whole or not at all. A symbolic link stays one: its target is replaced. */
export function replaceText(path: string, text: string): void {
  const target = realPath(path, '.');
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flush: true });
    renameSync(draft, target);
  } catch (error) {
    const reason = errorCode(error) ?? messageOf(error);
    if (statSync(draft, { throwIfNoEntry: false })?.isFile()) rmSync(draft);
    throw new Problem(
      t(
        `${path} could not be saved (${reason}). Check the free space and the folder's permissions.`,
        `无法保存 ${path}（${reason}）。请检查磁盘空间和目录权限。`,
      ),
      { cause: error },
    );
  }
}
