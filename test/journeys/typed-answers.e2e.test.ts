// The journeys of typed-answers.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { userText } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { bash, movedOn } from './kit.ts';

test('once the talk has moved on, a casual word goes to the agent, and only an explicit one answers the card', async () => {
  const world = await World.start({ language: 'en' });
  world.model.script('好的', 'Metric it is.');
  world.ask(bash('touch a'));
  const card = await world.card();
  await movedOn(world);

  world.telegram.say('好的');
  await world.telegram.sees('Metric it is.');
  const reminder = await world.telegram.sees('still waits');
  expect(reminder.text).toMatch(/Run a command touch a\nType approve or deny\./);
  expect(userText(world.model.requests.at(-1))).toContain('did not answer the waiting card');

  // Neither the reminder, nor quoting it, nor the card shown again, nor a restart makes such a word count.
  world.telegram.say('/pending');
  await eventually('the copy', () => world.cards.length === 2);
  await world.restart();
  for (const [index, [word, options]] of [['ok'], ['y', { replyTo: reminder }], ['no']].entries()) {
    world.model.script(word, `Heard ${index}.`);
    world.telegram.say(word, options);
    await world.telegram.sees(`Heard ${index}.`);
  }
  expect([world.count('still waits'), world.cards[0], world.read('a')]).toEqual([4, card, undefined]);

  world.telegram.say('批准');
  await eventually('the command to run', () => world.read('a') === '');
});
