// The journeys of spending.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { AT_NOON } from './kit.ts';

const look = call('list_dir', { path: '.' });
const text = (words) => ({ type: 'text', text: words });
/** Sonnet's output is $10 a million. */
const costing = (usd, block) => ({ blocks: [block], usage: { input_tokens: 0, output_tokens: usd * 100_000 } });

test('cost counts cache reads and writes at their own prices, and the day survives a restart', async () => {
  const world = await World.start(AT_NOON);
  const usage = {
    input_tokens: 100_000,
    cache_read_input_tokens: 700_000,
    cache_creation_input_tokens: 200_000,
    output_tokens: 10_000,
  };
  world.ask({ blocks: [text('Counted.')], usage });
  await world.telegram.sees('Counted.');
  await world.restart();
  await world.reply('/new');

  // 0.20 + 0.07 + 0.50 + 0.10
  const { text: said } = await world.reply('/cost');
  for (const line of [
    'This session: $0.00',
    'Today: $0.87 of $20.00',
    'Sonnet 5.6 $0.87 · 1 request',
    '1.0M in (70% from cache), 10K out',
  ]) {
    expect(said).toContain(line);
  }
});

test('a turn stops at its limit before the next request, and Continue grants the same again', async () => {
  const world = await World.start({ limits: { turnUsd: 1 } });
  const task = world.ask(costing(0.6, look), costing(0.6, look), costing(0.6, look), costing(0.6, look));
  const first = await world.card('This task has cost $1.20. Allow another $1.00?');
  expect(task.requests).toHaveLength(2);
  await world.restart();
  world.telegram.press(first, 'Continue');
  const second = await world.card('$2.40');
  expect(task.requests).toHaveLength(4);

  world.telegram.press(second, 'Stop');
  await eventually('the card to close', () => world.cards.length === 0);
  await world.turn();
  expect(task.requests).toHaveLength(4);
});

test("once the day's limit is spent nothing is asked of the model, in any session or after a restart, until an owner agrees", async () => {
  const world = await World.start({ ...AT_NOON, limits: { dayUsd: 1 } });
  world.ask(costing(1, text('Dear.')));
  await world.telegram.sees('Dear.');
  await world.restart();
  await world.reply('/new');
  const task = world.ask();
  await world.card('Today has cost $1.00');
  await world.reply('/status');
  expect(world.model.requests).toHaveLength(1);

  // While something is unsent, this word only asks for that.
  await world.sendsRecorded();
  world.telegram.say('继续');
  await world.telegram.sees(task.answer);
  expect((await world.reply('/cost')).text).toContain('$2.00');
});
