import { readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { realPath } from '../../system/paths.ts';
import type { Access, Depth } from './access.ts';
import type { AnalysisBuilder } from './analysis-builder.ts';
import { absolute, attempt, listFolder, statOf } from './disk.ts';
import { isKnown } from './words/pattern.ts';

const STREAMS = /^\/dev\/(null|stdout|stderr|fd\/[12])$/;
const INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0)$/;
/** Files that hold other processes' secrets or never end, and the names that bash and gawk treat as sockets. */
const NOT_FILES = /^\/proc\/(.*\/)?(environ|mem|kcore|kmsg)$|^\/(dev\/(tcp|udp)|inet[46]?)\//;
const MAX_ENTRIES = 20_000;

export function isStream(word: string): boolean {
  return STREAMS.test(word);
}

/** Records the path that a word names. True if the access only reads, and all that it shows is now in `reads`. */
export function recordPath(
  analysis: AnalysisBuilder,
  folder: string,
  access: Access,
  word: string,
  depth: Depth = 'entry',
): boolean {
  const isRead = access === 'list' || access === 'read';
  if (word === '' || word === '/dev/null') return isRead;
  // Reading its own output would never end.
  if (isStream(word)) return access === 'list';
  if (access === 'read' && INPUT.test(word) && !statOf(`${folder}/-`)) return true;
  const { path, certain } = resolveWord(analysis, folder, word, access === 'remove');
  if (path === undefined) return false;
  if (!isRead) {
    analysis.write({ path, redirect: false, ...(access === 'fill' && { into: true }) });
    return false;
  }
  const stats = statOf(path);
  const recursive = depth !== 'entry' && !stats?.isFile();
  analysis.read(path, recursive, access === 'list');
  if (access === 'read') {
    const special = stats !== undefined && !stats.isFile() && !stats.isDirectory();
    if (special || NOT_FILES.test(path) || (recursive && /^\/($|(proc|dev)(\/|$))/.test(path))) return false;
  }
  return certain && (depth !== 'links' || !recursive || followLinks(analysis, path, access));
}

/** The real path of a word, if it has one. `certain` is false if the command might resolve it differently. */
export function resolveWord(
  analysis: AnalysisBuilder,
  folder: string,
  word: string,
  keepLink = false,
): { path?: string; certain: boolean } {
  const written = absolute(word, folder);
  if (!isKnown(written) || written.length > 4096) return { certain: false };
  analysis.spend(1 + (word.split('/').length / 4) ** 2);
  const path = attempt(() =>
    keepLink && !/(\/|(^|\/)\.\.?)$/.test(word)
      ? join(realPath(dirname(written), '/'), basename(written))
      : realPath(written, '/'),
  );
  if (path === undefined) return { certain: false };
  const direct = path === written.replace(/\/\.?(?=\/|$)/g, '');
  return {
    path,
    certain: (direct || !throughOwnProcess(analysis, written)) && !/^\/dev\/(tcp|udp|fd)\//.test(written),
  };
}

/** `/proc/self` and `/dev/fd` resolve differently for the command than for the gateway. */
function throughOwnProcess(analysis: AnalysisBuilder, path: string): boolean {
  let folder = '/';
  for (const name of path.split('/').filter(Boolean)) {
    analysis.spend(0.25);
    const entry = join(folder, name);
    if (/^\/(proc\/(thread-)?self|dev\/fd)$/.test(entry)) return true;
    const target = statOf(entry) && attempt(() => readlinkSync(entry));
    if (target && throughOwnProcess(analysis, absolute(target, folder))) return true;
    folder = target ? realPath(entry, '/') : entry;
  }
  return false;
}

/** Records the targets of the links under `root`. False if the tree is too big to check, or holds a pipe or device. */
function followLinks(analysis: AnalysisBuilder, root: string, access: Access): boolean {
  const folders = new Set([root]);
  let left = MAX_ENTRIES;
  for (const folder of folders) {
    const entries = listFolder(folder) ?? [];
    analysis.spend(0.5);
    left -= entries.length;
    if (left < 0) return false;
    for (const entry of entries.filter((each) => !each.isFile())) {
      const path = join(folder, entry.name);
      if (entry.name.includes('\uFFFD')) return false;
      if (entry.isDirectory()) folders.add(path);
      else if (!recordPath(analysis, folder, access, path, 'tree')) return false;
      else if (statOf(path)?.isDirectory()) folders.add(realPath(path, '/'));
    }
  }
  return true;
}
