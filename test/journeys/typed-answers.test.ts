// A word counts only when it is beyond doubt which card it answers, and that the person had seen it.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { codeOf } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { bash, movedOn } from './kit.ts';

const GROUP = -500;

test('words and codes answer card after card, without the model hearing them', async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(...['a', 'b', 'c', 'd', 'e'].map((name) => bash(`echo ${name} >> log`)));
  await world.card('echo a');
  world.telegram.say('允许');
  await world.card('echo b');
  world.telegram.say('N.');
  world.telegram.say(`／Approve ${codeOf(await world.card('echo c')).toUpperCase()}`);
  await world.card('echo d');
  world.telegram.say('总是允许！');
  await world.telegram.sees(task.answer);

  expect(world.read('log')).toBe('a\nc\nd\ne\n');
  expect(userText(world.model.requests.at(-1))).not.toContain('允许');
});

test('other text approves nothing and gets a reply, and the card stays open', async () => {
  const world = await InProcessWorld.start();
  world.model.script('yes, but use staging', 'Then deny that card.');
  world.ask(bash('touch a'));
  const card = await world.card();
  world.telegram.say('yes, but use staging');
  await world.telegram.sees('Then deny that card.');
  expect((await world.reply(`/approve ${codeOf(card)} if it is safe`)).text).toContain('Nothing was approved');
  expect((await world.reply('/approve zzzz')).text).toContain('No card has the code "zzzz"');
  expect(world.cards).toEqual([card]);
  expect(world.read('a')).toBeUndefined();
  expect((await world.reply('/edit')).text).toContain('Send the corrected');
});

test('a yes sent before its card arrived does not count, nor does a second yes for the next card', async () => {
  const world = await InProcessWorld.start();
  world.telegram.intercept = (_, { reply_markup }) => {
    if (!reply_markup) return;
    world.telegram.intercept = undefined;
    world.telegram.say('y');
  };
  world.ask([bash('touch a'), bash('touch b')]);
  await world.telegram.sees('does not count');
  await world.card('touch a');
  expect(world.read('a')).toBeUndefined();

  world.telegram.say('y');
  world.telegram.say('y');
  const next = await world.card('touch b');
  await world.reply('/status');
  expect(world.cards).toEqual([next]);
  expect([world.read('a'), world.read('b')]).toEqual(['', undefined]);
});

test("a bare word answers only this chat's one card; /pending brings the others, and then a code is needed", async () => {
  const world = await InProcessWorld.start();
  const inGroup = { chat: GROUP, mention: true };
  const groups = world.task([bash('touch a'), bash('touch later')]);
  world.telegram.say(groups.words, inGroup);
  const original = await world.card('touch a');
  expect((await world.reply('/approve')).text).toBe('No card is waiting.');
  world.ask(bash('touch private'));
  await world.card('touch private');
  world.telegram.say('/pending');
  expect((await world.telegram.sees('1 more to come')).text).toContain('touch later');
  expect((await world.reply('y')).text).toContain('More than one card');
  expect(world.read('a')).toBeUndefined();

  world.telegram.say('/pending', inGroup);
  await world.telegram.sees('1 more to come', { chat: GROUP });
  world.telegram.say('allow', inGroup);
  await world.card('touch later');
  await eventually('every copy to close', () => !world.cards.some(({ text }) => text.includes('touch a')));
  expect(original.text).toMatch(/^✅/);
  expect([world.read('a'), world.read('private')]).toEqual(['', undefined]);
  expect(world.telegram.messages.filter(({ chat, text }) => chat === GROUP && text.includes('private'))).toEqual([]);
});

test('a question is answered by a button, a number or free text, or skipped, even in full-auto', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'full-auto' } });
  const ask = (question) => call('ask_user', { question, choices: ['Red', '蓝色'] });
  const task = world.ask(['One?', 'Two?', 'Three?', 'Four?'].map(ask));
  const first = await world.card('One?');
  expect(first.text).toContain('1. Red\n2. 蓝色');
  world.telegram.press(first, '1. Red');
  await world.card('Two?');
  world.telegram.say('２');
  await world.card('Three?');
  world.telegram.say('Green, please');
  world.telegram.press(await world.card('Four?'), 'Skip');
  await world.telegram.sees(task.answer);

  expect(first.text).toMatch(/^✅ Answered.*→ Red/s);
  expect(task.results.map(({ text }) => text.replace('The person ', ''))).toEqual([
    'answered: Red',
    'answered: 蓝色',
    'answered: Green, please',
    'skipped the question.',
  ]);
});

test('a y in reply to a settled card does not approve the open one', async () => {
  const world = await InProcessWorld.start();
  const task = world.ask([bash('touch a'), bash('touch b')]);
  const first = await world.card('touch a');
  world.telegram.press(first, 'Approve');
  const second = await world.card('touch b');
  await world.reply('/status');
  expect((await world.reply('y', { replyTo: first })).text).toContain('already settled');
  expect(world.read('b')).toBeUndefined();

  world.telegram.say('y', { replyTo: second });
  await world.telegram.sees(task.answer);
  expect(world.read('b')).toBe('');
});

test("a casual word counts when it quotes the card, and not for another session's card or another message", async () => {
  const world = await InProcessWorld.start({ language: 'en' });
  const earlier = await world.telegram.sees((await world.turn()).answer);
  world.ask(bash('touch a'));
  const card = await world.card();
  world.model.script('ok', 'Noted.');
  expect((await world.reply('ok', { replyTo: earlier })).text).toContain('still waits');
  await world.telegram.sees('Noted.');

  const other = world.task();
  world.telegram.say(other.words, { chat: GROUP, mention: true });
  await world.telegram.sees(other.answer, { chat: GROUP });
  await world.reply(`/switch ${other.words}`);
  await movedOn(world);
  expect((await world.reply('可以')).text).toContain('still waits');
  expect(world.read('a')).toBeUndefined();

  world.telegram.say('ok', { replyTo: card });
  await eventually('the command to run', () => world.read('a') === '');
});

test('looking at /status leaves a casual word counting, and a number is casual too', async () => {
  const world = await InProcessWorld.start();
  const task = world.ask([bash('touch a'), call('ask_user', { question: 'Colour?', choices: ['Red', 'Blue'] })]);
  await world.card('touch a');
  await world.reply('/status');
  world.telegram.say('y');
  const question = await world.card('Colour?');
  await world.reply('/mode');
  world.model.script('2', 'Two what?');
  expect((await world.reply('2')).text).toContain(`Type /answer ${codeOf(question)} and your answer.`);
  expect([world.read('a'), world.cards, world.count(task.answer)]).toEqual(['', [question], 0]);
});

test('a casual word counts in a reply to a part of the card, and after a look at /cost', async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(bash('touch a'));
  const card = await world.card();
  await world.reply('/cost');
  world.telegram.say('yes', { replyTo: card, extra: { quote: { text: 'touch a', position: 0 } } });
  await world.telegram.sees(task.answer);
  expect(world.read('a')).toBe('');
});
