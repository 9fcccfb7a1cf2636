import { z } from 'zod';
import type { ChannelHost } from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';

const MAX_ENTRIES = 200;

/** The latest ids of one kind, each with a short value, which may be empty. */
export type RecentIds = StoredMap<string>;

export function recentIds(state: ChannelHost['state'], name: string): RecentIds {
  return new StoredMap(state, name, z.string(), MAX_ENTRIES);
}
