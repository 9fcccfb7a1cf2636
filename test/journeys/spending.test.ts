// Spending stops where it is told, and a model that fails says so once.
import { expect, test } from 'vitest';
import { call, FakeAnthropic } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { AT_NOON, addVendors, bash, FULL_AUTO } from './kit.ts';

const look = call('list_dir', { path: '.' });
const text = (words) => ({ type: 'text', text: words });
/** Sonnet's output is $10 a million. */
const costing = (usd, block) => ({ blocks: [block], usage: { input_tokens: 0, output_tokens: usd * 100_000 } });

test('the step limit asks too, and a raised limit with /retry takes its card away', async () => {
  const world = await InProcessWorld.start({ limits: { turnSteps: 2 } });
  const task = world.ask(look, look, look);
  await world.card('2 steps');
  world.configure({ limits: { turnSteps: 10 } });
  world.telegram.say('/retry');
  await world.telegram.sees(task.answer);
  expect(world.cards).toEqual([]);
});

test('an attempt that breaks off is paid for too', async () => {
  const world = await InProcessWorld.start();
  world.model.intercept = () => (world.model.requests.length <= 2 ? 'break' : undefined);
  world.ask({ blocks: [text('Third time.')], usage: { input_tokens: 100_000, output_tokens: 0 } });
  await eventually('the answer', () =>
    world.telegram.messages.some((each) => each.text === 'Third time.' && !each.silent),
  );
  expect((await world.reply('/cost')).text).toMatch(/\$0\.60 · 3 requests/);
});

test('the same call failing five times running stops the turn, however its purpose is worded', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const tries = Array.from({ length: 9 }, (_, index) =>
    call('run_bash', { command: 'exit 3', purpose: `Try ${index}` }),
  );
  const task = world.ask(bash('exit 1'), ...tries);
  await world.telegram.sees('failed 5 times in a row');
  expect(task.requests).toHaveLength(6);
  await world.turn();
});

test('a fallback model takes over a task when the provider is down, and says so; the next task tries the usual one', async () => {
  const spare = await FakeAnthropic.start();
  const world = await InProcessWorld.start({
    providers: { spare: { type: 'anthropic', apiKey: spare.apiKey, baseUrl: spare.url } },
    defaults: { model: 'anthropic/sonnet', fallbackModel: 'spare/haiku' },
  });
  await world.turn(look);
  world.model.intercept = () => ({ status: 529, type: 'overloaded_error', headers: { 'retry-after': '0' } });
  spare.script('Carry on', 'From the spare.');
  world.telegram.say('Carry on');
  await world.telegram.sees('From the spare.');
  expect(world.count('Sonnet 5.6 is down, so Haiku 5.5 takes over')).toBe(1);

  world.model.intercept = () => undefined;
  await world.turn();
  world.model.intercept = () => ({ status: 401, type: 'authentication_error' });
  expect((await world.reply('And now?')).text).toContain('API key');
  expect(spare.requests).toHaveLength(1);
});

test('a wrong key, an empty balance, an unknown model, a refusal and an empty reply each give one message, and the next turn works', async () => {
  const world = await InProcessWorld.start();
  const refusals = [
    [{ status: 401, type: 'authentication_error', message: 'invalid x-api-key' }, 'API key'],
    [{ status: 400, type: 'invalid_request_error', message: 'Your credit balance is too low' }, 'out of credit'],
    [{ status: 404, type: 'not_found_error', message: 'model: claude-sonnet-5-6' }, 'Pick another model'],
  ];
  const replies = [
    [{ blocks: [], stop: 'refusal' }, 'declined'],
    [{ blocks: [], stop: 'end_turn' }, 'without a reply'],
  ];
  for (const [failure, said] of [...refusals, ...replies]) {
    const before = world.telegram.messages.length;
    world.model.intercept = () => (failure.status ? failure : undefined);
    expect((await world.reply(world.task(failure).words)).text).toContain(said);
    world.model.intercept = () => undefined;
    const next = await world.turn();
    expect(world.telegram.messages.slice(before + 1).map((each) => each.text)).toEqual([next.answer]);
  }
});

test('Stop at a limit that a new message met does not ask again, even after a restart', async () => {
  const world = await InProcessWorld.start({ ...AT_NOON, limits: { dayUsd: 1 } });
  world.ask(costing(1.5, text('Dear.')));
  await world.telegram.sees('Dear.');
  const stopped = world.ask();
  world.telegram.press(await world.card('Today has cost'), 'Stop');
  await eventually('the card to close', () => world.cards.length === 0);
  await world.restart('SIGTERM');
  expect((await world.reply('/status')).text).toContain('Idle');
  expect([world.cards, stopped.requests]).toEqual([[], []]);
});

test.each([
  ['what OpenRouter charged', 'openrouter', { cost: 0.42, cost_details: { upstream_inference_cost: 0.4 } }, '$0.42'],
  [
    'its fee and the maker’s bill',
    'openrouter',
    { cost: 0.02, is_byok: true, cost_details: { upstream_inference_cost: 0.4 } },
    '$0.42',
  ],
  ['the price, when only its fee is known', 'openrouter', { cost: 0.02, is_byok: true }, '$1.00'],
  ['the price, when a cost could be in any currency', 'kimi', { cost: 7 }, '$1.00'],
])('a request counts at %s', async (_, vendor, reported, spent) => {
  const world = await InProcessWorld.create(AT_NOON);
  const [fake] = await addVendors(world, vendor);
  const [{ id }] = fake.listed;
  const models = [{ id, price: { input: 0, output: 10 } }];
  world.configure({ providers: { [vendor]: { models } }, defaults: { model: `${vendor}/${id}` } });
  fake.script('Count', { blocks: ['Counted.'], usage: { completion_tokens: 100_000, ...reported } });
  await world.start();
  world.telegram.say('Count');
  await world.telegram.sees('Counted.');

  expect((await world.reply('/cost')).text).toContain(`Today: ${spent}`);
});
