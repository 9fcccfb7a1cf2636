// What listing, finding and searching share.
import { accessSync, constants, type Dirent, type Stats } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { code } from '../../i18n/markdown.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import type { CallContext, Preview } from '../contract.ts';
import { entryAt } from './disk.ts';
import { MAX_PAGE_LENGTH } from './page.ts';
import { fileProblem, MISSING } from './problems.ts';

const MAX_ENTRIES = 20_000;
const SESSION_FOLDERS = ['', 'input', 'work', 'output', 'tmp'];

export function pathLine(path: string): Text {
  return verbatim(code(tildePath(path)));
}

/**
 * The preview of a listing or search of `root`. Throws for a hidden path: it would show nothing, so no card is needed.
 */
export function previewListing(root: string, context: CallContext, ...more: Text[]): Preview {
  if (!context.isHidden(root)) return { lines: [pathLine(root), ...more] };
  throw fileProblem(
    root,
    t(
      'is private, and is left out of listings and searches. Read a file by its name.',
      '属于私密位置，不会被列出或搜索。请按文件名读取。',
    ),
  );
}

/** The stats of `root`. `undefined` means one of the session's own folders that has not been created yet. */
export function rootEntry(root: string, context: CallContext): Stats | undefined {
  const stats = entryAt(root);
  // An unreadable folder must give an error, not an empty result.
  if (stats) accessSync(root, constants.R_OK);
  if (stats || SESSION_FOLDERS.some((name) => root === join(context.folder, name))) return stats;
  throw fileProblem(root, MISSING);
}

/** A folder's entries by name, without the hidden ones. A huge folder is `cut` short. */
export async function visibleEntries(
  folder: string,
  context: CallContext,
): Promise<{ entries: Dirent[]; cut: boolean }> {
  const entries: Dirent[] = [];
  for await (const entry of await opendir(folder, { bufferSize: 256 })) {
    if (!context.isHidden(join(folder, entry.name))) entries.push(entry);
    if (entries.length > MAX_ENTRIES) break;
  }
  return { entries: entries.sort((a, b) => (a.name < b.name ? -1 : 1)), cut: entries.length > MAX_ENTRIES };
}

/** As many lines as fit in a result, then `advice` if any were left out, here or (`cut`) before. */
export function listing(lines: string[], cut: boolean, advice: string): string {
  let length = 0;
  const fitting = lines.filter((line) => {
    length += line.length + 1;
    return length <= MAX_PAGE_LENGTH;
  });
  return (cut || fitting.length < lines.length ? [...fitting, `[${advice}]`] : fitting).join('\n');
}
