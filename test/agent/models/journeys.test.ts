import { expect, test } from 'vitest';
import { call, FakeOpenAI } from '../../fakes/openai.ts';
import { FakeResponses } from '../../fakes/responses.ts';
import { InProcessWorld } from '../../support/in-process.ts';

test('the gateway switches from Claude to Kimi and back, and tells Kimi of arguments that are not JSON', async () => {
  const kimi = await FakeOpenAI.start('kimi');
  const world = await InProcessWorld.start({ providers: { kimi: { apiKey: kimi.apiKey, baseUrl: kimi.url } } });
  const look = call('list_dir', { path: '.' });
  await world.turn(look);

  expect((await world.reply('/model 月之暗面')).text).toContain('kimi-k3.1-pro');
  const script = kimi.script('Look again.', { ...look, json: '{"path":' }, look, 'Looked.');
  world.telegram.say('Look again.');
  await world.telegram.sees('Looked.');
  expect(script.results.map(({ failed }) => failed)).toEqual([true, false]);

  await world.reply('/model sonnet');
  await world.turn(look);
  expect([kimi.listings, world.model.listings]).toEqual([1, 1]);
});

test('GPT thinks and calls tools through the Responses API, across a restart and a summary', async () => {
  const gpt = await FakeResponses.start();
  const world = await InProcessWorld.start({
    providers: { openai: { apiKey: gpt.apiKey, baseUrl: gpt.url } },
    defaults: { model: 'gpt' },
  });
  const turn = async (words) => {
    const script = gpt.script(words, call('list_dir', { path: '.' }), `Done: ${words}`);
    world.telegram.say(words);
    await world.telegram.sees(`Done: ${words}`);
    return script.requests.at(-1).input.filter(({ type }) => type === 'reasoning').length;
  };
  expect(await turn('First')).toBe(1);
  await world.restart('SIGTERM');
  expect(await turn('Second')).toBe(3);
  expect((await world.reply('/compact')).text).toContain('was summarised');
  expect(await turn('Third')).toBe(1);
  expect([...new Set(gpt.requests.map((request) => request.prompt_cache_key))]).toEqual([expect.any(String)]);
});
