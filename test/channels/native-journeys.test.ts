// Reactions, streams and menus, through the whole gateway.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { FakeQq } from '../fakes/qq.ts';
import { FakeWecom } from '../fakes/wecom.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { onPlatform } from './contract.ts';
import * as dingtalk from './dingtalk/support.ts';
import * as feishu from './feishu/support.ts';
import { platformOf, typingMarks } from './qq/support.ts';

const LONG = Array.from({ length: 60 }, (_, index) => `这是第${index}句话。`).join('');
const slowly = (text) => ({ blocks: [text], deltaGapMs: 600 });
const start = (platform, settings = {}) =>
  onPlatform(platform, { channels: { [platform.channel]: settings } }, new InProcessWorld());

test.each([
  ['feishu', feishu, {}],
  ['dingtalk', dingtalk, { reactions: true }],
])('on %s a message has a reaction until its task ends, also across a restart', async (name, support, settings) => {
  const platform = await support.startPlatform();
  const { reactions } = platform[name];
  const { machine, model, sees, approve, connected } = await start(platform, settings);
  model.script('Make it.', call('run_bash', { command: 'touch a' }), 'Made.');
  await platform.say('Make it.');
  const card = await sees('touch a');
  expect(reactions.size).toBe(1);

  await machine.kill('SIGTERM');
  await eventually('the connection to go', () => platform.connections() === 0);
  await machine.start();
  await connected();
  await approve(card);
  await sees('Made.');
  await eventually('the reaction to go', () => reactions.size === 0);
});

test('Feishu streams into one card that becomes the answer, and needs no permission for reactions', async () => {
  const platform = await feishu.startPlatform();
  const fake = platform.feishu;
  fake.commands.push({ command: 'new' });
  fake.failNext(/reactions/, 99991672);
  const { model, sees, turn } = await start(platform, { streaming: true });
  model.script('Write.', slowly(LONG));
  platform.say('Write.');
  expect(await sees('第0句')).toMatchObject({ streaming: true });
  await eventually('the stream to end', () => !fake.messages[0].streaming);
  await turn();

  expect(fake.messages).toMatchObject([{ text: LONG, summary: expect.stringContaining('第0句') }, { text: 'Pong 1.' }]);
  expect(fake.calls.filter((each) => each.includes('reactions'))).toHaveLength(1);
  await eventually('the menu', () => fake.commands.some(({ command }) => command === 'help'));
});

test('QQ shows typing, streams even its first answer as one reply, and has a command panel', async () => {
  const qq = await FakeQq.start();
  const { model, sees, turn } = await start(platformOf(qq));
  model.script('Write.', () => eventually('the typing mark', () => typingMarks(qq)[0]).then(() => slowly(LONG)));
  qq.say('Write.');
  expect(await sees('第0句')).toMatchObject({ open: true });
  await eventually('the stream to end', () => !qq.messages[0].open);
  await turn();

  expect(qq.messages.map(({ text }) => text)).toEqual([LONG, 'Pong 1.']);
  expect(qq.panels.map(({ scope, panel }) => [scope, panel.items[0].name])).toEqual([
    ['c2c', '/help'],
    ['group', '/help'],
  ]);
});

test('WeCom shows that it is at work in a stream, in which the answer then grows', async () => {
  const wecom = await FakeWecom.start();
  const config = { botId: wecom.botId, secret: wecom.secret, apiRoot: wecom.url, allowFrom: ['owner'] };
  const { model, sees } = await start({
    channel: 'wecom',
    config,
    connections: () => Number(!!wecom.socket),
    messages: () => wecom.messages,
  });
  model.script('Think.', async () => {
    await eventually('the waiting mark', () => wecom.messages[0]?.content === '<think></think>');
    return slowly(LONG);
  });
  wecom.say('Think.');
  expect(await sees('第0句')).toMatchObject({ open: true });
  await eventually('the stream to end', () => !wecom.messages[0].open);
  expect(wecom.messages).toMatchObject([{ text: LONG }]);
});
