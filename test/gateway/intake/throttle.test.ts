import { expect, onTestFinished, test, vi } from 'vitest';
import { Throttle } from '../../../src/gateway/intake/throttle.ts';

function throttled() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const told = [];
  const throttle = new Throttle({
    people: { identify: ({ sender }) => (sender.id === 'stranger' ? undefined : { owner: sender.id === 'owner' }) },
    outbox: { send: (_, { text }) => told.push(text.en) },
  });
  const admits = (from, id, text = 'Hello') =>
    throttle.admits({ kind: 'message', id, text, addressed: true, address: { channel: 'c' }, sender: { id: from } });
  const burst = (from) => Array.from({ length: 100 }, (_, id) => admits(from, String(id))).filter(Boolean).length;
  return { told, admits, burst };
}

test('each gets 30 a minute but an owner, a repeat counts once, and only a guest is told, once', () => {
  const { told, admits, burst } = throttled();
  expect(['owner', 'guest', 'guest', 'stranger'].map(burst)).toEqual([100, 30, 30, 30]);
  expect(told).toEqual([expect.stringContaining('Wait a minute')]);
  vi.advanceTimersByTime(60_000);
  expect(admits('guest', 'next')).toBe(true);
});

test('the limit holds for any 60 seconds', () => {
  const { admits, burst } = throttled();
  vi.advanceTimersByTime(50_000);
  burst('guest');
  vi.advanceTimersByTime(15_000);
  expect(admits('guest', 'next')).toBe(false);
  vi.advanceTimersByTime(45_000);
  expect(admits('guest', 'next')).toBe(true);
});

test("only an owner's message may be very long", () => {
  const { told, admits } = throttled();
  expect(['owner', 'guest', 'stranger'].map((from) => admits(from, '1', 'x'.repeat(50_001)))).toEqual([
    true,
    false,
    false,
  ]);
  expect(told).toEqual([expect.stringContaining('send it as a file')]);
});
