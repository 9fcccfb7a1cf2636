// A private chat is addressed by the person's id, so that an owner can be reached before they write. Slack wants the
// conversation's id.
import { z } from 'zod';
import type { Address, ChannelHost } from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';
import type { Api } from './api.ts';

const MAX_THREADS = 200;
const MAX_SPEAKERS = 20;

const opened = z.object({ channel: z.object({ id: z.string() }) });

export function isPrivate({ chat }: Address): boolean {
  return /^[UW]/.test(chat);
}

/** A conversation whose id starts with D has two members. One with more people is a group. */
export function addressOf(conversation: string, userId: string, thread?: string): Address {
  return { channel: 'slack', chat: conversation.startsWith('D') ? userId : conversation, thread };
}

export class Chats {
  readonly #conversations = new Map<string, string>();
  readonly #speakers: StoredMap<string[]>;

  constructor(
    private readonly api: Api,
    state: ChannelHost['state'],
  ) {
    this.#speakers = new StoredMap(state, 'threads', z.array(z.string()), MAX_THREADS);
  }

  async conversationAt(address: Address): Promise<string> {
    if (!isPrivate(address)) return address.chat;
    const known = this.#conversations.get(address.chat);
    const id = known ?? (await this.api.call('conversations.open', { users: address.chat }, opened)).channel.id;
    this.#conversations.set(address.chat, id);
    return id;
  }

  /** Those who have spoken to the bot in a thread, the latest last. */
  speakersAt({ chat, thread }: Address): string[] {
    return this.#speakers.get(`${chat}:${thread}`) ?? [];
  }

  noteSpeaker(address: Address, userId: string): void {
    const before = this.speakersAt(address);
    if (!address.thread || before.at(-1) === userId) return;
    const speakers = [...before.filter((id) => id !== userId), userId].slice(-MAX_SPEAKERS);
    this.#speakers.set(`${address.chat}:${address.thread}`, speakers);
  }
}
