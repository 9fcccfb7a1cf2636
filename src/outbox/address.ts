import type { Address } from '../channels/contract.ts';

/** One string for each chat or topic, for columns and map keys. */
export function pack({ channel, chat, thread }: Address): string {
  return JSON.stringify(thread === undefined ? [channel, chat] : [channel, chat, thread]);
}

export function unpack(packed: string): Address {
  const [channel, chat, thread] = JSON.parse(packed) as [string, string, string?];
  return thread === undefined ? { channel, chat } : { channel, chat, thread };
}

/** The chat that a thread is in. */
export function withoutThread({ channel, chat }: Address): Address {
  return { channel, chat };
}
