// Looks up what an event leaves out: the sender's name, a quoted message and forwarded ones. Each times out, so that
// the acknowledgement is not late.

import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import type { ChannelHost, Content } from '../contract.ts';
import { forwarded, QUOTE_MISSING, textOnly } from '../kit/content.ts';
import { withTimeout } from '../kit/deadline.ts';
import type { Api } from './api.ts';
import { contentOf } from './content.ts';
import { FEISHU, Refusal } from './errors.ts';
import { messagePath } from './outbound.ts';
import { type RecentIds, recentIds } from './recent-ids.ts';

const DEADLINE_MS = 1800;
const MAX_FORWARDED = 100;
const MAX_FORWARDED_LENGTH = 20_000;
export const MERGED = 'merge_forward';

const person = z.object({ data: z.object({ user: z.object({ name: z.string().optional() }) }) });
const original = z.object({
  message_id: z.string().optional(),
  upper_message_id: z.string().optional(),
  sender: z.object({ id: z.string() }).optional().catch(undefined),
  msg_type: z.string(),
  body: z.object({ content: z.string() }),
  mentions: z.array(z.object({ key: z.string(), name: z.string() })).catch([]),
});
/** A message, and then all that are forwarded in it, at any depth. */
const originals = z.object({ data: z.object({ items: z.tuple([original], original.optional().catch(undefined)) }) });
type Original = z.output<typeof original>;

function read(id: string, { msg_type: type, body, mentions }: Original): Content {
  const names = new Map(mentions.map(({ key, name }) => [key, `@${name}`]));
  return contentOf({ id, type, content: body.content, mentions: names });
}

export class Lookups {
  readonly #names: RecentIds;
  /** Not stored, so that a restart asks again once the permission has been added. */
  readonly #nameless = recentIds(new Map(), 'nameless');

  constructor(
    private readonly api: Api,
    private readonly host: Pick<ChannelHost, 'state' | 'log'>,
  ) {
    this.#names = recentIds(host.state, 'names');
  }

  knownName(id: string): string {
    return this.#names.get(id) ?? id;
  }

  async name(id: string): Promise<string> {
    if (!this.#names.has(id) && !this.#nameless.has(id)) await this.#inTime('a name', this.#learnName(id));
    return this.knownName(id);
  }

  async quote(id: string): Promise<Content> {
    return (await this.#message(id)) ?? QUOTE_MISSING;
  }

  async forwarded(id: string): Promise<Content> {
    return (await this.#message(id)) ?? textOnly(forwarded('messages, which could not be read'));
  }

  async #message(id: string): Promise<Content | undefined> {
    // Without the parameter, a card comes back as a line that asks for a newer app.
    const path = `${messagePath(id)}?card_msg_content_type=user_card_content`;
    const found = await this.#inTime('a message', this.api.call(path, originals));
    if (!found) return undefined;
    const [first, ...rest] = found.data.items;
    const inside = rest.flatMap((each) => each ?? []);
    return first.msg_type === MERGED ? textOnly(this.#record(id, inside)) : read(id, first);
  }

  /** Files are only named: they belong to the chat that they were forwarded from. */
  #record(id: string, all: Original[]): string {
    const lines = all.slice(0, MAX_FORWARDED).map((each) => {
      const { text, attachments } = each.msg_type === MERGED ? textOnly(forwarded('messages')) : read(id, each);
      const indent = (each.upper_message_id ?? id) === id ? '' : '  ';
      const words = [text, ...attachments.map(({ name }) => `[File, not fetched: ${name}]`)].join(' ').trim();
      return `${indent}${this.knownName(each.sender?.id ?? 'someone')}: ${words}`;
    });
    const whole = lines.join('\n');
    const isCut = all.length > MAX_FORWARDED || whole.length > MAX_FORWARDED_LENGTH;
    return forwarded(
      isCut ? 'messages, of which only the first are shown' : 'messages',
      clipped(whole, MAX_FORWARDED_LENGTH),
    );
  }

  async #learnName(id: string): Promise<void> {
    try {
      const { name } = (await this.api.call(`contact/v3/users/${encodeURIComponent(id)}`, person)).data.user;
      if (name) this.#names.set(id, name);
      else this.#nameless.set(id, '');
    } catch (error) {
      if (error instanceof Refusal && error.failure === 'permanent') this.#nameless.set(id, '');
      throw error;
    }
  }

  /** The deadline is not the request's own, since it has to cover signing in too. */
  #inTime<Result>(what: string, work: Promise<Result>): Promise<Result | undefined> {
    return withTimeout(DEADLINE_MS, FEISHU, work).catch((error: unknown) => {
      this.host.log.warn(`could not look up ${what}: ${messageOf(error)}`);
      return undefined;
    });
  }
}
