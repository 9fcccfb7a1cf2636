// Reads imported and changed files into the index, one small step at a time. It is idle when there is no work.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Core } from '../../gateway/core.ts';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { isFolder } from '../../system/paths.ts';
import { fileProblem, toFileProblem } from '../../tools/files/problems.ts';
import type { Document, DocumentStore } from './document-store.ts';
import { listFolder, readText, stampOf } from './files.ts';
import { FolderScanner } from './folder-scanner.ts';
import type { ImportItem, Imports, Outcome } from './imports.ts';
import { type Passage, passagesOf } from './passages.ts';

const PASSAGE_BATCH_SIZE = 25;
const MAX_PASSAGES = 100_000;
const PROGRESS_MS = 2000;

export const PROTECTED = t('is protected, and cannot be imported.', '受保护，不能导入。');
const NO_TEXT = t('has no text. If it is a scan, run OCR on it first.', '中没有文字。如果是扫描件，请先做文字识别。');
const FULL = t(
  'does not fit: the knowledge base is full. Use /knowledge remove first.',
  '未能加入：知识库已满。请先用 /knowledge remove 移除一些文档。',
);
const ADDED: Outcome = { state: 'added' };

function addedWithout(unread: Text[]): Text {
  return t(
    `was added without its ${unread.map(({ en }) => en).join(' and ')}. A search will not find what they say.`,
    `已加入，但其中的内容有一部分未读取，无法搜索：${unread.map(({ zh }) => zh).join('、')}。`,
  );
}

interface Dependencies extends Pick<Core, 'log'> {
  store: DocumentStore;
  imports: Imports;
  /** Returns a test for the paths that must not be indexed, under the current rules. */
  blockedPaths(): (path: string) => boolean;
}

export class Indexer {
  readonly #closing = new AbortController();
  #working = false;
  #awaitingRefresh: (() => void)[] = [];

  readonly #scanner: FolderScanner;

  constructor(private readonly deps: Dependencies) {
    this.#scanner = new FolderScanner(deps, this.#closing.signal);
  }

  /** Begins to read what is new in the added folders. Resolves to those of them that it could not list in full. */
  async lookForNewFiles(): Promise<string[]> {
    const { store } = this.deps;
    const incompleteFolders = await this.#scanner.scan(store.folders.all());
    if (store.first('stale')) this.wake();
    return incompleteFolders;
  }

  /** Call after storing work. It begins on a later turn of the event loop, so after the caller's commit. */
  wake(): void {
    if (this.#working) return;
    this.#working = true;
    void this.#work();
  }

  /** Resolves when no changed document is left to read again. */
  refreshed(): Promise<void> {
    this.wake();
    return new Promise((resolve) => this.#awaitingRefresh.push(resolve));
  }

  close(): void {
    this.#closing.abort();
  }

  async #work(): Promise<void> {
    const { signal } = this.#closing;
    const { store } = this.deps;
    const progress = setInterval(() => this.#showProgress(), PROGRESS_MS).unref();
    try {
      await nextTurn(undefined, { signal });
      // Nothing is being read now, so any draft was left by a crash or a failure.
      store.dropDrafts();
      // Scans the folders from before an upgrade once, so that later files count as new.
      await this.#scanner.scan(store.folders.all().filter(({ removalsKnown }) => !removalsKnown));
      for (let step = this.#nextStep(); step; step = this.#nextStep()) {
        await step();
        await nextTurn(undefined, { signal });
      }
    } catch (error) {
      if (!signal.aborted) this.deps.log.error({ err: error }, 'indexing stopped until knowledge is next used');
    } finally {
      clearInterval(progress);
      this.#working = false;
      this.#releaseSearches();
    }
  }

  #nextStep(): (() => void | Promise<void>) | undefined {
    const { store, imports } = this.deps;
    const stale = store.first('stale');
    if (stale) return () => this.#refresh(stale);
    const gone = store.first('gone');
    if (gone) return () => store.eraseBatch(gone.id);
    this.#releaseSearches();
    const current = imports.current();
    if (!current) return undefined;
    const item = imports.next(current);
    return () => (item ? this.#import(item) : imports.finish(current));
  }

  #releaseSearches(): void {
    for (const resolve of this.#awaitingRefresh.splice(0)) resolve();
  }

  #showProgress(): void {
    try {
      if (!this.#closing.signal.aborted) this.deps.imports.showProgress();
    } catch (error) {
      this.deps.log.warn({ err: error }, 'the progress of an import was not shown');
    }
  }

  async #import(item: ImportItem): Promise<void> {
    const { store, imports, blockedPaths } = this.deps;
    const { path, source } = item;
    if (path === source) store.folders.clearRemovals(path);
    if (path === source && isFolder(path)) {
      store.folders.add(path);
      return imports.expand(item, (await listFolder(path, blockedPaths(), this.#closing.signal)).found);
    }
    const stamp = stampOf(path);
    const outcome = store.isCurrent(path, stamp) ? ADDED : await this.#read(store.createDraft({ path, source, stamp }));
    imports.finishItem(item, outcome);
  }

  async #refresh(stale: Document): Promise<void> {
    const { id, path, source } = stale;
    const { store, log } = this.deps;
    const stamp = stampOf(path);
    if (!stamp) return store.mark(id, 'gone');
    const { state, problem } = await this.#read(store.createDraft({ path, source, stamp }));
    if (state === 'added') return;
    // The file may be only half written, so it stays in the knowledge base.
    store.markUnreadable(stale, stamp);
    log.warn({ problem: problem?.en }, 'a changed document cannot be read');
  }

  /** Fills a draft and publishes it, or drops it and returns why. */
  async #read(draft: Document): Promise<Outcome> {
    const { store } = this.deps;
    try {
      const unread = await this.#fill(draft);
      store.publish(draft);
      return unread.length > 0 ? { ...ADDED, problem: fileProblem(draft.path, addedWithout(unread)).text } : ADDED;
    } catch (error) {
      this.#closing.signal.throwIfAborted();
      store.mark(draft.id, 'gone');
      const cause = toFileProblem(error, draft.path);
      const problem = cause instanceof Problem ? cause : fileProblem(draft.path, verbatim(`(${messageOf(cause)})`));
      return { state: 'failed', problem: problem.text };
    }
  }

  /** Returns what the file has besides its text. */
  async #fill(draft: Document): Promise<Text[]> {
    const { store, blockedPaths } = this.deps;
    const { signal } = this.#closing;
    if (blockedPaths()(draft.path)) throw fileProblem(draft.path, PROTECTED);
    const { text, format, unread } = await readText(draft.path, signal);
    const room = MAX_PASSAGES - store.passageCount(draft.path);
    const batch: Passage[] = [];
    let count = 0;
    for (const passage of passagesOf(text, format)) {
      if (++count > room) throw fileProblem(draft.path, FULL);
      if (batch.push(passage) < PASSAGE_BATCH_SIZE) continue;
      store.append(draft, batch.splice(0));
      await nextTurn(undefined, { signal });
    }
    if (count === 0) throw fileProblem(draft.path, NO_TEXT);
    store.append(draft, batch);
    return unread;
  }
}
