// The crashes that `npm test` tries on the real process. The others are in crashes.e2e.test.ts.
import { describe, expect, test } from 'vitest';
import { userText } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { isAlive } from '../support/processes.ts';
import { eventually } from '../support/util.ts';
import { bash } from './kit.ts';

describe('kill -9', () => {
  test('during a model call: the message, acknowledged long before, gets one answer', async () => {
    const world = await World.start();
    world.model.intercept = () => 'hang';
    const task = world.ask();
    await eventually(
      'the request and the ack',
      () => world.model.requests.length && world.telegram.confirmed(task.message),
    );
    await world.kill();
    world.model.intercept = () => undefined;
    await world.start();

    await world.telegram.sees(task.answer);
    await world.turn();
    expect(world.count(task.answer)).toBe(1);
    expect(userText(world.model.requests.at(-1)).split(task.words)).toHaveLength(2);
  });

  test('with a card waiting: the same button works, and the command runs once', async () => {
    const world = await World.start();
    const task = world.ask(bash('echo ran >> log.txt'));
    const card = await world.card('log.txt');
    await world.reply('/status');
    await world.restart();
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);
    await world.restart();
    const late = world.telegram.press(card, 'Approve');
    await eventually('the late tap to be answered', () => late.answered);

    expect(late.toast).toMatch(/already settled: approved/);
    expect(world.read('log.txt')).toBe('ran\n');
    expect(card.text).toMatch(/^✅ Approved/);
    expect(world.count('log.txt')).toBe(1);
  });

  test('during a command: its children die, its outcome is unknown, and it is not run again', async () => {
    const world = await World.start();
    const task = world.ask(bash('echo ran >> log.txt; sleep 600 & echo $! > pid; wait'));
    const card = await world.card();
    world.telegram.press(card, 'Approve');
    const pid = Number(await eventually('the command to start', () => world.read('pid')));
    await world.kill();
    await eventually('the child to die', () => !isAlive(pid));
    await world.start();

    await world.telegram.sees(task.answer);
    expect(world.count('Outcome unknown')).toBe(1);
    expect(card.text).toContain('outcome unknown');
    expect(task.results).toMatchObject([{ failed: true, text: expect.stringContaining('Outcome unknown') }]);
    expect(world.read('log.txt')).toBe('ran\n');
  });
});

describe('SIGTERM', () => {
  test('exits cleanly in the middle of a model call, which is made again afterwards', async () => {
    const world = await World.start();
    world.model.intercept = () => 'hang';
    const task = world.ask();
    await eventually('the request', () => world.model.requests.length);
    expect(await world.kill('SIGTERM')).toBe(0);
    expect(world.log).not.toMatch(/"level":(50|"error")/);

    world.model.intercept = () => undefined;
    await world.start();
    await world.telegram.sees(task.answer);
  });
});
