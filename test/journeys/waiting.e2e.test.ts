// The journeys of waiting.test.ts that need a real process or a system program.
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { movableClock } from '../support/clock.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';

const bash = (command, more) => call('run_bash', { command, ...more });
const DEPLOY = 'echo ran >> log; echo deployed-$((6*7))';

describe('a pending call', () => {
  test('lets other work go on; then the turn sleeps, also across a restart, and resumes with the result', async () => {
    const world = await World.start({ approval: { deferSeconds: 0.05 } });
    world.write('notes.txt', 'independent');
    const task = world.ask([bash(DEPLOY), bash('cat log')], bash('cat notes.txt'), 'Waiting for you.');
    await world.telegram.sees('Waiting for you.');
    expect(task.results.map(({ text }) => /^Pending|independent/.exec(text)?.[0])).toEqual([
      'Pending',
      'Pending',
      'independent',
    ]);
    await world.reply('/status');
    await world.restart();
    await world.reply('/status');
    expect(world.model.requests).toHaveLength(3);

    world.telegram.press(await world.card(), 'Approve');
    await world.telegram.sees(task.answer);
    expect(userText(task.requests.at(-1))).toMatch(
      /is now done.*<nodgate-output>\sdeployed-42.*<nodgate-output>\sran/s,
    );
    expect(world.read('log')).toBe('ran\n');
    expect(world.model.requests).toHaveLength(4);
  });
});

describe('an expired card', () => {
  test('ends the turn with nothing run; a late tap says so, and Ask again asks once', async () => {
    const world = await World.create({ defaults: { mode: 'auto-edit' }, approval: { expireMinutes: 5 } });
    const setAhead = movableClock(world);
    await world.start();
    const task = world.ask([bash('touch made; echo ran >> log'), call('write_file', { path: 'after', content: 'x' })]);
    await world.card();
    setAhead(6 * 60_000);
    world.telegram.say('/think');
    await world.telegram.sees('Nobody answered');
    const card = await world.telegram.sees('⌛ Expired');
    expect(card.buttons).toEqual([]);
    world.telegram.press(card, 'Approve');
    const late = await world.telegram.sees('has expired, and nothing was run');
    expect([world.read('log'), world.read('after')]).toEqual([undefined, undefined]);
    expect(task.requests).toHaveLength(1);

    world.model.script('The owner is back', bash('touch made; echo ran >> log'), 'Done after all.');
    world.telegram.press(late, 'Ask again');
    const twice = world.telegram.press(late, 'Ask again');
    world.telegram.press(await world.card('log'), 'Approve');
    await world.telegram.sees('Done after all.');
    expect(await eventually('the toast', () => twice.toast)).toContain('nothing to ask again');
    expect(world.read('log')).toBe('ran\n');
  });

  test('expires while the gateway is down too, even if Approve was pressed after its time', async () => {
    const world = await World.create({ approval: { expireMinutes: 5 } });
    const setAhead = movableClock(world);
    await world.start();
    world.ask(bash('touch a'));
    const card = await world.card();
    await world.kill();
    setAhead(6 * 60_000);
    world.telegram.press(card, 'Approve');
    await world.start();
    await world.telegram.sees('has expired');
    await world.turn();
    expect(card.text).toMatch(/^⌛ Expired/);
    expect(world.count('Nobody answered')).toBe(1);
    expect(world.read('a')).toBeUndefined();
  });
});
