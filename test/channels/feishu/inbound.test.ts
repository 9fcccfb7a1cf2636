import { expect, test } from 'vitest';
import { GROUP, OWNER } from '../../fakes/feishu.ts';
import { acked, address, channelFor, connected, text } from './support.ts';

const IN_GROUP = { chat: GROUP, mention: true };
const MIA = { key: '@_user_2', id: { open_id: 'ou_mia' }, name: 'Mia' };
const file = { name: 'a.csv', data: Buffer.from('a,b') };

test('a private chat is addressed by the person, whose name is asked for once', async () => {
  const { feishu, hears } = await connected();
  expect(await hears('hi', { time: 1234 })).toMatchObject({
    ...{ text: 'hi', address: address(OWNER), direct: true, addressed: true },
    ...{ sender: { id: OWNER, name: 'Olive' }, moment: { time: 1234 } },
  });
  feishu.failNext(/users/, 99991672);
  expect((await hears('one', { from: 'ou_mia' })).sender.name).toBe('ou_mia');
  await hears('two', { from: 'ou_mia' });
  await hears('three');
  expect(feishu.calls.filter((call) => call.includes('users'))).toHaveLength(2);
});

test('in a group only a mention of the bot or a reply to it counts, also after a restart', async () => {
  const { feishu, hears, channel, host } = await connected();
  expect(await hears('@_user_2 lunch?', { chat: GROUP, mentions: [MIA] })).toBeUndefined();
  expect(await hears('@_all /new', { chat: GROUP })).toBeUndefined();
  expect(await hears('beep', { ...IN_GROUP, senderType: 'bot' })).toBeUndefined();
  expect(await hears('ask @_user_2', { ...IN_GROUP, mentions: [MIA] })).toMatchObject({
    text: 'ask @Mia',
    address: address(GROUP),
    direct: false,
  });

  await channel.send(address(GROUP), text('It is a_b.'), 'k');
  const restarted = channelFor(feishu, {}, { state: host.state });
  restarted.run();
  await restarted.becomes('down');
  const reply = await restarted.hears('why?', { chat: GROUP, replyTo: feishu.messages[0] });
  expect(reply).toMatchObject({ address: address(GROUP), quote: { text: '[Card]\nIt is a_b.' } });
});

test('a mention in reply to a file brings that file, and a quote that cannot be read is said to be', async () => {
  const { feishu, hears, channel, signal } = await connected();
  const replyTo = feishu.say('', { chat: GROUP, file });
  const { quote } = await hears('sum it', { ...IN_GROUP, replyTo });
  expect(feishu.calls.join()).not.toContain('resources');
  expect(quote.attachments).toMatchObject([{ kind: 'file', name: 'a.csv' }]);
  expect(await channel.download(quote.attachments[0], signal)).toEqual(file.data);

  feishu.failNext(/GET \/im/, 230027);
  expect((await hears('again', { ...IN_GROUP, replyTo })).quote.text).toContain('is not available');
});

test('a thread has an address of its own, which its replies and presses keep, and brings its first message once', async () => {
  const { feishu, hears, channel, events } = await connected();
  const thread = feishu.say('', { chat: GROUP, file });
  const first = await hears('look', { ...IN_GROUP, thread });
  expect(first).toMatchObject({ address: address(GROUP, thread.id), quote: { attachments: [{ name: 'a.csv' }] } });
  expect((await hears('more', { ...IN_GROUP, thread })).quote).toBeUndefined();
  const topic = await hears('new topic', { ...IN_GROUP, topic: true });
  expect(topic.address.thread).toBe(topic.id);

  await channel.send(first.address, text('Sure?', { buttons: [[{ label: 'Yes', command: '/y' }]] }), 'k');
  expect(feishu.messages).toMatchObject([{ chat: GROUP, thread: thread.id }]);
  feishu.press(feishu.messages[0], 'Yes', { from: 'ou_mia' });
  await acked(feishu.say('sync').delivery);
  expect(events.find(({ kind }) => kind === 'press')).toMatchObject({
    address: first.address,
    direct: false,
    sender: { id: 'ou_mia' },
  });
});

test('a rich post keeps its words, links, code and pictures', async () => {
  const { feishu, hears, channel, signal } = await connected();
  const content = [
    [
      { tag: 'at', user_id: '@_user_1' },
      { tag: 'text', text: 'See ' },
      { tag: 'a', text: 'this', href: 'https://example.com' },
    ],
    [{ tag: 'code_block', language: 'SH', text: 'ls\n' }],
    [{ tag: 'img', image_key: feishu.store(file.data) }],
  ];
  const post = await hears('', { ...IN_GROUP, type: 'post', content: { title: 'Bug', content } });
  expect(post.text).toBe('Bug\nSee this (https://example.com)\n```sh\nls\n```');
  expect(await channel.download(post.attachments[0], signal)).toEqual(file.data);
});

test('voice and video are attachments, and other kinds are named without posing as typed words', async () => {
  const { hears } = await connected();
  const kind = (type, content) => hears('', { type, content });
  expect((await kind('audio', { file_key: 'k' })).attachments).toMatchObject([{ kind: 'voice' }]);
  expect((await kind('media', { file_key: 'k', image_key: 'i', file_name: 'v.mp4' })).attachments).toMatchObject([
    { name: 'v.mp4' },
  ]);
  expect(await kind('sticker', { file_key: 'k' })).toMatchObject({
    text: expect.stringContaining('sticker'),
    attachments: [],
  });
  expect((await kind('interactive', { elements: [[{ tag: 'text', text: 'yes' }]] })).text).toBe('[Card]\nyes');
});

test('an oversized file is refused for good', async () => {
  const { hears, channel, signal } = await connected();
  const { attachments } = await hears('', { file: { name: 'big', data: Buffer.alloc(51 * 1024 * 1024) } });
  await expect(channel.download(attachments[0], signal)).rejects.toMatchObject({
    failure: 'permanent',
    message: expect.stringContaining('over the limit'),
  });
});
