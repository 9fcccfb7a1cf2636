import { describe, expect, test } from 'vitest';
import { FakeTelegram } from '../../fakes/telegram.ts';
import { address, channelFor, text } from './support.ts';

const GROUP = -1001234567890;
const never = new AbortController().signal;

async function start() {
  const telegram = await FakeTelegram.start();
  const rig = channelFor(telegram);
  rig.run();
  const heard = (...message) => {
    telegram.say(...message);
    return rig.event(rig.events.length);
  };
  return { telegram, heard, ...rig };
}

describe('messages', () => {
  test('a private text carries its sender, place and moment', async () => {
    const { heard } = await start();
    const event = await heard('你好', {
      from: 6_000_000_000,
      name: 'Mei',
      language: 'zh-hans',
      date: 1_700_000_000_000,
    });
    expect(event).toMatchObject({
      kind: 'message',
      address: { channel: 'telegram', chat: '6000000000' },
      direct: true,
      addressed: true,
      sender: { id: '6000000000', name: 'Mei', language: 'zh-hans' },
      text: '你好',
      attachments: [],
      quote: undefined,
      partial: false,
      moment: { order: 1, time: 1_700_000_000_000 },
    });
  });

  test('a hidden link shows its address, also after an emoji and a mention', async () => {
    const { heard } = await start();
    const entities = [
      { type: 'mention', offset: 0, length: 17 },
      { type: 'text_link', offset: 26, length: 4, url: 'https://example.com/a' },
    ];
    const event = await heard('@nodgate_test_bot 😀 read this now', { extra: { entities } });
    expect(event.text).toBe('😀 read this (https://example.com/a) now');
  });

  test.each([
    [{ sticker: { emoji: '👍' } }, '[Sticker 👍]'],
    [{ location: { latitude: 31.2, longitude: 121.5 } }, '[Location: 31.2, 121.5]'],
    [{ contact: { first_name: 'Li', last_name: 'Na', phone_number: '+8610' } }, '[Contact: Li Na, +8610]'],
    [{ poll: { question: 'Ship?', options: [{ text: 'Yes' }, { text: 'No' }] } }, '[Poll: Ship? (Yes / No)]'],
  ])('%j becomes a short note', async (extra, note) => {
    const { heard } = await start();
    expect((await heard(undefined, { extra })).text).toBe(note);
  });

  test("forwarded words cannot pass as the sender's own command", async () => {
    const { heard } = await start();
    const event = await heard('/mode full-auto', { extra: { forward_origin: { sender_user_name: 'Eve' } } });
    expect(event.text).toBe('[Forwarded from Eve]\n/mode full-auto');
  });

  test('album items and pieces of a long paste are partial, and the last short piece is not', async () => {
    const { heard } = await start();
    expect((await heard('', { photo: Buffer.from('a'), album: 7 })).partial).toBe(true);
    expect((await heard('x'.repeat(4000))).partial).toBe(true);
    expect((await heard('the end')).partial).toBe(false);
  });

  test('bots, channels and service notices are not heard', async () => {
    const { telegram, heard } = await start();
    telegram.say('beep', { extra: { from: { id: 5, is_bot: true, first_name: 'Other' } } });
    telegram.say('post', { chat: GROUP, extra: { sender_chat: { title: 'News' } } });
    telegram.say(undefined, { chat: GROUP, extra: { new_chat_members: [] } });
    expect((await heard('a person')).text).toBe('a person');
  });
});

describe('files', () => {
  test('a photo is fetched in its best size, and only when asked for', async () => {
    const { telegram, heard, channel } = await start();
    const event = await heard('look', { photo: Buffer.from('full size') });
    expect(event).toMatchObject({ text: 'look', attachments: [{ kind: 'image', name: 'photo.jpg' }] });
    expect(telegram.calls.map(({ method }) => method)).not.toContain('getFile');
    expect(String(await channel.download(event.attachments[0], never))).toBe('full size');
  });

  test.each([
    [{ document: { name: '报告.pdf', data: 'x' } }, 'file', '报告.pdf'],
    [{ voice: Buffer.from('OggS') }, 'voice', 'voice.ogg'],
    [{ extra: { audio: { file_id: 'a', file_name: 'song.flac' } } }, 'file', 'song.flac'],
    [{ extra: { video_note: { file_id: 'v' } } }, 'file', 'video.mp4'],
    [{ extra: { document: { file_id: 'd', file_name: 's.png', mime_type: 'image/png' } } }, 'image', 's.png'],
  ])('%j is an attachment', async (options, kind, name) => {
    const { heard } = await start();
    expect((await heard(undefined, options)).attachments).toMatchObject([{ kind, name }]);
  });

  test('a file over 20 MB is refused in words that name the limit', async () => {
    const { heard, channel } = await start();
    const event = await heard('', { document: { name: 'big.zip', data: Buffer.alloc(20 * 1024 * 1024 + 1) } });
    await expect(channel.download(event.attachments[0], never)).rejects.toMatchObject({
      failure: 'permanent',
      text: { en: expect.stringContaining('20 MB'), zh: expect.stringContaining('20 MB') },
    });
  });

  test.each([
    ['drop', 'retry'],
    [{ code: 502 }, 'retry'],
    [{ code: 404 }, 'permanent'],
  ])('a download that meets %j fails as %s', async (verdict, failure) => {
    const { telegram, heard, channel } = await start();
    telegram.intercept = (method) => (method === 'download' ? verdict : undefined);
    const event = await heard('', { voice: true });
    await expect(channel.download(event.attachments[0], never)).rejects.toMatchObject({ failure });
  });

  test('a hanging download can be cancelled', async () => {
    const { telegram, heard, channel } = await start();
    const controller = new AbortController();
    const event = await heard('', { voice: true });
    telegram.intercept = (method) => {
      if (method !== 'download') return undefined;
      controller.abort();
      return 'hang';
    };
    await expect(channel.download(event.attachments[0], controller.signal)).rejects.toThrow('cancelled');
  });
});

describe('quotes', () => {
  test('a mention in reply to a file brings the file', async () => {
    const { telegram, event, channel } = await start();
    const original = telegram.say('Q3', { from: 1002, chat: GROUP, document: { name: 'a.csv', data: '1,2' } });
    telegram.say('', { chat: GROUP, mention: true, replyTo: original });
    const reply = await event(1);
    expect(reply).toMatchObject({ text: '', addressed: true, quote: { text: 'Q3', attachments: [{ name: 'a.csv' }] } });
    expect(String(await channel.download(reply.quote.attachments[0], never))).toBe('1,2');
  });

  test('a quoted part stands for the whole', async () => {
    const { telegram, heard, channel } = await start();
    await channel.send(address(), text('One. Two.'), 'k');
    const event = await heard('why?', { replyTo: telegram.messages[0], extra: { quote: { text: 'Two.' } } });
    expect(event.quote.text).toBe('Two.');
  });
});

describe('groups', () => {
  test.each([
    ['hello all', 'hello all', false],
    ['@nodgate_test_bot hello', 'hello', true],
    ['@Nodgate_Test_Bot, hello', 'hello', true],
    ['hello @nodgate_test_bot', 'hello', true],
    ['@nodgate_test_bot2 hello', '@nodgate_test_bot2 hello', false],
    ['/new', '/new', true],
    ['/start abc', '/start abc', true],
    ['/model@NODGATE_test_bot opus', '/model opus', true],
    ['@nodgate_test_bot /stop', '/stop', true],
    ['/new@other_bot', '/new@other_bot', false],
    ['/tmp/a.log is huge', '/tmp/a.log is huge', false],
  ])('%s', async (said, words, addressed) => {
    const { heard } = await start();
    expect(await heard(said, { chat: GROUP })).toMatchObject({ text: words, addressed, direct: false });
  });

  test('a reply to the bot is addressed, unless it is a command for another bot', async () => {
    const { telegram, heard, channel } = await start();
    await heard('hi', { chat: GROUP });
    await channel.send(address(GROUP), text('Done'), 'k');
    const options = { chat: GROUP, replyTo: telegram.messages[0] };
    expect(await heard('thanks', options)).toMatchObject({ addressed: true, quote: { text: 'Done' } });
    expect((await heard('/ban@other_bot', options)).addressed).toBe(false);
  });

  test('a topic is a thread, and its opening message is neither a quote nor a reply to the bot', async () => {
    const { heard } = await start();
    const event = await heard('hi', { chat: GROUP, thread: 77 });
    expect(event).toMatchObject({ address: { thread: '77' }, addressed: false, quote: undefined });
  });

  test('the General topic and a chain of replies are not threads', async () => {
    const { heard } = await start();
    expect((await heard('a', { chat: GROUP, thread: 1 })).address).toEqual(address(GROUP));
    expect((await heard('b', { chat: GROUP, extra: { message_thread_id: 9 } })).address).toEqual(address(GROUP));
  });
});

test('a press names who pressed, and is acknowledged with a toast that fits', async () => {
  const { telegram, heard, channel, event } = await start();
  await heard('hi', { chat: GROUP, thread: 77 });
  const buttons = [[{ label: 'Approve', command: '/approve k3' }]];
  const { messageId } = await channel.send(address(GROUP, '77'), text('Run?', { buttons }), 'k');
  const press = telegram.press(telegram.messages[0], /Appr/, { from: 1002 });
  const pressed = await event(1);
  expect(pressed).toMatchObject({ kind: 'press', command: '/approve k3', messageId, sender: { id: '1002' } });
  expect(pressed.address).toEqual(address(GROUP, '77'));

  expect(await channel.acknowledge(pressed, { toast: '好'.repeat(300) })).toBe(true);
  expect(press).toMatchObject({ answered: true, toast: `${'好'.repeat(199)}…` });
  await expect(channel.acknowledge(pressed, { toast: 'too late' })).resolves.toBe(false);
});

describe('content that is more than plain text', () => {
  async function hears(words, extra, options) {
    const telegram = await FakeTelegram.start();
    const { run, event } = channelFor(telegram);
    run();
    telegram.say(words, { extra, ...options });
    return event();
  }
  const span = (type, offset, length, rest) => ({ type, offset, length, ...rest });

  test.each([
    ['delete drafts invoices', [span('strikethrough', 14, 8)], 'delete drafts ~~invoices~~'],
    ['run a`b now', [span('code', 4, 3), span('bold', 8, 3)], 'run ``a`b`` now'],
    ['fix x = 1', [span('pre', 4, 5, { language: 'py' })], 'fix \n```py\nx = 1\n```'],
    [
      '😀 old page',
      [span('strikethrough', 3, 8), span('text_link', 3, 3, { url: 'https://a.example' })],
      '😀 ~~old (https://a.example) page~~',
    ],
    ['/approve k3x', [span('code', 0, 12)], '/approve k3x'],
    ['/project ~/blog', [span('code', 9, 6)], '/project ~/blog'],
    ['yes', [span('strikethrough', 0, 3)], '~~yes~~'],
  ])('formatting that changes the meaning is kept: %s', async (words, entities, text) => {
    expect((await hears(words, { entities })).text).toBe(text);
  });

  test.each([
    [
      { checklist: { title: 'Trip', tasks: [{ text: 'Pack', completion_date: 1 }, { text: 'Go' }] } },
      '[Checklist: Trip]\n- [x] Pack\n- [ ] Go',
    ],
    [{ dice: { emoji: '🎲', value: 4 } }, '[Dice 🎲: 4]'],
    [{ story: { chat: { id: 5 }, id: 1 } }, '[Forwarded story, which cannot be read]'],
    [{ paid_media: { star_count: 1 } }, '[A message of a kind that cannot be read: paid_media]'],
    [{ poll: 'of a new shape' }, '[A message of a kind that cannot be read: unknown]'],
    [{ text: 'yes', via_bot: { id: 9, username: 'gif' } }, '[Forwarded from @gif]\nyes'],
  ])('%j is described', async (extra, text) => {
    expect((await hears(undefined, extra)).text).toBe(text);
  });

  test('a forwarded file with no caption is marked as forwarded', async () => {
    const document = { name: 'run.sh', data: 'x' };
    const event = await hears(undefined, { forward_origin: { sender_user_name: 'Eve' } }, { document });
    expect(event).toMatchObject({ text: '[Forwarded from Eve]', attachments: [{ name: 'run.sh' }] });
  });

  test('a rich message keeps its words, links, tables and photos, however deep it nests', async () => {
    const paragraph = (text) => ({ type: 'paragraph', text });
    const deep = Array.from({ length: 200 }).reduce(
      (inner) => ({ type: 'blockquote', blocks: [inner] }),
      paragraph('x'),
    );
    const blocks = [
      paragraph(['See ', { type: 'bold', text: { type: 'url', text: 'this', url: 'https://a.example' } }]),
      { type: 'list', items: [{ label: '1.', blocks: [paragraph({ type: 'strikethrough', text: 'old' })] }] },
      {
        type: 'table',
        cells: [
          [{ text: 'a' }, {}],
          [{ text: '1' }, { text: '2' }],
        ],
      },
      { type: 'photo', photo: [{ file_id: 'p', width: 1, height: 1 }], caption: { text: 'A cat' } },
      deep,
    ];
    expect(await hears(undefined, { rich_message: { blocks } })).toMatchObject({
      text: 'See this (https://a.example)\n1. ~~old~~\n| a |  |\n| 1 | 2 |\nA cat\n…',
      attachments: [{ kind: 'image', ref: 'p' }],
    });
  });
});
