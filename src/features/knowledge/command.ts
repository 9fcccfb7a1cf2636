import { basename } from 'node:path';
import type { Command, Invocation, Reply } from '../../commands/contract.ts';
import { firstVerb, typedPath } from '../../commands/parse.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { code, plain, plainText } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { terms } from '../../store/full-text.ts';
import { realPath, tildePath } from '../../system/paths.ts';
import { fileProblem, MISSING, toFileProblem } from '../../tools/files/problems.ts';
import type { Hit } from './document-store.ts';
import { stampOf } from './files.ts';
import { documentCountText } from './imports.ts';
import { PROTECTED } from './indexer.ts';
import type { KnowledgeBase } from './knowledge-base.ts';
import { locationText } from './passages.ts';

const MAX_SOURCES = 30;
const MAX_HITS = 4;
const EXCERPT_LENGTH = 200;
const EXCERPT_LEAD = 40;

const USAGE = t(
  '`/knowledge add <path>`, or send it with a file\n`/knowledge search <words>`\n`/knowledge remove <name or path>`',
  '`/knowledge add <路径>` 添加，也可随文件发送\n`/knowledge search <关键词>` 搜索\n`/knowledge remove <名称或路径>` 移除',
);
const NOTHING = t('Nothing found. Try the words that the documents use.', '没有找到。请换用文档中的说法。');
const STILL_INDEXING = t('A new or changed document is still being read.', '有新增或改动过的文档仍在读取中。');

function resolvePath(typed: string, cwd: string): string {
  try {
    return realPath(typedPath(typed), cwd);
  } catch (error) {
    throw toFileProblem(error, clipped(typed, 200));
  }
}

function add({ imports, indexer, blockedPaths }: KnowledgeBase, paths: string[], { chat }: Invocation): Reply {
  for (const path of paths) {
    if (blockedPaths()(path)) throw fileProblem(path, PROTECTED);
    if (!stampOf(path)) throw fileProblem(path, MISSING);
  }
  imports.add(chat, paths);
  indexer.wake();
  const names = paths.map((path) => code(basename(path) || path)).join(', ');
  return { text: t(`Importing ${names}…`, `正在导入 ${names}……`), tone: 'quiet' };
}

function remove({ store, imports, indexer }: KnowledgeBase, typed: string, cwd: string): Reply {
  const path = resolvePath(typed, cwd);
  const named = store.named(typedPath(typed));
  if (named.length > 1 && !named.includes(path)) {
    const paths = named.slice(0, MAX_SOURCES).map((each) => verbatim(code(tildePath(each))));
    return { text: joined([t('Several have that name. Give the path:', '有多个同名项，请给出路径：'), ...paths]) };
  }
  const target = named.includes(path) ? path : (named[0] ?? path);
  const isAddedFolder = store.folders.all().some((folder) => folder.path === target);
  const [cancelled, count] = [imports.cancel(target), store.remove(target)];
  if (!cancelled && !isAddedFolder && count === 0) {
    throw new Problem(
      t(
        `${typed} is not in the knowledge base. See /knowledge list.`,
        `知识库中没有 ${typed}。用 /knowledge list 查看。`,
      ),
    );
  }
  indexer.wake();
  const { en, zh } = documentCountText(count);
  return {
    text: t(`Removed ${en} from the knowledge base. No file was deleted.`, `已从知识库移除 ${zh}，原文件未删除。`),
  };
}

function listing({ store, imports }: KnowledgeBase): Text {
  const sources = store.sources();
  const more = sources.length - MAX_SOURCES;
  const lines = sources.slice(0, MAX_SOURCES).map(({ source, documents: count, unreadable }) => {
    const unreadableNote = unreadable > 0 && t(`${unreadable} unreadable`, `${unreadable} 份无法读取`);
    return joined([verbatim(`- ${code(tildePath(source))}`), documentCountText(count), unreadableNote], ' · ');
  });
  return joined(
    [
      lines.length > 0 ? joined(lines) : t('The knowledge base is empty.', '知识库是空的。'),
      more > 0 && t(`… and ${more} more.`, `……另有 ${more} 项。`),
      imports.current() && t('An import is under way.', '有导入正在进行。'),
    ],
    '\n\n',
  );
}

/** Starts a little before the longest of the query's words that the passage holds. */
function excerpt(text: string, query: string): string {
  const words = terms(query).map((term) => term.replace(/["*]/g, ''));
  const lower = text.toLowerCase();
  const word = words.sort((a, b) => b.length - a.length).find((each) => lower.includes(each));
  const from = Math.max(0, lower.indexOf(word ?? '') - EXCERPT_LEAD);
  return (from > 0 ? '…' : '') + clipped(text.slice(from).replace(/^\p{Surrogate}/u, ''), EXCERPT_LENGTH);
}

function hitText({ document, place, text }: Hit, query: string): Text {
  const source = joined([verbatim(code(basename(document.path))), plainText(locationText(place))], ' · ');
  return joined([source, verbatim(`> ${plain(excerpt(text, query))}`)]);
}

function incompleteFolderLine(folder: string): Text {
  const name = code(tildePath(folder));
  return t(
    `⚠️ ${name} is missing or too large, so some files may be left out. Remove it, then add its new place or its subfolders.`,
    `⚠️ ${name} 不存在或文件太多，可能有文件没被搜到。请先移除它，再添加新位置或各个子文件夹。`,
  );
}

function search({ searcher }: KnowledgeBase, query: string): Reply {
  return {
    later: async () => {
      const { hits, stillIndexing, incompleteFolders } = await searcher.find(query, MAX_HITS);
      const found = hits.length > 0 ? hits.map((hit) => hitText(hit, query)) : [NOTHING];
      return {
        text: joined(
          [...found, stillIndexing && STILL_INDEXING, ...incompleteFolders.map(incompleteFolderLine)],
          '\n\n',
        ),
      };
    },
  };
}

export function knowledgeCommand(base: KnowledgeBase, { settings }: Pick<Core, 'settings'>): Command {
  return {
    name: 'knowledge',
    summary: t('Add or search your documents', '添加或搜索知识库文档'),
    takesFiles: true,
    privateOnly: true,
    run: (invocation) => {
      const { args, session, files } = invocation;
      const [verb, rest] = firstVerb(args);
      const { cwd } = settings.rights(session);
      if ((verb === 'add' || !verb) && files.length > 0) {
        return add(
          base,
          files.map((file) => realPath(file, cwd)),
          invocation,
        );
      }
      if (verb === 'add' && rest) return add(base, [resolvePath(rest, cwd)], invocation);
      if (verb === 'delete' && rest) return remove(base, rest, cwd);
      if (verb === 'search' && rest) return search(base, rest);
      return { text: joined([listing(base), verb !== 'list' && USAGE], '\n\n') };
    },
  };
}
