import { hash } from 'node:crypto';
import type { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';

export interface Stored<Value> {
  get(): Value | undefined;
  set(value: Value | undefined): void;
}

/** A value that outlives a restart, and counts only while `scope`, such as the token, stays the same. */
export function stored<Value>(
  state: ChannelHost['state'],
  key: string,
  scope: string,
  schema: z.ZodType<Value>,
): Stored<Value> {
  const mark = hash('sha256', scope);
  return {
    get: () => {
      const saved = state.get(key);
      return saved?.startsWith(mark) ? schema.safeParse(parseJson(saved.slice(mark.length))).data : undefined;
    },
    set: (value) => state.set(key, mark + JSON.stringify(value ?? null)),
  };
}
