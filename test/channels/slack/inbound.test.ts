import { expect, test } from 'vitest';
import { wordsOf } from '../../../src/channels/slack/content.ts';
import { slackSetup } from '../../../src/channels/slack/setup.ts';
import { FakeSlack, OWNER, ROOM, STRANGER } from '../../fakes/slack.ts';
import { eventually } from '../../support/util.ts';
import { connected } from './support.ts';

const { signal } = new AbortController();

test.each([
  ['<@UBOT>: run <http://setup.py|setup.py> &amp;&amp; a &lt; b', 'run setup.py && a < b'],
  ['&amp;lt; and &lt;@UBOT&gt;', '&lt; and <@UBOT>'],
  [
    '<https://a.example/?a=1&amp;b=2> <https://a.example/x|the docs>',
    'https://a.example/?a=1&b=2 the docs (https://a.example/x)',
  ],
  ['<mailto:a@b.example|a@b.example>, <@U2>, <#C1|dev>, <!here>', 'a@b.example, @U2, #dev, @here'],
])('%s is read as it was typed', (text, typed) => expect(wordsOf(text, 'UBOT')).toBe(typed));

test('a private chat, its threads and its commands', async () => {
  const { slack, heard } = await connected({}, (fake) => Object.assign(fake, { locale: 'zh-CN' }));
  const first = slack.say('Hello');
  const shared = [{ is_share: true, text: '!stop' }];
  for (const text of ['!stop', '！帮助', '!stpo', '!important: no']) slack.say(text);
  slack.say('', { attachments: shared });
  slack.say('', { subtype: 'pinned_item' });
  slack.say('From a bot', { bot_id: 'B2' });
  const [hello, ...rest] = await heard();
  expect(hello).toMatchObject({ address: { chat: OWNER, thread: undefined }, direct: true });
  expect(hello.sender).toEqual({ id: OWNER, name: 'Ann 01', language: 'zh-CN' });
  expect(rest.map(({ text }) => text)).toEqual([
    '/stop',
    '/帮助',
    '/stpo',
    '!important: no',
    '[Forwarded message]\n!stop',
  ]);

  slack.say('And this?', { thread_ts: first.ts });
  expect(await heard()).toMatchObject([{ address: { chat: OWNER, thread: first.ts }, quote: { text: 'Hello' } }]);
  slack.say('More', { thread_ts: first.ts });
  expect(await heard()).toMatchObject([{ quote: undefined }]);

  for (const text of ['', 'approve k3', '/diff', 'fix the build']) slack.command(text, { channel: 'D0ELSEWHERE' });
  const commands = await heard();
  expect(commands.map(({ text }) => text)).toEqual(['/help', '/approve k3', '/diff', 'fix the build']);
  expect(commands[0].address.chat).toBe(OWNER);
});

test('a mention starts a thread, where only those who spoke to the bot need no further mention', async () => {
  const { slack, heard } = await connected({}, (fake) => fake.subscriptions.push('message.channels'));
  slack.say('Lunch?', { channel: ROOM });
  const { ts } = slack.say(`<@${slack.botId}> Hello`, { channel: ROOM });
  const [mention, doubled, ...rest] = await heard();
  expect(mention).toMatchObject({ text: 'Hello', direct: false, address: { chat: ROOM, thread: ts } });
  expect([doubled.id, rest]).toEqual([mention.id, []]);

  slack.say('Nice bot', { channel: ROOM, thread_ts: ts, from: STRANGER });
  slack.say('Go on', { channel: ROOM, thread_ts: ts });
  slack.press({ channel: ROOM, ts: slack.nextTs(), thread_ts: ts }, '/approve k3');
  slack.press({ channel: ROOM, ts, thread_ts: ts }, '/diff');
  expect(await heard()).toMatchObject([
    { text: 'Go on', address: mention.address },
    { command: '/approve k3', address: mention.address, direct: false },
    { command: '/diff', address: { chat: ROOM, thread: undefined } },
  ]);
});

test("edits and deletions name their message, and a link's preview is no edit", async () => {
  const { slack, heard } = await connected();
  const said = slack.say('Helo');
  const changed = (message) => slack.change(said, { subtype: 'message_changed', message: { ...said, ...message } });
  changed({});
  changed({ text: 'Hello', edited: { ts: slack.nextTs() } });
  slack.change(said, { subtype: 'message_deleted', deleted_ts: said.ts });
  const [{ id }, ...rest] = await heard();
  expect(rest.map((each) => [each.kind, each.id, each.text])).toEqual([
    ['amendment', id, 'Hello'],
    ['amendment', id, undefined],
  ]);
});

test('an event that could not be stored is not acknowledged, and comes again', async () => {
  const tries = [];
  const receive = async ([{ text }]) => {
    if (tries.push(text) === 1) throw new Error('disk full');
  };
  const { slack } = await connected({ receive });
  const [lost, [kept]] = [slack.say('First').envelopes[0], slack.say('Second').envelopes];
  await eventually('the second', () => kept.acked);
  expect(lost.acked).toBeUndefined();
  slack.socket.drop();
  await slack.allAcknowledged();
  expect(tries).toEqual(['First', 'Second', 'First']);
});

test('the old socket is read while a new one opens, and Socket Mode that is off is explained', async () => {
  const { slack, heard, health } = await connected();
  const [old] = slack.socket.sockets;
  slack.socket.disconnect('warning');
  await eventually('two sockets', () => slack.socket.sockets.size === 2);
  const event = { type: 'message', channel: 'D1', user: OWNER, text: 'Late', ts: slack.nextTs() };
  slack.socket.push('events_api', { event }, old);
  slack.socket.push('something_new', {});
  expect(await heard()).toMatchObject([{ text: 'Late' }]);
  expect(health.map(({ state }) => state)).not.toContain('down');

  slack.socket.disconnect('link_disabled');
  expect((await eventually('the reason', () => health.at(-1).reason)).en).toContain('Socket Mode is off');
});

test("the token goes only to Slack's files, and a sign-in page is never taken for one", async () => {
  const { slack, channel, heard } = await connected({}, (fake) =>
    fake.scopes.splice(fake.scopes.indexOf('files:read'), 1),
  );
  const elsewhere = await FakeSlack.start();
  slack.say('', { files: [{ name: 'doc', url_private_download: `${elsewhere.url}/doc` }] });
  slack.say('', { file: { name: 'a.png', data: Buffer.from('a'), type: 'image/png' } });
  const [[foreign], [own]] = (await heard()).map(({ attachments }) => attachments);
  await expect(channel.download(foreign, signal)).rejects.toThrow('Upload the file itself');
  await expect(channel.download(own, signal)).rejects.toThrow('files:read');
  expect([own.kind, elsewhere.calls]).toEqual(['image', []]);
});

test('the check names the token or the scope that is wrong, and opens no socket', async () => {
  const slack = await FakeSlack.start();
  const check = (changes) => slackSetup.check({ ...slack.config, ...changes }, signal);
  expect(await check()).toEqual({});
  await expect(check({ token: slack.appToken })).rejects.toThrow('xoxb-');
  await expect(check({ appToken: slack.token })).rejects.toThrow('xapp-');
  slack.scopes.pop();
  await expect(check()).rejects.toThrow('users:read');
  expect([slack.refusals.splice(0).length, slack.socket.sockets.size]).toEqual([2, 0]);
});
