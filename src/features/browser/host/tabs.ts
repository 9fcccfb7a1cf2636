// One session's pages, of which the newest is the current one.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { BrowserContext, Dialog, Page, Request } from 'playwright-core';
import { clipped } from '../../../i18n/format.ts';
import type { Move, Scene, Step, View } from '../protocol.ts';
import { perform, reasonOf, targetsOf } from './elements.ts';

const MAX_PAGES = 5;
const MAX_EVENTS = 10;
/** A page counts as settled once its requests have paused for this long, or after so many such pauses. */
const QUIET_MS = 250;
const MAX_PAUSES = 12;

const RESENDS = 'Going back would send a form again, so that was stopped. Open an address instead';

const ignore = (): void => {};

export class Tabs {
  #load = randomUUID();
  /** The load whose references the model was last given. */
  #outlined = '';
  #events: string[] = [];
  #unreached: string | undefined;
  #accepting = false;
  #stirred = false;
  /** From a `back` until the next move: whether the page there turned out to be the answer to a form. */
  #goingBack: { resends: boolean } | undefined;
  readonly #requests = new Set<Request>();
  readonly #screened = new WeakMap<Page, Promise<void>>();

  constructor(
    private readonly context: BrowserContext,
    private readonly mayLoad: (url: string) => Promise<boolean>,
  ) {}

  async start(): Promise<void> {
    const { context } = this;
    context.on('page', (page) => this.#adopt(page));
    context.on('dialog', (dialog) => this.#answer(dialog));
    context.on('request', (request) => this.#requests.add(request));
    context.on('requestfinished', (request) => this.#finished(request));
    context.on('requestfailed', (request) => this.#finished(request));
    // The proxy sees no file, and no path inside TLS.
    await context.route(
      () => true,
      async (route) => {
        const request = route.request();
        // Headless Chromium sends the form again without asking, and `back` has no card.
        if (this.#goingBack && request.isNavigationRequest() && request.method() !== 'GET') {
          this.#goingBack.resends = true;
          return route.abort('aborted').catch(ignore);
        }
        const allowed = await this.mayLoad(request.url());
        await (allowed ? route.continue() : route.abort('blockedbyclient')).catch(ignore);
      },
    );
  }

  close(): Promise<void> {
    return this.context.close();
  }

  async describe(refs: string[]): Promise<Scene> {
    const page = this.#page();
    const load = this.#load;
    if (load !== this.#outlined) throw new Error('Nothing was done: the page has changed. Read it again.');
    return { load, url: page.url(), targets: await targetsOf(page, refs) };
  }

  async move(move: Move): Promise<View> {
    this.#unreached = undefined;
    this.#goingBack = move.action === 'back' ? { resends: false } : undefined;
    const fault = await this.#make(move).then(() => undefined, reasonOf);
    if (move.action !== 'screenshot') await this.#settle();
    const failure = this.#goingBack?.resends ? RESENDS : fault;
    const page = this.#page();
    const view = { url: page.url(), title: '', failure, unreached: this.#unreached, events: this.#events.splice(0) };
    if (view.unreached || (failure && move.action === 'open')) return view;
    try {
      const load = this.#load;
      const seen: Partial<View> =
        move.action === 'screenshot' || move.action === 'scroll'
          ? { picture: (await page.screenshot()).toString('base64') }
          : { outline: await page.ariaSnapshot({ mode: 'ai' }) };
      if (seen.outline !== undefined) this.#outlined = load;
      return { ...view, ...seen, title: await page.title(), url: page.url() };
    } catch (error) {
      const frozen = `The page does not respond (${reasonOf(error)}). Close it`;
      return { ...view, failure: failure ? `${failure}. ${frozen}` : frozen };
    }
  }

  #page(): Page {
    const page = this.context.pages().at(-1);
    if (!page) throw new Error('The page has closed. Open one.');
    return page;
  }

  async #make(move: Move): Promise<void> {
    if (move.action === 'drop') {
      await Promise.all(this.context.pages().map((page) => page.close()));
      await this.context.newPage();
    } else if (move.action === 'open') {
      const page = this.context.pages().at(-1) ?? (await this.context.newPage());
      await this.#screened.get(page);
      const response = await page.goto(move.url, { waitUntil: 'domcontentloaded' });
      if (response && response.status() >= 400) this.#note(`The server answered with status ${response.status()}.`);
    } else if (move.action === 'back') {
      const page = this.#page();
      const load = this.#load;
      await page.goBack({ waitUntil: 'domcontentloaded' });
      if (load === this.#load && this.context.pages().length > 1) await page.close();
    } else if (move.action === 'scroll') {
      // No wheel event, which a page could take for input.
      await this.#page().evaluate(`scrollBy({ top: innerHeight * ${move.direction === 'up' ? -0.9 : 0.9} })`);
    } else if (move.action === 'steps') await this.#takeSteps(move.steps, move.scene);
  }

  /** Each element is compared with the card again at its turn, since an earlier step may have changed it. */
  async #takeSteps(steps: Step[], shown: Scene): Promise<void> {
    for (const [at, step] of steps.entries()) {
      let begun = false;
      try {
        const now = await this.describe([step.ref]).catch(() => undefined);
        if (!isDeepStrictEqual(now, { ...shown, targets: [shown.targets[at]] }))
          throw new Error(
            `the page or ${step.ref} has changed${at > 0 ? ', perhaps by an earlier step. Send it in a call of its own' : ''}`,
          );
        begun = true;
        this.#accepting = step.accept === true;
        await perform(this.#page(), step);
      } catch (error) {
        const others = steps.length > 1 ? `. Steps done before it: ${at}. No later one was tried` : '';
        throw new Error(
          `Step ${at + 1} ${begun ? 'failed, perhaps after taking effect' : 'was not done'}: ${reasonOf(error)}${others}`,
        );
      } finally {
        this.#accepting = false;
      }
    }
  }

  async #settle(): Promise<void> {
    for (let pauses = 0; pauses < MAX_PAUSES; pauses++) {
      this.#stirred = false;
      await sleep(QUIET_MS);
      if (!this.#stirred && this.#requests.size === 0) return;
    }
    // Those that never end must not slow down every later look.
    this.#requests.clear();
  }

  #finished(request: Request): void {
    this.#requests.delete(request);
    this.#stirred = true;
  }

  #adopt(page: Page): void {
    const changed = (): void => {
      this.#load = randomUUID();
      this.#stirred = true;
    };
    const count = this.context.pages().length;
    if (count > MAX_PAGES) return void page.close().catch(ignore);
    if (count > 1) this.#note('A new tab opened, and is now the current one. "back" closes it.');
    changed();
    page.on('close', changed);
    page.on('crash', () => page.close().catch(ignore));
    page.on('framenavigated', (frame) => frame === page.mainFrame() && changed());
    page.on('requestfailed', (request) => {
      const isPage = request.isNavigationRequest() && request.frame() === page.mainFrame();
      // A download, or a newer navigation, aborts one.
      if (isPage && request.failure()?.errorText !== 'net::ERR_ABORTED') this.#unreached ??= request.url();
    });
    page.on('download', (file) => this.#note(`Not downloaded: ${file.url()}. web_fetch can read documents.`));
    page.on('filechooser', () => this.#note('The page asked for a file. Uploading is not supported.'));
    this.#screened.set(page, this.#screenRedirects(page).catch(ignore));
  }

  /** Playwright's routes see only the first request of a chain. */
  async #screenRedirects(page: Page): Promise<void> {
    const session = await this.context.newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo');
    session.on('Fetch.requestPaused', async ({ requestId, request, redirectedRequestId, resourceType, frameId }) => {
      if (!redirectedRequestId || (await this.mayLoad(request.url)))
        return void session.send('Fetch.continueRequest', { requestId }).catch(ignore);
      // Playwright will report only the address that redirected.
      if (resourceType === 'Document' && frameId === targetInfo.targetId) this.#unreached = request.url;
      session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }).catch(ignore);
    });
    await session.send('Fetch.enable');
  }

  #answer(dialog: Dialog): void {
    const type = dialog.type();
    const accepts = type === 'beforeunload' || (type === 'confirm' && this.#accepting);
    const outcome = type !== 'confirm' ? 'closed' : accepts ? 'accepted' : 'cancelled (accept: true answers OK)';
    if (type !== 'beforeunload') this.#note(`A dialog was ${outcome}: ${JSON.stringify(dialog.message())}`);
    (accepts ? dialog.accept() : dialog.dismiss()).catch(ignore);
  }

  #note(event: string): void {
    if (this.#events.length < MAX_EVENTS) this.#events.push(clipped(event, 400));
  }
}
