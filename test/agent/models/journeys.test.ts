import { expect, test } from 'vitest';
import { call, FakeOpenAI } from '../../fakes/openai.ts';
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
