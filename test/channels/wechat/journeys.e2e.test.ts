// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { bash, FULL_AUTO, joinChat } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { sendsDue } from '../../support/stored.ts';
import { eventually } from '../../support/util.ts';
import { start, throttle } from './journey-support.ts';

test.each([
  ['Write it all.', 'Reply /more', '/more'],
  ['全部写出来', '回复“继续”', '继续'],
])('an answer longer than the sends left (%s) is held across kill -9, and fetched', async (words, note, more) => {
  const { wechat, machine, model, connected, sees } = await start(World, {
    channels: { wechat: { sendsPerMessage: 3 } },
  });
  const paragraphs = Array.from({ length: 5 }, (_, index) => `Part ${index}: ${'字'.repeat(1500)}`);
  model.script(words, paragraphs.join('\n\n'));
  wechat.say(words);
  expect(await sees(note)).toBe(wechat.messages[2]);
  await eventually('the hold', () => machine.log.includes('"hold"'));

  await machine.kill();
  await eventually('the poll to end', () => wechat.polls.size === 0);
  await machine.start();
  await connected();
  const terminal = await joinChat(machine);
  expect(await terminal.type('/status', 'until you write')).toContain('1 held for wechat');
  expect(wechat.messages).toHaveLength(3);

  wechat.say(more);
  await sees('Part 4');
  expect(wechat.messages.map(({ text }) => text.split('\n')[0])).toEqual(paragraphs);
  expect(model.requests).toHaveLength(1);
});

test('after -2 nothing is tried again, even on reconnecting or restarting, until the person writes', async () => {
  const { wechat, machine, model, connected, sees } = await start(World);
  const relent = throttle(wechat);
  model.script('Hello.', 'The answer.');
  wechat.say('Hello.');
  await eventually('the hold', () => machine.log.includes('"hold"'));
  wechat.drop();
  await connected();
  await machine.restart();
  await eventually('the channel to be up', () => /"wechat".*"receiving"/.test(machine.log));
  expect(wechat.callsTo('sendmessage')).toHaveLength(1);

  relent();
  wechat.say('/more');
  await sees('The answer.');
  expect(wechat.callsTo('sendmessage')).toHaveLength(2);
});

test('a card that WeChat swallows runs nothing, is not resent, and shows as undelivered', async () => {
  const { wechat, machine, model } = await start(World);
  wechat.intercept = (method) => (method === 'sendmessage' ? { ret: 0 } : undefined);
  model.script('Log it.', bash('echo once >> log.txt'), 'It could not be asked.');
  wechat.say('Log it.');
  await eventually('the warning', () => machine.log.includes('did not confirm'));
  const terminal = await joinChat(machine);
  expect(await terminal.type('/status', 'restricted')).toContain('undelivered to wechat');

  expect(wechat.callsTo('sendmessage').filter((body) => JSON.stringify(body).includes('/approve'))).toHaveLength(1);
  expect(machine.read('log.txt')).toBeUndefined();
});

test('a reminder that WeChat refuses for now is held in its history, and done once it arrives', async () => {
  const { wechat, machine, model, sees } = await start(World, FULL_AUTO);
  model.script(
    'Remind me.',
    call('manage_schedule', { action: 'create', every: '1d', name: 'Job', reminder: 'Stretch' }),
    'Set.',
  );
  wechat.say('Remind me.');
  await sees('Set.');
  const recover = throttle(wechat);
  const terminal = await joinChat(machine);
  await terminal.type('/schedules run Job', 'Next run');
  await eventually('the refusal', () => machine.log.includes('not sent'));
  expect(await terminal.type('/schedules history Job', 'held')).not.toContain('done');

  recover();
  wechat.say('/more');
  await sees('⏰ Stretch');
  await eventually('the receipt', () => sendsDue(machine, 'wechat') === 0);
  expect(await terminal.type('/schedules history Job', 'done')).not.toContain('held');
});
