import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { InProcessWorld } from '../../support/in-process.ts';

const search = (query) => call('call_tool', { name: 'search_knowledge', input: { query } });
const told = (world) => JSON.stringify(world.model.requests.at(-1));

test('a file sent in the chat is added, bad input is explained, and a guest gets nothing', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { guests: [2002] } } });
  world.telegram.say('/knowledge add', { document: { name: 'doors.txt', data: Buffer.from('The door is *teal*.') } });
  await world.telegram.sees('Added 1 document');
  expect((await world.reply('/knowledge search door')).text).toMatch(/doors\.txt · line 1\s+The door is \*teal\*/);

  expect((await world.reply('/knowledge add ~/.nodgate/config.json')).text).toContain('is protected');
  expect((await world.reply('/knowledge add nowhere')).text).toContain('does not exist');
  expect((await world.reply('/knowledge remove nowhere')).text).toContain('is not in the knowledge base');
  expect((await world.reply('/knowledge list', { chat: -100500 })).text).toContain('private chat');

  const task = world.task(search('door'));
  world.telegram.say(task.words, { from: 2002 });
  await world.telegram.sees(task.answer);
  expect(told(world)).toContain('closed where a guest has spoken');
  expect(told(world)).not.toMatch(/teal|look there first/);
});
