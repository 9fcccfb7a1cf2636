import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { create } from '../features/automations/journey-support.ts';
import { FULL_AUTO } from '../journeys/kit.ts';
import { World } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';
import { rowsOf } from '../support/stored.ts';
import { crashThroughout } from './rounds.ts';

// Each wait within them has a deadline of its own.
const LONG = { timeout: 0 };

test('a job runs once, its end is told once, and none runs on unlisted', LONG, async () => {
  const world = await World.create(FULL_AUTO);
  await crashThroughout(world, async (round) => {
    const [built, served, go] = ['built', 'served', 'go'].map((name) => `../${name}-${round.commit}`);
    const job = (command) => call('run_bash', { command, background: true });
    await round.arm();
    const { results } = await round.turn([
      job(`echo $$ >> ${built}; until test -e ${go}; do sleep 0.05; done; exit 7`),
      job(`echo $$ >> ${served}; exec sleep 600`),
    ]);
    const [build, server] = results.map(({ text }) => /Started as job (\d+)/.exec(text)?.[1]);
    for (const { text } of results) expect(text).toMatch(round.died ? /Started as|Outcome unknown/ : /Started as/);

    world.write(go, '');
    if (build) await round.sees(new RegExp(`Job ${build} .* exit code 7`));
    // One whose call was cut off may be running too, but then it is listed.
    const listed = await round.command('/jobs', /^Jobs|No job is running/);
    const [, running] = /^(\d+) echo \$\$ >> \.\.\/served/m.exec(listed.text) ?? [];
    if (server) expect(running).toBe(server);
    if (running) await round.command(`/jobs stop ${running}`, /was stopped/);
    const pids = () => [built, served].flatMap((name) => world.read(name)?.match(/\d+/g) ?? []);
    await round.until('the processes to end', () => !pids().some(isAlive));
    await round.until(
      'the ends to be stored',
      () => rowsOf(world, 'SELECT 1 FROM jobs WHERE outcome IS NULL').length === 0,
    );
    await round.settle();

    const heard = userText((await round.turn()).requests.at(-1));
    for (const [id, file] of [
      [build, built],
      [server, served],
    ]) {
      expect(world.read(file) ?? '', file).toMatch(/^(\d+\n)?$/);
      if (id) expect(heard.match(new RegExp(`Job ${id} .* has ended`, 'g')), 'the model is told').toHaveLength(1);
    }
    if (build) round.expectToldOnce(new RegExp(`Job ${build} .* exit code`));
  });
});

test('a watch is made once, tells each change once, and runs its task once for each', LONG, async () => {
  const world = await World.create();
  world.model.script('Say what to order', (request) =>
    /has appeared/.test(userText(request)) ? 'Order none.' : 'Order tea.',
  );
  await crashThroughout(world, async (round) => {
    world.write('stock', 'tea');
    await round.arm();
    const watch = { command: 'cat stock', appears: 'tea' };
    const { results } = await round.turn(create({ name: 'Stock', every: '10s', watch, task: 'Say what to order' }));
    const isMade = results[0].text.includes('Saved as');
    expect(rowsOf(world, 'SELECT 1 FROM automations')).toHaveLength(Number(isMade));
    if (!isMade)
      return expect([round.died, results[0].text]).toEqual([true, expect.stringContaining('Outcome unknown')]);

    await round.sees(/Order none/);
    world.write('stock', 'rice');
    world.telegram.say('/schedules run Stock');
    await round.sees(/Order tea/);
    await round.command('/schedules delete Stock', /Deleted/);
    for (const news of [/has appeared/, /is gone/, /Order none/, /Order tea/]) round.expectToldOnce(news);
  });
});
