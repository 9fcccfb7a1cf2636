// Looks up what an event leaves out: the sender's name and the quoted message. Both time out, so that the
// acknowledgement is not late.

import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import type { ChannelHost, Content } from '../contract.ts';
import { QUOTE_MISSING } from '../kit/content.ts';
import { withTimeout } from '../kit/deadline.ts';
import type { Api } from './api.ts';
import { contentOf } from './content.ts';
import { FEISHU, Refusal } from './errors.ts';
import { messagePath } from './outbound.ts';
import { type RecentIds, recentIds } from './recent-ids.ts';

const DEADLINE_MS = 1800;

const person = z.object({ data: z.object({ user: z.object({ name: z.string().optional() }) }) });
const original = z.object({
  msg_type: z.string(),
  body: z.object({ content: z.string() }),
  mentions: z.array(z.object({ key: z.string(), name: z.string() })).catch([]),
});
const originals = z.object({ data: z.object({ items: z.tuple([original], z.unknown()) }) });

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
    // Without the parameter, a card comes back as a line that asks for a newer app.
    const path = `${messagePath(id)}?card_msg_content_type=user_card_content`;
    const found = await this.#inTime('a quoted message', this.api.call(path, originals));
    if (!found) return QUOTE_MISSING;
    const [{ msg_type: type, body, mentions }] = found.data.items;
    const names = new Map(mentions.map(({ key, name }) => [key, `@${name}`]));
    return contentOf({ id, type, content: body.content, mentions: names });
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
