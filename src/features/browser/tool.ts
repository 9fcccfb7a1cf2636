// The browser tool: looks are judged as fetches and reads, and input as control. What drives it loads on first use.
import { fileURLToPath } from 'node:url';
import { t } from '../../i18n/text.ts';
import { judgeUrl, webAddress } from '../../system/addresses.ts';
import { type CallContext, defineTool, type Effect, type Fetch, type Plan, type Tool } from '../../tools/contract.ts';
import type { Browsing } from './browsing.ts';
import { LOGGED_IN, openPreview, stepsPreview } from './card.ts';
import type { Rules } from './guard.ts';
import { addressIn, assertFile, type Input, input, stepsIn } from './input.ts';
import type { Move, Scene } from './protocol.ts';

interface Dependencies extends Rules {
  load(): Promise<Browsing>;
  /** Nothing before the first use. */
  loaded(): Browsing | undefined;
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
    plan: (asked, context) => {
      const { action, direction = 'down' } = asked;
      if (action === 'open') return planOpen(asked, context, deps);
      if (action === 'scroll') return planLook({ action, direction }, false, context, deps);
      if (action === 'read' || action === 'back' || action === 'screenshot')
        return planLook({ action }, asked.send === true, context, deps);
      if (action !== 'close') return planSteps(asked, context, deps);
      return {
        title: t('Close the browser', '关闭浏览器'),
        subject: action,
        effects: [],
        run: async () => (await deps.load()).close(context),
      };
    },
  });
}

function fetchOf(url: URL, { network }: Rules): Fetch {
  return { kind: 'fetch', url: url.href, ...judgeUrl(url, network.machine()) };
}

function planOpen({ url: given, also = [], own = false }: Input, context: CallContext, deps: Dependencies): Plan {
  const url = addressIn(given, context.cwd);
  const path = url.protocol === 'file:' ? fileURLToPath(url) : undefined;
  if (own && context.audience !== 'private')
    throw new Error("The owner's browser is used only in a private chat with them. Leave out own.");
  // A rule that allows one of those would let the owner's logins through with it.
  if (own && (path || also.length > 0)) throw new Error('own goes with one web address: no file, and no also.');
  const others = also.map((each): Fetch => ({ ...fetchOf(webAddress(each), deps), ledBy: 'local-page' }));
  const first: Effect = path ? { kind: 'read', path } : fetchOf(url, deps);
  const effects: Effect[] = [first, ...others, ...(own ? [CONTROL] : [])];
  const found = context.found.filter((effect) => effect.kind === 'fetch');
  return {
    title: t('Open a page in the browser', '在浏览器中打开页面'),
    subject: url.href,
    effects,
    preview: async () => {
      // Neither a missing browser nor an address that web_fetch is denied is worth a card.
      const [denied] = first.kind === 'fetch' ? deps.rulesOn('deny', first) : [];
      if (denied) throw new Error(`Cannot open ${url.href}: the rule ${denied} denies it.`);
      (await deps.load()).windows.source(own);
      if (path) assertFile(path);
      return openPreview(url, others, found, own);
    },
    run: async (signal) => (await deps.load()).open(url, own, { context, effects: [...effects, ...found], signal }),
  };
}

function planLook(move: Move, send: boolean, context: CallContext, deps: Dependencies): Plan {
  const reveals = move.action === 'back' ? undefined : deps.loaded()?.unapproved(context);
  const effects = reveals ? [CONTROL] : [];
  return {
    title: t('Look at a page in the browser', '查看浏览器中的页面'),
    subject: move.action,
    effects,
    preview: () => ({
      block: { language: 'text', text: reveals ?? move.action },
      lines: reveals ? [LOGGED_IN] : [],
    }),
    run: async (signal) => (await deps.load()).move(move, { context, effects, signal }, { send, reveals }),
  };
}

function planSteps(asked: Input, context: CallContext, deps: Dependencies): Plan {
  const steps = stepsIn(asked);
  const window = deps.loaded()?.windows.of(context);
  const page: Fetch | undefined =
    window && /^https?:/.test(window.url) ? { ...fetchOf(new URL(window.url), deps), ledBy: 'public-page' } : undefined;
  // Only for rules that restrain: one that allows an address lets it be opened, and no more.
  const isRuled = page && [...deps.rulesOn('deny', page), ...deps.rulesOn('ask', page)].length > 0;
  const effects = isRuled ? [CONTROL, page] : [CONTROL];
  let scene: Scene | undefined;
  return {
    title: t('Act on a web page', '操作网页'),
    subject: steps.map(({ action, ref }) => `${action} ${ref}`).join(', '),
    effects,
    preview: async () => {
      const refs = steps.map(({ ref }) => ref);
      scene = await (await deps.load()).describe(context, refs);
      const barred = window?.guard.screen(new URL(scene.url));
      if (barred) throw new Error(`Nothing was done on ${scene.url}: ${barred.why}.`);
      return stepsPreview(steps, scene, window?.own === true, context.audience);
    },
    run: async (signal) => {
      if (!scene) throw new Error('Nothing was done: the page was not looked at first.');
      return (await deps.load()).move({ action: 'steps', steps, scene }, { context, effects, signal });
    },
  };
}
