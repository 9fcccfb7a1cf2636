// The long poll. The cursor moves only once the gateway has stored what came before it.
import { z } from 'zod';
import { textOf } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { type Backoff, backoffMs } from '../../../system/backoff.ts';
import { pause } from '../../../system/pause.ts';
import type { ChannelHost, InboundMessage } from '../../contract.ts';
import { captionWaitFor } from '../../kit/content.ts';
import { TimedOut } from '../../kit/errors.ts';
import { LinkDown, stayConnected } from '../../kit/reconnect.ts';
import { type Api, StaleSession } from './api.ts';
import { eventOf } from './inbound.ts';
import { batch, message } from './payloads.ts';
import type { Quotes } from './quotes.ts';
import type { SendQuota } from './send-quota.ts';
import { Refusal } from './wire.ts';

const USUAL_HOLD_MS = 35_000;
const MAX_HOLD_MS = 120_000;
/** A refusal comes at once, so a poll that is still open after this long has been accepted. */
const ACCEPTED_AFTER_MS = 1000;
const MIN_EMPTY_POLL_MS = 250;
const WAIT_AFTER_REFUSAL_MS = 2000;
const NOTIFY_STOP_TIMEOUT_MS = 500;
const STALE_BACKOFF: Backoff = { firstMs: 1000, maxMs: 3_600_000 };
/** After this many stale polls in a row the person is told to scan again. Polling goes on all the same. */
const STALE_POLLS_BEFORE_ADVICE = 3;

const LOGIN_DIED = t(
  'The WeChat login has expired. Run "nodgate login wechat" and scan again.',
  '微信登录已失效。请运行“nodgate login wechat”重新扫码。',
);

interface Dependencies {
  api: Api;
  quota: SendQuota;
  quotes: Quotes;
  host: ChannelHost;
  bot: string;
  captionWaitSeconds: number;
}

export class Poller {
  #holdMs = USUAL_HOLD_MS;
  /** Polls in a row that got no answer at all. */
  #timeouts = 0;
  #stalePolls = 0;

  constructor(
    private readonly deps: Dependencies,
    private readonly signal: AbortSignal,
  ) {}

  async run(): Promise<void> {
    const { api, host } = this.deps;
    await stayConnected(host, this.signal, (up) =>
      this.#listen(up).catch((error: unknown) => {
        if (!api.hasToken) throw new LinkDown(textOf(error), Number.POSITIVE_INFINITY);
        if (error instanceof StaleSession) throw this.#afterStalePoll(error);
        throw error instanceof Refusal ? new LinkDown(error.text, WAIT_AFTER_REFUSAL_MS) : error;
      }),
    );
    await api.call('msg/notifystop', {}, z.unknown(), { deadlineMs: NOTIFY_STOP_TIMEOUT_MS }).catch(() => {});
  }

  #afterStalePoll({ text }: StaleSession): LinkDown {
    const waitMs = backoffMs(STALE_BACKOFF, this.#stalePolls++);
    const reason = this.#stalePolls >= STALE_POLLS_BEFORE_ADVICE ? LOGIN_DIED : text;
    this.deps.api.signedOut = reason;
    return new LinkDown(reason, waitMs);
  }

  async #listen(report: () => void): Promise<void> {
    const { deps, signal } = this;
    const up = (): void => {
      deps.api.signedOut = undefined;
      report();
    };
    let greeted = false;
    const greeting = deps.api.call('msg/notifystart', {}, z.object({}), { signal }).then(
      () => {
        greeted = true;
      },
      () => {},
    );
    // The greeting can revive a session that has timed out, so the poll then has to follow it.
    if (this.#stalePolls > 0) await greeting;
    // A quiet chat's first poll lasts half a minute, which is too long to go on saying "connecting".
    const accepted = setTimeout(() => greeted && this.#timeouts === 0 && up(), ACCEPTED_AFTER_MS);
    try {
      while (!signal.aborted) await this.#poll(up);
    } finally {
      clearTimeout(accepted);
    }
  }

  async #poll(up: () => void): Promise<void> {
    const { api, host, bot } = this.deps;
    const [cursorKey, askedAt, began] = [`cursor:${bot}`, api.now(), performance.now()];
    const answer = await this.#fetch(host.state.get(cursorKey) ?? '');
    if (!answer) return;
    const events = (answer.msgs ?? []).flatMap((each) => this.#take(each, askedAt) ?? []);
    if (events.length > 0) await host.receive(events);
    if (answer.get_updates_buf) host.state.set(cursorKey, answer.get_updates_buf);
    up();
    // A relay that never holds a poll open must not make this loop spin.
    if (events.length === 0) await pause(Math.max(0, began + MIN_EMPTY_POLL_MS - performance.now()), this.signal);
  }

  /** One poll that runs out of time is routine. Two in a row are a dead link. */
  async #fetch(cursor: string): Promise<z.output<typeof batch> | undefined> {
    const ask = { signal: this.signal, deadlineMs: this.#holdMs * 1.25 + 500 };
    try {
      const answer = await this.deps.api.call('getupdates', { get_updates_buf: cursor }, batch, ask);
      const holdMs = answer.longpolling_timeout_ms ?? 0;
      if (holdMs > 0) this.#holdMs = Math.min(holdMs, MAX_HOLD_MS);
      this.#timeouts = 0;
      this.#stalePolls = 0;
      return answer;
    } catch (error) {
      if (error instanceof TimedOut && ++this.#timeouts === 1) return undefined;
      throw error;
    }
  }

  /** The quota is renewed before the core gets the message, because the core then sends what was held. */
  #take(raw: unknown, askedAt: number): InboundMessage | undefined {
    const { quota, quotes, host } = this.deps;
    const { data, error } = message.safeParse(raw);
    if (error) host.log.warn({ fault: z.prettifyError(error) }, 'Skipped a WeChat message');
    const event = data && eventOf(data, quotes, askedAt);
    if (!event) return undefined;
    const { id, sender, moment } = event;
    if (quota.renew(sender.id, { id, time: moment.time }, data.context_token ?? undefined)) {
      quotes.keep(sender.id, id, event);
    }
    return { ...event, captionWaitMs: captionWaitFor(event, this.deps.captionWaitSeconds) };
  }
}
