import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { AnswerCache } from '../../src/documents/answer-cache.ts';
import { MemoryBudget } from '../../src/documents/memory-budget.ts';

const { signal } = new AbortController();
const answerOf = (bytes) => ({ bodies: [{ length: bytes }] });

test('work never runs beyond the budget, small work passes large, and waiting can be stopped', async () => {
  const [budget, stop, started] = [new MemoryBudget(10), new AbortController(), []];
  const finish = {};
  const run = (name, share, given = signal) =>
    budget.run(
      share,
      given,
      () =>
        new Promise((resolve) => {
          started.push(name);
          finish[name] = resolve;
        }),
    );
  const [stopped] = [run('first', 7) && run('stopped', 7, stop.signal), run('second', 7), run('small', 3)];
  stop.abort();
  await expect(stopped).rejects.toThrow('aborted');
  expect(started).toEqual(['first', 'small']);
  finish.first();
  await setImmediate();
  expect(started).toEqual(['first', 'small', 'second']);
});

test('pages asked for together or later cost one parse, until larger answers take the room', async () => {
  const cache = new AnswerCache();
  let parses = 0;
  const get = (key) => cache.get(key, signal, async () => answerOf(6e7 + ++parses));
  await Promise.all(Array.from({ length: 6 }, () => get('a')));
  await get('a');
  expect(parses).toBe(1);
  await get('b');
  await get('a');
  expect(parses).toBe(3);
});

test('a caller that is stopped does not stop another that waits for the same file', async () => {
  const [cache, stop] = [new AnswerCache(), new AbortController()];
  const stopped = cache.get('a', stop.signal, () => setImmediate(answerOf(1), { signal: stop.signal }));
  const other = cache.get('a', signal, async () => answerOf(2));
  stop.abort();
  await expect(stopped).rejects.toThrow('aborted');
  expect(await other).toEqual(answerOf(2));
});
