import { expect, onTestFinished, test, vi } from 'vitest';
import { Pace } from '../../src/outbox/pace.ts';

test("a chat's topics share one sliding window, and other chats have their own", () => {
  vi.useFakeTimers({ now: 1000 });
  onTestFinished(() => vi.useRealTimers());
  const [pace, limit, chat] = [new Pace(), { sends: 2, perMs: 60_000 }, { channel: 'app', chat: 'a' }];
  const freeAfterSending = (thread) => {
    pace.count({ ...chat, thread }, { pace: limit });
    vi.advanceTimersByTime(1000);
    return pace.freeAt(chat, limit);
  };
  expect(['1', '2', undefined].map(freeAfterSending)).toEqual([0, 61_000, 62_000]);
  expect(pace.freeAt({ ...chat, chat: 'b' }, limit)).toBe(0);
});
