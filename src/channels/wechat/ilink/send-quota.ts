// iLink takes only so many sends after each of a person's messages, for a day. This counts them across restarts.

import { z } from 'zod';
import type { ChannelHost } from '../../contract.ts';
import { StoredMap } from '../../kit/stored-map.ts';

const WINDOW_MS = 24 * 3_600_000;
const MAX_PEOPLE = 50;
const MAX_IDS = 20;

const personQuota = z.object({
  /** Every send echoes the newest. */
  contextToken: z.string().optional(),
  wroteAt: z.number(),
  /** The person's latest messages, newest last. */
  ids: z.array(z.string()),
  sentAt: z.array(z.number()),
  /** A send has begun, and whether it arrived is not known. */
  inDoubt: z.boolean(),
  /** Tencent has refused a send, which overrides the count. */
  closed: z.boolean(),
});

type PersonQuota = z.output<typeof personQuota>;

interface QuotaOptions {
  bot: string;
  sendsPerMessage: number;
  now(): number;
}

export class SendQuota {
  readonly #people: StoredMap<PersonQuota>;

  constructor(
    state: ChannelHost['state'],
    private readonly options: QuotaOptions,
  ) {
    this.#people = new StoredMap(state, `ledger:${options.bot}`, personQuota, MAX_PEOPLE);
  }

  sendsLeft(person: string): number {
    const found = this.#people.get(person);
    if (!found?.contextToken || found.closed || this.options.now() - found.wroteAt >= WINDOW_MS) return 0;
    const left = Math.max(0, this.options.sendsPerMessage - found.sentAt.length);
    // An unconfirmed send never uses up the last one. Otherwise a network fault would leave no send to say that more is
    // waiting.
    return found.inDoubt && left > 1 ? left - 1 : left;
  }

  contextToken(person: string): string | undefined {
    return this.#people.get(person)?.contextToken;
  }

  latestMessage(person: string): string | undefined {
    return this.#people.get(person)?.ids.at(-1);
  }

  /** Renews the quota because the person wrote. Returns false, and changes nothing, for a message that came before. */
  renew(person: string, { id, time }: { id: string; time: number }, contextToken: string | undefined): boolean {
    const before = this.#people.get(person);
    if (before && (before.ids.includes(id) || time < before.wroteAt)) return false;
    this.#people.set(person, {
      contextToken: contextToken || before?.contextToken,
      wroteAt: time,
      ids: [...(before?.ids ?? []), id].slice(-MAX_IDS),
      // What was sent while this message was on its way here has been counted against it.
      sentAt: before?.sentAt.filter((at) => at > time) ?? [],
      inDoubt: false,
      closed: false,
    });
    return true;
  }

  /**
   * Counts the send that `post` makes. After a failure or a crash it is unconfirmed. Consecutive unconfirmed sends
   * count as one.
   */
  async spend<Answer>(person: string, post: () => Promise<Answer>): Promise<Answer> {
    const at = this.options.now();
    const charge = this.#people.get(person)?.inDoubt ? [at, at] : [at];
    this.#change(person, () => ({ inDoubt: true }));
    const answer = await post();
    this.#change(person, ({ sentAt }) => ({ sentAt: [...sentAt, ...charge], inDoubt: false }));
    return answer;
  }

  /** Tencent refused a send that began after message `id`. That is out of date if the person has written since. */
  close(person: string, id: string | undefined): void {
    if (this.latestMessage(person) === id) this.#change(person, () => ({ closed: true }));
  }

  #change(person: string, changes: (current: PersonQuota) => Partial<PersonQuota>): void {
    const current = this.#people.get(person);
    if (current) this.#people.set(person, { ...current, ...changes(current) });
  }
}
