// The send budget, through the real gateway.
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { FakeTelegram } from '../../fakes/telegram.ts';
import { filesHolding } from '../../journeys/forget-support.ts';
import { bash, delegating, held } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { rowsOf } from '../../support/stored.ts';
import { eventually } from '../../support/util.ts';
import { start, throttle } from './journey-support.ts';

test('a 30-step task with a remark at every step and three typed approvals ends with its answer', async () => {
  const { wechat, machine, model, sees, approve } = await start(InProcessWorld);
  const asking = [8, 16, 24];
  const steps = Array.from({ length: 30 }, (_, step) => [
    `Step ${step}.`,
    asking.includes(step) ? bash(`echo ${step} >> log.txt`) : bash(`echo looking at ${step}`),
  ]);
  model.script('Do it all.', ...steps, 'All thirty are done.');
  wechat.say('Do it all.');
  for (const step of asking) approve(await sees(`echo ${step} >> log.txt`));
  await sees('All thirty are done.');

  expect(machine.read('log.txt')).toBe('8\n16\n24\n');
  expect(model.requests).toHaveLength(31);
  expect(wechat.callsTo('sendmessage')).toHaveLength(wechat.messages.length);
  expect(wechat.messages.length).toBeLessThan(15);
});

test('a held card and answer are offered on Telegram, where the card works', async () => {
  const telegram = await FakeTelegram.start();
  const { wechat, machine, model, sees } = await start(InProcessWorld, {
    forwardHeld: true,
    channels: { telegram: { token: telegram.token, apiRoot: telegram.url, allowFrom: [1001] } },
  });
  const relent = throttle(wechat);
  model.script('Log it.', bash('echo once >> log.txt'), 'Logged.');
  wechat.say('Log it.');
  const card = await telegram.sees('echo once');
  expect(telegram.messages[0].text).toContain('cannot be delivered on wechat');
  telegram.press(card, 'Approve');
  await telegram.sees('Logged.');
  telegram.say('/status');
  await telegram.sees('held for wechat');
  expect(machine.read('log.txt')).toBe('once\n');
  expect(wechat.callsTo('sendmessage')).toHaveLength(1);

  relent();
  wechat.say('/more');
  await sees('Logged.');
  expect(wechat.messages.map(({ text }) => text).join()).not.toContain('/approve');
});

test('a task that spends its sends on files says with the last one how to get the answer', async () => {
  const { wechat, machine, model, sees } = await start(InProcessWorld, {
    channels: { wechat: { sendsPerMessage: 3 } },
  });
  machine.write('a.txt', 'a');
  const whenSent = (count, step) => () =>
    eventually('the files', () => wechat.messages.length >= count).then(() => step);
  const send = call('send_file', { path: 'a.txt' });
  model.script('Send them.', send, send, send, whenSent(3, 'All sent.'));
  wechat.say('Send them.');
  expect(await sees('Reply /more')).toBe(wechat.messages[2]);
  wechat.say('/more');
  await sees('All sent.');
  expect(wechat.messages.filter(({ file }) => file)).toHaveLength(3);
});

test('a message that is always refused lets later ones pass', async () => {
  const { wechat, machine, model, sees } = await start(InProcessWorld);
  wechat.intercept = (method, body) =>
    method === 'sendmessage' && JSON.stringify(body).includes('Forbidden words.') ? { ret: -2 } : undefined;
  const holds = (count) => eventually('a hold', () => machine.log.split('"failure":"hold"').length > count);
  model.script('Say it.', 'Forbidden words.');
  wechat.say('Say it.');
  await holds(1);
  wechat.say('/more');
  await holds(2);
  wechat.say('/status');
  await sees('Spent today');
  expect(wechat.messages).toHaveLength(1);
});

test('subtasks are listed once, as they start', async () => {
  const { wechat, model, sees } = await start(InProcessWorld);
  const step = held(call('list_dir', { path: '.' }));
  model.script('Split it.', delegating(model.script('Look around.', step, 'Seen.')), 'All joined.');
  wechat.say('Split it.');
  await sees('Subtasks · 0/1');
  step.release();
  await sees('All joined.');
  expect(wechat.messages).toHaveLength(2);
});

test('a remark that is held does not end the time for a casual word, and one that arrives after its card does', async () => {
  const { wechat, machine, model, sees } = await start(InProcessWorld, {
    channels: { wechat: { sendsPerMessage: 3 } },
  });
  const asking = (name) => [`${'Background. '.repeat(40)}Shall I use metric units for ${name}?`, bash(`touch ${name}`)];
  const unsent = `SELECT 1 FROM outbox WHERE state = 'pending' AND content ->> 'tone' IS NOT 'remark'`;
  const recorded = () => eventually('the sends to be recorded', () => rowsOf(machine, unsent).length === 0);
  model.script('First.', asking('a'), 'Made a.');
  wechat.say('First.');
  await sees('touch a');
  await recorded();
  wechat.say('ok');
  await sees('Made a.');

  model.script('Second.', asking('b'), 'Made b.');
  model.script('好的', 'Metric it is.');
  wechat.say('Second.');
  await sees('touch b');
  wechat.say('/status');
  await sees('metric units for b');
  await sees('Model');
  await recorded();
  wechat.say('好的');
  await sees('Metric it is.');
  expect([machine.read('a'), machine.read('b')]).toEqual(['', undefined]);
});

test('/forget is confirmed by typing, and erases the messages that were kept for quotes', async () => {
  const { wechat, machine, model, sees } = await start(InProcessWorld);
  model.script('About zebrafish', 'A zebrafish has stripes.');
  wechat.say('About zebrafish');
  await sees('stripes');
  wechat.say('/forget');
  const [confirm] = /\/forget \w+ confirm-\d+/.exec((await sees('confirm-')).text);
  expect(rowsOf(machine, `SELECT 1 FROM channel_state WHERE instr(value, 'zebrafish')`)).not.toEqual([]);
  wechat.say(confirm);
  await sees('is deleted');
  expect(filesHolding(machine.home, 'zebrafish')).toEqual([]);
});
