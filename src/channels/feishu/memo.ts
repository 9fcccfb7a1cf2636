import { z } from 'zod';
import type { ChannelHost } from '../contract.ts';
import { Shelf } from '../kit/shelf.ts';

const MAX_ENTRIES = 200;

/** The latest ids of one kind, each with a word about it or with none. */
export type Memo = Shelf<string>;

export function memo(state: ChannelHost['state'], name: string): Memo {
  return new Shelf(state, name, z.string(), MAX_ENTRIES);
}
