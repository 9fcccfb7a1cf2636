// The journeys of journeys.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { FULL_AUTO, held } from '../journeys/kit.ts';
import { Desk } from '../support/console.ts';
import { World } from '../support/gateway.ts';

async function begin(changes) {
  const world = await World.start(changes);
  return { world, desk: await Desk.at(world) };
}

const told = ({ items }) => items.map(({ kind, text, tool, file }) => `${kind}: ${text ?? tool ?? file.name}`);

test('what is said is acted on once, through a repeat and a kill -9, and notes and files outlive it', async () => {
  const { world, desk } = await begin(FULL_AUTO);
  world.write('report.txt', 'figures');
  const step = held(call('send_file', { path: 'report.txt' }));
  const task = world.task(step);
  const { session } = await desk.say(task.words, { id: 'one' });
  await world.restart();
  step.release();
  const again = await Desk.at(world);
  expect(again.token).toBe(desk.token);
  expect(await again.say(task.words, { id: 'one' })).toEqual({ session });
  await again.sees(session, task.answer);
  await again.sees(session, '"kind":"file"');
  await again.say('/think', { session });

  await world.restart();
  const last = Object.assign(await Desk.at(world), { language: 'zh' });
  const view = await last.get(`sessions/${session}`);
  expect(told(view)).toEqual([
    `said: ${task.words}`,
    'call: send_file',
    'file: report.txt',
    `reply: ${task.answer}`,
    'note: 思考强度：**中**',
  ]);
  expect(view.items[4].actions).toContainEqual({ label: '高', command: '/think high' });
  expect(await (await last.fetch(`files/${view.items[2].file.ref}`)).text()).toBe('figures');
  expect((await last.get('overview')).sessions).toHaveLength(1);
  expect(world.telegram.messages).toEqual([]);
});
