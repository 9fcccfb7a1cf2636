// A card that nobody answers holds up only what depends on it, costs nothing, and in the end expires.

import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';

const bash = (command, more) => call('run_bash', { command, ...more });
const AT_ONCE = { approval: { deferSeconds: 0 } };
const DEPLOY = 'echo ran >> log; echo deployed-$((6*7))';

describe('a pending call', () => {
  test('is deferred when the person writes something else, and a late denial reaches the model', async () => {
    const world = await InProcessWorld.start();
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
    const world = await InProcessWorld.start(AT_ONCE);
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
    const world = await InProcessWorld.start(AT_ONCE);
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
  const world = await InProcessWorld.start();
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
