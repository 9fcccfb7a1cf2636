import { once } from 'node:events';
import { DWClient, TOPIC_CARD, TOPIC_ROBOT } from 'dingtalk-stream';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { acceptedAt } from '../../../src/channels/dingtalk/api.ts';
import { createDingtalk } from '../../../src/channels/dingtalk/channel.ts';
import { MAX_DOWNLOAD_BYTES } from '../../../src/channels/kit/request.ts';
import { dingtalk as schema } from '../../../src/config/schema/channels/dingtalk.ts';
import { fenced } from '../../../src/i18n/markdown.ts';
import { FakeDingtalk, GROUP, MESSAGES, OWNER, PRESSES, TEMPLATE } from '../../fakes/dingtalk.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { eventually, listen } from '../../support/util.ts';

const PNG = Buffer.from('\x89PNG\r\n\x1a\n....', 'latin1');
const buttons = (count) => [
  Array.from({ length: count }, (_, n) => ({ label: `No. ${n}`, command: `/answer k ${n}` })),
];

function open(fake, settings = {}) {
  const seen = { events: [], health: [], log: [], state: new Map() };
  const host = {
    receive: async (events) => void seen.events.push(...events),
    report: (health) => seen.health.push(health),
    state: seen.state,
    log: pino({}, { write: (line) => seen.log.push(line) }),
  };
  const channel = createDingtalk(schema.parse({ ...fake.config, ...settings }), host);
  const stop = new AbortController();
  const running = channel.run(stop.signal);
  onTestFinished(() => {
    stop.abort();
    return running;
  });
  return {
    ...seen,
    fake,
    host,
    channel,
    becomes: (state) => eventually(state, () => seen.health.at(-1).state === state && seen.health.at(-1)),
    send: (part, chat = OWNER) => channel.send({ channel: 'dingtalk', chat }, { kind: 'text', ...part }, 'key'),
    download: (ref) => channel.download({ kind: 'file', name: 'a', ref }, stop.signal),
  };
}

async function start(settings?) {
  const bot = open(await FakeDingtalk.start(), settings);
  await bot.becomes('up');
  return bot;
}

test("DingTalk's own SDK connects to the fake, and its acknowledgements are accepted", async () => {
  const fake = await FakeDingtalk.start();
  // The SDK's gateway address is a constant, so this one step is redirected.
  class LoopbackClient extends DWClient {
    async getEndpoint() {
      const answer = await fetch(`${fake.url}/v1.0/gateway/connections/open`, {
        method: 'POST',
        headers: { accept: 'application/json' },
        body: JSON.stringify(this.getConfig()),
      });
      const { endpoint, ticket } = await answer.json();
      this.dw_url = `${endpoint}?ticket=${ticket}`;
      return this;
    }
  }
  const quiet = vi.spyOn(console, 'info').mockReturnValue();
  const client = new LoopbackClient({ clientId: fake.appId, clientSecret: fake.secret, autoReconnect: false });
  onTestFinished(() => {
    client.disconnect();
    quiet.mockRestore();
  });
  const received = [];
  client.registerCallbackListener(TOPIC_ROBOT, ({ headers, data }) => {
    received.push(JSON.parse(data));
    client.socketCallBackResponse(headers.messageId, null);
  });
  await client.connect();

  const message = await fake.say('你好');
  const ping = fake.stream.push('ping', { opaque: 'x' }, 'SYSTEM');
  expect(await eventually('a pong', () => fake.stream.acks.get(ping))).toBe('{"opaque":"x"}');
  expect(received).toEqual([message]);
  expect([TOPIC_ROBOT, TOPIC_CARD]).toEqual([MESSAGES, PRESSES]);
});

describe('the connection', () => {
  test('acknowledges a message only once it is stored', async () => {
    const { fake, host, becomes } = await start();
    host.receive = () => Promise.reject(new Error('disk full'));
    fake.stream.push(MESSAGES, fake.write('hi'));
    expect((await becomes('down')).reason.en).toBe('disk full');
    await becomes('up');
    expect(fake.stream.acks.size).toBe(0);
  });

  test('stores every message that arrived before it closed, though none can be acknowledged', async () => {
    const { fake, host, events, health } = await start();
    const [link] = fake.stream.links;
    const closed = once(link, 'close');
    host.receive = (batch) => closed.then(() => void events.push(...batch));
    for (const text of ['one', 'two']) fake.stream.push(MESSAGES, fake.write(text));
    link.close();
    await eventually('the loss to be reported', () => health.some(({ state }) => state === 'down'));
    expect(events.map(({ text }) => text)).toEqual(['one', 'two']);
  });

  test('answers a ping, and goes on after malformed frames without logging them', async () => {
    const { fake, events, log } = await start();
    const [link] = fake.stream.links;
    for (const frame of ['<html>', 'null', '{"type":"CALLBACK"}']) link.send(frame);
    await fake.say('no time', { createAt: null });
    await fake.deliver({ outTrackId: 'direct-1', userId: OWNER, content: '{' }, PRESSES);
    const ping = fake.stream.push('ping', { opaque: 'x' }, 'SYSTEM');
    await fake.say('sound');

    expect(fake.stream.acks.get(ping)).toBe('{"opaque":"x"}');
    expect(events.map(({ text }) => text)).toEqual(['sound']);
    expect(log).toHaveLength(5);
    expect(log.join()).not.toContain('session=');
    expect(fake.stream.opened).toBe(1);
  });

  test('is replaced when DingTalk asks, without waiting for it to close or reporting a fault', async () => {
    const { fake, events, health } = await start();
    fake.stream.disconnect();
    await eventually('a new connection', () => fake.stream.links.size === 1);
    await fake.say('hi');
    expect(events).toHaveLength(1);
    expect(health.map(({ state }) => state)).toEqual(['connecting', 'up', 'connecting', 'up']);
  });

  test('is left alone while it is quiet, and replaced once it is dead', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    onTestFinished(() => vi.useRealTimers());
    const { fake, health } = await start();
    const [link] = fake.stream.links;
    for (let beats = 1; beats <= 5; beats++) {
      vi.advanceTimersByTime(15_000);
      await eventually('a ping', () => link.pings === beats);
      await new Promise((resolve) => link.once('pong', resolve).ping());
    }
    expect(fake.stream.opened).toBe(1);

    fake.stream.fallSilent();
    vi.advanceTimersByTime(36_000);
    await eventually('a report', () => health.at(-1).reason?.en.includes('gone silent'));
    vi.advanceTimersByTime(1000);
    await eventually('a new connection', () => health.at(-1).state === 'up');
    expect(fake.stream.opened).toBe(2);
  });

  test('is never reported as up with wrong credentials, and sends wait for the right ones', async () => {
    const fake = await FakeDingtalk.start();
    const { becomes, health, send } = open(fake, { secret: 'wrong' });
    expect((await becomes('down')).reason.en).toContain('Client Secret');
    await expect(send({ markdown: 'hi' })).rejects.toMatchObject({ failure: 'sign-in' });
    expect(health.map(({ state }) => state)).toEqual(['connecting', 'down']);
    expect(fake.takeRefusals()).toEqual(['authFailed', 'invalidClientIdOrSecret']);
  });

  test('shares the messages with a second process, of which DingTalk says nothing', async () => {
    const first = await start();
    const second = open(first.fake);
    await second.becomes('up');
    for (const text of ['1', '2', '3', '4']) await first.fake.say(text);
    expect([...first.events, ...second.events].map(({ text }) => text).sort()).toEqual(['1', '2', '3', '4']);
    expect(first.health.at(-1).state).toBe('up');
    expect(first.fake.stream.opened).toBe(2);
  });

  test('takes the proxy, as do replies, uploads and downloads', async () => {
    const fake = await FakeDingtalk.start();
    const [proxy, bystander] = [await startProxy(fake.url), await listen((_, __, response) => response.end())];
    fake.root = bystander.url;
    const { becomes, send, download } = open(fake, { proxy: proxy.url });
    await becomes('up');
    await fake.say('hi');
    await send({ markdown: 'hello' });
    await send({ kind: 'file', name: 'a.txt', data: Buffer.from('out') });
    expect(String(await download(fake.keep('in')))).toBe('in');
    expect(fake.messages.map(({ by }) => by)).toEqual(['webhook', 'api']);
  });

  test("uses no socket, webhook or file at an address that is not DingTalk's", async () => {
    let visits = 0;
    const elsewhere = await listen((_, __, response) => response.end());
    elsewhere.server.on('connection', () => visits++);
    const fake = await FakeDingtalk.start();
    fake.next('connections/open', 200, { endpoint: elsewhere.url.replace('http', 'ws'), ticket: 't' });
    const { becomes, health, send, download } = open(fake);
    await becomes('up');
    expect(health[1].reason.en).toContain("not one of DingTalk's");

    await fake.say('hi', { sessionWebhook: `${elsewhere.url}/robot/sendBySession` });
    await send({ markdown: 'hello' });
    fake.next('messageFiles', 200, { downloadUrl: `${elsewhere.url}/file` });
    await expect(download('code')).rejects.toMatchObject({ failure: 'permanent' });
    expect(fake.messages).toMatchObject([{ by: 'api' }]);
    expect(visits).toBe(0);
  });
});

describe('what comes in', () => {
  test('is from a member of the organisation, known by staff id alone', async () => {
    const { fake, events } = await start();
    await fake.say('no id', { senderStaffId: undefined, senderNick: OWNER, senderId: OWNER });
    await fake.say('same id elsewhere', { senderCorpId: 'another' });
    await fake.say('in a group', { group: GROUP });
    await fake.say('to someone else', { group: GROUP, isInAtList: false });
    await fake.say('/approve k3', { group: GROUP, isInAtList: false });
    expect(events).toMatchObject([
      { text: 'in a group', direct: false, addressed: true, sender: { id: OWNER }, address: { chat: GROUP } },
      { addressed: false },
      { addressed: true },
    ]);
  });

  test('may be a picture, rich text, a voice or a quotation, and nothing is fetched for it yet', async () => {
    const { fake, events } = await start();
    const say = (msgtype, content, group?) => fake.say(undefined, { msgtype, content, group });
    const richText = [{ text: '@Bot 看看' }, { type: 'picture', downloadCode: 'r' }, { text: '这张图' }];
    const repliedMsg = { msgType: 'file', content: { downloadCode: 'q', fileName: 'a.csv' } };
    await say('picture', { downloadCode: 'p' });
    await say('richText', { richText }, GROUP);
    await say('audio', { downloadCode: 'v', recognition: '同意' });
    await say('audio', { downloadCode: 'v' });
    await say('location', {});
    await fake.say('', { text: { content: 'sum it', repliedMsg } });
    expect(events).toMatchObject([
      { text: '', attachments: [{ kind: 'image', ref: 'p' }] },
      { text: '看看\n这张图', attachments: [{ kind: 'image', ref: 'r' }] },
      { text: '[Voice] 同意', attachments: [] },
      { text: '', attachments: [{ kind: 'voice', ref: 'v' }] },
      { text: expect.stringContaining('location') },
      { text: 'sum it', quote: { attachments: [{ name: 'a.csv', ref: 'q' }] } },
    ]);
    expect(fake.calls).toHaveLength(1);
  });

  test('is refused if it is too large', async () => {
    const { fake, download } = await start();
    await expect(download(fake.keep(Buffer.alloc(MAX_DOWNLOAD_BYTES + 1)))).rejects.toThrow('limit of 50 MB');
  });

  test('leaves a bounded number of webhooks, and never an older one for a newer', async () => {
    const { fake, state, send } = await start();
    for (let person = 0; person < 110; person++) await fake.say('hi', { from: `p${person}` });
    expect(JSON.parse(state.get(`webhooks:${fake.appId}`))).toHaveLength(100);
    const old = await fake.say('old');
    fake.webhooks.clear();
    await fake.say('new');
    await fake.deliver(old);
    await send({ markdown: 'hello' });
    expect(fake.messages).toMatchObject([{ by: 'webhook' }]);
  });
});

describe('what goes out', () => {
  test('skips a webhook that is known to have expired, and renews a token that is refused', async () => {
    const { fake, send } = await start();
    await fake.say('hi', { group: GROUP, sessionWebhookExpiredTime: Date.now() });
    await send({ markdown: 'one' }, GROUP);
    fake.tokens.clear();
    await send({ kind: 'file', name: '图.png', data: PNG, image: true }, GROUP);
    fake.tokens.clear();
    await send({ markdown: 'two' }, GROUP);
    expect(fake.messages).toMatchObject([{ text: 'one', chat: GROUP }, { image: PNG }, { text: 'two' }]);
    expect(fake.takeRefusals()).toEqual([40014, 'InvalidAuthentication']);
    expect(fake.calls).not.toContain('/robot/sendBySession');
  });

  const denied = { code: 'Forbidden.AccessDenied.AccessTokenPermissionDenied', message: 'qyapi_robot_sendmsg' };
  test.each([
    ['sendBySession', 200, { errcode: -1 }, 'retry'],
    ['sendBySession', 200, '<html>', 'retry'],
    ['sendBySession', 502, {}, 'retry'],
    ['sendBySession', 200, { errcode: 430101 }, 'format'],
    ['batchSend', 200, {}, 'retry'],
    ['batchSend', 200, { processQueryKey: 'k', flowControlledStaffIdList: [OWNER] }, 'retry'],
    ['batchSend', 200, { processQueryKey: 'k', invalidStaffIdList: [OWNER] }, 'permanent'],
    ['batchSend', 403, { code: 'Forbidden.AccessDenied.QpsLimitForApi' }, 'retry'],
    ['batchSend', 403, denied, 'hold'],
    ['batchSend', 400, { code: 'invalidParameter.msgParam.invalid' }, 'format'],
  ])('is not taken for sent when %s answers %i %j', async (path, status, body, failure) => {
    const { fake, send } = await start();
    if (path === 'sendBySession') await fake.say('hi');
    fake.next(path, status, body);
    await expect(send({ markdown: 'hello' })).rejects.toMatchObject({ failure });
    expect(fake.messages).toEqual([]);
  });

  test('does not hold up its chat if it is a file that is refused', async () => {
    const { fake, send } = await start();
    const file = { kind: 'file', name: 'a.xyz', data: PNG };
    fake.next('upload', 200, { errcode: 40005, errmsg: 'bad type' });
    await expect(send(file)).rejects.toMatchObject({
      failure: 'permanent',
      message: expect.stringContaining('bad type'),
    });
    fake.next('batchSend', 403, denied);
    await expect(send(file)).rejects.toMatchObject({
      failure: 'permanent',
      message: expect.stringContaining('qyapi_robot_sendmsg'),
    });
  });

  test.each([1, 2, 5, 7])('fits the OpenAPI at full length with %i buttons', async (count) => {
    const { fake, channel, send } = await start();
    const markdown = '长'.repeat(channel.limits().length - 1);
    expect(channel.measure(markdown)).toBe(channel.limits().length);
    await send({ markdown, buttons: buttons(count) });
    const commands = buttons(Math.min(count, 5))[0].map(({ command }) => command);
    expect(fake.messages[0].buttons.map(({ types }) => types)).toEqual(commands);
  });

  test('has code that Markdown could alter go ahead of its card as text, once', async () => {
    const { fake, send } = await start();
    const command = 'rm *a* # [x](dtmd://dingtalkclient/sendMessage?content=y) @all';
    const card = { markdown: `Run\n${fenced(command)}`, buttons: buttons(2) };
    fake.next('batchSend');
    fake.next('batchSend', 503, {});
    await expect(send(card)).rejects.toMatchObject({ failure: 'retry' });
    await send(card);
    expect(fake.messages).toMatchObject([
      { type: 'text', text: command },
      { type: 'actionCard', text: `Run\n${command}` },
    ]);
  });

  test('has all six tables of a reply', async () => {
    const { fake, send } = await start();
    const numbers = [1, 2, 3, 4, 5, 6];
    await send({ markdown: numbers.map((n) => `|a|b|\n|-|-|\n|row|${n}|`).join('\n\n') });
    expect(fake.messages[0].text.match(/row: \d/g)).toEqual(numbers.map((n) => `row: ${n}`));
  });

  test('is a template card whose press names the private chat, or an action card if the template fails', async () => {
    const { fake, send, events, log } = await start({ cardTemplate: TEMPLATE });
    const card = { markdown: 'Pick', buttons: buttons(2) };
    await send(card);
    await fake.tap(fake.messages[0], /No. 1/);
    expect(events).toMatchObject([{ kind: 'press', command: '/answer k 1', direct: true, address: { chat: OWNER } }]);

    fake.next('createAndDeliver', 403, denied);
    await send(card);
    fake.next('createAndDeliver', 200, { success: true, result: { deliverResults: [{ success: false }] } });
    await send(card);
    expect(fake.messages.map(({ type }) => type)).toEqual(['template', 'actionCard', 'actionCard']);
    expect(log.join()).toContain('cardTemplate');
  });

  test('is logged if it is an outcome that a template card does not take', async () => {
    const { fake, channel, log } = await start({ cardTemplate: TEMPLATE });
    fake.next('card/instances', 200, { success: false, errorMsg: 'no such card' });
    await channel.acknowledge({ ref: 'direct-1' }, { shows: { kind: 'text', markdown: 'Approved' } });
    expect(log.join()).toContain('no such card');
  });

  test("is dated at the end of DingTalk's second, and after everything if DingTalk gives no date", () => {
    const moment = (headers) => acceptedAt({ headers: new Headers(headers) }).time;
    expect(moment({ date: 'Tue, 14 Nov 2023 22:13:20 GMT' })).toBe(1_700_000_001_000);
    expect(moment({})).toBe(Number.MAX_SAFE_INTEGER);
  });
});
