// The browser tool. Viewing is approved as a fetch or a read, and input as control. The controller loads on first use.
import { fileURLToPath } from 'node:url';
import { t } from '../../i18n/text.ts';
import { judgeUrl, webAddress } from '../../system/addresses.ts';
import { type CallContext, defineTool, type Effect, type Fetch, type Plan, type Tool } from '../../tools/contract.ts';
import { LOGGED_IN, openPreview, stepsPreview } from './card.ts';
import type { BrowserController } from './controller.ts';
import { assertFile, type Input, input, parseSteps, parseUrl } from './input.ts';
import type { PageAction, PageState } from './protocol.ts';
import type { NetworkRules } from './rules.ts';

interface Dependencies extends NetworkRules {
  load(): Promise<BrowserController>;
  /** Undefined before the first use. */
  loaded(): BrowserController | undefined;
}

const CONTROL: Effect = { kind: 'control' };

export function browserTool(deps: Dependencies): Tool {
  return defineTool({
    name: 'browser',
    description: `Drive a real browser, for pages that need JavaScript, input or a look; otherwise web_fetch is quicker. \
open, read and back give an outline with references such as e12. screenshot and scroll give a picture. \
click, type (replaces the content), select and key act on a ref and need approval: \
put all the input for one page in one "steps" call, so that it is approved once.`,
    keywords:
      'chrome chromium web page site form fill click login screenshot 浏览器 网页 网站 打开 表单 填写 点击 登录 截图',
    covers: t('any input to any page (also with your logins)', '在任何网页上的操作（含使用你的登录状态）'),
    input,
    plan: (args, context) => {
      const { action, direction = 'down' } = args;
      if (action === 'open') return planOpen(args, context, deps);
      if (action === 'scroll') return planView({ action, direction }, false, context, deps);
      if (action === 'read' || action === 'back' || action === 'screenshot')
        return planView({ action }, args.send === true, context, deps);
      if (action !== 'close') return planSteps(args, context, deps);
      return {
        title: t('Close the browser', '关闭浏览器'),
        subject: action,
        effects: [],
        run: async () => (await deps.load()).close(context),
      };
    },
  });
}

function fetchEffect(url: URL, { network }: NetworkRules): Fetch {
  return { kind: 'fetch', url: url.href, ...judgeUrl(url, network.machine()) };
}

function planOpen({ url: given, also = [], own = false }: Input, context: CallContext, deps: Dependencies): Plan {
  const url = parseUrl(given, context.cwd);
  const path = url.protocol === 'file:' ? fileURLToPath(url) : undefined;
  if (own && context.audience !== 'private')
    throw new Error("The owner's browser is used only in a private chat with them. Leave out own.");
  // Otherwise a rule that allows the file or the other host would also allow the use of the owner's logins.
  if (own && (path || also.length > 0)) throw new Error('own goes with one web address: no file, and no also.');
  const others = also.map((each): Fetch => ({ ...fetchEffect(webAddress(each), deps), ledBy: 'local-page' }));
  const first: Effect = path ? { kind: 'read', path } : fetchEffect(url, deps);
  const effects: Effect[] = [first, ...others, ...(own ? [CONTROL] : [])];
  const found = context.found.filter((effect) => effect.kind === 'fetch');
  return {
    title: t('Open a page in the browser', '在浏览器中打开页面'),
    subject: url.href,
    effects,
    preview: async () => {
      // Fail before the card is shown if a rule denies the address, or if there is no browser.
      const [denied] = first.kind === 'fetch' ? deps.matchingRules('deny', first) : [];
      if (denied) throw new Error(`Cannot open ${url.href}: the rule ${denied} denies it.`);
      (await deps.load()).windows.source(own);
      if (path) assertFile(path);
      return openPreview(url, others, found, own);
    },
    run: async (signal) => (await deps.load()).open(url, own, { context, effects: [...effects, ...found], signal }),
  };
}

function planView(view: PageAction, send: boolean, context: CallContext, deps: Dependencies): Plan {
  const unapprovedUrl = view.action === 'back' ? undefined : deps.loaded()?.unapprovedUrl(context);
  const effects = unapprovedUrl ? [CONTROL] : [];
  return {
    title: t('Look at a page in the browser', '查看浏览器中的页面'),
    subject: view.action,
    effects,
    preview: () => ({
      block: { language: 'text', text: unapprovedUrl ?? view.action },
      lines: unapprovedUrl ? [LOGGED_IN] : [],
    }),
    run: async (signal) =>
      (await deps.load()).act(view, { context, effects, signal }, { send, approvedUrl: unapprovedUrl }),
  };
}

function planSteps(args: Input, context: CallContext, deps: Dependencies): Plan {
  const steps = parseSteps(args);
  const window = deps.loaded()?.windows.get(context);
  const page: Fetch | undefined =
    window && /^https?:/.test(window.url)
      ? { ...fetchEffect(new URL(window.url), deps), ledBy: 'public-page' }
      : undefined;
  // The page is an effect only if a deny or ask rule matches it. An allow rule permits opening a page, but not input.
  const hasRule = page && [...deps.matchingRules('deny', page), ...deps.matchingRules('ask', page)].length > 0;
  const effects = hasRule ? [CONTROL, page] : [CONTROL];
  let state: PageState | undefined;
  return {
    title: t('Act on a web page', '操作网页'),
    subject: steps.map(({ action, ref }) => `${action} ${ref}`).join(', '),
    effects,
    preview: async () => {
      const refs = steps.map(({ ref }) => ref);
      state = await (await deps.load()).describe(context, refs);
      const blocked = window?.guard.check(new URL(state.url));
      if (blocked) throw new Error(`Nothing was done on ${state.url}: ${blocked.why}.`);
      return stepsPreview(steps, state, window?.own === true, context.audience);
    },
    run: async (signal) => {
      if (!state) throw new Error('Nothing was done: the page was not looked at first.');
      return (await deps.load()).act({ action: 'steps', steps, scene: state }, { context, effects, signal });
    },
  };
}
