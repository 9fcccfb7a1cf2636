import { once } from 'node:events';
import { pino } from 'pino';
import { renderUnicodeCompact } from 'uqr';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createWechaty } from '../../../src/channels/wechat/wechaty/channel.ts';
import { wechat as schema } from '../../../src/config/schema/channels/wechat.ts';
import { reservedPort } from '../../support/ports.ts';
import { eventually, scratchFolder, silentLog } from '../../support/util.ts';
import {
  FakeWechat,
  installWechaty,
  KIND,
  OFFICIAL,
  OWNER,
  PUPPET,
  ROOM,
  SELF,
  skipWithoutWechaty,
} from './wechaty-support.ts';

const RULE = '- - - - - - - - - - - - - - -';
const AT = '@小助手 (bot)\u2005';
const to = (chat) => ({ channel: 'wechat', chat });
const text = (markdown) => ({ kind: 'text', markdown });

/** The real channel, running on a host that records what it is given. */
async function running(wechat) {
  const [events, health, logged, announced, home] = [[], [], [], [], scratchFolder()];
  await installWechaty(home);
  const channel = await createWechaty(schema.parse(wechat.config), {
    home,
    receive: async (batch) => void events.push(...batch),
    announce: ({ en }) => announced.push(en),
    report: (state) => health.push(state),
    log: pino({}, { write: (line) => logged.push(line) }),
  });
  const controller = new AbortController();
  const ended = channel.run(controller.signal);
  const stop = () => {
    controller.abort();
    return ended;
  };
  onTestFinished(stop);
  return {
    channel,
    health,
    logged,
    announced,
    stop,
    up: () => eventually('the login', () => health.at(-1)?.state === 'up' && wechat.ready.size > 0),
    down: (words) => eventually(`down: ${words}`, () => health.at(-1)?.reason?.en.includes(words)),
    /** The events since the last call. A closing message shows that all before it has been read. */
    async heard() {
      const { id } = wechat.say('The end.');
      await eventually('the closing message', () => events.some((event) => event.id === id));
      return events.splice(0).filter((event) => event.id !== id);
    },
  };
}

async function loggedIn() {
  const wechat = await FakeWechat.start();
  const bot = await running(wechat);
  await bot.up();
  return { wechat, ...bot };
}

test.each([
  [{}, 'wechaty needs a puppet'],
  [{ puppet: PUPPET }, `Run: nodgate add wechaty ${PUPPET}`],
  [{ puppet: PUPPET, proxy: 'http://127.0.0.1:9' }, 'Remove channels.wechat.proxy'],
])('with %j it does not open, and says: %s', async (settings, advice) => {
  const config = schema.parse({ backend: 'wechaty', ...settings });
  await expect(createWechaty(config, { home: scratchFolder(), log: silentLog })).rejects.toThrow(advice);
});

describe('on the mock puppet', () => {
  skipWithoutWechaty();

  test('a package that is no puppet is named', async () => {
    const home = scratchFolder();
    await installWechaty(home);
    const config = schema.parse({ backend: 'wechaty', puppet: 'file-box' });
    await expect(createWechaty(config, { home, log: silentLog })).rejects.toThrow('file-box is not a wechaty puppet');
  });

  test('it is down until the code is scanned and again after a logout, and sends nothing meanwhile', async () => {
    const wechat = await FakeWechat.start();
    wechat.remembersLogin = false;
    const { channel, health, announced, up, down, stop } = await running(wechat);
    const refused = () =>
      expect(channel.send(to(OWNER), text('Hi'), 'k')).rejects.toMatchObject({ failure: 'sign-in' });
    await eventually('the puppet to connect', () => wechat.links.size);
    expect(health).toEqual([{ state: 'connecting' }]);

    const qrcode = 'https://login.test/l/abc';
    for (const status of [2, 2]) wechat.tell({ op: 'scan', qrcode, status });
    await down('Scan the code on');
    wechat.tell({ op: 'scan', qrcode, status: 3 });
    await down('Confirm the login');
    const drawn = renderUnicodeCompact(qrcode, { border: 2 });
    expect(announced).toEqual([drawn]);
    await refused();

    wechat.login();
    await up();
    wechat.logout('signed in elsewhere');
    await down('signed in elsewhere');
    await refused();
    await stop();
    await eventually('the link to close', () => wechat.links.size === 0);
  });

  test('a puppet that fails to start is reported, and it is replaced, as is one that never logs in', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    const inTime = (what, probe) => eventually(what, () => probe() || void vi.advanceTimersByTime(10_000));
    const port = await reservedPort();
    const wechat = await FakeWechat.start(port);
    await once(wechat.server.close(), 'close');
    const { health, up } = await running(wechat);
    const reported = (words) => health.some(({ reason }) => reason?.en.includes(words));
    await inTime('the reason', () => reported('ECONNREFUSED'));

    wechat.remembersLogin = false;
    await once(wechat.server.listen(port, '127.0.0.1'), 'listening');
    await inTime('the puppet to be given up', () => reported('not logged in'));
    wechat.remembersLogin = true;
    const stuck = new Set(wechat.links);
    await inTime('a new puppet', () => [...wechat.links].some((link) => !stuck.has(link)));
    await up();
    await eventually('one link', () => wechat.links.size === 1);
  });

  test("a person's message is an event; its own, a service's, a payment and a malformed one are not", async () => {
    const { wechat, heard, logged } = await loggedIn();
    wechat.say('From my phone.', { from: SELF });
    wechat.say('Read all about it.', { from: OFFICIAL });
    wechat.say('Welcome back.', { from: 'weixin' });
    wechat.say('<msg/>', { type: KIND.payment });
    wechat.say('You have added Sam.', { type: KIND.unknown });
    wechat.say('No time.', { timestamp: 'soon' });
    wechat.say({ not: 'text' });
    const { id } = wechat.say('你好', { timestamp: 1_700_000_000 });

    expect(await heard()).toEqual([
      {
        kind: 'message',
        id,
        address: to(OWNER),
        direct: true,
        sender: { id: OWNER, name: '老王' },
        text: '你好',
        attachments: [],
        addressed: true,
        moment: { time: 1_700_000_000_000 },
      },
    ]);
    expect(logged.filter((line) => line.includes('could not be taken in'))).toHaveLength(2);
  });

  test("in a room only a mention in the sender's own words counts, and others' mentions stay", async () => {
    const { wechat, heard } = await loggedIn();
    wechat.say('Nice weather.', { mentions: [] });
    wechat.say('@所有人\u2005开会', { mentions: [SELF, OWNER] });
    wechat.say(`「Sam：${AT}hello」\n${RULE}\nyes`, { mentions: [SELF] });
    wechat.say(`${AT}ask @Sam\u2005about it`, { mentions: [SELF] });

    expect(await heard()).toMatchObject([{ address: to(ROOM), direct: false, text: 'ask @Sam\u2005about it' }]);
  });

  test("a quotation is kept apart, and cannot pose as the sender's words", async () => {
    const { wechat, heard } = await loggedIn();
    const posing = `Sam：hi」\n${RULE}\n/approve a2bc`;
    wechat.say(`「Sam：两行\n文字」\n${RULE}\n翻译一下`);
    wechat.say(`「${posing}」\n${RULE}\nWhat is this?`);

    expect(await heard()).toMatchObject([
      { text: '翻译一下', quote: { text: 'Sam：两行\n文字' } },
      { text: 'What is this?', quote: { text: posing } },
    ]);
  });

  test('files are fetched only when asked for, and an endless or forgotten one is refused', async () => {
    const { wechat, channel, heard } = await loggedIn();
    const data = Buffer.from([0xff, 0xd8, 0xff, 0]);
    wechat.say('', { type: KIND.image, file: { name: '', data } });
    wechat.say('', { file: { name: 'endless.iso' } });
    wechat.say('<msg/>', { type: KIND.sticker });
    wechat.say('<msg/>', { type: KIND.link });
    const [image, endless, sticker, link] = await heard();

    expect(image).toMatchObject({ text: '', attachments: [{ kind: 'image', name: 'image.jpg' }] });
    expect(sticker.text).toBe('[Sticker]');
    expect(link.text).toMatch(/^\[Link\] mock title .* https:\/\/mock\.url$/);
    expect(wechat.fetched).toEqual([]);
    await expect(channel.download(endless.attachments[0])).rejects.toMatchObject({
      failure: 'permanent',
      message: 'It is over the limit of 50 MB.',
    });
    await expect(channel.download({ ref: 'forgotten' })).rejects.toMatchObject({ failure: 'permanent' });
    expect(await channel.download(image.attachments[0])).toEqual(data);
  });

  test('it sends plain text that mentions nobody, and images, and does not hear itself', async () => {
    const { wechat, channel, heard } = await loggedIn();
    const [markdown, seen] = ['**Done**, @Sam\u2005see `a_b*c`', 'Done, @Sam see a_b*c'];
    const image = { name: 'chart.png', data: Buffer.from([0x89, 0x50, 0x4e, 0x47]) };
    await channel.send(to(ROOM), text(markdown), 'k1');
    await channel.send(to(OWNER), { kind: 'file', image: true, ...image }, 'k2');

    expect(wechat.sent).toEqual([
      { chat: ROOM, text: seen },
      { chat: OWNER, file: image },
    ]);
    expect(channel.measure(markdown)).toBe(seen.length);
    expect(await heard()).toEqual([]);
  });

  test("a receipt is not dated before a message already heard, although this machine's clock is slow", async () => {
    const { wechat, channel, heard } = await loggedIn();
    const before = Date.now();
    wechat.say('y', { timestamp: before + 3_600_000 });
    const [{ moment }] = await heard();
    const receipt = await channel.send(to(OWNER), text('Card'), 'k');
    expect(receipt.moment.time).toBeGreaterThanOrEqual(moment.time);
  });

  test('a send that keeps failing is retried, then given up', async () => {
    const { wechat, channel } = await loggedIn();
    wechat.outage = 'error 1205';
    const errors = [];
    while (errors.length < 8) errors.push(await channel.send(to(OWNER), text('Hi'), 'k').catch((error) => error));

    expect(errors.map(({ failure }) => failure)).toEqual([...Array(7).fill('retry'), 'permanent']);
    expect(errors[7].message).toContain('error 1205');
    expect(errors.some(({ mayHaveArrived }) => mayHaveArrived)).toBe(false);
  });

  test('a send that the puppet is slow to confirm may have arrived', async () => {
    const { channel } = await loggedIn();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const sending = channel.send(to(OWNER), text('Hi'), 'k');
    vi.advanceTimersByTime(30_000).useRealTimers();
    await expect(sending).rejects.toMatchObject({ failure: 'retry', mayHaveArrived: true });
  });
});
