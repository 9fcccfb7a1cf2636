import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MANIFEST } from '../../../src/channels/slack/manifest.ts';
import { toStreamText } from '../../../src/channels/slack/markup.ts';
import { fieldsOf } from '../../../src/channels/slack/message.ts';
import { OWNER, ROOM } from '../../fakes/slack.ts';
import { checkMarkup, readBlocks, readMessage } from '../../fakes/slack-blocks.ts';
import { connected } from './support.ts';

const owner = { channel: 'slack', chat: OWNER };
const text = (markdown, rest) => ({ kind: 'text', markdown, ...rest });
const PINGS = '<!channel> <!subteam^S1> <@U0OTHER02> @here @everyone';

async function inThread() {
  const bot = await connected();
  bot.slack.say(`<@${bot.slack.botId}> Hello`, { channel: ROOM });
  const [{ address }] = await bot.heard();
  return { ...bot, address };
}

test('the manifest in the manual is the one that init shows', () => {
  const [, json] = /```json\n(.*?)```/s.exec(readFileSync('docs/chat-apps/slack.md', 'utf8'));
  expect(JSON.parse(json)).toEqual(MANIFEST);
});

test('any Markdown makes a message and a stream that Slack accepts, and that mention nobody', () => {
  const pieces = [
    '<',
    '!',
    '@',
    'here',
    'channel',
    'U1',
    '>',
    '&',
    '*',
    '**',
    '`',
    '```',
    '\n',
    '\n\n',
    '- ',
    '1. ',
    '> ',
  ];
  const more = ['|a|', '\n|-|\n', '||', '[a](', 'https://', 'a.example', ')', '# ', '---', ' ', '\\', '中', '\ud83d'];
  const markdown = fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 30 }).map((all) => all.join(''));
  const property = fc.property(markdown, fc.boolean(), (written, unformatted) => {
    fc.pre(!!written.trim());
    const fields = fieldsOf(text(written, { unformatted }), () => false);
    readMessage({ ...fields, blocks: JSON.stringify(fields.blocks) });
    checkMarkup(toStreamText(written));
  });
  fc.assert(property, { numRuns: 3000 });
});

test('lists keep their shape, the first table is a real one, and a label cannot pass for another address', () => {
  const table = '| a | b |\n|---|--:|\n| 1 | |';
  const markdown = `# Hi\n\n1. one\n   - sub\n2. two\n\n${table}\n\n${table}\n\n[bank.example](https://other.example)`;
  const { blocks } = fieldsOf(text(markdown), () => false);
  expect(blocks.map(({ type }) => type)).toEqual(['rich_text', 'table', 'rich_text']);
  expect(readBlocks([blocks[0]]).text).toBe('Hi\n\n1. one\n    • sub\n2. two');
  expect(readBlocks([blocks[2]]).text).toBe('a / b\n• 1\n\nbank.example (https://other.example)');
});

test('a card keeps its words, says how to type its commands, and loses its buttons in an edit', async () => {
  const { slack, channel } = await connected();
  const buttons = [[{ label: '好'.repeat(100), command: '/approve k3', style: 'success' }]];
  const words = `${PINGS} /diff /tmp /stop/x`;
  const { messageId } = await channel.send(owner, text(words, { buttons }), 'a');
  expect(slack.messages).toMatchObject([{ text: words, hint: '⌨️ !approve k3 · /diff → !diff' }]);
  await channel.edit(owner, messageId, text('Done'));
  expect(slack.messages).toMatchObject([{ text: 'Done', buttons: [], hint: undefined }]);
  await channel.remove(owner, messageId);
  expect(slack.messages).toEqual([]);
});

test.each([
  [429, { failure: 'retry', retryAfterMs: 1000 }],
  [503, { failure: 'retry' }],
  ['internal_error', { failure: 'retry', mayHaveArrived: true }],
  ['token_revoked', { failure: 'sign-in' }],
  ['msg_blocks_too_long', { failure: 'format' }],
  ['not_in_channel', { failure: 'hold' }],
  ['is_archived', { failure: 'permanent' }],
])('%s is reported as %o', async (error, reported) => {
  const { slack, channel } = await connected();
  slack.fail('chat.postMessage', error);
  await expect(channel.send(owner, text('Hi'), 'a')).rejects.toMatchObject(reported);
});

test('a stream grows by whole sentences, outlasts a rate limit and a restart, and becomes the answer', async () => {
  const { slack, channel, create, address } = await inThread();
  expect([channel.limits(owner).draftGapMs, channel.limits(address).draftGapMs]).toEqual([undefined, 1000]);
  await channel.drafts.show(address, 'd', 'One. Tw');
  slack.fail('chat.appendStream', 429);
  await expect(channel.drafts.show(address, 'd', 'One. Two. Th')).rejects.toThrow();
  await channel.drafts.show(address, 'd', 'One. Two. Three. Fo');
  expect(slack.messages).toMatchObject([{ text: 'One. Two. Three.', streaming: true }]);

  const [restarted, { ts }] = [create(), slack.messages[0]];
  await restarted.send(address, text(`One. Two. Three. ${PINGS}`), 'a');
  await restarted.drafts.end(address, 'd');
  expect(slack.messages).toMatchObject([{ ts, text: `One. Two. Three. ${PINGS}` }]);
});

test.each([
  ['cannot be edited', text('One. Two.'), 'cant_update_message'],
  ['would preview a link', text('One. https://a.example/x')],
  ['would become a card', text('One. Two.', { buttons: [[{ label: 'Yes', command: '/approve k3' }]] })],
  ['says something else', text('Other.')],
])('a stream that %s is deleted, and the answer is posted whole', async (_, part, error) => {
  const { slack, channel, address } = await inThread();
  await channel.drafts.show(address, 'd', 'One. Tw');
  const [{ ts }] = slack.messages;
  if (error) slack.fail('chat.update', error);
  await channel.send(address, part, 'a');
  await channel.drafts.end(address, 'd');
  expect(slack.messages).toMatchObject([{ text: part.markdown, thread_ts: address.thread }]);
  expect(slack.messages[0].ts).not.toBe(ts);
});

test('where streams are refused, previews are edited messages', async () => {
  const { slack, channel, address } = await inThread();
  slack.fail('chat.startStream', 'not_allowed');
  await expect(channel.drafts.show(address, 'd', 'One. Tw')).rejects.toThrow();
  expect(channel.limits(address).draftGapMs).toBeUndefined();
});
