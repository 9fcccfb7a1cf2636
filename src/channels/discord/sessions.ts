// Stores the gateway session so that a restart can resume it, and limits how often a new one is started.
import { z } from 'zod';
import type { DiscordConfig } from '../../config/schema/channels/discord.ts';
import { t } from '../../i18n/text.ts';
import type { ChannelHost } from '../contract.ts';
import { LinkDown } from '../kit/reconnect.ts';
import { type Stored, stored } from '../kit/stored.ts';
import type { Ready } from './payloads.ts';

const INTENT = { servers: 1, serverMessages: 512, directMessages: 4096, messageContent: 32_768 };
/** Discord resets the token of a bot that identifies 1000 times in a day. These allow 164. */
const IDENTIFY_BURST = 20;
const IDENTIFY_EVERY_MS = 600_000;
/** This share of Discord's own limit is left for other programs that use the same token. */
const RESERVED_SHARE = 0.1;

const sessionSchema = z.object({
  id: z.string(),
  url: z.string().optional(),
  bot: z.string(),
  application: z.string(),
  /** The last event that has been dealt with. A resume replays the rest. */
  seq: z.number(),
  /** What was said between the last session and this one has yet to be fetched. */
  behind: z.boolean(),
});
export type Session = z.output<typeof sessionSchema>;

export const startLimitSchema = z.object({ total: z.number(), remaining: z.number(), reset_after: z.number() });

export class Sessions {
  readonly #session: Stored<Session>;
  /** A stored leaky bucket: each identify moves this time forward by `IDENTIFY_EVERY_MS`. */
  readonly #bucketEmptyAt: Stored<number>;
  readonly #token: string;
  readonly #intents: number;

  constructor(state: ChannelHost['state'], { token, messageContent }: DiscordConfig) {
    this.#token = token;
    this.#intents =
      INTENT.servers | INTENT.serverMessages | INTENT.directMessages | (messageContent ? INTENT.messageContent : 0);
    this.#session = stored(state, 'session', `${token} ${this.#intents}`, sessionSchema);
    this.#bucketEmptyAt = stored(state, 'identifies', token, z.number());
  }

  get current(): Session | undefined {
    return this.#session.get();
  }

  begin({ session_id: id, resume_gateway_url: url, user, application }: Ready): void {
    this.#session.set({ id, url, bot: user.id, application: application.id, seq: 0, behind: true });
  }

  update(changes: Partial<Session>): void {
    const { current } = this;
    if (current) this.#session.set({ ...current, ...changes });
  }

  forget(): void {
    this.#session.set(undefined);
  }

  /** Throws if a new session has to wait. */
  checkStartLimit({ total, remaining, reset_after }: z.output<typeof startLimitSchema>): void {
    const ours = (this.#bucketEmptyAt.get() ?? 0) - Date.now() - (IDENTIFY_BURST - 1) * IDENTIFY_EVERY_MS;
    const waitMs = Math.max(ours, remaining <= total * RESERVED_SHARE ? reset_after : 0);
    if (waitMs <= 0) return;
    throw new LinkDown(
      t(
        'The bot has signed in to Discord too often, and waits so as not to lose its token. Is something restarting in a loop?',
        '机器人登录 Discord 过于频繁，为免 token 被重置，正在等待。请检查是否有程序在反复重启。',
      ),
      waitMs,
    );
  }

  /** Counts toward the limit on new sessions. */
  identify(): object {
    this.#bucketEmptyAt.set(Math.max(this.#bucketEmptyAt.get() ?? 0, Date.now()) + IDENTIFY_EVERY_MS);
    const properties = { os: process.platform, browser: 'nodgate', device: 'nodgate' };
    return { token: this.#token, intents: this.#intents, properties };
  }

  resume({ id, seq }: Session): object {
    return { token: this.#token, session_id: id, seq };
  }
}
