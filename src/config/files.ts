// Reading and writing the two files that people edit by hand, whatever their editor did to them.
import { isUtf8 } from 'node:buffer';
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { messageOf, Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';
import { errorCode, realPath } from '../system/paths.ts';

function encodingOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 2);
  if (start === 'fffe' || bytes[1] === 0) return 'utf-16le';
  if (start === 'feff' || bytes[0] === 0) return 'utf-16be';
  if (isUtf8(bytes)) return 'utf-8';
  // Chinese Notepad's "ANSI". Western code pages have lone high bytes, and are not guessed at.
  return /[\x80-\xff]/.test(bytes.toString('latin1').replace(/[\xa1-\xfe]{2}/g, '')) ? undefined : 'gbk';
}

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
  const encoding = encodingOf(bytes);
  if (encoding) return new TextDecoder(encoding).decode(bytes);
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
