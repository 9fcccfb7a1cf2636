// iLink takes only so many sends after each of a person's messages, for a day. This counts them across restarts.
import { z } from 'zod';
import { parseJson } from '../../../system/json.ts';
import type { ChannelHost } from '../../contract.ts';

const WINDOW_MS = 24 * 3_600_000;
const MOST_PEOPLE = 50;
const MOST_IDS = 20;

const account = z.object({
  person: z.string(),
  /** Every send echoes the newest. */
  contextToken: z.string().optional(),
  wroteAt: z.number(),
  /** The person's latest messages, newest last. */
  ids: z.array(z.string()),
  sentAt: z.array(z.number()),
  /** A send has begun, and whether it arrived is not known. */
  inDoubt: z.boolean(),
  /** Tencent has refused one, which outweighs the count. */
  closed: z.boolean(),
});

type Account = z.output<typeof account>;

interface Terms {
  bot: string;
  sendsPerMessage: number;
  now(): number;
}

export class Ledger {
  readonly #key: string;

  constructor(
    private readonly state: ChannelHost['state'],
    private readonly terms: Terms,
  ) {
    this.#key = `ledger:${terms.bot}`;
  }

  sendsLeft(person: string): number {
    const found = this.#find(person);
    if (!found?.contextToken || found.closed || this.terms.now() - found.wroteAt >= WINDOW_MS) return 0;
    const left = Math.max(0, this.terms.sendsPerMessage - found.sentAt.length);
    // A doubt never takes the last send, or a network fault would leave the person with no word that more is waiting.
    return found.inDoubt && left > 1 ? left - 1 : left;
  }

  contextToken(person: string): string | undefined {
    return this.#find(person)?.contextToken;
  }

  latestMessage(person: string): string | undefined {
    return this.#find(person)?.ids.at(-1);
  }

  /** A person wrote. Returns false for a replay, which earns nothing. */
  credit(person: string, { id, time }: { id: string; time: number }, contextToken: string | undefined): boolean {
    const before = this.#find(person);
    if (before && (before.ids.includes(id) || time < before.wroteAt)) return false;
    this.#save({
      person,
      contextToken: contextToken || before?.contextToken,
      wroteAt: time,
      ids: [...(before?.ids ?? []), id].slice(-MOST_IDS),
      // What was sent while this message was on its way here has been counted against it.
      sentAt: before?.sentAt.filter((at) => at > time) ?? [],
      inDoubt: false,
      closed: false,
    });
    return true;
  }

  /** Counts the send that `post` makes. A failure or a crash leaves a doubt, and any run of those counts as one send. */
  async spend<Answer>(person: string, post: () => Promise<Answer>): Promise<Answer> {
    const at = this.terms.now();
    const charge = this.#find(person)?.inDoubt ? [at, at] : [at];
    this.#change(person, () => ({ inDoubt: true }));
    const answer = await post();
    this.#change(person, ({ sentAt }) => ({ sentAt: [...sentAt, ...charge], inDoubt: false }));
    return answer;
  }

  /** Tencent refused a send that began after message `id`. That is out of date if the person has written since. */
  close(person: string, id: string | undefined): void {
    if (this.latestMessage(person) === id) this.#change(person, () => ({ closed: true }));
  }

  #all(): Account[] {
    return z.array(account).safeParse(parseJson(this.state.get(this.#key) ?? '[]')).data ?? [];
  }

  #find(person: string): Account | undefined {
    return this.#all().find((each) => each.person === person);
  }

  #change(person: string, changes: (current: Account) => Partial<Account>): void {
    const current = this.#find(person);
    if (current) this.#save({ ...current, ...changes(current) });
  }

  #save(changed: Account): void {
    const others = this.#all().filter(({ person }) => person !== changed.person);
    this.state.set(this.#key, JSON.stringify([...others, changed].slice(-MOST_PEOPLE)));
  }
}
