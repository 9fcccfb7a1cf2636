import { expect, test } from 'vitest';
import { FakeDiscord, OWNER, STRANGER } from '../../fakes/discord.ts';
import { callsTo, channelFor, owner, text } from './support.ts';

const SEND = /^POST .*messages$/;
const start = async () => channelFor(await FakeDiscord.start());
const buttons = (count) => Array.from({ length: count }, (_, n) => [{ label: '选'.repeat(99), command: `/a ${n}` }]);

test('an owner who has never written is reached, and their channel is remembered across a restart', async () => {
  const { discord, channel, host } = await start();
  const { moment } = await channel.send(owner, text('one'), 'k1');
  await channelFor(discord, {}, { state: host.state }).channel.send(owner, text('two'), 'k2');

  expect(discord.messages.map(({ to, text }) => [to, text])).toEqual([
    [OWNER, 'one'],
    [OWNER, 'two'],
  ]);
  expect(callsTo(discord, /@me/)).toHaveLength(1);
  expect(new Date(moment.time).getFullYear()).toBe(new Date().getFullYear());
});

test("an unknown id is found to be a person's or a channel's, and a name is refused", async () => {
  const { discord, channel } = await start();
  const room = discord.room();
  await channel.send({ ...owner, chat: STRANGER }, text('hi'), 'k1');
  await channel.send({ ...owner, chat: room.id }, text('all'), 'k2');

  expect(discord.messages).toMatchObject([{ to: STRANGER }, { channel_id: room.id }]);
  await expect(channel.send({ ...owner, chat: 'alice' }, text('hi'), 'k3')).rejects.toMatchObject({
    failure: 'permanent',
  });
});

test('a preview is silent, shows no links, and can be edited and removed twice', async () => {
  const { discord, channel } = await start();
  await channel.typing(owner);
  const { messageId } = await channel.send(owner, text('a', { silent: true, buttons: buttons(1) }), 'k');
  await channel.edit(owner, messageId, text('a b'));
  expect(discord.messages).toMatchObject([{ text: 'a b', flags: 4096 | 4, buttons: [] }]);

  await channel.remove(owner, messageId);
  await channel.remove(owner, messageId);
  expect(discord.messages).toEqual([]);
  expect(discord.refusals.splice(0)).toEqual([expect.stringContaining('Unknown Message')]);
});

test('a send whose answer was lost fails, and its retry makes no second message', async () => {
  const { discord, channel } = await start();
  const key = 'a-key-that-is-far-longer-than-a-nonce-1';
  discord.fault(SEND, (response) => response.destroy(), { taken: true });
  await expect(channel.send(owner, text('once'), key)).rejects.toMatchObject({ failure: 'retry' });
  const { messageId } = await channel.send(owner, text('once'), key);
  await channel.send(owner, text('next'), `${key}0`);

  expect(discord.messages).toMatchObject([{ id: messageId, text: 'once' }, { text: 'next' }]);
});

test('a rate limit goes to the core with its wait, and Discord is left alone until then', async () => {
  const { discord, channel } = await start();
  const headers = { 'retry-after': '600', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset-after': '600' };
  discord.refuse(SEND, 429, { retry_after: 600 }, headers);
  for (const key of ['k1', 'k2']) {
    const error = await channel.send(owner, text('hi'), key).catch((error) => error);
    expect(error.failure).toBe('retry');
    expect(error.retryAfterMs).toBeGreaterThan(500_000);
  }
  expect(callsTo(discord, SEND)).toHaveLength(1);
});

test.each([
  [502, {}, 'retry', /not available/],
  [401, { code: 0 }, 'sign-in', /bot token/],
  [403, { code: 50007 }, 'hold', /direct messages/],
  [403, { code: 50278 }, 'hold', /share a server/],
  [403, { code: 50013 }, 'permanent', /permission/],
  [404, { code: 10003, message: 'Unknown Channel' }, 'permanent', /Unknown Channel/],
  [400, { code: 50035, message: 'Invalid Form Body' }, 'format', /Invalid Form/],
  [413, { code: 40005 }, 'permanent', /too large/],
  [403, { blocked: true }, 'retry', /did not come from Discord/],
  [403, 'blocked', 'retry', /did not come from Discord/],
  [302, {}, 'retry', /did not come from Discord/],
  [200, { welcome: true }, 'retry', /did not come from Discord/],
])('HTTP %i with %j is a failure of the kind %s, tried once, and the next send works', async (...row) => {
  const [status, body, failure, reason] = row;
  const { discord, channel } = await start();
  discord.refuse(SEND, status, body);
  await expect(channel.send(owner, text('hi'), 'k')).rejects.toMatchObject({
    failure,
    message: expect.stringMatching(reason),
  });
  expect(callsTo(discord, SEND)).toHaveLength(1);
  await channel.send(owner, text('hi'), 'k');
  expect(discord.messages).toHaveLength(1);
});

test("buttons are fitted to Discord's grid, and too many ask for the typed form", async () => {
  const { discord, channel } = await start();
  await channel.send(owner, text('Pick', { buttons: buttons(7) }), 'k1');
  expect(discord.messages[0].buttons.map(({ custom_id }) => custom_id)).toEqual(
    buttons(7).map(([{ command }]) => command),
  );
  await expect(channel.send(owner, text('Pick', { buttons: buttons(26) }), 'k2')).rejects.toMatchObject({
    failure: 'format',
  });
});

test('a file keeps its bytes, and its name loses what could disguise it', async () => {
  const { discord, channel } = await start();
  const data = Buffer.from([0, 255, 13, 10]);
  await channel.send(owner, { kind: 'file', name: '报表"\r\n\u202egpj.exe', data, image: false }, 'k');
  expect(discord.messages[0].file).toEqual({ name: '报表____gpj.exe', data });
});
