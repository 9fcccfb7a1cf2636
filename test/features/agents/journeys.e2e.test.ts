// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { World } from '../../support/gateway.ts';
import { create, expectResults, resultsOf, system } from './journey-support.ts';

test('an agent is made on a card, survives a crash, is picked by its button, and holds through call_tool', async () => {
  const world = await World.start();
  world.write('a.txt', 'a');
  const task = world.ask(create('审计', { description: 'Checks *books*', model: 'haiku', deny: ['copy_*'] }));
  const card = await world.card('Create an agent');
  expect(card.text).toMatch(/审计 · Checks \*books\*\nMode: ask\nModel: .*haiku.*\nTools: all but copy_\*/);
  expect(card.text).toContain('You are 审计.');
  await world.restart();
  world.telegram.say(card.buttons[0].callback_data);
  await world.telegram.sees(task.answer);

  world.telegram.press(await world.reply('/agent'), '审计');
  await world.telegram.sees('Agent: 审计');
  const copy = await world.turn(call('copy_file', { from: 'a.txt', to: 'b.txt' }));
  expect(resultsOf(copy)[0]).toContain('may not use that tool');
  expect(system(copy)).toContain('You are 审计.');
  expect(copy.requests[0].model).toContain('haiku');

  expect((await world.reply('/agent delete 审计')).text).toContain('Sessions that use it (1) have no tools');
  await expectResults(world, [[call('read_file', { path: 'a.txt' }), 'may not use']]);
  await world.reply('/new');
  await expectResults(world, [[create('审计'), 'still names a deleted agent']]);
});
