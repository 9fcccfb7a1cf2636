import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cardOf, MAX_BYTES, measure } from '../../../src/channels/feishu/card.ts';
import { splitMarkdown } from '../../../src/channels/markdown/split.ts';
import { code, literally, plain } from '../../../src/i18n/markdown.ts';
import { FakeFeishu, GROUP } from '../../fakes/feishu.ts';
import { readCard } from '../../fakes/feishu-cards.ts';
import { address, channelFor, text } from './support.ts';

const buttons = [[{ label: 'Approve', command: '/approve k3', style: 'success' }]];
const shown = (markdown, rest) => readCard(cardOf(text(markdown, rest), address()));
const BITS = [
  '<at id=all></at>',
  '<',
  'at ',
  '&#60;',
  '&lt;',
  '`',
  '```',
  '*',
  '**',
  '_',
  '~~',
  '[',
  '](',
  ')',
  '!',
  '|',
  '\\',
  'lark://x',
  'https://a.cn/',
  'a',
  '字',
  ' ',
  '- ',
  '> ',
  '#',
];
const awkward = (...more) =>
  fc.array(fc.constantFrom(...BITS, ...more), { minLength: 1, maxLength: 20 }).map((bits) => bits.join(''));

async function start() {
  const feishu = await FakeFeishu.start();
  return { feishu, ...channelFor(feishu) };
}

test('no text can mention anyone, add a button or link into the app', () => {
  fc.assert(
    fc.property(awkward('\n', '\n\n', '\n```\n', '    '), (markdown) => {
      const card = shown(markdown);
      expect(card.buttons).toEqual([]);
      expect(card.links.filter((link) => !link.startsWith('https://a.cn'))).toEqual([]);
    }),
    { numRuns: 500 },
  );
  expect(shown('[a](https://applink.feishu.cn/client/bot/open) ![b](https://a.cn/b.png)').links).toEqual([
    'https://a.cn/b.png',
  ]);
});

test('commands, paths and names are seen exactly as they are', () => {
  fc.assert(
    fc.property(awkward('\n'), awkward(), (command, path) => {
      expect(shown(literally(`x${command}x`, 'sh'), { buttons }).plain).toEqual([`x${command}x`]);
      expect(shown(literally(`x${command}x`, 'sh')).text).toBe(`x${command}x`);
      expect(shown(`In ${code(`/${path}/`)}`).text).toBe(`In /${path}/`);
      expect(shown(plain(`x${path}x`)).text).toBe(`x${path}x`.replace(/ +/g, ' '));
    }),
  );
});

test('formatting is kept, also beside Chinese punctuation', () => {
  const markdown = '# 标题\n\n**注意：**见[文档](https://a.cn)\n\n1. a\n   - `b`\n\n```js\nlet c;\n```';
  expect(cardOf(text(markdown), address()).body.elements).toEqual([
    {
      tag: 'markdown',
      content: '### 标题\n\n**注意：** 见[文档](https://a.cn)\n\n1. a\n   - `b`\n\n```js\nlet c;\n```',
    },
  ]);
});

test.each([
  ['escapes', '&<"\\ '.repeat(1200)],
  ['code blocks', '```\n<a>\n```\n\n'.repeat(120)],
  ['Chinese', '汉字。'.repeat(3900)],
])('a reply full of %s is cut into parts that are all accepted', async (_, markdown) => {
  const { feishu, channel } = await start();
  const parts = splitMarkdown(markdown, (part) => measure(part) <= MAX_BYTES);
  for (const [index, part] of parts.entries())
    await channel.send(address(`ou_${index}`), text(part, { buttons }), `k${index}`);
  expect(parts.length).toBeGreaterThan(1);
  expect(feishu.messages).toHaveLength(parts.length);
});

test('a send that is repeated with its key arrives once, and an edit and a removal follow it', async () => {
  const { feishu, channel } = await start();
  const receipt = await channel.send(address(GROUP), text('One', { buttons }), 'key'.repeat(30));
  expect(await channel.send(address(GROUP), text('One', { buttons }), 'key'.repeat(30))).toEqual(receipt);
  await channel.edit(address(GROUP), receipt.messageId, text('**Two**', { unformatted: true }));
  expect(feishu.messages).toMatchObject([{ plain: ['Two'], buttons: [], time: receipt.moment.time }]);
  await channel.remove(address(GROUP), receipt.messageId);
  await channel.remove(address(GROUP), receipt.messageId);
  expect([feishu.messages, feishu.refusals.splice(0)]).toEqual([[], [230011]]);
});

test('a dead token is replaced, and a thread whose first message is gone hands over to its chat', async () => {
  const { feishu, channel } = await start();
  const { messageId } = await channel.send(address(GROUP), text('Root'), 'a');
  feishu.recall(feishu.messages[0]);
  feishu.tokens.clear();
  await expect(channel.send(address(GROUP, messageId), text('Answer'), 'b')).rejects.toMatchObject({
    failure: 'thread-gone',
  });
  await channel.send(address(GROUP), text('Answer'), 'b');
  expect(feishu.messages).toMatchObject([{ chat: GROUP, text: 'Answer' }]);
  expect(feishu.refusals.splice(0)).toEqual([99991663, 230011]);
});

test('a token is replaced even if its refusal comes with HTTP 200', async () => {
  const { feishu, channel } = await start();
  feishu.failNext(/POST \/im/, 99991663, { status: 200 });
  await channel.send(address(), text('Answer'), 'a');
  expect(feishu.messages).toMatchObject([{ text: 'Answer' }]);
  expect(feishu.calls.filter((call) => call.includes('tenant_access_token'))).toHaveLength(2);
});

test('a token that is refused for an unknown reason holds the message, and does not give it up', async () => {
  const { feishu, channel } = await start();
  feishu.failNext(/tenant_access_token/, 10099);
  await expect(channel.send(address(), text('hi'), 'k')).rejects.toMatchObject({ failure: 'sign-in' });
});

test.each([
  [99991400, { status: 429, headers: { 'x-ogw-ratelimit-reset': '7' } }, { failure: 'retry', retryAfterMs: 7000 }],
  [230020, {}, { failure: 'retry' }],
  [230099, {}, { failure: 'format' }],
  [230002, {}, { failure: 'hold' }],
  [230028, { status: 200 }, { failure: 'permanent' }],
  [undefined, { status: 200 }, { failure: 'retry' }],
  [5, { status: 503 }, { failure: 'retry' }],
])('the code %s is never taken for success', async (refusal, how, expected) => {
  const { feishu, channel } = await start();
  feishu.failNext(/messages/, refusal, how);
  await expect(channel.send(address(), text('hi'), 'k')).rejects.toMatchObject(expected);
});

test('an image goes inline, or as a file if it is too large or refused, and an empty file is reported', async () => {
  const { feishu, channel } = await start();
  const send = (data, key) => channel.send(address(), { kind: 'file', name: '图.png', data, image: true }, key);
  await send(Buffer.from('png'), 'a');
  await send(Buffer.alloc(10 * 1024 * 1024 + 1), 'b');
  feishu.failNext(/images/, 234039);
  await send(Buffer.from('png'), 'c');
  expect(feishu.messages.map(({ type, file }) => file?.name ?? type)).toEqual(['image', '图.png', '图.png']);
  await expect(send(Buffer.alloc(0), 'd')).rejects.toThrow('is empty');
});
