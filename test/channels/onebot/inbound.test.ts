import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { segments } from '../../../src/channels/onebot/segments.ts';
import { cqString, segment } from '../../fakes/onebot.ts';
import { eventually, listen, scratchFolder } from '../../support/util.ts';
import { connected, GROUP, holdBack, OWNER, run, STRANGER, stopTheClock } from './support.ts';

const MISSING = '[An earlier message, whose text is not available]';

const text = (words) => segment('text', { text: words });
const texts = (events) => events.map((event) => event.text);

test('a CQ string gives back the segments that it was made from, whatever their text', () => {
  const unit = fc.constantFrom('[', ']', ',', '=', '&', '&amp;', '&#91;', '&#44;', '[CQ:at,qq=1]', '\n', '好', 'a');
  const words = fc.string({ unit, minLength: 1 });
  fc.assert(
    fc.property(fc.array(fc.tuple(words, words)), (pairs) => {
      const message = pairs.flatMap(([said, url]) => [text(said), segment('image', { url })]);
      expect(segments.parse(cqString(message))).toEqual(message);
    }),
  );
});

describe.each(['array', 'string'])('messages in %s format', (format) => {
  const start = async () => {
    const running = await connected();
    running.qq.format = format;
    return running;
  };

  test("a private chat and a temporary one are both the person's own", async () => {
    const { qq, event } = await start();
    const said = qq.say([text('[CQ:at,qq=all] &amp; a\r\nb'), segment('face', { id: 14 })]);
    qq.say('hello', { from: STRANGER, extra: { sub_type: 'group', group_id: GROUP } });
    expect(await event(0)).toMatchObject({
      address: { channel: 'onebot', chat: '3001' },
      direct: true,
      addressed: true,
      sender: { id: '3001', name: 'User 3001' },
      text: '[CQ:at,qq=all] &amp; a\nb[Emoji]',
    });
    expect((await event(0)).moment).toEqual({ time: said.time * 1000 });
    expect(await event(1)).toMatchObject({ address: { chat: '4002' }, direct: true });
  });

  test("a group is heard only for a mention, a reply to the account, or a card's command", async () => {
    const { qq, events, event, send } = await start();
    const group = { group: GROUP };
    await send('A card', `group:${GROUP}`);
    const chatter = qq.say('chatter', { ...group, from: STRANGER });
    qq.say([segment('at', { qq: 'all' }), text(' everyone')], group);
    qq.say([segment('at', { qq: STRANGER }), text(' someone else')], group);
    qq.say(`[CQ:at,qq=${qq.account}] only text`, group);
    qq.say('/status', group);
    qq.say('agreed', { ...group, replyTo: chatter });
    qq.say('anonymous', { ...group, mention: true, extra: { sub_type: 'anonymous' } });
    qq.say('itself', { ...group, mention: true, from: qq.account });
    qq.say('/status', { ...group, mention: true });
    qq.say('y', { ...group, replyTo: qq.messages[0] });
    qq.say('/approve k7mq', group);
    await event(2);
    expect(texts(events)).toEqual(['/status', 'y', '/approve k7mq']);
    expect(events[1]).toMatchObject({ address: { chat: 'group:777' }, direct: false, quote: { text: 'A card' } });
  });

  test('a mention in reply to a file brings that file', async () => {
    const { qq, event, download } = await start();
    const file = qq.say([qq.attach('file', 'a,b', { file: '表,[1].csv' })], { group: GROUP, from: STRANGER });
    qq.say('sum it', { group: GROUP, mention: true, replyTo: file });
    const { quote } = await event();
    expect(quote.attachments).toMatchObject([{ kind: 'file', name: '表,[1].csv' }]);
    expect(String(await download(quote))).toBe('a,b');
  });
});

test('an id that comes round again is a new event, and a repeat is not', async () => {
  const { qq, events, event } = await connected();
  const first = qq.say('ok');
  qq.emit(first);
  qq.emit({ ...first, time: first.time + 7 * 3600 });
  qq.emit({ ...first, user_id: STRANGER });
  qq.emit({ ...first, message_type: 'group', group_id: OWNER, message: `[CQ:at,qq=${qq.account}]` });
  qq.emit({ ...first, self_id: 9001 });
  qq.emit({ ...first, message_id: 5 });
  await event(6);
  expect(events.filter(({ id }) => id === events[0].id)).toHaveLength(2);
  expect(new Set(events.map(({ id }) => id)).size).toBe(6);
});

describe('quotes', () => {
  test('a slow one keeps its own chat in order, and holds up neither other chats nor sends', async () => {
    const { qq, events, event, send } = await connected();
    const original = qq.say('first');
    const release = holdBack(qq, (_, params) => params.message_id === original.message_id);
    qq.say('second', { replyTo: original });
    qq.say('third');
    qq.say('elsewhere', { from: STRANGER });
    await event(1);
    await send('meanwhile');
    release();
    await event(3);
    expect(texts(events)).toEqual(['first', 'elsewhere', 'second', 'third']);
    expect(events[2].quote.text).toBe('first');
  });

  test("messages that wait for it outlive a crash, in order, but a group's own talk is not saved", async () => {
    const { qq, event, state, stop } = await connected();
    const original = qq.say('first');
    const release = holdBack(qq, (action) => action === 'get_msg');
    qq.say('second', { replyTo: original });
    qq.say('third');
    qq.say('gossip', { group: GROUP, replyTo: original });
    qq.say('elsewhere', { from: STRANGER });
    await event(1);
    const atCrash = new Map(state);
    expect([...atCrash.values()].join()).not.toContain('gossip');
    await stop();
    release();

    const next = run(qq, {}, atCrash);
    await next.event(1);
    expect(next.events).toMatchObject([{ text: 'second', quote: { text: 'first' } }, { text: 'third' }]);
    await eventually('nothing to be left', () => atCrash.get('pending') === '[]');
  });

  test.each([
    ['its deadline passes', () => vi.advanceTimersByTimeAsync(5000)],
    ['the link drops', ({ qq }) => qq.drop()],
    ['the gateway stops', ({ stop }) => stop()],
  ])('the message goes on without one when %s', async (_, giveUp) => {
    stopTheClock();
    const running = await connected();
    running.qq.intercept = () => 'hang';
    running.qq.say('about that', { replyTo: { id: 5 } });
    await eventually('the look-up', () => running.qq.callsTo('get_msg').length > 0);
    await giveUp(running);
    expect(await running.event()).toMatchObject({ text: 'about that', quote: { text: MISSING } });
  });

  test("another chat's message is never quoted", async () => {
    const { qq, events, event } = await connected();
    const secret = qq.say('secret');
    qq.say('what?', { from: STRANGER, replyTo: secret });
    qq.say('what?', { group: GROUP, mention: true, replyTo: secret });
    qq.say('what?', { group: GROUP, mention: true, replyTo: qq.say('secret', { group: 888 }) });
    await event(3);
    expect(events.slice(1).map(({ quote }) => quote.text)).toEqual(Array(3).fill(MISSING));
  });
});

describe('files', () => {
  test('voice is its marked transcript, or else the recording', async () => {
    const { qq, event, download } = await connected();
    qq.say([qq.attach('record', 'sound')], { transcript: '同意' });
    qq.say([qq.attach('record', 'noise')]);
    expect(await event(0)).toMatchObject({ text: '[Voice] 同意', attachments: [] });
    expect(await event(1)).toMatchObject({ text: '', attachments: [{ kind: 'voice' }] });
    expect(String(await download(await event(1)))).toBe('noise');
  });

  test('a picture is fetched only when asked for, and from the client if its address has expired', async () => {
    const { qq, event, download } = await connected();
    qq.say([qq.attach('image', 'fresh'), text('look')]);
    qq.say([qq.attach('image', 'old', { url: `${qq.filesUrl}/expired` })]);
    await event(1);
    expect(qq.downloads).toEqual([]);
    expect(String(await download(await event(0)))).toBe('fresh');
    expect(qq.callsTo('get_file')).toEqual([]);
    expect(String(await download(await event(1)))).toBe('old');
  });

  test("a local path or an address that is not QQ's is never read", async () => {
    const { qq, event, download } = await connected();
    const path = join(scratchFolder(), 'private.txt');
    writeFileSync(path, 'private');
    const visit = vi.fn((_request, _body, response) => response.end('private'));
    const places = [path, `file://${path}`, (await listen(visit)).url];
    for (const [index, place] of places.entries()) {
      Object.assign(qq, { givesBase64: false, localPath: place });
      qq.say([qq.attach('file', 'x', { file: place, url: place, path: place })]);
      const refusal = await download(await event(index)).catch((error) => error);
      expect(refusal.failure).toBe('permanent');
      expect(refusal.message).toContain('enableLocalFile2Url');
    }
    expect(visit).not.toHaveBeenCalled();
  });

  test('an oversized one is refused, whether or not it says so, and the channel goes on', async () => {
    const { qq, event, download } = await connected();
    qq.say([qq.attach('file', 'x', { file_size: 2 ** 30 })]);
    await expect(download(await event(0))).rejects.toThrow('over the limit of 35 MB');
    expect(qq.callsTo('get_file')).toEqual([]);
    qq.say([qq.attach('file', Buffer.alloc(36 * 2 ** 20), { file_size: '' })]);
    await expect(download(await event(1))).rejects.toThrow('over the limit of 35 MB');
    qq.say('next');
    expect((await event(2)).text).toBe('next');
  });
});

test('a shared card gives its title and link on a line of its own, and a recall names its message', async () => {
  const { qq, event } = await connected();
  const card = (meta) => segment('json', { data: JSON.stringify({ prompt: '[分享] News', meta }) });
  qq.say([segment('text', { text: 'Read' }), card({ news: { jumpUrl: 'https://a.example' } })]);
  qq.recall(qq.say([card({ detail_1: { qqdocurl: 'https://b.example' } })]));
  expect((await event(0)).text).toBe('Read\n[Link] [分享] News\nhttps://a.example');
  expect((await event(1)).text).toBe('[Link] [分享] News\nhttps://b.example');
  expect(await event(2)).toEqual({ kind: 'amendment', channel: 'onebot', id: (await event(1)).id });
});
