// With /verify, a turn is a success only once the owner's command passes.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { verifying } from './verify-support.ts';

const CHECK = 'echo run >> runs; grep -q good state || { echo "state is $(cat state)"; exit 1; }';
const write = (content) => call('write_file', { path: 'state', content });

test('it fails twice and then passes, with no card, and only the verdict rings', async () => {
  const { world, robot } = await verifying(InProcessWorld, CHECK);
  const task = world.ask(write('bad'), 'First try.', write('worse'), 'Second try.', write('good'));
  const verdict = await world.telegram.sees('Verified');
  expect(world.read('runs')).toBe('run\n'.repeat(3));
  expect(userText(task.requests.at(-1))).toMatch(/fix 1 of 3.*state is bad.*fix 2 of 3.*state is worse/s);
  expect(world.telegram.messages.slice(1).filter(({ silent }) => !silent)).toEqual([verdict]);
  expect(world.count('Fixing')).toBe(2);
  expect((await robot.sees(task.answer)).text).toContain('✅');
  expect(robot.messages).toHaveLength(1);

  await world.reply('/verify off');
  await world.turn();
  expect(world.read('runs')).toBe('run\n'.repeat(3));
});

test('a last failure is a failure in the chat, in the notice and for the model', async () => {
  const { world, robot } = await verifying(InProcessWorld, CHECK);
  world.ask(write('bad'), 'All done.', 'All done.', 'All done.', 'All done.');
  expect((await world.telegram.sees('Not done')).text).toMatch(/still fails after 3 fixes.*state is bad/s);
  expect((await robot.sees('still fails')).text).toContain('❌');
  expect(world.read('runs')).toBe('run\n'.repeat(4));
  expect(world.count('Verified')).toBe(0);

  await world.reply('/verify off');
  expect(userText((await world.turn()).requests[0])).toContain('The person has been told');
});

test('it stops at /stop, and yields to a deny rule', async () => {
  const { world } = await verifying(InProcessWorld, 'touch began; sleep 600', {
    approval: { deny: ['run_bash:git push'] },
  });
  world.ask();
  await eventually('the check', () => world.read('began') === '');
  await world.reply('/stop');
  await world.reply('/verify git push');
  const task = world.ask();
  await world.telegram.sees('Not verified');
  expect(task.requests).toHaveLength(1);
});

test("a guest's turn does not set it off, and neither does a plan", async () => {
  const { world } = await verifying(InProcessWorld, 'touch ran', { channels: { telegram: { guests: [-500] } } });
  await world.reply('/plan');
  await world.turn();
  const group = { chat: -500, mention: true };
  await world.reply(`/verify touch ${world.path('ran')}`, group);
  expect((await world.reply('hello', { ...group, from: 2002 })).silent).toBe(false);
  expect((await world.reply('/verify true', group)).text).toContain('A guest has spoken');
  expect(world.read('ran')).toBeUndefined();
});

test('a message that arrives during a run is answered, and uses up no fix', async () => {
  const { world } = await verifying(InProcessWorld, 'touch began; until test -e go; do sleep 0.05; done; false');
  world.ask();
  await eventually('the check', () => world.read('began') === '');
  const second = world.ask();
  await world.reply('/status');
  world.write('go', '');
  await world.telegram.sees('Not done');
  expect([world.count(second.answer), world.count('Fixing')]).toEqual([1, 3]);
});

test('a check that fails in silence is reported without the words meant for the model', async () => {
  const world = await InProcessWorld.start({ language: 'zh' });
  await world.reply('/verify false');
  world.ask('改好了。', '又改了。', '再改了。', '还是改了。');
  expect((await world.telegram.sees('未完成')).text).toMatch(/仍未通过。$/);
});
