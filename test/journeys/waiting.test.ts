// A card that nobody answers holds up only what depends on it, costs nothing, and in the end expires.

import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { movableClock } from '../support/clock.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';

const bash = (command, more) => call('run_bash', { command, ...more });
const AT_ONCE = { approval: { deferSeconds: 0 } };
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

  test('is deferred when the person writes something else, and a late denial reaches the model', async () => {
    const world = await World.start();
    const first = world.ask(bash('touch a'));
    const card = await world.card();
    await world.turn();
    expect(first.results[0].text).toMatch(/^Pending/);
    world.telegram.press(card, 'Deny');
    await eventually('the denial', () => userText(world.model.requests.at(-1)).includes('is now denied'));
    expect(world.read('a')).toBeUndefined();
  });

  test.each([
    ['word for word', {}],
    ['with its purpose reworded', { purpose: 'Try again' }],
  ])('is not queued twice when made again %s, while another call waits its turn', async (_, more) => {
    const world = await World.start(AT_ONCE);
    const task = world.ask(bash(DEPLOY), bash(DEPLOY, more), bash('touch b'), 'Waiting for you.');
    await world.telegram.sees('Waiting for you.');
    expect(task.results[1].text).toContain('Not queued twice');
    expect(world.cards).toHaveLength(1);
    world.telegram.press(await world.card('deployed'), 'Approve');
    world.telegram.press(await world.card('touch b'), 'Approve');
    await eventually('the second call', () => world.read('b') === '');
    expect(world.read('log')).toBe('ran\n');
  });

  test('that is approved but has not had its gap yet is stopped by /stop', async () => {
    const world = await World.start(AT_ONCE);
    world.model.intercept = () => (world.model.requests.length === 2 ? 'hang' : undefined);
    world.ask(bash('touch a'));
    const card = await world.card();
    await eventually('the model to be at other work', () => world.model.requests.length === 2);
    world.telegram.press(card, 'Approve');
    await eventually('the approval', () => card.text.startsWith('✅'));
    world.telegram.say('Stop!');
    await world.telegram.sees('Stopped');
    await world.turn();
    expect(card.text).toContain('Not run');
    expect(world.read('a')).toBeUndefined();
  });
});

test('/stop and /new void the waiting cards, and a late tap runs nothing', async () => {
  const world = await World.start();
  for (const command of ['/stop', '/new']) {
    world.ask([bash('touch a'), bash('touch b')]);
    const card = await world.card();
    await world.reply(command);
    const late = world.telegram.press(card, 'Approve');
    await eventually('the late tap to be answered', () => late.answered);
    expect(late.toast).toContain('cancelled');
    expect((await world.reply('/pending')).text).toBe('No card is waiting.');
    expect(card).toMatchObject({ text: expect.stringMatching(/^⏹ Cancelled/), buttons: [] });
  }
  await world.turn();
  expect([world.read('a'), world.read('b')]).toEqual([undefined, undefined]);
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
