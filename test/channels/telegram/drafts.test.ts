import { expect, onTestFinished, test, vi } from 'vitest';
import { FakeTelegram } from '../../fakes/telegram.ts';
import { address, channelFor, text } from './support.ts';

test('a draft is shown again before it fades, but not after a message, and never in a group', async () => {
  const telegram = await FakeTelegram.start();
  const { channel } = channelFor(telegram);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const typingAfter = (ms) => {
    vi.setSystemTime(Date.now() + ms);
    return channel.typing(address());
  };
  await channel.drafts.show(address(), 'a', 'One');
  await typingAfter(5000);
  await typingAfter(20_000);
  await channel.send(address(), text('One, two.'), 'key');
  await typingAfter(25_000);
  expect(telegram.drafts).toMatchObject([{ text: 'One' }, { text: 'One', id: telegram.drafts[0].id, shown: false }]);
  expect(channel.limits(address(-5)).draftGapMs).toBeUndefined();
});

test('a table that is too wide for a rich message is sent as text', async () => {
  const telegram = await FakeTelegram.start();
  const row = (cell) => `|${` ${cell} |`.repeat(21)}`;
  await channelFor(telegram).channel.send(address(), text([row('a'), row('-'), row('1')].join('\n')), 'key');
  expect(telegram.calls.map(({ method }) => method)).toEqual(['sendMessage']);
});
