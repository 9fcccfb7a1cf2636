// What a later send needs to know about a chat, kept across restarts.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';

/** A chat whose webhook is pushed out is still reached, through the OpenAPI. */
const MOST_WEBHOOKS = 100;
const EXPIRY_MARGIN_MS = 60_000;

const webhooks = z.array(z.object({ chat: z.string(), url: z.string(), expiresAt: z.number() })).catch([]);

/** A chat's reply address. Whoever has it can speak as the robot, so it is never logged. */
type Webhook = z.output<typeof webhooks>[number];

export class Chats {
  readonly #webhooksKey: string;

  constructor(
    private readonly state: ChannelHost['state'],
    appId: string,
  ) {
    // Those of an app that was configured before would speak as that app's robot.
    this.#webhooksKey = `webhooks:${appId}`;
  }

  /** An admin chooses people's ids, so their form does not tell them from a group's. */
  isGroup(chat: string): boolean {
    return this.state.get(`group:${chat}`) !== undefined;
  }

  markGroup(chat: string): void {
    if (!this.isGroup(chat)) this.state.set(`group:${chat}`, '1');
  }

  /** The robot's own organisation, once a message has named it. */
  get organisation(): string | undefined {
    return this.state.get('organisation');
  }

  set organisation(id: string) {
    if (id !== this.organisation) this.state.set('organisation', id);
  }

  webhook(chat: string): string | undefined {
    return this.#live().find((each) => each.chat === chat)?.url;
  }

  /** A message that is delivered again brings an old address, which must not replace a newer one. */
  keepWebhook(webhook: Webhook): void {
    const live = this.#live();
    if (live.some(({ chat, expiresAt }) => chat === webhook.chat && expiresAt > webhook.expiresAt)) return;
    this.#save([...live.filter(({ chat }) => chat !== webhook.chat), webhook].slice(-MOST_WEBHOOKS));
  }

  forgetWebhook(url: string): void {
    this.#save(this.#live().filter((each) => each.url !== url));
  }

  #live(): Webhook[] {
    const stored = webhooks.parse(parseJson(this.state.get(this.#webhooksKey) ?? ''));
    return stored.filter(({ expiresAt }) => expiresAt - EXPIRY_MARGIN_MS > Date.now());
  }

  #save(all: Webhook[]): void {
    this.state.set(this.#webhooksKey, JSON.stringify(all));
  }
}
