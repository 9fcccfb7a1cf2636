import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { eventually } from '../../support/util.ts';
import { connected, OWNER, stopClock, text } from './support.ts';

const progress = (markdown) => text(markdown, { progress: true });
const CARD = text('🔐 **Run a command** · `k3a`\n```\nrm -r *_old\n```\n\n`/approve k3a` · `/deny k3a`', {
  buttons: [
    [
      { label: 'Approve', command: '/approve k3a', style: 'success' },
      { label: 'Deny', command: '/deny k3a', style: 'danger' },
    ],
  ],
});
const SETTLED = text('✅ **Approved** · Run a command · owner\n```\nrm -r *_old\n```');

async function inChat() {
  const bot = await connected();
  await bot.hear('Hello');
  return bot;
}

describe('streams', () => {
  test('the answer takes the place of its preview, and the rest is pushed', async () => {
    const { wecom, channel } = await inChat();
    const { messageId } = await channel.send(OWNER, progress('On'), 'p');
    await channel.edit(OWNER, messageId, progress('One and'));
    expect(wecom.messages).toMatchObject([{ text: 'One and', open: true }]);
    await channel.send(OWNER, text('One and all.'), 'a');
    await channel.send(OWNER, text('Two.'), 'b');
    await channel.remove(OWNER, messageId);
    await channel.send(OWNER, progress('With nothing to answer'), 'q');
    expect(wecom.messages).toMatchObject([{ text: 'One and all.', open: false }, { text: 'Two.' }]);
  });

  test('a preview that is removed is finished', async () => {
    const { wecom, channel } = await inChat();
    await channel.remove(OWNER, (await channel.send(OWNER, progress('Half'), 'p')).messageId);
    expect(wecom.messages).toMatchObject([{ text: 'Half\n…', open: false }]);
  });

  test('one is finished within five minutes, even across a restart, and the late answer is pushed', async () => {
    const pass = stopClock();
    const { wecom, channel: before, restart } = await inChat();
    const { messageId } = await before.send(OWNER, progress('Half'), 'p');
    const { channel } = await restart();
    await pass(299_000);
    expect(wecom.messages[0].open).toBe(false);
    await channel.edit(OWNER, messageId, progress('More'));
    await channel.send(OWNER, text('Done.'), 'a');
    expect(wecom.messages.map((each) => each.text)).toEqual(['Half\n…', 'Done.']);
  });

  test('a rate limit delays the end of a stream, but not for ever', async () => {
    const pass = stopClock();
    const { wecom, channel, hear } = await inChat();
    await channel.send(OWNER, progress('Half'), 'p');
    wecom.failNext(846607);
    await expect(channel.send(OWNER, text('Done.'), 'a')).rejects.toMatchObject({ failure: 'retry' });
    await channel.send(OWNER, text('Done.'), 'a');
    expect(wecom.messages).toMatchObject([{ text: 'Done.', open: false }]);

    await hear('Again');
    await channel.send(OWNER, progress('Half'), 'q');
    for (let times = 0; times < 50; times++) wecom.failNext(846607, ({ body }) => body?.stream);
    await pass(380_000);
    await channel.send(OWNER, text('Late.'), 'b');
    expect(wecom.messages.at(-1).text).toBe('Late.');
  });

  test('one that cannot be reached is given up once it has expired', async () => {
    const pass = stopClock();
    const { wecom, channel, becomes } = await inChat();
    await channel.send(OWNER, progress('Half'), 'p');
    const { progressGapMs } = channel.limits(OWNER);
    wecom.deliver({ msgid: 'm', msgtype: 'event', event: { eventtype: 'disconnected_event' } });
    await becomes('down');
    await pass(380_000);
    expect(channel.limits(OWNER).progressGapMs).toBeGreaterThan(progressGapMs);
  });

  test('the answer is pushed when WeCom says that the stream has expired', async () => {
    const { wecom, channel } = await inChat();
    await channel.send(OWNER, progress('Half'), 'p');
    wecom.failNext(846608);
    await channel.send(OWNER, text('Done.'), 'a');
    expect(wecom.messages.map((each) => each.text)).toEqual(['Half', 'Done.']);
  });
});

describe('cards', () => {
  const isButtons = ({ body }) => body?.msgtype === 'template_card';

  test('the words come first and end the stream, and a retry after a restart does not repeat them', async () => {
    const { wecom, channel: before, restart, hear } = await inChat();
    await before.send(OWNER, progress('Half'), 'p');
    await hear('And this');
    wecom.failNext(-1, isButtons);
    await expect(before.send(OWNER, CARD, 'c')).rejects.toMatchObject({ failure: 'retry' });
    await before.send(OWNER, progress('Waiting'), 'q');
    await (await restart()).channel.send(OWNER, CARD, 'c');
    expect(wecom.messages).toMatchObject([
      { text: expect.stringContaining('rm -r *_old'), open: false },
      { card: { main_title: { title: '🔐 Run a command', desc: 'k3a' } } },
    ]);
  });

  test('a card sent twice under one key shows once', async () => {
    const { wecom, channel } = await inChat();
    const first = await channel.send(OWNER, CARD, 'c');
    expect((await channel.send(OWNER, CARD, 'c')).messageId).toBe(first.messageId);
    expect(wecom.messages).toHaveLength(2);
    expect(wecom.takeRefusals()).toEqual([42014]);
  });

  test('of many buttons, the first five and the last are shown', async () => {
    const { wecom, channel } = await inChat();
    const buttons = [...'12345678'].map((label) => [{ label, command: `/answer k3a ${label}` }]);
    await channel.send(OWNER, text('Which?', { buttons }), 'c');
    expect(wecom.messages[1].card.button_list.map((each) => each.text).join('')).toBe('123458');
  });

  test('a label that WeCom would cut gives way to its short form', async () => {
    const { wecom, channel } = await inChat();
    const buttons = [[{ label: 'Allow this folder', short: 'Allow dir', command: '/always k3a' }]];
    await channel.send(OWNER, text('Read it?', { buttons }), 'c');
    expect(wecom.messages[1].card.button_list).toMatchObject([{ text: 'Allow dir' }]);
  });

  test('one that went without buttons still gets its outcome', async () => {
    const { wecom, channel } = await inChat();
    const { messageId } = await channel.send(OWNER, text(CARD.markdown), 'c');
    await channel.edit(OWNER, messageId, SETTLED);
    expect(wecom.messages.slice(1)).toMatchObject([{ text: expect.stringContaining('Approved') }]);
  });

  test('a toast is for the presser and keeps the buttons, and an outcome is for everyone and shown once', async () => {
    const { wecom, channel, eventOf } = await inChat();
    const { messageId } = await channel.send(OWNER, CARD, 'c');
    const shown = wecom.messages[1];
    const refused = await eventOf(() => wecom.press(shown, /Approve/, { from: 'li' }));
    expect(await channel.acknowledge(refused, { toast: 'Owners only.' })).toBe(true);
    expect(shown.views).toEqual({ li: { ...shown.card, sub_title_text: 'Owners only.' } });

    const press = await eventOf(() => wecom.press(shown, /Approve/));
    expect(press).toMatchObject({ command: '/approve k3a', messageId, sender: { id: 'owner' } });
    await Promise.all([channel.edit(OWNER, messageId, SETTLED), channel.acknowledge(press, { shows: SETTLED })]);
    expect(shown.card.button_list).toMatchObject([{ text: '✅ Approved', key: 'settled' }]);
    expect(wecom.messages).toHaveLength(2);
  });

  test('after five seconds a press is left unanswered, and the outcome comes as a message', async () => {
    const pass = stopClock();
    const { wecom, channel, eventOf } = await inChat();
    const { messageId } = await channel.send(OWNER, CARD, 'c');
    const press = await eventOf(() => wecom.press(wecom.messages[1], /Approve/));
    await pass(5001);
    expect(await channel.acknowledge(press, { shows: SETTLED, toast: 'Settled.' })).toBe(false);
    await channel.edit(OWNER, messageId, SETTLED);
    await channel.edit(OWNER, messageId, SETTLED);
    expect(wecom.messages.slice(2)).toMatchObject([{ text: expect.stringContaining('Approved') }]);
  });
});

test('a large file goes in chunks, a PNG as an image and a GIF as a file', async () => {
  const { wecom, channel } = await inChat();
  const files = [randomBytes(700_000), Buffer.from('\x89PNG\r\n\x1a\n…', 'latin1'), Buffer.from('GIF89a…')];
  for (const [index, data] of files.entries()) {
    await channel.send(OWNER, { kind: 'file', name: `f${index}`, data, image: index > 0 }, `k${index}`);
  }
  expect(wecom.messages.map(({ file }) => file.type)).toEqual(['file', 'image', 'file']);
  expect(wecom.messages[0].file.data.equals(files[0])).toBe(true);
});

test('a chat that never wrote is tried for a minute and then held, and an unknown one fails', async () => {
  const { wecom, channel, hear } = await connected();
  const attempt = (address = OWNER) => channel.send(address, text('Hi'), 'k').catch((error) => error);
  expect([await attempt(), await attempt(), await attempt()]).toMatchObject([
    { failure: 'retry', retryAfterMs: 30_000 },
    { failure: 'retry', retryAfterMs: 30_000 },
    { failure: 'hold' },
  ]);
  expect(await attempt({ channel: 'wecom', chat: 'wrGone' })).toMatchObject({ failure: 'permanent' });
  expect(wecom.takeRefusals()).toEqual([846607, 846607, 846607, 93006]);
  await hear('Hello');
  expect(await attempt()).toHaveProperty('messageId');
});

test('a link that WeCom no longer counts as subscribed is made again', async () => {
  const { wecom, channel, health } = await inChat();
  wecom.failNext(846609);
  await expect(channel.send(OWNER, text('Hi'), 'k')).rejects.toMatchObject({ failure: 'retry' });
  await eventually('a new link', () => health.length === 4);
  expect(health.map(({ state }) => state)).toEqual(['connecting', 'up', 'down', 'up']);
});

test('an hour at the declared pace stays within both of the limits', async () => {
  const pass = stopClock();
  const { wecom, channel } = await inChat();
  for (let minute = 0; minute < 61; minute++) {
    const { sends, perMs } = channel.limits(OWNER).pace;
    for (let sent = 0; sent < sends; sent++) await channel.send(OWNER, text('Hi'), `${minute}-${sent}`);
    await pass(perMs);
  }
  expect(wecom.takeRefusals()).toEqual([]);
  expect(wecom.messages.length).toBeGreaterThan(900);
});
