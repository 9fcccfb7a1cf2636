// QR sign-ins that were begun at the console. Each runs in the gateway, and the page shows how far it has got.

import { LOGINS } from '../../channels/logins.ts';
import type { LoginScreen } from '../../channels/setup-contract.ts';
import { type Finding, faultOf, ok } from '../../checks/finding.ts';
import { placeholdersFor, saveLogin } from '../../checks/login.ts';
import { channelsOf } from '../../config/schema.ts';
import { valueAt } from '../../config/shape.ts';
import { plainText } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import type { ConsoleParts } from '../parts.ts';
import type { ActionContext, Panel, PanelAction } from './contract.ts';
import { stampOf } from './fields.ts';

interface Attempt {
  stop: AbortController;
  qr?: { content: string; caption: Text };
  said?: Text;
  question?: { text: Text; answer(typed: string): void };
  outcome?: Finding;
}

const EITHER_WAY = t(
  'The quickest way is **Scan to make a bot**, with nothing to fill in. Or by hand:',
  '最快的方式是点下面的**扫码创建机器人**，不用填写任何内容。也可以手动填写：',
);
const CONTACTING = t('Getting a QR code…', '正在获取二维码……');
const OWNER = t(
  'Signed in. You are an owner: send the bot a message.',
  '登录成功，你已是所有者。现在就可以给机器人发消息。',
);
const NO_OWNER = t('Signed in. Pair next, to become its owner.', '登录成功。接下来请配对，成为它的所有者。');
const UNCHANGED = t('Already signed in. Nothing was changed.', '已经登录，无需更改。');

function linkTo(content: string): Text | undefined {
  const href = URL.canParse(content) && new URL(content).href.replaceAll('(', '%28').replaceAll(')', '%29');
  return href
    ? t(`If it will not scan, [open its link](${href}).`, `如果扫不出来，请[打开链接](${href})。`)
    : undefined;
}

export class Logins {
  readonly #attempts = new Map<string, Attempt>();

  constructor(private readonly deps: Pick<ConsoleParts, 'store' | 'home'>) {}

  /** The channel's panel with its sign-in, if it has one. While that runs, it takes the form's place. */
  addTo(panel: Panel, channel: string): Panel {
    if (!LOGINS.has(channel)) return panel;
    const attempt = this.#attempts.get(channel);
    if (attempt && !attempt.outcome) return { id: panel.id, title: panel.title, ...this.#progress(channel, attempt) };
    const isOn = !!channelsOf(this.deps.store.current)[channel];
    const makesBot = Object.keys(placeholdersFor(channel)).length > 0;
    const label = makesBot ? t('Scan to make a bot', '扫码创建机器人') : t('Sign in by QR code', '扫码登录');
    const scan: PanelAction = {
      id: 'scan',
      label: makesBot && isOn ? t('Scan to replace the bot', '扫码更换机器人') : label,
      isPrimary: !isOn,
      takesEdits: true,
      run: (context) => this.#begin(channel, context),
    };
    const outcome = attempt?.outcome;
    const told = outcome && joined([verbatim(outcome.level === 'ok' ? '✅' : '⚠️'), plainText(outcome.text)], ' ');
    return {
      ...panel,
      note: joined([told, makesBot && !isOn && EITHER_WAY, panel.note], '\n\n'),
      actions: [scan, ...(panel.actions ?? [])],
    };
  }

  #progress(channel: string, { stop, qr, said, question }: Attempt): Omit<Panel, 'id'> {
    const cancel: PanelAction = {
      id: 'cancel',
      label: t('Cancel', '取消'),
      run: () => {
        this.#attempts.delete(channel);
        stop.abort();
        return undefined;
      },
    };
    const answer: PanelAction | undefined = question && {
      id: 'answer',
      label: t('Continue', '继续'),
      input: { label: question.text },
      isPrimary: true,
      run: ({ input }) => void question.answer(input),
    };
    return {
      note: joined([plainText(qr?.caption ?? CONTACTING), qr && linkTo(qr.content), said && plainText(said)], '\n\n'),
      qr: qr?.content,
      actions: answer ? [answer, cancel] : [cancel],
      isWaiting: true,
    };
  }

  #begin(channel: string, context: ActionContext): undefined {
    const { store } = this.deps;
    const { config, edits } = context.draft(placeholdersFor(channel));
    // A sign-in can revoke the previous token, so first check that saving works.
    store.apply([]);
    const attempt: Attempt = { stop: new AbortController() };
    this.#attempts.set(channel, attempt);
    const before = store.loaded.written;
    const run = async (): Promise<Text> => {
      const credentials = await LOGINS.get(channel)?.run(channelsOf(config)[channel], this.#screenOf(attempt));
      if (!credentials) return UNCHANGED;
      store.refresh();
      const isUntouched = ({ path }: (typeof edits)[number]): boolean =>
        stampOf(valueAt(before, path)) === stampOf(valueAt(store.loaded.written, path));
      saveLogin(this.deps, channel, credentials, edits.filter(isUntouched));
      return credentials.owner ? OWNER : NO_OWNER;
    };
    void run()
      .then(ok, faultOf)
      .then((outcome) => {
        attempt.outcome = outcome;
      });
  }

  #screenOf(attempt: Attempt): LoginScreen {
    const { signal } = attempt.stop;
    return {
      signal,
      showCode: (content, caption) => {
        attempt.qr = { content, caption };
      },
      say: (text) => {
        attempt.said = text;
      },
      ask: (text) =>
        new Promise((resolve, reject) => {
          signal.addEventListener('abort', () => reject(signal.reason));
          const answer = (typed: string): void => {
            attempt.question = undefined;
            resolve(typed);
          };
          attempt.question = { text, answer };
        }),
    };
  }
}
