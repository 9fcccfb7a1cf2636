// What a later send needs to know about a chat, kept across restarts.

import { z } from 'zod';
import type { ChannelHost } from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';

/** A chat whose webhook is evicted can still be reached through the OpenAPI. */
const MAX_WEBHOOKS = 100;
const EXPIRY_MARGIN_MS = 60_000;

/** A chat's reply address. Whoever has it can speak as the robot, so it is never logged. */
const webhookSchema = z.object({ url: z.string(), expiresAt: z.number() });
type Webhook = z.output<typeof webhookSchema>;

export class Chats {
  readonly #webhooks: StoredMap<Webhook>;
  readonly #conversations: StoredMap<string>;

  constructor(
    private readonly state: ChannelHost['state'],
    appId: string,
  ) {
    // The key names the app, because the webhooks of a previous app would send as that app's robot.
    this.#webhooks = new StoredMap(state, `webhooks:${appId}`, webhookSchema, MAX_WEBHOOKS);
    this.#conversations = new StoredMap(state, `conversations:${appId}`, z.string(), MAX_WEBHOOKS);
  }

  /** A group is addressed by its conversation's id, but a private chat by the person's. */
  conversationOf(chat: string): string {
    return this.#conversations.get(chat) ?? chat;
  }

  noteConversation(person: string, id: string): void {
    this.#conversations.set(person, id);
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
    const kept = this.#webhooks.get(chat);
    return kept && kept.expiresAt - EXPIRY_MARGIN_MS > Date.now() ? kept.url : undefined;
  }

  /** A message that is delivered again brings an old address, which must not replace a newer one. */
  keepWebhook(chat: string, webhook: Webhook): void {
    if (webhook.expiresAt >= (this.#webhooks.get(chat)?.expiresAt ?? 0)) this.#webhooks.set(chat, webhook);
  }

  /** A newer one may have come while `url` was being tried. */
  forgetWebhook(chat: string, url: string): void {
    if (this.#webhooks.get(chat)?.url === url) this.#webhooks.delete(chat);
  }
}
