// The long poll. Telegram forgets an update once a later call passes its id, so the offset moves only
// after the gateway has stored it. The offset itself needs no storing: a repeat is dropped by its id.
import { z } from 'zod';
import { Problem, textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { type Backoff, backoffMs } from '../../system/backoff.ts';
import { pause } from '../../system/pause.ts';
import { type ChannelHost, type Received, SendError } from '../contract.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';
import { Refusal, refusedWith } from './errors.ts';
import { eventOf } from './inbound.ts';
import { publishMenu } from './menu.ts';
import { type Bot, bareUpdateSchema, botSchema, UPDATE_KINDS, updateSchema } from './payloads.ts';

const BACKOFF: Backoff = { firstMs: 250, maxMs: 30_000 };
/** Only a person can fix a second poller or a bad token, so a quick retry is of no use. */
const SLOW_BACKOFF: Backoff = { ...BACKOFF, firstMs: 5000 };
const MIN_EMPTY_POLL_MS = 250;
/** After a conflict, a poll that lasts this long shows that the other poller has stopped. */
const CONFLICT_POLL_SECONDS = 10;

const batchSchema = z.array(z.unknown());
const numbered = z.object({ update_id: z.number() });

export class Poller {
  #offset: number | undefined;
  #bot: Promise<Bot> | undefined;
  #menuDue = true;

  constructor(
    private readonly api: Api,
    private readonly chats: Chats,
    private readonly host: ChannelHost,
    private readonly pollSeconds: number,
    private readonly signal: AbortSignal,
  ) {}

  async run(): Promise<void> {
    this.host.report({ state: 'connecting' });
    // At the start and after a failure, a poll that returns at once shows the connection's state sooner than a long
    // one.
    let seconds = 0;
    let failures = 0;
    while (!this.signal.aborted) {
      try {
        await this.#poll(seconds);
        seconds = this.pollSeconds;
        failures = 0;
      } catch (error) {
        if (this.signal.aborted) return;
        const reason = textOf(error);
        this.host.log.debug({ reason: reason.en }, 'Telegram poll failed');
        this.host.report({ state: 'down', reason });
        seconds = isConflict(error) ? Math.min(CONFLICT_POLL_SECONDS, this.pollSeconds) : 0;
        await pause(waitAfter(error, failures++), this.signal);
      }
    }
  }

  async #poll(seconds: number): Promise<void> {
    const began = performance.now();
    const [updates, bot] = await this.#fetch(seconds);
    const events = updates.flatMap((update) => this.#translate(update, bot) ?? []);
    if (events.length > 0) await this.#store(events);
    // An offset is sent only until a poll confirms it. If it were kept, it would skip updates after Telegram restarts
    // their numbering.
    const ids = updates.flatMap((update) => numbered.safeParse(update).data?.update_id ?? []);
    this.#offset = ids.length > 0 ? Math.max(...ids) + 1 : undefined;
    this.host.report({ state: 'up' });
    if (this.#menuDue) void this.#publishMenu();
    // A relay that never holds a poll open must not make this loop spin.
    const returnedEarly = seconds > 0 && ids.length === 0 && performance.now() - began < MIN_EMPTY_POLL_MS;
    if (returnedEarly) await pause(MIN_EMPTY_POLL_MS, this.signal);
  }

  async #fetch(seconds: number): Promise<[unknown[], Bot]> {
    const updates = this.#getUpdates(seconds).catch(async (error) => {
      if (!refusedWith(error, /webhook is active/)) throw error;
      this.host.log.warn('Removing the Telegram webhook, which keeps updates from being polled');
      await this.api.call('deleteWebhook', {}, { signal: this.signal });
      return this.#getUpdates(seconds);
    });
    // Runs in parallel with the poll. A failure is not cached, so the next poll asks again.
    this.#bot ??= this.api.request('getMe', {}, botSchema, { signal: this.signal });
    const bot = this.#bot;
    bot.catch(() => {
      this.#bot = undefined;
    });
    return [await updates, await bot];
  }

  #getUpdates(seconds: number): Promise<unknown[]> {
    const params = { offset: this.#offset, timeout: seconds, allowed_updates: UPDATE_KINDS };
    // Telegram answers even a quiet poll when its time is up, so a longer silence is a dead link.
    const deadlineMs = this.pollSeconds * 1500 + 2000;
    return this.api.request('getUpdates', params, batchSchema, { signal: this.signal, deadlineMs });
  }

  #translate(update: unknown, bot: Bot): Received | undefined {
    const { data = bareUpdateSchema.safeParse(update).data, error } = updateSchema.safeParse(update);
    if (data && Object.keys(data).length > 0) return eventOf(data, bot, this.chats);
    const fault = error ? z.prettifyError(error) : 'unknown kind';
    this.host.log.warn({ ...numbered.safeParse(update).data, fault }, 'Skipped a Telegram update');
    return undefined;
  }

  async #store(events: Received[]): Promise<void> {
    try {
      await this.host.receive(events);
    } catch (error) {
      const { en, zh } = textOf(error);
      throw new Problem(
        t(`New messages cannot be stored, so they wait at Telegram: ${en}`, `新消息存不下来，暂时留在 Telegram：${zh}`),
      );
    }
  }

  async #publishMenu(): Promise<void> {
    this.#menuDue = false;
    try {
      await publishMenu(this.api, this.host.menu, this.signal);
    } catch (error) {
      if (this.signal.aborted) return;
      this.host.log.warn({ reason: textOf(error).en }, 'Could not set the Telegram command menu');
      if (!(error instanceof SendError) || error.failure !== 'retry') return;
      await pause(error.retryAfterMs ?? 0, this.signal);
      this.#menuDue = true;
    }
  }
}

function isConflict(error: unknown): boolean {
  return error instanceof Refusal && error.answer.error_code === 409;
}

function waitAfter(error: unknown, failures: number): number {
  const refusal = error instanceof Refusal ? error : undefined;
  const backoff = isConflict(error) || refusal?.failure === 'sign-in' ? SLOW_BACKOFF : BACKOFF;
  return Math.max(refusal?.retryAfterMs ?? 0, backoffMs(backoff, failures));
}
