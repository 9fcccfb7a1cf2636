// Keeps one bot running, and says truly whether its account is logged in. wechaty itself resets a puppet whose
// heartbeat stops, and a puppet offers a new code after a logout. Only one that does neither is replaced.
import { renderUnicodeCompact } from 'uqr';
import { clipped } from '../../../i18n/format.ts';
import { messageOf, Problem } from '../../../i18n/problem.ts';
import { type Text, t, verbatim } from '../../../i18n/text.ts';
import { pause } from '../../../system/pause.ts';
import { type ChannelHost, SendError } from '../../contract.ts';
import { captionWaitFor } from '../../kit/content.ts';
import { withTimeout } from '../../kit/deadline.ts';
import { LinkDown, stayConnected } from '../../kit/reconnect.ts';
import { eventOf } from './inbound.ts';
import type { Bot, Library, Message, Puppet } from './library.ts';

/** Repeated logins can get an account banned. */
const AFTER_A_FAILED_START_MS = 30_000;
/** With no login and no new code for this long, the puppet is taken for stuck. */
const STUCK_AFTER_MS = 300_000;
const READ_WITHIN_MS = 15_000;
/** The states of a scan in which it waits for the person's phone. */
const SCANNED = [3, 4];

export const PUPPET = t('The puppet', 'puppet');
const LOGGED_OUT = t(
  "WeChat is not logged in. Scan the code on Nodgate's terminal when it appears.",
  '微信未登录。请在 Nodgate 的终端出现二维码后扫码。',
);
const SCAN = t(
  `Scan the code on Nodgate's terminal with WeChat. If it runs as a service, stop that and use "nodgate start" to log in.`,
  '请用微信扫描 Nodgate 终端上的二维码。如果它作为服务运行，请先停止服务，再用“nodgate start”登录。',
);

export function puppetFailed(error: unknown): Text {
  if (error instanceof Problem) return error.text;
  const why = clipped(messageOf(error), 200);
  return t(`The puppet failed: ${why}`, `puppet 出错：${why}`);
}

export class Account {
  #loggedIn: Bot | undefined;
  /** How far WeChat's clock has been seen to run ahead of this machine's. */
  #aheadMs = 0;
  /** Reading a message takes a varying time, and they must arrive in order. */
  #reading = Promise.resolve();

  constructor(
    private readonly library: Library,
    private readonly host: ChannelHost,
    private readonly captionWaitSeconds: number,
  ) {}

  /** Throws unless it is logged in. */
  get bot(): Bot {
    if (!this.#loggedIn) throw new SendError('sign-in', LOGGED_OUT);
    return this.#loggedIn;
  }

  get isLoggedIn(): boolean {
    return this.#loggedIn !== undefined;
  }

  /** WeChat's time, as near as is known: a puppet does not tell when a send arrived. */
  now(): number {
    return Date.now() + this.#aheadMs;
  }

  run(signal: AbortSignal): Promise<void> {
    return stayConnected(this.host, signal, (up) => this.#runBot(signal, up));
  }

  async #runBot(signal: AbortSignal, up: () => void): Promise<void> {
    const { bot, puppet } = this.library.build();
    const life = { over: false, signs: 0, error: undefined as unknown };
    bot.on('message', (message) => this.#receive(message, bot));
    bot.on('error', (error) => {
      life.error = error;
      this.host.log.warn(puppetFailed(error).en);
    });
    this.#followLogin(puppet, (reason) => {
      if (life.over) return;
      life.signs++;
      this.#loggedIn = reason ? undefined : bot;
      if (reason) this.host.report({ state: 'down', reason });
      else up();
    });
    try {
      await bot.start();
      if (!puppet.state.active()) throw new LinkDown(puppetFailed(life.error), AFTER_A_FAILED_START_MS);
      for (let signs = -1; !signal.aborted && (this.isLoggedIn || life.signs > signs); ) {
        signs = life.signs;
        await pause(STUCK_AFTER_MS, signal);
      }
      if (!signal.aborted) throw new LinkDown(life.error ? puppetFailed(life.error) : LOGGED_OUT, 0);
    } finally {
      life.over = true;
      this.#loggedIn = undefined;
      await bot.stop();
    }
  }

  /** Calls `changed` with why it is not logged in, or with nothing once it is. */
  #followLogin(puppet: Puppet, changed: (reason?: Text) => void): void {
    let shown: string | undefined;
    // The puppet's own events: the bot's wait for a look-up of the contact, and are dropped if that fails.
    puppet.on('login', () => changed());
    puppet.on('logout', ({ data }) => {
      const why = clipped(String(data || '?'), 100);
      shown = undefined;
      changed(
        t(
          `WeChat logged the account out (${why}). Scan again when a code appears on Nodgate's terminal.`,
          `微信已退出登录（${why}）。请在 Nodgate 的终端出现二维码后重新扫码。`,
        ),
      );
    });
    puppet.on('scan', ({ qrcode, status }) => {
      if (SCANNED.includes(status)) {
        if (!this.isLoggedIn) changed(t('Scanned. Confirm the login on the phone.', '已扫码，请在手机上确认登录。'));
      } else if (qrcode) {
        changed(SCAN);
        if (qrcode !== shown) this.host.announce(verbatim(renderUnicodeCompact(qrcode, { border: 2 })));
        shown = qrcode;
      }
    });
  }

  #receive(message: Message, bot: Bot): void {
    this.#reading = this.#reading
      .then(async () => {
        const event = await withTimeout(READ_WITHIN_MS, PUPPET, eventOf(message, bot.currentUser));
        if (!event) return;
        this.#aheadMs = Math.max(this.#aheadMs, event.moment.time - Date.now());
        await this.host.receive([{ ...event, captionWaitMs: captionWaitFor(event, this.captionWaitSeconds) }]);
      })
      .catch((error: unknown) => this.host.log.warn({ err: error, id: message.id }, 'a message could not be taken in'));
  }
}
