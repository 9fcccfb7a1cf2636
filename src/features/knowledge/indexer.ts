// Does the stored work, one small step at a time, and sleeps when there is none.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../i18n/text.ts';
import { isFolder } from '../../system/paths.ts';
import { explained, fileProblem } from '../../tools/files/problems.ts';
import type { Imports, Item } from './imports.ts';
import type { Document, Library } from './library.ts';
import { type Passage, passagesOf } from './passages.ts';
import { filesIn, readDocument, stampOf } from './reading.ts';
import { Survey } from './survey.ts';

const PASSAGES_AT_ONCE = 25;
const MAX_PASSAGES = 100_000;
const PROGRESS_MS = 2000;

export const BARRED = t('is protected, and cannot be imported.', '受保护，不能导入。');
const NO_TEXT = t('has no text. If it is a scan, run OCR on it first.', '中没有文字。如果是扫描件，请先做文字识别。');
const FULL = t(
  'does not fit: the knowledge base is full. Use /knowledge remove first.',
  '未能加入：知识库已满。请先用 /knowledge remove 移除一些文档。',
);

interface Dependencies {
  library: Library;
  imports: Imports;
  /** A test for the paths that must stay out, by the rules of this moment. */
  barred(): (path: string) => boolean;
  log: Logger;
}

export class Indexer {
  readonly #closing = new AbortController();
  #working = false;
  #awaitingRefresh: (() => void)[] = [];

  readonly #survey: Survey;

  constructor(private readonly deps: Dependencies) {
    this.#survey = new Survey(deps, this.#closing.signal);
  }

  /** Begins to read what is new in the added folders. Resolves to those of them that it could not list in full. */
  async lookForNewFiles(): Promise<string[]> {
    const { library } = this.deps;
    const unseen = await this.#survey.look(library.folders.all());
    if (library.first('stale')) this.wake();
    return unseen;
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
    const { library } = this.deps;
    const progress = setInterval(() => this.#showProgress(), PROGRESS_MS).unref();
    try {
      await nextTurn(undefined, { signal });
      // Nothing is being read now, so a draft is what a crash or a failure left.
      library.dropDrafts();
      // At the first start after an upgrade, so that files from then on count as new.
      await this.#survey.look(library.folders.all().filter(({ removalsKnown }) => !removalsKnown));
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
    const { library, imports } = this.deps;
    const stale = library.first('stale');
    if (stale) return () => this.#refresh(stale);
    const gone = library.first('gone');
    if (gone) return () => library.eraseSome(gone.id);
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

  async #import(item: Item): Promise<void> {
    const { library, imports, barred } = this.deps;
    const { path, source } = item;
    if (path === source) library.folders.forgetRemovals(path);
    if (path === source && isFolder(path)) {
      library.folders.add(path);
      return imports.expand(item, (await filesIn(path, barred(), this.#closing.signal)).found);
    }
    const stamp = stampOf(path);
    const problem = library.isCurrent(path, stamp)
      ? undefined
      : await this.#read(library.draft({ path, source, stamp }));
    imports.settle(item, problem);
  }

  async #refresh(stale: Document): Promise<void> {
    const { id, path, source } = stale;
    const { library, log } = this.deps;
    const stamp = stampOf(path);
    if (!stamp) return library.mark(id, 'gone');
    const problem = await this.#read(library.draft({ path, source, stamp }));
    if (!problem) return;
    // It may only be half written, so it is not forgotten.
    library.blank(stale, stamp);
    log.warn({ problem: problem.en }, 'a changed document cannot be read');
  }

  /** Fills a draft and publishes it, or drops it and returns why. */
  async #read(draft: Document): Promise<Text | undefined> {
    const { library } = this.deps;
    try {
      await this.#fill(draft);
      library.publish(draft);
      return undefined;
    } catch (error) {
      this.#closing.signal.throwIfAborted();
      library.mark(draft.id, 'gone');
      const cause = explained(error, draft.path);
      return (cause instanceof Problem ? cause : fileProblem(draft.path, verbatim(`(${messageOf(cause)})`))).text;
    }
  }

  async #fill(draft: Document): Promise<void> {
    const { library, barred } = this.deps;
    const { signal } = this.#closing;
    if (barred()(draft.path)) throw fileProblem(draft.path, BARRED);
    const { text, format } = await readDocument(draft.path, signal);
    const room = MAX_PASSAGES - library.passageCount(draft.path);
    const batch: Passage[] = [];
    let count = 0;
    for (const passage of passagesOf(text, format)) {
      if (++count > room) throw fileProblem(draft.path, FULL);
      if (batch.push(passage) < PASSAGES_AT_ONCE) continue;
      library.append(draft, batch.splice(0));
      await nextTurn(undefined, { signal });
    }
    if (count === 0) throw fileProblem(draft.path, NO_TEXT);
    library.append(draft, batch);
  }
}
