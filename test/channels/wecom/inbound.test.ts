import { expect, test } from 'vitest';
import { cameAfter } from '../../../src/approval/answers.ts';
import { Inbound } from '../../../src/channels/wecom/inbound.ts';
import { listen, silentLog } from '../../support/util.ts';
import { connected, OWNER, stopClock, text } from './support.ts';

const KEY = 'AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=';
const HELLO = Buffer.from('cb81c1c41559addf91999d53bc4dc3956c54acd53515bfecf6cf89e716ecbc7d', 'hex');
const { signal } = new AbortController();

test("a group's message loses the bot's mention and no other", async () => {
  const { hear } = await connected();
  const inGroup = (words) => hear(words, { group: 'wrTeam', from: 'li' });
  expect(await inGroup('@Nod /status')).toMatchObject({
    text: '/status',
    address: { chat: 'wrTeam' },
    sender: { id: 'li' },
    direct: false,
    addressed: true,
  });
  expect((await inGroup('@My Nod\u2005ask @Li')).text).toBe('ask @Li');
  expect((await inGroup('write to a@b.cn @Nod')).text).toBe('write to a@b.cn');
  expect((await inGroup('@Li ok @Nod')).text).not.toBe('ok');
  expect(await hear('@types/node')).toMatchObject({ text: '@types/node', address: OWNER, direct: true });
});

test('voice, mixed messages, quotes and unknown kinds are all read', async () => {
  const { wecom, hear } = await connected();
  const image = wecom.serve(HELLO, KEY);
  expect((await hear('', { msgtype: 'voice', voice: { content: '同意' } })).text).toBe('[Voice] 同意');
  expect((await hear('', { msgtype: 'location' })).text).toMatch(/cannot be read: location/);
  const msg_item = [
    { msgtype: 'text', text: { content: 'Look' } },
    { msgtype: 'image', image },
  ];
  const quote = { msgtype: 'file', file: image };
  expect(await hear('', { msgtype: 'mixed', mixed: { msg_item }, quote })).toMatchObject({
    text: 'Look',
    attachments: [{ kind: 'image' }],
    quote: { text: '', attachments: [{ kind: 'file' }] },
  });
});

test('a press is read in the flat form too', async () => {
  const { hear } = await connected();
  const event = { eventtype: 'template_card_event', event_key: '/deny k3a', task_id: 'card_1' };
  expect(await hear('', { msgtype: 'event', event })).toMatchObject({ kind: 'press', command: '/deny k3a' });
});

test('a file is decrypted and named, and one that is damaged, expired, too large or elsewhere is refused', async () => {
  const { wecom, channel, hear } = await connected();
  const fetched = async (file) => {
    const [attachment] = (await hear('', { msgtype: 'video', video: file })).attachments;
    const { name = attachment.name, data } = await channel.download(attachment, signal);
    return [name, String(data)];
  };
  const refused = (file, why) =>
    expect(fetched(file)).rejects.toMatchObject({ failure: 'permanent', message: expect.stringMatching(why) });
  const named = (name) => wecom.serve(HELLO, KEY, { 'content-disposition': `attachment; ${name}` });

  expect(await fetched(wecom.serve(HELLO, KEY))).toEqual(['video.mp4', 'hello']);
  expect(await fetched(named("filename*=UTF-8''%E8%A1%A8.csv"))).toEqual(['表.csv', 'hello']);
  expect(await fetched(named('filename="100%.txt"'))).toEqual(['100%.txt', 'hello']);
  await refused(wecom.serve(HELLO.subarray(0, 16), KEY), /decrypted/);
  await refused(wecom.serve(HELLO, 'short'), /decrypted/);
  await refused({ url: `${wecom.url}/gone`, aeskey: KEY }, /403/);
  await refused(wecom.serve(HELLO, KEY, { 'content-length': 60 * 1024 * 1024 }), /over the limit/);
  const elsewhere = await listen((_request, _body, response) => response.end(HELLO));
  await refused({ url: elsewhere.url, aeskey: KEY }, /not one of WeCom's/);
});

test.each([0, 90])('a late answer counts only if written after the card, with WeCom %i s ahead', async (ahead) => {
  const pass = stopClock();
  const { channel, hear } = await connected();
  const now = () => Math.floor(Date.now() / 1000) + ahead;
  await hear('Do it', { create_time: now() });
  await pass(5000);
  const early = now();
  const { moment } = await channel.send(OWNER, text('Card'), 'k');
  const counts = async (create_time) => cameAfter((await hear('y', { create_time })).moment, moment);

  await pass(1500);
  expect(await counts(undefined)).toBe(false);
  await pass(1500);
  expect([await counts(early), await counts(now()), await counts(undefined)]).toEqual([false, true, true]);
});

test('a known kind of message with an unexpected shape is still passed on', () => {
  const body = { msgid: 'm', from: { userid: 'owner' }, msgtype: 'file', file: { url: 'https://a.example' } };
  expect(new Inbound(silentLog).eventOf(body, 'r').text).toBe('[A message of a kind that cannot be read: file]');
});
