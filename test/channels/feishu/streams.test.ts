import { expect, test } from 'vitest';
import { FakeFeishu } from '../../fakes/feishu.ts';
import { address, channelFor, text } from './support.ts';

test.each([
  ['has buttons', text('One, two.', { buttons: [[{ label: 'Undo', command: '/undo' }]] })],
  ['has code with a tag', text('One, two.\n\n```\n<at id=all>\n```')],
  ['meets a stream that has timed out', text('One, two.'), 200850],
])('an answer that %s is sent whole, and its streamed card is recalled', async (_, answer, code) => {
  const feishu = await FakeFeishu.start();
  const { channel, host } = channelFor(feishu, { streaming: true });
  await channel.drafts.show(address(), 'a', 'One');
  await channel.drafts.show(address(), 'a', 'One, t');
  if (code) feishu.failNext(/cardkit/, code);
  const restarted = channelFor(feishu, { streaming: true }, { state: host.state }).channel;
  await restarted.send(address(), answer, 'key');
  await restarted.drafts.end(address(), 'a');
  expect(feishu.messages).toMatchObject([{ text: expect.stringContaining('One, two.') }]);
  expect(feishu.recalled).toMatchObject([{ text: 'One, t' }]);
});

test('streaming is off by default, and after Feishu refuses it', async () => {
  const feishu = await FakeFeishu.start();
  expect(channelFor(feishu).channel.limits(address()).draftGapMs).toBeUndefined();
  const { channel } = channelFor(feishu, { streaming: true });
  feishu.failNext(/cardkit/, 99991672);
  await expect(channel.drafts.show(address(), 'a', 'One')).rejects.toThrow('permission');
  expect(channel.limits(address()).draftGapMs).toBeUndefined();
});
