import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { isAlive } from '../support/processes.ts';
import { eventually } from '../support/util.ts';

const FULL_AUTO = { defaults: { mode: 'full-auto' } };
const UNTIL_GO = 'until test -e go; do sleep 0.02; done';
const bash = (command, input) => call('run_bash', { command, ...input });
const job = (command) => bash(command, { background: true });
const server = (name) => `sh -c 'echo $$ > ../${name}.pid; echo ${name} is up; exec sleep 600'`;
const pidOf = (world, name) => eventually(`${name}'s id`, () => Number(world.read(`../${name}.pid`)));
const saying = (world, text) => world.telegram.messages.filter((message) => message.text?.includes(text));

test("a job's end is shown with its exit code, and the agent goes on with its output", async () => {
  const world = await InProcessWorld.start();
  const report = world.model.script('has ended', 'The build failed.');
  const task = world.ask(job(`${UNTIL_GO}; echo built-$((6*7)); exit 3`));
  world.telegram.press(await world.card('in the background'), 'Approve');
  await world.telegram.sees(task.answer);
  world.write('go', '');
  await world.telegram.sees('The build failed.');
  expect(userText(report.requests[0])).toMatch(/has ended\. Exit code 3.*<nodgate-output>\s+built-42/s);
  world.telegram.press(await world.telegram.sees('with exit code 3'), 'Log of 1');
  await world.telegram.sees('built-42');
  await world.reply('/new');
  expect((await world.reply('/switch build')).text).toContain(`💬 ${task.words}\n✅ The build failed.`);
});

test('a service that a later command restarts is not shown as failed', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  await world.turn(bash(`${server('shop')} &`));
  await world.turn(bash(`kill ${await pidOf(world, 'shop')}`));
  expect((await world.telegram.sees('exit code 143')).text).toMatch(/^⏹ Job 1 .* was ended by another program/);
});

test('a restarted service stays up through /new and another /stop, and /jobs shows and stops it', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.write('restart.sh', `nohup ${server('shop')} &\n`);
  const restart = await world.turn(bash('sh restart.sh'));
  expect(restart.results[0].text).toContain('stays up, as job 1');
  const shop = await pidOf(world, 'shop');

  world.ask(job(server('own')), bash(server('front')));
  const [own, front] = [await pidOf(world, 'own'), await pidOf(world, 'front')];
  expect((await world.reply('/stop')).text).toMatch(
    /^⏹ Stopped.\nStill running in the background:\n1 sh restart.sh[^\n]*$/,
  );
  await eventually("the task's processes to end", () => ![own, front].some(isAlive));
  await world.reply('/new');
  expect(isAlive(shop)).toBe(true);

  const list = await world.reply('/jobs');
  expect(list.text).toMatch(/^Jobs\n1 sh restart.sh · [\d.]+ s · 📁 project$/);
  world.telegram.press(list, 'Log of 1');
  await world.telegram.sees('shop is up');
  world.telegram.press(list, 'Stop 1');
  await world.telegram.sees('was stopped');
  await eventually('the service to end', () => !isAlive(shop));
  expect((await world.reply('/jobs')).text).toBe('No job is running.');
  expect(saying(world, 'Job 1 (sh restart.sh)').map(({ text }) => text.slice(0, 1))).toEqual(['J', '⏹']);
});

test('an end after /new, or while the gateway was down, is reported once and costs no request', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  world.write('.env', 'SHOP_TOKEN=tok-8f3a9c1e5b7d2f604a1c\n');
  await world.turn(job(`${UNTIL_GO}; exit 0`), job(`until test -e go2; do sleep 0.02; done; . ./.en?; set; exit 6`));
  const requests = world.model.requests.length;
  await world.reply('/new');
  world.write('go', '');
  await world.telegram.sees('with exit code 0');

  await world.kill('SIGTERM');
  world.write('go2', '');
  await eventually('its end', () => existsSync(join(world.home, 'jobs/2/ended')));
  await world.start();
  await world.telegram.sees('with exit code 6');
  await world.restart('SIGTERM');
  const log = (await world.reply('/jobs log 2')).text;
  expect(log).toContain('SHOP_TOKEN=');
  expect(log).not.toContain('tok-8f3a');
  expect(saying(world, 'with exit code')).toHaveLength(2);
  expect(world.model.requests).toHaveLength(requests);
});

test("a group sees only its own jobs, and stopping another session's job asks", async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(job(server('backup')));
  world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(task.answer);
  const group = { chat: -5001, mention: true };
  expect((await world.reply('/jobs', group)).text).toBe('No job is running.');
  expect((await world.reply('/jobs log 1', group)).text).toContain('There is no job 1 here');

  await world.reply('/new');
  const backup = await pidOf(world, 'backup');
  world.ask(call('manage_process', { action: 'stop', id: 1 }));
  const card = await world.card('another session began');
  expect(card.text).toContain('backup is up');
  expect(isAlive(backup)).toBe(true);
  world.telegram.press(card, 'Approve');
  await eventually('its end', () => !isAlive(backup));
});
