// ripgrep reads a whole tree in one encoding. So the tree is searched once for each encoding in it, and a hit counts
// only in the pass that matches its file's encoding, detected as `read_file` does.
import { closeSync } from 'node:fs';
import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import type { Mask } from '../../i18n/mask.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { decodeText, detectEncoding, type Encoding } from '../../system/encoding.ts';
import { isWithin, tildePath } from '../../system/paths.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { type CallContext, defineTool, type Tool } from '../contract.ts';
import { MAX_WHOLE_BYTES, openFile, readStart, resolvePath, shortPath } from './disk.ts';
import { listing, previewListing, rootEntry } from './folders.ts';
import { withLf } from './line-ends.ts';
import { fileProblem, withFileProblems } from './problems.ts';
import { type Hit, MAX_LINE_LENGTH, ripgrep } from './ripgrep.ts';

const MAX_HITS = 100;
const EXCERPT = { before: 80, total: 300 };
const MAX_SEARCH_MS = 30_000;
/** Finds one line of each file that is not UTF-8, since no pattern for characters matches broken ones. */
const NOT_UTF8 = { options: ['--no-crlf', '--invert-match', '--max-count=1'], query: '(?s)^.*$' };

const searchInput = z.object({
  query: z.string().min(1).max(2000),
  path: z.string().optional(),
  regex: z.boolean().optional(),
});
type Search = z.infer<typeof searchInput>;

/** `auto` is UTF-8, or whatever a BOM says. */
function passFor(encoding: Encoding | undefined): string | undefined {
  return encoding?.bom || encoding?.charset === 'UTF-8' ? 'auto' : encoding?.charset;
}

function startOf(path: string): Buffer {
  const fd = openFile(path);
  try {
    return readStart(fd, MAX_WHOLE_BYTES);
  } finally {
    closeSync(fd);
  }
}

/** ripgrep takes a file whose lines end in a lone CR, as Excel for Mac can save them, for one line. */
async function withCrLines(path: string): Promise<string | undefined> {
  const bytes = startOf(path);
  const text = (bytes.length < MAX_WHOLE_BYTES && bytes.includes('\r') && decodeText(bytes)) || '';
  return text.includes('\r') && !text.includes('\n') ? withLf(text) : undefined;
}

/** The pass that suits a file, or nothing for one that must not or cannot be shown. */
function passAt(path: string, root: string, context: CallContext): string | undefined {
  try {
    // A secret file that the call names has already been approved.
    const isSkipped = context.isHidden(path) || (path !== root && context.isSecret(path));
    return isWithin(path, root) && !isSkipped ? passFor(detectEncoding(startOf(path))) : undefined;
  } catch {
    return undefined;
  }
}

async function* passesOver(root: string, context: CallContext, signal: AbortSignal): AsyncGenerator<string[]> {
  const stats = rootEntry(root, context);
  if (!stats) return;
  if (!stats.isDirectory()) {
    const pass = passFor(detectEncoding(startOf(root)));
    if (!pass) throw fileProblem(root, t('is not a text file. Try read_file.', '不是文本文件，请尝试直接读取。'));
    return yield [pass];
  }
  yield ['auto'];
  // Other text read as UTF-16 is one endless line, which ripgrep would hold in memory.
  for (const pass of ['UTF-16LE', 'UTF-16BE']) yield [pass, `--max-filesize=${MAX_WHOLE_BYTES}`];
  const done = new Set(['auto', 'UTF-16LE', 'UTF-16BE']);
  for await (const { path } of ripgrep(NOT_UTF8.options, NOT_UTF8.query, { path: root }, signal)) {
    await yieldIfDue();
    const pass = passAt(path, root, context);
    if (!pass || done.has(pass)) continue;
    done.add(pass);
    yield [pass];
  }
}

async function* hitsIn(root: string, search: Search, context: CallContext, signal: AbortSignal): AsyncGenerator<Hit> {
  const passByPath = new Map<string, string | undefined>();
  const literal = search.regex ? [] : ['--fixed-strings'];
  for await (const [pass, ...limits] of passesOver(root, context, signal)) {
    for await (const hit of ripgrep(
      [`--encoding=${pass}`, ...limits, ...literal],
      search.query,
      { path: root },
      signal,
    )) {
      if (!passByPath.has(hit.path)) passByPath.set(hit.path, passAt(hit.path, root, context));
      if (passByPath.get(hit.path) !== pass) continue;
      const text = hit.line === 1 ? await withCrLines(hit.path).catch(() => undefined) : undefined;
      if (text === undefined) yield hit;
      else yield* ripgrep(literal, search.query, { path: hit.path, text }, signal);
    }
  }
}

/** Of a long line, the part around the match. It is masked first, since half a secret would not be recognised. */
function excerptOf({ text, byte }: Hit, mask: Mask): string {
  const line = mask(text);
  if (line.length <= EXCERPT.total) return line;
  const before = Buffer.from(text).toString('utf8', 0, byte);
  if (before.length >= MAX_LINE_LENGTH) return `${clipped(line, EXCERPT.before)} [the match is far into this line]`;
  const start = Math.max(0, mask(before).length - EXCERPT.before);
  return (start > 0 ? '…' : '') + clipped(line.slice(start), EXCERPT.total).toWellFormed();
}

async function searchIn(root: string, search: Search, context: CallContext, signal: AbortSignal): Promise<string> {
  const deadline = AbortSignal.timeout(MAX_SEARCH_MS);
  const hits: Hit[] = [];
  try {
    for await (const hit of hitsIn(root, search, context, AbortSignal.any([signal, deadline]))) {
      if (hits.push({ ...hit, text: excerptOf(hit, context.mask) }) > MAX_HITS) break;
    }
  } catch (error) {
    if (!deadline.aborted) throw error;
  }
  const lines = hits
    .slice(0, MAX_HITS)
    .sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, text }) => `${shortPath(path, context.cwd)}:${line}: ${text}`);
  const hint =
    !search.regex && /\||\.[*+]|\\[bdsw(.]/.test(search.query) ? ' The query is plain text without regex: true.' : '';
  const advice = `${deadline.aborted ? 'The search ran out of time' : 'There are more matches'}. Narrow the query or path.`;
  return (
    listing(lines, deadline.aborted || hits.length > MAX_HITS, advice) ||
    `[No matches.${hint} Binary files, documents, secret files such as .env and what git ignores were not searched.]`
  );
}

export function searchFilesTool(): Tool {
  return defineTool({
    name: 'search_files',
    description:
      'Find lines containing query in a folder (default: the working folder) or file. Literal unless regex; lower case matches any case.',
    input: searchInput,
    listed: true,
    editable: 'path',
    plan(search, context) {
      if (/[\0\r\n]/.test(search.query)) {
        throw new Problem(t('Search for one line of text at a time.', '一次只能搜索一行文字。'));
      }
      const path = resolvePath(search.path ?? '.', context);
      const query = code(search.query);
      return {
        title: t('Search in files', '搜索文件内容'),
        subject: `${search.query} · ${tildePath(path)}`,
        effects: [{ kind: 'read', path }],
        preview: () => previewListing(path, context, t(`Looking for ${query}`, `搜索 ${query}`)),
        run: async (signal) => ({ text: await withFileProblems(path, () => searchIn(path, search, context, signal)) }),
      };
    },
  });
}
