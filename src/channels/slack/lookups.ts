// Looks up what an event leaves out. Each gives up soon, since Slack wants its acknowledgement within three seconds.
import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import type { ChannelHost, Content, Sender } from '../contract.ts';
import { QUOTE_MISSING } from '../kit/content.ts';
import { StoredMap } from '../kit/stored-map.ts';
import type { Api } from './api.ts';
import { contentOf } from './content.ts';
import { body } from './payloads.ts';

const IN_TIME = { deadlineMs: 1500 };
const MAX_PEOPLE = 200;

const person = z.object({ name: z.string(), language: z.string().optional() });
const userInfo = z.object({
  user: z.object({ name: z.string(), real_name: z.string().optional(), locale: z.string().optional() }),
});
const replies = z.object({ messages: z.tuple([body], z.unknown()) });

export class Lookups {
  /** Not stored, so that a restart learns a new name or language. */
  readonly #people = new StoredMap(new Map(), 'people', person, MAX_PEOPLE);

  constructor(
    private readonly api: Api,
    private readonly log: ChannelHost['log'],
  ) {}

  async sender(id: string): Promise<Sender> {
    if (!this.#people.has(id)) {
      const found = await this.#call('users.info', { user: id, include_locale: 'true' }, userInfo);
      if (found) this.#people.set(id, { name: found.user.real_name || found.user.name, language: found.user.locale });
    }
    return { id, name: id, ...this.#people.get(id) };
  }

  /** Outside a private chat this needs a history scope, which the manifest does not ask for. */
  async threadStart(channel: string, ts: string, botId: string): Promise<Content> {
    const scopes = this.api.self?.scopes;
    const mayRead =
      channel.startsWith('D') || !scopes || scopes.some((scope) => /^(channels|groups):history$/.test(scope));
    const found = mayRead && (await this.#call('conversations.replies', { channel, ts, limit: '1' }, replies));
    return found ? contentOf(found.messages[0], botId) : QUOTE_MISSING;
  }

  #call<Result>(method: string, fields: Record<string, string>, shape: z.ZodType<Result>): Promise<Result | undefined> {
    return this.api.call(method, fields, shape, IN_TIME).catch((error: unknown) => {
      this.log.warn(`${method} failed: ${messageOf(error)}`);
      return undefined;
    });
  }
}
