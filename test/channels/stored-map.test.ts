import { expect, test } from 'vitest';
import { z } from 'zod';
import { StoredMap } from '../../src/channels/kit/stored-map.ts';

test('entries that were erased from the state are not written back', () => {
  const state = new Map();
  const map = new StoredMap(state, 'cards', z.string(), 10);
  map.set('a', 'first');
  map.set('b', 'second');
  expect(state.get('cards')).toContain('first');
  state.delete('cards');
  map.set('c', 'third');
  expect(JSON.parse(state.get('cards'))).toEqual([['c', 'third']]);
  map.set('d', 'fourth');
  state.delete('cards');
  map.delete('d');
  expect(state.get('cards')).toBeUndefined();
});
