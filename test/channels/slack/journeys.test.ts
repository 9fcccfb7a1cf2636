import { expect, test } from 'vitest';
import { settingsOf } from '../../console/settings/support.ts';
import { call, userText } from '../../fakes/anthropic.ts';
import { ROOM, STRANGER } from '../../fakes/slack.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { onPlatform } from '../contract.ts';
import { startPlatform } from './support.ts';

test('a thread is a session, with its mark, its card and its file', async () => {
  const platform = await startPlatform();
  const { slack } = platform;
  const { machine, model, turn } = await onPlatform(platform, {}, new InProcessWorld());
  await turn();
  const steps = [call('run_bash', { command: 'echo hi > a.txt' }), call('send_file', { path: 'a.txt' }), 'Made.'];
  model.script('Make it.', ...steps);
  const { ts } = slack.say(`<@${slack.botId}> Make it.`, { channel: ROOM });
  const card = await slack.sees('echo hi');
  expect([...slack.reactions]).toEqual([`${ts} eyes`]);
  expect(userText(model.requests.at(-1))).not.toContain('Ping 1.');

  slack.press(card, card.buttons[0].value, { from: STRANGER });
  await eventually('the refusal', () => slack.ephemeral.length > 0);
  expect(slack.ephemeral).toMatchObject([{ user: STRANGER, text: 'Only an owner can do that.' }]);
  slack.say(`<@${slack.botId}> ${card.hint.match(/!approve \w+/)[0]}`, { channel: ROOM, thread_ts: ts });
  await slack.sees('Made.');
  await eventually('the mark to go', () => slack.reactions.size === 0);
  await slack.allAcknowledged();

  const inRoom = slack.messages.filter(({ channel }) => channel === ROOM);
  expect(new Set(inRoom.map(({ thread_ts }) => thread_ts))).toEqual(new Set([ts]));
  expect(inRoom.flatMap(({ file }) => file?.name ?? [])).toEqual(['a.txt']);
  expect([machine.read('a.txt'), card.buttons]).toEqual(['hi\n', []]);
});

test('a slow answer is a stream in a thread, and an edited message in the private chat', async () => {
  const platform = await startPlatform();
  const { slack } = platform;
  const { model } = await onPlatform(platform, {}, new InProcessWorld());
  const answer = Array.from({ length: 60 }, (_, index) => `这是第${index}句话。`).join('');
  for (const words of ['Here.', 'There.']) model.script(words, { blocks: [answer], deltaGapMs: 600 });
  slack.say('Here.');
  slack.say(`<@${slack.botId}> There.`, { channel: ROOM });
  const stream = await eventually('the stream', () => slack.messages.find(({ streaming }) => streaming));
  const preview = await eventually('the preview', () => platform.messages()[0]);

  await eventually(
    'both answers',
    () => slack.messages.every(({ text }) => text === answer) && !slack.messages.includes(preview),
  );
  expect(slack.messages).toHaveLength(2);
  expect(slack.messages).toContain(stream);
});

test("the gateway's own texts name commands as they are typed here, and no card or answer is changed", async () => {
  const platform = await startPlatform();
  const { slack } = platform;
  const { model, sees } = await onPlatform(platform, {}, new InProcessWorld());
  slack.say('Hello', { from: STRANGER });
  await slack.sees('send !pair with');
  slack.say('!help');
  const help = await sees('!undo · ');
  expect([help.text.match(/\/[a-z]+/g), help.hint]).toEqual([null, undefined]);
  expect(help.text).toContain('!deny <code>');

  model.script('Copy it.', call('run_bash', { command: 'touch /export' }), 'Try /undo.');
  slack.say('Copy it.');
  const card = await sees('touch /export');
  slack.press(card, card.buttons.at(-1).value);
  expect(await sees('Try /undo.')).toMatchObject({ hint: '⌨️ /undo → !undo' });
  expect(card).toMatchObject({ buttons: [], text: expect.stringContaining('touch /export') });
});

test('the pairing code is shown as Slack takes it', async () => {
  const platform = await startPlatform();
  const { machine } = await onPlatform(platform, { channels: { slack: { allowFrom: [] } } }, new InProcessWorld());
  platform.slack.say((await eventually('the code', () => /!pair \d{8}/.exec(machine.log)))[0]);
  await platform.slack.sees('see !help');
  expect(machine.log).not.toContain('/pair');
});

test('the console shows the pairing code as Slack takes it, also beside another app', async () => {
  const { config } = await startPlatform();
  const world = await InProcessWorld.start({ channels: { slack: config } });
  const settings = await settingsOf(world);
  await settings.act('chat-apps', 'pairing', 'code');
  const { code, note } = await settings.open('chat-apps', 'pairing');
  expect(code).toMatch(/^\/pair \d{8}$/);
  expect(JSON.stringify(note)).toContain(code.replace('/', '!'));

  await settings.act('chat-apps', 'Telegram', 'Remove');
  expect((await settings.open('chat-apps', 'pairing')).code).toBe(code.replace('/', '!'));
});
