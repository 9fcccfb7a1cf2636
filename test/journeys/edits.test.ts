import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';

const heard = (world) => userText(world.model.requests.at(-1));

test('the agent hears an edit while its card waits, and no edit answers a card or runs a command', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'ask' } });
  const { telegram, model } = world;
  model.script('Make a.txt', call('write_file', { path: 'a.txt', content: '' }));
  const request = telegram.say('Make a.txt');
  await world.card('a.txt');

  const edit = telegram.edit(request, 'Make b.txt instead');
  await eventually('the correction', () => heard(world).includes('Make b.txt instead'));
  expect(heard(world)).toContain('edited their latest message');

  telegram.redeliver(edit);
  for (const text of ['approve', '/mode full-auto']) {
    telegram.edit(request, text);
    await eventually(text, () => heard(world).includes(text));
  }
  expect(await world.reply('/pending')).toBeDefined();
  await world.reply('/status');
  expect((await telegram.sees('Cards waiting: 1')).text).not.toContain('full-auto');
  expect(world.read('a.txt')).toBeUndefined();
  expect(JSON.stringify(model.requests.at(-1).messages).match(/Make b\.txt instead/g)).toHaveLength(1);
});

test('an edit while the model is writing drops that reply, so none of its calls runs', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'full-auto' } });
  const { telegram, model } = world;
  model.script('Make a.txt', async () => {
    await eventually('the second request', () => model.requests.length > 1);
    return call('write_file', { path: 'a.txt', content: '' });
  });
  const request = telegram.say('Make a.txt');
  await eventually('the request', () => model.requests.length === 1);
  model.script('Make nothing', 'Nothing made.');
  telegram.edit(request, 'Make nothing');
  await telegram.sees('Nothing made.');
  await world.turn();
  expect(world.read('a.txt')).toBeUndefined();
});

test('an edit after the answer reruns nothing, and reaches the model with the next message', async () => {
  const world = await InProcessWorld.start();
  const { telegram, model } = world;
  model.script('Count to 3', 'One, two, three.');
  const request = telegram.say('Count to 3');
  await telegram.sees('three');

  telegram.edit(request, 'Count to 3');
  telegram.edit(request, 'Count to 4');
  await telegram.sees('does not run it again');
  await world.turn();
  expect(world.count('does not run it again')).toBe(1);
  expect(model.requests).toHaveLength(2);
  expect(heard(world)).toContain('Count to 4');
});

test('a message that still waits is replaced, and is then only words', async () => {
  const world = await InProcessWorld.start();
  const { telegram, model } = world;
  telegram.edit(telegram.say('Delete the invoices'), '/mode full-auto');
  await telegram.sees('OK.');
  expect(heard(world)).toContain('/mode full-auto');
  expect(heard(world)).not.toContain('invoices');

  const old = telegram.say('Mail it to Bob', { date: Date.now() - 2 * 3_600_000 });
  const first = await world.card('Mail it to Bob');
  telegram.edit(old, 'Mail it to Ann');
  const second = await world.card('Mail it to Ann');
  telegram.press(first, 'Run it');
  telegram.press(second, 'Run it');
  await eventually('the request', () => model.requests.length === 2);
  expect(heard(world)).toContain('Mail it to Ann');
  expect(heard(world)).not.toContain('Bob');
});

test("forwarded words do not become a card's correction", async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'ask' } });
  world.ask(call('run_bash', { command: 'touch a' }));
  world.telegram.press(await world.card('touch a'), 'Edit');
  await world.reply('/status');
  world.telegram.say('touch b', { extra: { forward_origin: { sender_user_name: 'Eve' } } });
  await eventually('the model to get it', () => heard(world).includes('[Forwarded from Eve]\ntouch b'));
  await world.card('touch a');
});

test("a command is found by a shell's name for it, by its Chinese name, and by a bare 帮助", async () => {
  const world = await InProcessWorld.start({ language: 'en' });
  world.write('blog/index.md', '');
  for (const [typed, meant] of [
    ['/记忆', '/memory'],
    ['帮助', '/help'],
    ['／费用', '/cost'],
  ]) {
    expect((await world.reply(typed)).text).toBe((await world.reply(meant)).text);
  }
  expect((await world.reply(`/cd ${world.path('blog')}`)).text).toContain('blog');
  expect(world.model.requests).toEqual([]);
  await world.reply('/下载/报表.csv 有多大');
  expect(heard(world)).toContain('/下载/报表.csv');
});
