import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { splitMarkdown } from '../../../src/channels/markdown/split.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { FakeTelegram } from '../../fakes/telegram.ts';
import { listen } from '../../support/util.ts';
import { address, callsTo, channelFor, text } from './support.ts';

const PNG = Buffer.from('\x89PNG\r\n\x1a\n\xff\x00pixels', 'latin1');
const buttons = [[{ label: 'Approve', command: '/approve k3', style: 'success' }]];
const file = (name, data, image = false) => ({ kind: 'file', name, data, image });

async function start() {
  const telegram = await FakeTelegram.start();
  const rig = channelFor(telegram);
  return { telegram, send: (part, to = address()) => rig.channel.send(to, part, 'key'), ...rig };
}

describe('text', () => {
  test('goes as HTML, with its buttons and without a link preview', async () => {
    const { telegram, send } = await start();
    const receipt = await send(text('**Run** https://example.com?', { buttons, silent: true }));
    expect(receipt).toEqual({ messageId: '1', moment: { order: 1, time: expect.any(Number) } });
    expect(telegram.messages).toMatchObject([{ text: 'Run https://example.com?', silent: true }]);
    expect(telegram.calls[0].params).toMatchObject({
      parse_mode: 'HTML',
      link_preview_options: { is_disabled: true },
      reply_markup: { inline_keyboard: [[{ text: 'Approve', callback_data: '/approve k3', style: 'success' }]] },
    });
  });

  test('unformatted keeps the words, the addresses and the buttons', async () => {
    const { telegram, send } = await start();
    await send(text('**a** <b> [c](https://example.com)', { buttons, unformatted: true }));
    expect(telegram.messages).toMatchObject([
      { text: 'a <b> c (https://example.com)', html: undefined, buttons: [{ text: 'Approve' }] },
    ]);
  });

  test.each([
    ['ampersands', '&'.repeat(3700), 1],
    ['Chinese, emoji and code', `${'汉字👩‍💻'.repeat(600)}\n\n\`\`\`js\n${'a < b;\n'.repeat(700)}\`\`\``, 3],
    ['many tags', '***~~&~~***\n\n'.repeat(1300), 2],
    ['long addresses', `[a](https://example.com/${'x'.repeat(900)}) `.repeat(8), 2],
    ['half a character', 'a\ud83d', 1],
  ])('whatever measures as fitting is accepted, formatted or not: %s', async (_, markdown, count) => {
    const { telegram, send, channel } = await start();
    const parts = splitMarkdown(markdown, (part) => channel.measure(part) <= channel.limits(address()).length);
    for (const part of parts) for (const unformatted of [false, true]) await send(text(part, { unformatted }));
    expect(telegram.messages).toHaveLength(count * 2);
  });

  test('an edit drops the buttons, and repeating an edit or a removal succeeds', async () => {
    const { telegram, send, channel } = await start();
    const { messageId } = await send(text('Run?', { buttons }));
    for (const _ of [1, 2]) await channel.edit(address(), messageId, text('Approved'));
    expect(telegram.messages).toMatchObject([{ text: 'Approved', buttons: [], edits: 1 }]);
    for (const _ of [1, 2]) await channel.remove(address(), messageId);
    expect(telegram.deleted).toHaveLength(1);
    await expect(channel.edit(address(), messageId, text('x'))).rejects.toMatchObject({ failure: 'permanent' });
  });

  test('texts, files and typing reach a topic, and General is sent to with no thread', async () => {
    const { telegram, send, channel } = await start();
    telegram.say('hi', { chat: -5, thread: 77 });
    await send(text('a'), address(-5, '77'));
    await send(file('a.txt', Buffer.from('a')), address(-5, '77'));
    await send(text('b'), address(-5, '1'));
    await channel.typing(address(-5, '77'));
    expect(telegram.messages.map(({ thread }) => thread)).toEqual([77, 77, undefined]);
    expect(callsTo(telegram, 'sendChatAction')[0].params).toMatchObject({ action: 'typing', message_thread_id: 77 });
  });

  test('only groups have a hard pace', async () => {
    const { channel } = await start();
    expect(channel.limits(address()).pace).toBeUndefined();
    expect(channel.limits(address(-5)).pace).toEqual({ sends: 20, perMs: 60_000 });
  });
});

describe('files', () => {
  test.each([
    ['an image is a photo', PNG, true],
    ['a refused photo is a document', Buffer.from('<svg/>'), false],
    ['a GIF is a document', Buffer.from('GIF89a...'), false],
    ['an image over 10 MB is a document', Buffer.concat([PNG, Buffer.alloc(10 * 1024 * 1024)]), false],
  ])('%s', async (_, data, photo) => {
    const { telegram, send } = await start();
    await send(file('图.png', data, true));
    expect(telegram.messages.map(({ file }) => [file.name, file.photo, file.data.equals(data)])).toEqual([
      ['图.png', photo, true],
    ]);
  });

  test.each([
    ['a"; name="chat_id\r\n\r\n5.txt', 'a__ name=_chat_id____5.txt'],
    ['../x\\y\u202efdp.exe', '.._x_y_fdp.exe'],
    [' ', 'file'],
    [`${'长'.repeat(300)}.csv`, `${'长'.repeat(95)}….csv`],
  ])('the name %j is made safe', async (name, safe) => {
    const { telegram, send } = await start();
    await send(file(name, Buffer.from('x')));
    expect(telegram.messages[0].file.name).toBe(safe);
  });

  test('an empty file is refused in plain words', async () => {
    const { send } = await start();
    await expect(send(file('a', Buffer.alloc(0)))).rejects.toMatchObject({
      failure: 'permanent',
      message: expect.stringMatching(/empty/),
    });
  });

  test('a photo lost on the way is not sent a second time as a document', async () => {
    const { telegram, send } = await start();
    telegram.intercept = () => 'drop';
    await expect(send(file('a.png', PNG, true))).rejects.toMatchObject({ failure: 'retry' });
    expect(callsTo(telegram, 'sendDocument')).toEqual([]);
  });
});

describe('failures', () => {
  test.each([
    [
      { code: 429, parameters: { retry_after: 7 } },
      { failure: 'retry', retryAfterMs: 7000 },
    ],
    [{ code: 502 }, { failure: 'retry' }],
    ['drop', { failure: 'retry' }],
    [{ code: 401, description: 'Unauthorized' }, { failure: 'sign-in' }],
    [{ code: 400, description: "Bad Request: can't parse entities: Unmatched end tag" }, { failure: 'format' }],
    [{ code: 400, description: 'Bad Request: BUTTON_DATA_INVALID' }, { failure: 'format' }],
    [{ code: 403, description: 'Forbidden: bot was blocked by the user' }, { failure: 'hold' }],
    [{ code: 403, description: 'Forbidden: bot was kicked from the supergroup chat' }, { failure: 'permanent' }],
  ])('%j is %j, and is not tried again here', async (verdict, expected) => {
    const { telegram, send } = await start();
    telegram.intercept = () => verdict;
    await expect(send(text('hi'))).rejects.toMatchObject(expected);
    expect(callsTo(telegram, 'sendMessage')).toHaveLength(1);
  });

  test('a person who has not started the bot is waited for, and an unknown group is not', async () => {
    const { send } = await start();
    await expect(send(text('hi'), address(42))).rejects.toMatchObject({ failure: 'hold' });
    await expect(send(text('hi'), address(-42))).rejects.toMatchObject({ failure: 'permanent' });
  });

  test.each([
    ['a web page', (request, response) => response.writeHead(403).end(`<h1>${request.url} is blocked</h1>`)],
    ['other JSON', (request, response) => response.end(JSON.stringify({ path: request.url }))],
    ['an echo', (request, response) => response.end(JSON.stringify({ error_code: 400, description: request.url }))],
    ['a redirect loop', (request, response) => response.writeHead(307, { location: request.url }).end()],
  ])('the token stays out of the error when the answer is %s', async (_, answer) => {
    const telegram = await FakeTelegram.start();
    const { url } = await listen((request, _body, response) => answer(request, response));
    const { channel } = channelFor(telegram, { apiRoot: url });
    const error = await channel.send(address(), text('hi'), 'k').catch((thrown) => thrown);
    expect(error.failure).toBeDefined();
    expect(inspect(error, { depth: 9 })).not.toContain(telegram.token.split(':')[1]);
  });
});

describe('a group that becomes a supergroup', () => {
  test('is sent to at its new id, and an old message id never names a new message', async () => {
    const { telegram, send, channel } = await start();
    const group = address(-5);
    telegram.say('hi', { chat: -5 });
    const old = await send(text('old'), group);
    telegram.migrate(-5, -1005);
    telegram.lastMessageId = 1;
    const fresh = await send(text('new'), group);
    expect(fresh.moment.order).toBe(old.moment.order);

    await channel.edit(group, fresh.messageId, text('edited'));
    await expect(channel.remove(group, old.messageId)).rejects.toMatchObject({ failure: 'permanent' });
    expect(telegram.messages.at(-1)).toMatchObject({ chat: -1005, text: 'edited' });
  });

  test('keeps its address', async () => {
    const { telegram, run, event } = await start();
    telegram.say(undefined, { chat: -1005, extra: { migrate_from_chat_id: -5 } });
    telegram.say('hi', { chat: -1005 });
    run();
    expect((await event()).address).toEqual(address(-5));
  });
});

describe('routes', () => {
  test('polls, sends and downloads all use the proxy, also with an http:// root', async () => {
    const telegram = await FakeTelegram.start();
    const proxy = await startProxy(telegram.url);
    const { channel, run, event } = channelFor(telegram, { apiRoot: 'http://telegram.invalid', proxy: proxy.url });
    telegram.say('', { document: { name: 'a.txt', data: 'content' } });
    run();
    const data = await channel.download((await event()).attachments[0], new AbortController().signal);
    await channel.send(address(), file('b.txt', data), 'k');
    expect(String(telegram.messages[0].file.data)).toBe('content');
    expect(new Set(proxy.tunnels)).toEqual(new Set(['telegram.invalid:80']));
  });

  test('a path in apiRoot is kept', async () => {
    const telegram = await FakeTelegram.start();
    const { url } = await listen((request, body, response) => {
      request.url = request.url.split('/relay')[1] ?? '/';
      telegram.serve(request, body, response);
    });
    const { channel, run, event } = channelFor(telegram, { apiRoot: `${url}/relay` });
    telegram.say('', { voice: Buffer.from('OggS') });
    run();
    expect(String(await channel.download((await event()).attachments[0], new AbortController().signal))).toBe('OggS');
  });

  test("the environment's proxy is explained if it cannot be used", async () => {
    vi.stubEnv('http_proxy', 'socks5://127.0.0.1:1080');
    onTestFinished(() => vi.unstubAllEnvs());
    const { run, becomes } = channelFor(await FakeTelegram.start(), { apiRoot: 'http://telegram.invalid' });
    run();
    expect((await becomes('down')).reason.en).toMatch(/socks5:\/\/ proxy cannot be used/);
  });
});

test('a send that is cut off may have arrived, unless Telegram cannot be reached at all', async () => {
  const { telegram, send } = await start();
  telegram.intercept = (method) => (method === 'sendMessage' ? 'drop' : undefined);
  await expect(send(text('hi'))).rejects.toMatchObject({ failure: 'retry', mayHaveArrived: true });
  telegram.intercept = () => 'drop';
  await expect(send(text('hi'))).rejects.toMatchObject({ failure: 'retry', mayHaveArrived: false });
});
