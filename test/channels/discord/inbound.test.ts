import { expect, test } from 'vitest';
import { t } from '../../../src/i18n/text.ts';
import { BOT_ROLE, FakeDiscord, OTHER_ROLE, OWNER, STRANGER } from '../../fakes/discord.ts';
import { eventually } from '../../support/util.ts';
import { callsTo, channelFor, connected, owner, text } from './support.ts';

const { signal } = new AbortController();

test('in a server only mentions and replies arrive, and a thread lies under its channel', async () => {
  const { discord, channel, events, event } = await connected();
  const mention = `<@${discord.bot.id}>`;
  const room = discord.room();
  const thread = discord.room(room);
  discord.say('/new', { channel: room });
  discord.say(`${mention} loop`, { channel: room, author: { id: STRANGER, bot: true } });
  discord.say(`${mention} pinned`, { channel: room, type: 6 });
  discord.say(`${mention}，你好`, { channel: room });
  discord.say(`${mention} one`, { channel: thread });
  const referenced_message = { author: discord.bot, content: 'Which?' };
  discord.say('two', { channel: thread, type: 19, referenced_message, mentions: [discord.bot] });
  await event(2);

  const inThread = { channel: 'discord', chat: room.id, thread: thread.id };
  expect(events.map(({ text, address, direct, quote }) => [text, address, direct, quote?.text])).toEqual([
    ['你好', { channel: 'discord', chat: room.id }, false, undefined],
    ['one', inThread, false, undefined],
    ['two', inThread, false, 'Which?'],
  ]);
  expect(callsTo(discord, /^GET \/channels/)).toHaveLength(1);
  await channel.send(inThread, text('Here.'), 'k');
  expect(discord.messages).toMatchObject([{ channel_id: thread.id }]);
});

test('with the message-content intent, a typed command needs no mention', async () => {
  const discord = await FakeDiscord.start();
  discord.gateway.grantsMessageContent = true;
  const { run, event } = channelFor(discord, { messageContent: true });
  await run();
  const channel = discord.room();
  for (const words of ['chatter', '/other', '/new']) discord.say(words, { channel });
  expect((await event()).text).toBe('/new');
});

test('forwarded words are only a quote, and pastes, stickers and voice are named', async () => {
  const { discord, events, event } = await connected();
  const data = Buffer.from('x');
  discord.say('', { message_snapshots: [{ message: { content: 'yes' } }] });
  discord.say('', { file: { name: 'message.txt', data } });
  discord.say('', { sticker_items: [{ name: 'Wave' }] });
  discord.say('', { file: { name: 'voice-message.ogg', data }, flags: 8192 });
  discord.say('看', { file: { name: '截图.png', data, type: 'image/png' } });
  await event(4);

  expect(events).toMatchObject([
    { text: '', quote: { text: 'yes' }, address: owner, direct: true, sender: { id: OWNER } },
    { text: expect.stringContaining('Read that as the message'), attachments: [{ name: 'message.txt' }] },
    { text: '[Sticker Wave]' },
    { attachments: [{ kind: 'voice' }] },
    { text: '看', attachments: [{ kind: 'image', name: '截图.png' }] },
  ]);
  expect(callsTo(discord, /attachments/)).toEqual([]);
});

test("an oversized file, and one that is not at Discord's address, are refused", async () => {
  const { discord, channel, event } = await connected();
  discord.say('', { file: { name: 'big.bin', data: Buffer.from('x') } });
  const [attachment] = (await event()).attachments;
  discord.fault(/attachments/, (response) => response.writeHead(200, { 'content-length': 2 ** 30 }).write('x'));
  await expect(channel.download(attachment, signal)).rejects.toThrow('over the limit of 50 MB');

  const other = await FakeDiscord.start();
  await expect(channel.download({ ...attachment, ref: other.url }, signal)).rejects.toThrow('not one of');
  expect(other.calls).toEqual([]);
});

test('malformed frames and events are logged, and the channel goes on', async () => {
  const { discord, event, warnings, health } = await connected();
  for (const frame of ['{', 'null', Buffer.from([255]), '{"op":10}', '{"op":0}']) discord.gateway.raw(frame);
  discord.gateway.dispatch('MESSAGE_CREATE', () => ({ id: '../1' }));
  discord.gateway.dispatch('INTERACTION_CREATE', () => null);
  discord.say('hello');

  expect((await event()).text).toBe('hello');
  expect(warnings).toHaveLength(7);
  expect(health.map(({ state }) => state)).toEqual(['connecting', 'up']);
});

test('a press is answered once, and its toast is for the presser alone', async () => {
  const { discord, channel, event } = await connected();
  await channel.send({ ...owner, chat: discord.room().id }, text('Card'), 'k');
  const [card] = discord.messages;
  const refused = discord.press(card, '/approve k3', { from: STRANGER });
  const taken = discord.press(card, '/approve k3');
  expect(await event()).toMatchObject({ command: '/approve k3', messageId: card.id, sender: { id: STRANGER } });

  expect(await channel.acknowledge(await event(0), { toast: 'Not *you*.' })).toBe(true);
  await channel.acknowledge(await event(1), {});
  expect(await channel.acknowledge(await event(1), { toast: 'Again' })).toBe(false);
  expect(refused.toasts).toMatchObject([{ text: 'Not *you*.', ephemeral: true }]);
  expect(taken).toMatchObject({ callback: 6, toasts: [] });
});

test('interactions are answered in time while the disk hangs, and a late toast follows', async () => {
  const events = [];
  let unblock;
  const blocked = new Promise((resolve) => {
    unblock = resolve;
  });
  const { discord, channel } = await connected({}, { receive: (batch) => blocked.then(() => events.push(...batch)) });
  const press = discord.press(discord.say('hi'), '/deny k3');
  const all = [press, discord.command('new'), discord.interact(3, { unknown: true })];
  await eventually('the callbacks', () => all.every(({ callback }) => callback)).finally(unblock);

  await eventually('the press', () => events[1]);
  expect(await channel.acknowledge(events[1], { toast: 'Expired.' })).toBe(true);
  expect(press.toasts).toMatchObject([{ text: 'Expired.', ephemeral: true }]);
});

test('a slash command arrives as if typed, and is echoed to its sender', async () => {
  const { discord, event } = await connected();
  const command = discord.command('model', 'opus', { locale: 'zh-CN' });
  expect(await event()).toMatchObject({ text: '/model opus', address: owner, sender: { language: 'zh-CN' } });
  await eventually('the echo', () => command.callback);
  expect(command.toasts).toMatchObject([{ text: '/model opus', ephemeral: true }]);
});

test('slash commands are registered in both languages, and again only when they change', async () => {
  const { discord, host, stop } = await connected();
  await eventually('the menu to be noted', () => host.state.has('menu'));
  expect(discord.commands).toMatchObject([
    { name: 'new', description: 'Start afresh', description_localizations: { 'zh-CN': '开始新会话' }, options: [{}] },
  ]);
  await stop();
  const same = channelFor(discord, {}, { state: host.state });
  await same.run();
  await same.stop();
  const menu = ['Bad Name', 'stop'].map((name) => ({ name, summary: t('x'.repeat(200), '停') }));
  await channelFor(discord, {}, { state: host.state, menu }).run();

  await eventually('the new menu', () => discord.commands[0].name === 'stop');
  expect(callsTo(discord, /^PUT/)).toHaveLength(2);
});

test.each([
  [true, /^Hello$/],
  [false, /mention the bot itself/],
])("a mention of the bot's own role counts, and no other role's (content intent: %s)", async (messageContent, text) => {
  const discord = await FakeDiscord.start();
  discord.gateway.grantsMessageContent = true;
  const { run, event } = channelFor(discord, { messageContent });
  await run();
  const channel = discord.room();
  discord.joinServer();
  discord.say(`<@&${OTHER_ROLE}> Not you`, { channel });
  const { id } = discord.say(`<@&${BOT_ROLE}> Hello`, { channel });
  expect(await event()).toMatchObject({ id, text: expect.stringMatching(text) });
});

test('an edit and a deletion are passed on, and an added preview is not', async () => {
  const { discord, event } = await connected();
  const message = discord.say('Hello');
  discord.edit(message);
  discord.edit(message, 'Goodbye');
  discord.delete(message);
  expect(await event(1)).toMatchObject({ kind: 'amendment', id: message.id, text: 'Goodbye' });
  expect(await event(2)).toEqual({ kind: 'amendment', channel: 'discord', id: message.id });
});
