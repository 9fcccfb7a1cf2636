import { expect, onTestFinished, test, vi } from 'vitest';
import { SendError } from '../../../src/channels/contract.ts';
import { LinkDown, stayConnected } from '../../../src/channels/kit/reconnect.ts';
import { verbatim } from '../../../src/i18n/text.ts';

const why = verbatim('Lost.');
const fails =
  (error = new Error('Lost.')) =>
  () =>
    Promise.reject(error);
const lasts = (ms) => (up) => {
  up();
  return new Promise((resolve) => setTimeout(resolve, ms));
};

/** Plays the connections on a fake clock. Returns the wait before each after the first, and the health reported. */
async function play(...connections) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const stop = new AbortController();
  const [waits, health] = [[], []];
  let endedAt;
  const running = stayConnected({ report: ({ state }) => health.push(state) }, stop.signal, async (up) => {
    if (endedAt) waits.push(Date.now() - endedAt);
    if (connections.length === 0) return stop.abort();
    try {
      await connections.shift()(up);
    } finally {
      endedAt = Date.now();
    }
  });
  await vi.advanceTimersByTimeAsync(86_400_000);
  stop.abort();
  await running;
  return { waits, health };
}

test('waits double up to a minute', async () => {
  const { waits } = await play(...Array(10).fill(fails()));
  expect(waits).toEqual([250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 60_000, 60_000]);
});

test('only a link that lasted resets the wait, and a routine end is not an outage', async () => {
  const { waits, health } = await play(fails(), lasts(100), lasts(20_000));
  expect(waits).toEqual([250, 500, 250]);
  expect(health).toEqual(['connecting', 'down', 'up', 'connecting', 'up', 'connecting']);
});

test('wrong credentials, a wait that was asked for and a final refusal are respected', async () => {
  const errors = [new SendError('sign-in', why), new SendError('retry', why, 7000), new LinkDown(why, 90_000)];
  const { waits, health } = await play(...errors.map(fails), fails(new LinkDown(why, Infinity)), lasts(1));
  expect(waits).toEqual([5000, 7000, 90_000]);
  expect(health).not.toContain('up');
});
