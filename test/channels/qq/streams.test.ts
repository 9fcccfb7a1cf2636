import { expect, test } from 'vitest';
import { settledPart } from '../../../src/channels/markdown/settled.ts';
import { toMarkdown } from '../../../src/channels/qq/render.ts';
import { t } from '../../../src/i18n/text.ts';
import { GROUP } from '../../fakes/qq.ts';
import { eventually } from '../../support/util.ts';
import { connected, direct, group, text, typingMarks } from './support.ts';

const START = 'This is a sentence. '.repeat(8);
const WHOLE = `${START}And this is the end.`;
const isFrame = (body) => 'input_state' in body;

async function streaming(intercept) {
  const bot = await connected();
  await bot.hears('Write.');
  await bot.channel.drafts.show(direct, 'a', `${START}And`);
  if (intercept) bot.qq.intercept = intercept;
  return bot;
}

test('whatever is settled of a reply, at any point, is the start of the finished reply', () => {
  const reply = [
    '## Result\n\nIt works. The **main** file is `a_b.ts`. See [this](https://a.example). 完成了。',
    '1. First item.\n2. Second *item*.\n3. Third.',
    'A table follows.\n| a | b |\n|---|---|\n| 1. | 2 |',
    '```js\nconst a = 1;\n\nconst b = 2;\n```',
    '- One\n\n- Two\n  - Inner\n\n> Quoted. Twice.\n\nThe end.',
  ].join('\n\n');
  const starts = [...reply].map((_, length) => toMarkdown(settledPart(reply.slice(0, length))));
  expect(starts.filter((start) => !toMarkdown(reply).startsWith(start))).toEqual([]);
  expect(new Set(starts).size).toBeGreaterThan(8);
});

test('a short text, a group, and a chat with only its reserve left get no stream', async () => {
  const { qq, channel, hears } = await connected();
  await hears('Hi');
  await channel.drafts.show(direct, 'a', 'Let me look. One');
  for (const key of 'ab') await channel.send(direct, text('Looking.'), key);
  await channel.drafts.show(direct, 'b', WHOLE);
  await hears('Hi', { group: GROUP });
  expect(channel.limits(group).draftGapMs).toBeUndefined();
  expect(qq.callsTo('stream_messages')).toEqual([]);
});

test('buttons follow a streamed answer, and a retry repeats neither', async () => {
  const { qq, channel } = await streaming();
  const answer = text(WHOLE, { buttons: [[{ label: 'Undo', command: '/undo' }]] });
  await channel.send(direct, answer, 'key');
  await channel.send(direct, answer, 'key');
  await channel.drafts.end(direct, 'a');
  expect(qq.messages).toMatchObject([
    { text: WHOLE, open: false },
    { text: 'Undo /undo', buttons: [{ data: '/undo' }] },
  ]);
  expect(channel.limits(direct).sendsLeft).toBe(2);
});

test('a card ends the stream first', async () => {
  const { qq, channel } = await streaming();
  await channel.send(direct, text('Run it?', { buttons: [[{ label: 'Yes', command: '/approve k' }]] }), 'key');
  expect(qq.messages).toMatchObject([
    { text: expect.stringMatching(/…$/), open: false },
    { buttons: [{ label: 'Yes' }] },
  ]);
});

test('an answer whose last frame is refused is sent whole', async () => {
  const { qq, channel } = await streaming((body) => isFrame(body) && { status: 500, body: { code: 50055001 } });
  await channel.send(direct, text(WHOLE), 'key');
  expect(qq.messages.at(-1)).toMatchObject({ text: WHOLE, body: { msg_type: 2 } });
});

test('a bot that may not stream stops trying, and keeps its replies', async () => {
  const { qq, channel, hears } = await connected();
  qq.intercept = (body) => isFrame(body) && { status: 400, body: { code: 11253, message: 'no permission' } };
  await hears('Write.');
  await expect(channel.drafts.show(direct, 'a', WHOLE)).rejects.toThrow('11253');
  expect(channel.limits(direct)).toMatchObject({ draftGapMs: undefined, sendsLeft: 4 });
});

test('the command panel is set once, and changed in place', async () => {
  const menuOf = (...names) => names.map((name) => ({ name, summary: t('Do it', '很长的说明'.repeat(9)) }));
  const { qq, host, stop } = await connected({}, undefined, { menu: menuOf('new') });
  await eventually('the menu to be stored', () => host.state.get('menu'));
  await stop();
  await (await connected({}, qq, { state: host.state, menu: menuOf('new') })).stop();
  expect(qq.calls.filter(({ path }) => path.includes('panels'))).toHaveLength(4);
  await connected({}, qq, { state: host.state, menu: menuOf('new', 'stop') });
  await eventually('the change', () => qq.panels.every(({ panel }) => panel.items.length === 2));
  expect(qq.panels).toHaveLength(2);
});

test('typing shows once for a private message, and leaves the replies that a card and an answer need', async () => {
  const { qq, channel, hears } = await connected();
  await hears('Hi');
  await hears('Hi', { group: GROUP });
  for (const address of [direct, direct, group]) await channel.typing(address);
  expect(typingMarks(qq)).toHaveLength(1);
  expect(channel.limits(direct).sendsLeft).toBe(3);
});

test.each([{ typing: false }, { directReplies: 3 }])('with %o there is no typing', async (settings) => {
  const { qq, channel, hears } = await connected(settings);
  await hears('Hi');
  await channel.typing(direct);
  expect(typingMarks(qq)).toEqual([]);
});
