import { expect, test } from 'vitest';
import { startProxy } from '../../fakes/proxy.ts';
import { FakeQq } from '../../fakes/qq.ts';
import { eventually, listen, replyJson, sleep } from '../../support/util.ts';
import { connected, direct, restarted, running } from './support.ts';

const [IDENTIFY, RESUME] = [2, 6];
const startsAgain = ({ socket }) => eventually('another start', () => socket.starts.length > 1 && socket.connections);

test('an event that could not be stored comes again, and so does one sent while the channel was stopped', async () => {
  const stored = [];
  let failures = 1;
  const receive = async ([event]) => {
    if (failures-- > 0) throw new Error('The disk is full.');
    stored.push(event.text);
  };
  const bot = await connected({}, undefined, { receive });
  bot.qq.say('one');
  await eventually('the replay', () => stored.length);
  await bot.stop();
  bot.qq.say('two');
  const again = await restarted(bot);

  expect([stored, again.events.map(({ text }) => text)]).toEqual([['one'], ['two']]);
  expect(bot.qq.socket.starts).toEqual([IDENTIFY, RESUME, RESUME]);
});

test.each([
  [4009, RESUME],
  [1001, RESUME],
  [4006, IDENTIFY],
  [4007, IDENTIFY],
  [4900, IDENTIFY],
  [4913, IDENTIFY],
])('after close code %i it starts again with op %i', async (code, op) => {
  const { qq, hears } = await connected();
  qq.socket.drop(code);
  await startsAgain(qq);
  await hears('still here');
  expect(qq.socket.starts).toEqual([IDENTIFY, op]);
  expect(qq.callsTo('/gateway')).toHaveLength(1);
});

test('a token that the socket refuses is replaced', async () => {
  const { qq } = await connected();
  qq.expireToken();
  qq.socket.drop(4004);
  await startsAgain(qq);
  expect(qq.socket.starts).toEqual([IDENTIFY, RESUME]);
});

test('codes that a quick reconnection cannot cure are explained, and none is made', async () => {
  const advice = { 4008: /wait a minute/, 4014: /Allow them/, 4914: /sandbox/, 4915: /banned/ };
  const check = async (code) => {
    const { qq, becomes } = await connected();
    qq.socket.drop(code);
    expect((await becomes('down')).reason.en).toMatch(advice[code] ?? /Update Nodgate/);
    await sleep(400);
    expect(qq.socket.starts).toEqual([IDENTIFY]);
  };
  await Promise.all([4001, 4002, 4008, 4010, 4011, 4012, 4013, 4014, 4914, 4915].map(check));
});

test('a request to reconnect is routine, and an invalid session is forgotten', async () => {
  const bot = await connected();
  const { qq, health, becomes } = bot;
  qq.socket.raw('{"op":7}');
  await startsAgain(qq);
  await becomes('up');
  expect(health.map(({ state }) => state)).toEqual(['connecting', 'up', 'connecting', 'up']);

  qq.socket.raw('{"op":9,"d":false}');
  await becomes('down');
  await restarted(bot);
  expect(qq.socket.starts).toEqual([IDENTIFY, RESUME, IDENTIFY]);
});

test('a quiet link is left alone, and one that stops answering is reported and replaced', async () => {
  const qq = await FakeQq.start();
  qq.socket.heartbeatMs = 150;
  const { becomes } = await connected({}, qq);
  await eventually('several beats', () => qq.socket.frames.length > 5);
  expect(qq.socket.frames.at(-1)).toEqual({ op: 1, d: 1 });
  expect(qq.socket.starts).toEqual([IDENTIFY]);

  qq.socket.acksHeartbeats = false;
  expect((await becomes('down')).reason.en).toMatch(/silent/);
  qq.socket.acksHeartbeats = true;
  await becomes('up');
  expect(qq.socket.starts).toEqual([IDENTIFY, RESUME]);
});

test('malformed frames and events are logged, and the channel goes on', async () => {
  const { qq, hears, events, warnings } = await connected();
  for (const frame of ['{', 'null', '{"op":"x"}']) qq.socket.raw(frame);
  qq.socket.dispatch({ t: 'C2C_MESSAGE_CREATE', d: { id: 'x', author: {} } });
  qq.socket.dispatch({ t: 'GROUP_AT_MESSAGE_CREATE', d: { id: 'x', author: { member_openid: 'M' } } });
  qq.socket.dispatch({ t: 'INTERACTION_CREATE', d: 7 });
  qq.socket.dispatch({ t: 'FRIEND_ADD', d: {} });
  await hears('fine');
  expect([events.length, warnings.length]).toEqual([1, 6]);
  expect(qq.socket.starts).toEqual([IDENTIFY]);
});

test('a wrong secret is named, also when tokens come from an address of their own', async () => {
  const qq = await FakeQq.start();
  const wrong = running(qq, { secret: 'not-the-secret' });
  expect((await wrong.becomes('down')).reason.en).toMatch(/appId or secret/);

  const issuer = await listen((_request, _body, response) => replyJson(response, 200, { code: 100007 }));
  const elsewhere = running(qq, { tokenRoot: issuer.url });
  expect((await elsewhere.becomes('down')).reason.en).toMatch(/appId or secret/);
  expect(qq.calls).toHaveLength(1);
});

test('a socket address that is not QQ’s never sees the token', async () => {
  const [qq, other] = [await FakeQq.start(), await FakeQq.start()];
  qq.namedRoot = other.url;
  expect((await running(qq).becomes('down')).reason.en).toMatch(/not one of QQ's/);
  expect(other.socket.frames).toEqual([]);
});

test('requests, the socket, downloads and uploads all go through the proxy', async () => {
  const qq = await FakeQq.start();
  const proxy = await startProxy(qq.url);
  // Only the proxy leads from this address to the fake.
  const decoy = await listen((_request, _body, response) => response.writeHead(404).end());
  qq.namedRoot = decoy.url;
  const { channel, hears } = await connected({ apiRoot: decoy.url, proxy: proxy.url }, qq);
  const file = { name: 'a.txt', data: Buffer.from('abc') };
  const { attachments } = await hears('', { attachments: [qq.attach(file)] });
  const data = await channel.download(attachments[0], new AbortController().signal);
  await channel.send(direct, { kind: 'file', name: 'a.txt', data, image: false }, 'k');
  expect(qq.messages[0].file).toMatchObject(file);
});
