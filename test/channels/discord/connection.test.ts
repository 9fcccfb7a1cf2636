import { expect, onTestFinished, test, vi } from 'vitest';
import { FakeDiscord } from '../../fakes/discord.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { eventually, sleep } from '../../support/util.ts';
import { callsTo, channelFor, connected, owner, text } from './support.ts';

const texts = (events) => events.map(({ text }) => text);

test('a restart resumes the session, and gets what was said in a server meanwhile', async () => {
  const { discord, host, stop } = await connected();
  await stop();
  discord.say(`<@${discord.bot.id}> missed`, { channel: discord.room() });
  const { run, events } = channelFor(discord, {}, { state: host.state });
  await run();

  expect(texts(events)).toEqual(['missed']);
  expect(discord.gateway.identifies).toMatchObject([{ intents: 4609 }]);
  expect([...host.state.values()].join()).not.toContain(discord.token);
});

test('once the session has expired, direct messages are fetched in order, even if that fails at first', async () => {
  const { discord, host, event, stop } = await connected();
  discord.say('before');
  await event();
  await stop();
  discord.gateway.expireSessions();
  const missed = Array.from({ length: 120 }, (_, index) => discord.say(`missed ${index}`).content);
  discord.refuse(/^GET .*messages$/, 503, {});
  const { run, events } = channelFor(discord, {}, { state: host.state });
  await run();

  expect(texts(events)).toEqual(missed);
  expect(discord.gateway.identifies).toHaveLength(2);
});

test('an event that could not be stored is replayed, ahead of those that followed it', async () => {
  const events = [];
  const receive = vi.fn(async (batch) => events.push(...batch)).mockRejectedValueOnce(new Error('disk full'));
  const { discord, health } = await connected({}, { receive });
  discord.say('one');
  discord.say('two');
  await eventually('both', () => events.length === 2);

  expect(texts(events)).toEqual(['one', 'two']);
  expect(health).toContainEqual({ state: 'down', reason: { en: 'disk full', zh: 'disk full' } });
});

test('a quiet link is left alone, and a dead one is reported and replaced', async () => {
  const discord = await FakeDiscord.start();
  const { gateway } = discord;
  gateway.heartbeatMs = 150;
  const { run, becomes, event } = channelFor(discord);
  await run();
  await eventually('some heartbeats', () => gateway.heartbeats > 3);
  expect(gateway.resumes).toBe(0);

  gateway.mute = true;
  discord.say('in the dark');
  expect((await becomes('down')).reason.en).toContain('gone silent');
  gateway.mute = false;
  expect((await event()).text).toBe('in the dark');
});

test.each([
  ['a request to reconnect', (gateway) => gateway.raw('{"op":7,"d":null}'), { resumes: 1, identifies: [{}] }],
  ['a timed-out session', (gateway) => gateway.drop(4009), { resumes: 0, identifies: [{}, {}] }],
])('after %s there is one connection again', async (_, disturb, outcome) => {
  const { discord, health } = await connected();
  disturb(discord.gateway);
  await eventually('the second link', () => health.filter(({ state }) => state === 'up').length === 2);
  expect(discord.gateway).toMatchObject({ ...outcome, ready: 1 });
});

test('final close codes are reported with their cure, and not tried again', async () => {
  const [revoked, unsharded] = [await connected(), await connected()];
  const greedy = channelFor(await FakeDiscord.start(), { messageContent: true });
  revoked.discord.gateway.drop(4004);
  unsharded.discord.gateway.drop(4011);
  expect((await greedy.run('down')).reason.en).toContain('Message Content Intent');
  expect((await revoked.becomes('down')).reason.en).toContain('bot token');
  expect((await unsharded.becomes('down')).reason.en).toContain('4011');

  await sleep(400);
  for (const { discord } of [revoked, unsharded, greedy]) expect(discord.gateway.identifies).toHaveLength(1);
});

test('a wrong token is reported before any socket is opened', async () => {
  const discord = await FakeDiscord.start();
  expect((await channelFor(discord, { token: 'wrong' }).run('down')).reason.en).toContain('bot token');
  expect(discord.refusals.splice(0)).toEqual(['GET /gateway/bot: 401: Unauthorized']);
  expect(discord.gateway.identifies).toEqual([]);
});

test('a restart loop runs out of identifies long before Discord would reset the token', async () => {
  const discord = await FakeDiscord.start();
  const state = new Map();
  for (let starts = 0; starts < 20; starts++) {
    const { run, stop } = channelFor(discord, {}, { state });
    await run();
    await stop();
    state.delete('session');
  }
  expect((await channelFor(discord, {}, { state }).run('down')).reason.en).toContain('too often');
  expect(discord.gateway.identifies).toHaveLength(20);
});

test("Discord's own count of identifies is respected too", async () => {
  const discord = await FakeDiscord.start();
  discord.startLimit.remaining = 50;
  expect((await channelFor(discord).run('down')).reason.en).toContain('too often');
  expect(discord.gateway.identifies).toEqual([]);
});

test("the token is not sent to a socket that is not Discord's", async () => {
  const [discord, other] = [await FakeDiscord.start(), await FakeDiscord.start()];
  discord.root = other.url;
  expect((await channelFor(discord).run('down')).reason.en).toContain('not one of Discord');
  expect(other.gateway.identifies).toEqual([]);
});

test('requests, the socket and downloads all take the proxy, unless NO_PROXY exempts them', async () => {
  // Only the proxy leads to the real fake: whatever goes direct reaches the decoy.
  const [discord, decoy] = [await FakeDiscord.start(), await FakeDiscord.start()];
  const proxy = await startProxy(discord.url);
  discord.root = decoy.url;
  vi.stubEnv('no_proxy', 'other.example');
  onTestFinished(() => vi.unstubAllEnvs());
  const { channel, run, event } = channelFor(discord, { apiRoot: `${decoy.url}/api`, proxy: proxy.url });
  await run();
  const data = Buffer.from('内容');
  discord.say('', { file: { name: 'a.txt', data } });
  expect(await channel.download((await event()).attachments[0], new AbortController().signal)).toEqual(data);
  await channel.send(owner, { kind: 'file', name: 'b.txt', data, image: false }, 'k1');

  expect(discord.messages).toMatchObject([{ file: { name: 'b.txt', data } }]);
  expect([decoy.calls, decoy.gateway.identifies]).toEqual([[], []]);
  expect(proxy.tunnels.length).toBeGreaterThanOrEqual(2);

  const tunnels = proxy.tunnels.length;
  vi.stubEnv('no_proxy', '127.0.0.1');
  const direct = channelFor(decoy, { proxy: proxy.url });
  await direct.run();
  await direct.channel.send(owner, text('hi'), 'k2');
  expect(callsTo(decoy, /^POST .*messages$/)).toHaveLength(1);
  expect(proxy.tunnels).toHaveLength(tunnels);
});
