import { expect, test } from 'vitest';
import { z } from 'zod';
import { StoredMap } from '../../../src/channels/kit/stored-map.ts';

const open = (state) => new StoredMap(state, 'names', z.string(), 2);

test('the latest records outlive a restart', () => {
  const state = new Map();
  const map = open(state);
  for (const [key, value] of ['a1', 'b1', 'a2', 'c1']) map.set(key, value);
  expect(Object.fromEntries(open(state).entries())).toEqual({ a: '2', c: '1' });
});

test.each(['{', '7', '[["a",1]]'])('a damaged map, %s, is empty', (saved) => {
  expect(open(new Map([['names', saved]])).entries()).toEqual([]);
});
