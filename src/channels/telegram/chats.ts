import { z } from 'zod';
import type { Address, ChannelHost } from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';

/** The General topic of a forum. Telegram refuses its id in a send. */
const GENERAL_TOPIC = 1;
const MAX_TOPICS = 100;

/** Telegram's ids for people are positive, and those for groups negative. */
export function isGroup(address: Address): boolean {
  return address.chat.startsWith('-');
}

export function keyOf({ chat, thread = '' }: Address): string {
  return `${chat}/${thread}`;
}

/**
 * Maps the core's addresses and message ids to Telegram's. A group that becomes a supergroup gets a new
 * id, but keeps its address here, and with it its session, its waiting cards and its place among the guests.
 */
export class Chats {
  /** The private topics that nobody has named, each with the name that it has now. */
  readonly unnamedTopics: StoredMap<string>;

  constructor(private readonly state: ChannelHost['state']) {
    this.unnamedTopics = new StoredMap(state, 'topics', z.string(), MAX_TOPICS);
  }

  migrated(from: string | number, to: number): void {
    this.state.set(`moved-to:${from}`, String(to));
    this.state.set(`moved-from:${to}`, String(from));
  }

  addressOf(chatId: number, topic?: number): Address {
    const chat = (chatId < 0 && this.state.get(`moved-from:${chatId}`)) || String(chatId);
    return { channel: 'telegram', chat, ...(topic && topic !== GENERAL_TOPIC && { thread: String(topic) }) };
  }

  /** The parameters that send to an address. */
  target(address: Address): { chat_id: number; message_thread_id?: number } {
    const chat = (isGroup(address) && this.state.get(`moved-to:${address.chat}`)) || address.chat;
    const topic = Number(address.thread ?? GENERAL_TOPIC);
    return { chat_id: Number(chat), ...(topic !== GENERAL_TOPIC && { message_thread_id: topic }) };
  }
}

/** A supergroup numbers its messages afresh, so their ids name it: an old id must not hit a new message. */
export function messageIdOf(address: Address, chatId: number, number: number): string {
  return address.chat === String(chatId) ? String(number) : `${number}@${chatId}`;
}

/** The parameters that name a message. */
export function messageAt(address: Address, messageId: string): { chat_id: number; message_id: number } {
  const [number, chat = address.chat] = messageId.split('@');
  return { chat_id: Number(chat), message_id: Number(number) };
}
