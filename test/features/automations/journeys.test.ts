// Reminders and unattended tasks.

import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { FakeRobot } from '../../fakes/robots.ts';
import { bash } from '../../journeys/kit.ts';
import { OWNER } from '../../support/gateway.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { eventually } from '../../support/util.ts';
import { approved, create, historyShows } from './journey-support.ts';

test('bad times and wider rights are refused with no card, and a group sees no private schedule', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { guests: [2002] } } });
  world.write('../.ssh/config', '');
  const daily = { every: '1d', task: 'Tidy up' };
  const { results } = await world.turn(
    create({ cron: '0 25 * * *', reminder: 'x' }),
    create({ at: '2020-01-01 08:00', reminder: 'x' }),
    create({ ...daily, timezone: 'Mars/Base' }),
    create({ ...daily, mode: 'full-auto' }),
    create({ ...daily, folders: ['~/.ssh'] }),
    create({ ...daily, agent: 'nobody' }),
  );
  const reasons = ['hour', 'in the past', 'no time zone', 'more than this session', 'protected', 'no agent'];
  expect(results.map(({ text }) => text)).toEqual(reasons.map((reason) => expect.stringContaining(reason)));

  await approved(world, create({ every: '1d', reminder: 'Pills' }));
  expect((await world.turn(call('manage_schedule', { action: 'list' }))).results[0].text).toContain('Pills');
  const inGroup = await world.reply(`/schedules@${world.telegram.bot.username}`, { chat: -500, from: OWNER });
  expect(inGroup.text).toContain('No schedules');
  const guests = world.task(call('manage_schedule', { action: 'list' }));
  world.telegram.say(guests.words, { from: 2002 });
  await world.telegram.sees(guests.answer);
  expect(guests.results[0].text).toContain('for owners');
});

test('a refused notice does not rerun the task, and a task that keeps failing pauses with one notice', async () => {
  const robot = await FakeRobot.start('wecom');
  const world = await InProcessWorld.start({ notify: { targets: { team: robot.target } } });
  const job = world.model.script('Count the orders', 'Twelve orders.');
  await approved(world, create({ name: 'Orders', every: '1h', task: 'Count the orders' }));
  world.configure({ notify: { when: 'always' } });
  robot.intercept = () => (robot.attempts.length === 1 ? { code: -1 } : undefined);
  world.telegram.say('/schedules run Orders');
  await robot.sees('Twelve orders.');
  expect([robot.attempts.length, job.requests.length]).toEqual([2, 1]);

  world.model.intercept = () => ({ status: 401, type: 'authentication_error' });
  for (const failures of [1, 2, 3]) {
    world.telegram.say('/schedules run Orders');
    await eventually('the failure to be told', () => world.count('⏰') === 1 + failures);
  }
  world.telegram.press(await world.telegram.sees('has been paused'), 'Resume');
  await historyShows(world, 'Orders', /Next run/);
  expect(world.count('has been paused')).toBe(1);
});

test('a run whose model goes away waits through a restart, repeats no call, and its chat can ask why', async () => {
  const world = await InProcessWorld.start();
  const command = 'echo ran >> log';
  const job = world.model.script('Back it up', bash(command), 'The backup is short of space.');
  await approved(world, create({ name: 'Backup', every: '1d', task: job.words, commands: [command], folders: ['.'] }));
  world.model.intercept = () => world.read('log') && { status: 529, headers: { 'retry-after': '0' } };
  world.telegram.say('/schedules run Backup');
  await historyShows(world, 'Backup', /waiting until its model can be reached/);
  await world.restart('SIGTERM');
  world.model.intercept = () => undefined;
  await world.telegram.sees('short of space');
  expect([world.read('log'), world.count('⚠️')]).toEqual(['ran\n', 0]);
  expect(userText((await world.turn()).requests[0])).toContain('<nodgate-output>\nThe backup is short of space.');
});

test('an update takes one card that shows old and new, and keeps what it does not name', async () => {
  const world = await InProcessWorld.start();
  const update = (input) => call('manage_schedule', { action: 'update', name: 'Disk', ...input });
  await approved(
    world,
    create({ name: 'Disk', cron: '0 2 * * *', task: 'Check it', commands: ['df'], folders: ['.'] }),
  );
  const { text, result } = await approved(world, update({ cron: '30 3 * * *', task: 'Check more', commands: ['du'] }));
  expect(text).toMatch(/every day at 02:00 → every day at 03:30.*No longer:\s+df\s+From now on:.*~\/project.*du/s);
  expect(text).toContain('- Check it\n+ Check more');
  expect(result).toMatch(/^Updated \w+\. Next run: \S+ 03:30/);
  expect((await world.reply('/schedules Disk')).text).toMatch(/03:30.*Check more.*~\/project.*du/s);
  expect((await world.turn(update({ task: 'Check more' }))).results[0].text).toContain('changes nothing');
});
