// One session's pages, of which the newest is the current one.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { BrowserContext, Dialog, Page, Request } from 'playwright-core';
import { clipped } from '../../../i18n/format.ts';
import type { PageAction, PageState, PageView, Step } from '../protocol.ts';
import { perform, reasonOf, targetsOf } from './elements.ts';

const MAX_PAGES = 5;
const MAX_EVENTS = 10;
/** A page has settled once it has made no requests for this long. We wait at most `MAX_PAUSES` times. */
const QUIET_MS = 250;
const MAX_PAUSES = 12;

const FORM_RESUBMIT_BLOCKED = 'Going back would send a form again, so that was stopped. Open an address instead';

const ignore = (): void => {};

export class Tabs {
  #loadId = randomUUID();
  /** The page load that the model's latest outline, and so its references, came from. */
  #outlinedLoadId = '';
  #events: string[] = [];
  #failedUrl: string | undefined;
  #acceptsConfirm = false;
  #hadActivity = false;
  /** Set from a `back` until the next action. `resubmits` means that the earlier page was the response to a form. */
  #goingBack: { resubmits: boolean } | undefined;
  readonly #requests = new Set<Request>();
  readonly #redirectChecks = new WeakMap<Page, Promise<void>>();

  constructor(
    private readonly context: BrowserContext,
    private readonly mayLoad: (url: string) => Promise<boolean>,
  ) {}

  async start(): Promise<void> {
    const { context } = this;
    context.on('page', (page) => this.#watchPage(page));
    context.on('dialog', (dialog) => this.#answerDialog(dialog));
    context.on('request', (request) => this.#requests.add(request));
    context.on('requestfinished', (request) => this.#onRequestEnded(request));
    context.on('requestfailed', (request) => this.#onRequestEnded(request));
    // Requests are checked here too, because the proxy sees neither file URLs nor paths inside TLS.
    await context.route(
      () => true,
      async (route) => {
        const request = route.request();
        // Headless Chromium sends the form again without asking, and `back` has no card.
        if (this.#goingBack && request.isNavigationRequest() && request.method() !== 'GET') {
          this.#goingBack.resubmits = true;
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

  async describe(refs: string[]): Promise<PageState> {
    const page = this.#page();
    const load = this.#loadId;
    if (load !== this.#outlinedLoadId) throw new Error('Nothing was done: the page has changed. Read it again.');
    return { load, url: page.url(), targets: await targetsOf(page, refs) };
  }

  async act(move: PageAction): Promise<PageView> {
    this.#failedUrl = undefined;
    this.#goingBack = move.action === 'back' ? { resubmits: false } : undefined;
    const fault = await this.#perform(move).then(() => undefined, reasonOf);
    if (move.action !== 'screenshot') await this.#waitUntilQuiet();
    const failure = this.#goingBack?.resubmits ? FORM_RESUBMIT_BLOCKED : fault;
    const page = this.#page();
    const view = { url: page.url(), title: '', failure, unreached: this.#failedUrl, events: this.#events.splice(0) };
    if (view.unreached || (failure && move.action === 'open')) return view;
    try {
      const load = this.#loadId;
      const seen: Partial<PageView> =
        move.action === 'screenshot' || move.action === 'scroll'
          ? { picture: (await page.screenshot()).toString('base64') }
          : { outline: await page.ariaSnapshot({ mode: 'ai' }) };
      if (seen.outline !== undefined) this.#outlinedLoadId = load;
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

  async #perform(move: PageAction): Promise<void> {
    if (move.action === 'drop') {
      await Promise.all(this.context.pages().map((page) => page.close()));
      await this.context.newPage();
    } else if (move.action === 'open') {
      const page = this.context.pages().at(-1) ?? (await this.context.newPage());
      await this.#redirectChecks.get(page);
      const response = await page.goto(move.url, { waitUntil: 'domcontentloaded' });
      if (response && response.status() >= 400) this.#addEvent(`The server answered with status ${response.status()}.`);
    } else if (move.action === 'back') {
      const page = this.#page();
      const load = this.#loadId;
      await page.goBack({ waitUntil: 'domcontentloaded' });
      if (load === this.#loadId && this.context.pages().length > 1) await page.close();
    } else if (move.action === 'scroll') {
      // No wheel event, which a page could take for input.
      await this.#page().evaluate(`scrollBy({ top: innerHeight * ${move.direction === 'up' ? -0.9 : 0.9} })`);
    } else if (move.action === 'steps') await this.#runSteps(move.steps, move.scene);
  }

  /** Each element is compared with the card again just before its step, since an earlier step may have changed it. */
  async #runSteps(steps: Step[], shown: PageState): Promise<void> {
    for (const [index, step] of steps.entries()) {
      let begun = false;
      try {
        const now = await this.describe([step.ref]).catch(() => undefined);
        if (!isDeepStrictEqual(now, { ...shown, targets: [shown.targets[index]] }))
          throw new Error(
            `the page or ${step.ref} has changed${index > 0 ? ', perhaps by an earlier step. Send it in a call of its own' : ''}`,
          );
        begun = true;
        this.#acceptsConfirm = step.accept === true;
        await perform(this.#page(), step);
      } catch (error) {
        const others = steps.length > 1 ? `. Steps done before it: ${index}. No later one was tried` : '';
        throw new Error(
          `Step ${index + 1} ${begun ? 'failed, perhaps after taking effect' : 'was not done'}: ${reasonOf(error)}${others}`,
        );
      } finally {
        this.#acceptsConfirm = false;
      }
    }
  }

  async #waitUntilQuiet(): Promise<void> {
    for (let pauses = 0; pauses < MAX_PAUSES; pauses++) {
      this.#hadActivity = false;
      await sleep(QUIET_MS);
      if (!this.#hadActivity && this.#requests.size === 0) return;
    }
    // Forget requests that never end, or they would slow down every later action.
    this.#requests.clear();
  }

  #onRequestEnded(request: Request): void {
    this.#requests.delete(request);
    this.#hadActivity = true;
  }

  #watchPage(page: Page): void {
    const changed = (): void => {
      this.#loadId = randomUUID();
      this.#hadActivity = true;
    };
    const count = this.context.pages().length;
    if (count > MAX_PAGES) return void page.close().catch(ignore);
    if (count > 1) this.#addEvent('A new tab opened, and is now the current one. "back" closes it.');
    changed();
    page.on('close', changed);
    page.on('crash', () => page.close().catch(ignore));
    page.on('framenavigated', (frame) => frame === page.mainFrame() && changed());
    page.on('requestfailed', (request) => {
      const isPage = request.isNavigationRequest() && request.frame() === page.mainFrame();
      // A download, or a newer navigation, aborts one.
      if (isPage && request.failure()?.errorText !== 'net::ERR_ABORTED') this.#failedUrl ??= request.url();
    });
    page.on('download', (file) => this.#addEvent(`Not downloaded: ${file.url()}. web_fetch can read documents.`));
    page.on('filechooser', () => this.#addEvent('The page asked for a file. Uploading is not supported.'));
    this.#redirectChecks.set(page, this.#checkRedirects(page).catch(ignore));
  }

  /** Playwright's routes see only the first request of a chain. */
  async #checkRedirects(page: Page): Promise<void> {
    const session = await this.context.newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo');
    session.on('Fetch.requestPaused', async ({ requestId, request, redirectedRequestId, resourceType, frameId }) => {
      if (!redirectedRequestId || (await this.mayLoad(request.url)))
        return void session.send('Fetch.continueRequest', { requestId }).catch(ignore);
      // Playwright will report only the address that redirected.
      if (resourceType === 'Document' && frameId === targetInfo.targetId) this.#failedUrl = request.url;
      session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }).catch(ignore);
    });
    await session.send('Fetch.enable');
  }

  #answerDialog(dialog: Dialog): void {
    const type = dialog.type();
    const accepts = type === 'beforeunload' || (type === 'confirm' && this.#acceptsConfirm);
    const outcome = type !== 'confirm' ? 'closed' : accepts ? 'accepted' : 'cancelled (accept: true answers OK)';
    if (type !== 'beforeunload') this.#addEvent(`A dialog was ${outcome}: ${JSON.stringify(dialog.message())}`);
    (accepts ? dialog.accept() : dialog.dismiss()).catch(ignore);
  }

  #addEvent(event: string): void {
    if (this.#events.length < MAX_EVENTS) this.#events.push(clipped(event, 400));
  }
}
