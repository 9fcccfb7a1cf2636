import { expect, test, vi } from 'vitest';
import { cameAfter } from '../../../src/approval/answers.ts';
import { eventually } from '../../support/util.ts';
import { address, connected, GROUP, holdBack, OWNER, stopTheClock } from './support.ts';

const IN_GROUP = `group:${GROUP}`;
const file = (name, image) => ({ kind: 'file', name, data: Buffer.from(name), image });

test('Markdown goes as plain text in one segment, where a CQ code is only words', async () => {
  const { qq, channel, send } = await connected();
  const markdown = '**好** [site](https://example.com) [CQ:at,qq=all]\n\n```sh\necho *a* &amp; [CQ:image,file=x]\n```';
  const text = '好 site (https://example.com) [CQ:at,qq=all]\n\necho *a* &amp; [CQ:image,file=x]';
  await send(markdown, IN_GROUP);
  expect(qq.callsTo('send_group_msg')[0].params).toEqual({
    group_id: GROUP,
    message: [{ type: 'text', data: { text } }],
  });
  expect(channel.measure(markdown)).toBe(Buffer.byteLength(text));
  expect(channel.limits(address())).toMatchObject({ buttons: false, pace: { sends: 5, perMs: 10_000 } });
});

test('answers that come out of order, between events, find their own sends', async () => {
  const { qq, send, event } = await connected();
  const release = holdBack(qq, (action) => action === 'send_private_msg');
  const slow = send('slow');
  const quick = await send('quick', IN_GROUP);
  qq.say('between');
  await event();
  release();
  expect([quick.messageId, (await slow).messageId]).toEqual(qq.messages.map(({ id }) => String(id)));
});

test('a message whose time cannot be read is still sent, and no answer is taken to follow it', async () => {
  const { qq, send, event } = await connected();
  qq.intercept = (action) => (action === 'get_msg' ? { retcode: 1200 } : undefined);
  const receipt = JSON.parse(JSON.stringify(await send('card')));
  qq.say('y', { extra: { time: qq.clock + 86_400 } });
  expect(qq.messages).toHaveLength(1);
  expect(cameAfter((await event()).moment, receipt.moment)).toBe(false);
});

test.each([
  ['a failure', { retcode: 1200, message: '你已被禁言' }, '1200 你已被禁言'],
  ['a promise to send it later', { retcode: 1, status: 'async' }, '(1)'],
  ['success without a message', { retcode: 0, data: {} }, '({})'],
])('%s is told, and is neither taken for sent nor tried again', async (_, answer, why) => {
  const { qq, send } = await connected();
  qq.intercept = (action) => (action === 'send_private_msg' ? answer : undefined);
  const refusal = await send('hi').catch((error) => error);
  expect(refusal.failure).toBe('permanent');
  expect(refusal.message).toContain(why);
});

test.each([
  ['gets no answer', () => vi.advanceTimersByTimeAsync(60_000)],
  ['loses its link', (qq) => qq.drop()],
])('a send that %s is to be tried again', async (_, fail) => {
  stopTheClock();
  const { qq, send } = await connected();
  qq.intercept = (action) => (action === 'send_private_msg' ? 'hang' : undefined);
  const outcome = send('hi').catch((error) => error);
  await eventually('the send', () => qq.callsTo('send_private_msg').length > 0);
  await fail(qq);
  expect((await outcome).failure).toBe('retry');
});

test.each([OWNER, IN_GROUP])('pictures go inline to %s, and files and refused pictures as uploads', async (chat) => {
  const { qq, channel } = await connected();
  await channel.send(address(chat), file('a.png', true), 'a');
  await channel.send(address(chat), file('报表.csv', false), 'b');
  qq.intercept = (action) => (action.startsWith('send_') ? { retcode: 1200 } : undefined);
  await channel.send(address(chat), file('huge.png', true), 'c');
  expect(qq.messages).toMatchObject([
    { chat, inline: true, file: { data: Buffer.from('a.png') } },
    { chat, file: { name: '报表.csv', data: Buffer.from('报表.csv') } },
    { chat, file: { name: 'huge.png' } },
  ]);
});

test('the largest file that is declared fits in a frame', async () => {
  const { qq, channel } = await connected();
  const { fileBytes } = channel.limits(address());
  await channel.send(address(), { ...file('big.bin', false), data: Buffer.alloc(fileBytes) }, 'key');
  expect(qq.messages[0].file.data.length).toBe(fileBytes);
});

test('typing shows in private chats only', async () => {
  const { qq, channel } = await connected();
  await channel.typing(address(IN_GROUP));
  await channel.typing(address());
  expect(qq.callsTo('set_input_status').map(({ params }) => params.user_id)).toEqual([OWNER]);
});

test('an empty code block goes as it was written, and not as a blank message', async () => {
  const { qq, send } = await connected();
  await send('```\n```');
  expect(qq.callsTo('send_private_msg')[0].params.message).toEqual([{ type: 'text', data: { text: '```\n```' } }]);
});
