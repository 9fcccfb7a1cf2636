import type { Dirent } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { size } from '../../i18n/format.ts';
import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import { type CallContext, defineTool, type Tool } from '../contract.ts';
import { resolvePath } from './disk.ts';
import { listing, previewListing, rootEntry, visibleEntries } from './folders.ts';
import { fileProblem, withFileProblems } from './problems.ts';

const MAX_LISTED = 500;

async function lineFor(folder: string, entry: Dirent): Promise<string> {
  if (entry.isDirectory()) return `${entry.name}/`;
  if (entry.isSymbolicLink()) return `${entry.name} (link)`;
  if (!entry.isFile()) return `${entry.name} (device, pipe or socket)`;
  const stats = await lstat(join(folder, entry.name)).catch(() => undefined);
  return stats ? `${entry.name} (${size(stats.size)})` : entry.name;
}

async function list(folder: string, context: CallContext): Promise<string> {
  const stats = rootEntry(folder, context);
  if (stats && !stats.isDirectory()) {
    throw fileProblem(folder, t('is not a folder. Use read_file.', '不是文件夹，请直接读取该文件。'));
  }
  const { entries, cut } = stats ? await visibleEntries(folder, context) : { entries: [], cut: false };
  const foldersFirst = entries.toSorted((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()));
  const lines = await Promise.all(foldersFirst.slice(0, MAX_LISTED).map((entry) => lineFor(folder, entry)));
  const advice = `Not all of the ${entries.length}${cut ? ' or more' : ''} entries are shown. Narrow down with find_files.`;
  return listing(lines, entries.length > MAX_LISTED, advice) || '[The folder is empty.]';
}

export function listDirTool(): Tool {
  return defineTool({
    name: 'list_dir',
    description: 'List a folder (default: the working folder).',
    input: z.object({ path: z.string().optional() }),
    listed: true,
    editable: 'path',
    plan(input, context) {
      const path = resolvePath(input.path ?? '.', context);
      return {
        title: t('List a folder', '查看文件夹'),
        subject: tildePath(path),
        effects: [{ kind: 'read', path }],
        preview: () => previewListing(path, context),
        run: async () => ({ text: await withFileProblems(path, () => list(path, context)) }),
      };
    },
  });
}
