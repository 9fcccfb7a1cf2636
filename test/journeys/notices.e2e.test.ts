// The journeys of notices.test.ts that need a real process or a system program.
import { describe, expect, test } from 'vitest';
import { FakeRobot } from '../fakes/robots.ts';
import { World } from '../support/gateway.ts';
import { listen, replyJson } from '../support/util.ts';

const textsOf = (robot) => robot.messages.map(({ text }) => text);

async function withRobot(settings = {}) {
  const robot = await FakeRobot.start('wecom');
  return { robot, world: await World.create({ notify: { ...settings, targets: { team: robot.target } } }) };
}

async function notify(world, ...args) {
  const run = world.spawn(['notify', ...args]);
  return { code: await run.exited, output: run.output };
}

describe('nodgate notify', () => {
  test('with a gateway: posts arguments or standard input, and its exit code tells the truth', async () => {
    const { world, robot } = await withRobot({ when: 'never' });
    await world.start();
    expect(await notify(world, '备份完成', '*3* files')).toEqual({ code: 0, output: 'team: sent\n' });
    const piped = world.spawn(['notify', '--to', 'team'], { stdin: 'pipe' });
    piped.child.stdin.end('# one\n- two\n');
    expect(await piped.exited).toBe(0);
    expect(textsOf(robot)).toEqual(['备份完成 *3* files', '# one\n- two']);

    expect(await notify(world, '--to', 'tema', 'x')).toEqual({
      code: 1,
      output: expect.stringContaining('There are: team'),
    });
    robot.intercept = () => ({ code: 93000 });
    const refused = await notify(world, 'x');
    expect(refused).toEqual({ code: 1, output: expect.stringContaining('not delivered') });
    expect(world.model.requests).toEqual([]);
  });

  test('without one: posts by itself, and what could not go is sent at the next start', async () => {
    const { world, robot } = await withRobot();
    expect((await notify(world, 'first')).code).toBe(0);
    robot.intercept = () => ({ status: 503 });
    expect(await notify(world, 'second')).toEqual({ code: 2, output: expect.stringContaining('not delivered yet') });
    expect(world.telegram.calls).toEqual([]);
    robot.intercept = () => undefined;
    await world.start();

    await robot.sees('second');
    expect(textsOf(robot)).toEqual(['first', 'second']);
  });

  test('two at once, with no gateway and a slow robot, both get through', async () => {
    const posts = [];
    const { url } = await listen((_request, body, response) => {
      posts.push(body.toString());
      setTimeout(replyJson, posts.length === 1 ? 2000 : 0, response, 200, { errcode: 0, errmsg: 'ok' });
    });
    const world = await World.create({ notify: { targets: { team: { type: 'wecom', url: `${url}/send?key=k` } } } });
    const outcomes = await Promise.all([notify(world, 'one'), notify(world, 'two')]);

    expect(outcomes).toEqual(Array(2).fill({ code: 0, output: 'team: sent\n' }));
    expect(posts).toHaveLength(2);
  });

  test('masks a known secret in what a script pipes to it', async () => {
    const { world, robot } = await withRobot();
    await notify(world, `curl failed with ${world.model.apiKey} and ${world.telegram.token}`);
    expect(textsOf(robot)).toEqual(['curl failed with [redacted] and [redacted]']);
  });
});
