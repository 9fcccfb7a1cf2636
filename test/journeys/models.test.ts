// Switching models and thinking, and models that fail.

import { describe, expect, test } from 'vitest';
import { call, FakeAnthropic, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { reservedPort } from '../support/ports.ts';
import { eventually } from '../support/util.ts';
import { bash, FULL_AUTO, labelsOf } from './kit.ts';

const [SONNET, OPUS] = ['claude-sonnet-5-6', 'claude-opus-5-6'];

const change = (settings) => call('update_session_settings', { reason: 'A hard problem', ...settings });
const look = call('list_dir', { path: '.' });
const settingsOf = ({ model, output_config }) => [model, output_config?.effort];
const blocksOf = (request) => request.messages.flatMap(({ content }) => content);
const signersIn = (request) =>
  blocksOf(request)
    .filter(({ type }) => type === 'thinking')
    .map(({ signature }) => JSON.parse(Buffer.from(signature.split('.')[0], 'base64url')).model);

describe('update_session_settings', () => {
  test('a change that changes nothing raises no card', async () => {
    const world = await InProcessWorld.start();
    const task = await world.turn(change({ model: 'sonnet', thinking: 'medium' }));
    expect(task.results[0].text).toMatch(/^Nothing to change/);
  });

  test('an unknown or ambiguous name, a mode and a denial all change nothing', async () => {
    const world = await InProcessWorld.start();
    const task = world.ask(
      change({ model: 'zebra', thinking: 'max' }),
      change({ model: 'claude' }),
      change({ thinking: 'low', mode: 'full-auto' }),
      change({ model: 'haiku' }),
    );
    world.telegram.press(await world.card('haiku'), 'Deny');
    await world.telegram.sees(task.answer);

    expect(task.results.map(({ failed }) => failed)).toEqual([true, true, true, true]);
    for (const { text } of task.results.slice(0, 2)) expect(text).toMatch(/Candidates:.*opus.*sonnet/);
    expect(world.telegram.messages).toHaveLength(2);
    expect((await world.reply('/status')).text).toContain('Model: Sonnet 5.6, thinking medium\nMode: ask');
  });
});

describe('/model and /think', () => {
  test('their buttons mark the current choice and apply, at once to a turn that sleeps', async () => {
    const world = await InProcessWorld.start();
    const task = world.ask(bash('touch a'));
    const card = await world.card();
    const [models, levels] = [await world.reply('/model'), await world.reply('/think')];
    expect(labelsOf(models)).toContain('✓ Sonnet 5.6');
    expect(labelsOf(levels)).toEqual(['off', 'low', '✓ medium', 'high', 'xhigh', 'max']);
    const presses = [world.telegram.press(models, 'Opus'), world.telegram.press(levels, 'xhigh')];
    await eventually('the spinners to stop', () => presses.every(({ answered }) => answered));
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);

    expect(settingsOf(task.requests[1])).toEqual([OPUS, 'xhigh']);
  });

  test('signed reasoning stays with the provider that made it, and each request begins with the one before', async () => {
    const relay = await FakeAnthropic.start();
    const world = await InProcessWorld.start({
      ...FULL_AUTO,
      providers: { relay: { type: 'anthropic', apiKey: relay.apiKey, baseUrl: relay.url, models: [SONNET] } },
    });
    for (const model of [SONNET, OPUS]) {
      await world.reply(`/model anthropic/${model}`);
      await world.turn(look);
    }
    await world.reply(`/model relay/${SONNET}`);
    await world.reply('a second opinion, please');
    for (const command of [`/model anthropic/${SONNET}`, '/think low', '/mode ask']) await world.reply(command);
    await world.restart('SIGTERM');
    await world.turn(look);

    const { requests } = world.model;
    expect(relay.requests.map(signersIn)).toEqual([[]]);
    expect(signersIn(requests.at(-1))).toEqual([SONNET, SONNET, OPUS, OPUS, SONNET]);
    const spelt = (request) =>
      [request.system, request.tools, blocksOf(request)].flat().map(({ cache_control: _, ...block }) => block);
    for (const [index, request] of requests.slice(1).entries()) {
      const before = spelt(requests[index]);
      expect(spelt(request).slice(0, before.length)).toEqual(before);
    }
  });
});

describe('failures', () => {
  test('a model that cannot be reached offers the others, and choosing one finishes the task', async () => {
    const url = `http://127.0.0.1:${await reservedPort()}`;
    const world = await InProcessWorld.start({
      providers: { local: { type: 'anthropic', apiKey: 'unused', baseUrl: url, models: ['llama-9'] } },
      defaults: { model: 'local/llama-9' },
    });
    const task = world.ask();
    const failure = await world.telegram.sees('llama-9 cannot be reached');
    expect(labelsOf(failure)).toEqual(expect.arrayContaining(['Try again', 'Opus 5.6']));
    expect(labelsOf(failure)).not.toContain('llama-9');
    expect((await world.reply('/status')).text).toContain('Paused');
    world.telegram.say('/model opus');

    await world.telegram.sees(task.answer);
    expect(task.requests.map(({ model }) => model)).toEqual([OPUS]);
    expect(world.count('Trying again')).toBe(0);
  });

  test('a 413 on a first hello is never summarised, and a rate limit goes to the fallback model', async () => {
    const world = await InProcessWorld.start({ defaults: { fallbackModel: 'opus' } });
    const limit = { status: 413, message: 'Too large on tokens per minute (TPM)', headers: { 'retry-after': '0' } };
    world.model.intercept = ({ model }) => (model === SONNET ? limit : undefined);
    await world.turn();
    expect(world.model.requests.map(({ model }) => model)).toEqual([...Array(5).fill(SONNET), OPUS]);

    await world.reply('/new');
    world.model.intercept = () => ({ status: 413, message: 'Request Entity Too Large' });
    expect((await world.reply('hello')).text).toContain('too long');
    expect(world.model.requests).toHaveLength(7);
  });

  test('a stream that breaks, errs or stalls is tried again: its call runs once, and no preview is left', async () => {
    const world = await InProcessWorld.start({ ...FULL_AUTO, providers: { anthropic: { stallSeconds: 1 } } });
    const faults = ['break', undefined, 'error-event', undefined, 'stall'];
    world.model.intercept = () => faults.shift();
    const task = world.ask(bash('echo ran >> log.txt'), look);
    await eventually('the answer', () => world.telegram.messages.some(({ silent }) => !silent));
    await eventually('the preview to go', () => world.telegram.messages.length === 1);

    expect(world.telegram.messages[0].text).toBe(`${task.answer}\n\n1 file, +1 −0`);
    expect(world.read('log.txt')).toBe('ran\n');
    expect(world.model.requests).toHaveLength(6);
  });

  test('a reply cut off in its reasoning or halfway through a call runs nothing, and the next turn works', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const halves = [
      { type: 'thinking', thinking: 'Hmm, so' },
      { ...bash(''), json: '{"command": "touch half' },
    ];
    for (const block of halves) {
      const { words } = world.task({ blocks: [block], stop: 'max_tokens' });
      expect((await world.reply(words)).text).toContain('cut off');
      await world.turn();
    }
    expect(world.read('half')).toBeUndefined();
    expect(world.model.requests).toHaveLength(4);
  });

  test('a signature error causes one retry without the old reasoning, and never a loop', async () => {
    const world = await InProcessWorld.start();
    const first = await world.turn();
    const refusal = { status: 400, type: 'invalid_request_error', message: 'Invalid `signature` in `thinking` block' };
    world.model.intercept = (request) => (signersIn(request).length > 0 ? refusal : undefined);
    const second = await world.turn();
    expect(userText(second.requests[0])).toContain(first.words);
    expect(world.model.requests.map((request) => signersIn(request).length)).toEqual([0, 1, 0]);

    world.model.intercept = () => refusal;
    expect((await world.reply('again')).text).toContain('rejected the request');
    expect(world.model.requests).toHaveLength(5);
  });
});

test("Claude's progress notes reach the chat in silence, and its reasoning does not", async () => {
  const world = await InProcessWorld.start();
  const thinking = (thinking) => ({ type: 'thinking', thinking });
  const task = await world.turn([thinking(''), thinking('Listing the folder first.'), look]);
  await world.reply('/model opus 5');
  await world.turn([thinking('Private reasoning.'), look]);
  expect(world.telegram.messages.slice(0, 2)).toMatchObject([
    { text: 'Listing the folder first.', silent: true },
    { text: task.answer },
  ]);
  expect(world.count('Private reasoning')).toBe(0);
});

test('an old Try again button does not set a later task going', async () => {
  const world = await InProcessWorld.start();
  world.model.intercept = () => ({ status: 402, message: 'billing' });
  const old = await world.reply('first');
  await world.reply('/stop');
  const task = world.task();
  const latest = await world.reply(task.words);
  world.model.intercept = () => undefined;
  const tap = world.telegram.press(old, 'Try again');
  await expect.poll(() => tap.toast).toBe('Nothing is waiting to be tried again.');
  expect(world.count(task.answer)).toBe(0);
  world.telegram.press(latest, 'Try again');
  await world.telegram.sees(task.answer);
});
