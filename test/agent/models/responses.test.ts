import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { endpointOf } from '../../../src/agent/models/catalogue/endpoint.ts';
import { ProviderCatalogue } from '../../../src/agent/models/catalogue/provider-catalogue.ts';
import { ModelError } from '../../../src/agent/models/contract.ts';
import { RelayRoute } from '../../../src/agent/models/openai/relay.ts';
import { THINKING_LEVELS } from '../../../src/config/schema.ts';
import { call, FakeOpenAI } from '../../fakes/openai.ts';
import { FakeResponses } from '../../fakes/responses.ts';
import { replyJson } from '../../support/util.ts';
import { anyHistory, assistant, clientOf, image, kinds, text, user } from './support.ts';

const picture = { type: 'image', ...image };
const typesOf = ({ input }) => input.map(({ type, role }) => type ?? role);

async function setUp(settings = { api: 'responses' }, start = FakeResponses.start) {
  const fake = await start();
  const client = clientOf({ openai: { apiKey: fake.apiKey, baseUrl: fake.url, ...settings } });
  await client.models.refresh();
  return { fake, ...client };
}

test.each([{}, { lateEncryption: true }])(
  'thinks and calls tools together, and gets its items back: %j',
  async (quirks) => {
    const { fake, step } = await setUp();
    fake.quirks = quirks;
    const script = fake.script('look', ['你好，👩‍💻', call('read_file', { path: '甲' }), call('read_file')], 'Seen.');
    const [history, deltas] = [[user('look', picture)], []];
    const first = await step(history, { thinking: 'high', onText: (delta) => deltas.push(delta) });
    expect([first.stop, deltas.join(''), first.blocks.at(-2).input]).toEqual(['calls', '你好，👩‍💻', { path: '甲' }]);
    history.at(-1).blocks[0].images = [image];
    expect((await step(history)).blocks.at(-1)).toEqual(text('Seen.'));

    expect(fake.requests[0]).toMatchObject({ model: 'gpt-6.2-sol', reasoning: { effort: 'high', summary: 'auto' } });
    const [calls, results] = ['function_call', 'function_call_output'].map((type) => [type, type]);
    expect(typesOf(fake.requests[1])).toEqual(['user', 'reasoning', 'message', ...calls, ...results]);
    expect(script.results).toEqual(Array(2).fill({ text: 'done', failed: false }));

    await step([...history, user('more')], { model: 'gpt-6-luna' });
    expect(fake.requests[2].input.filter(({ id }) => id)).toEqual([]);
  },
);

test('accepts every level on every model, also with calls forbidden or no tools', async () => {
  const { fake, ask } = await setUp();
  for (const { id: model } of fake.listed)
    for (const thinking of THINKING_LEVELS) await ask([user('hi')], { model, thinking });
  fake.script('go', call('read_file'));
  for (const more of [{ forbidTools: true }, { tools: [], system: '' }])
    expect((await ask([user('go')], more)).stop).toBe('end');
});

test('accepts any history, and each request begins with the one before', async () => {
  const { fake, ask } = await setUp();
  await fc.assert(
    fc.asyncProperty(anyHistory(), anyHistory(), async (before, after) => {
      const { blocks } = await ask(before);
      await ask([...before, assistant(...blocks), ...after]);
      const [first, second] = fake.requests.slice(-2).map(({ input }) => input);
      expect(second.slice(0, first.length)).toEqual(first);
    }),
    { numRuns: 25 },
  );
});

test('has its usage, endings and failures understood', async () => {
  const { fake, ask, step, failure, wasted } = await setUp();
  const input_tokens_details = { cached_tokens: 70, cache_write_tokens: 20 };
  fake.script('count', { blocks: ['Yes.'], usage: { input_tokens: 100, input_tokens_details, output_tokens: 9 } });
  expect((await ask([user('count')])).usage).toEqual({ input: 10, cacheRead: 70, cacheWrite: 20, output: 9 });

  const endings = { max_output_tokens: 'cut', reasoning_deadline_exceeded: 'cut', content_filter: 'refusal' };
  for (const [reason, stop] of Object.entries(endings)) {
    fake.script('go', { blocks: ['So', call('read_file')], stop: reason });
    const reply = await ask([user('go')]);
    expect([reply.stop, kinds(reply.blocks)]).toEqual([stop, ['text']]);
  }
  const history = [user('hi')];
  await step(history);
  expect((await failure([...history, user('more')], { system: 'Other.' })).failure).toBe('signature');
  fake.contextTokens = 10;
  expect((await failure()).failure).toBe('overflow');
  expect(fake.refusals.splice(0)).toHaveLength(2);
  fake.contextTokens = undefined;

  fake.intercept = () => 'error-event';
  expect(await failure()).toMatchObject({ failure: 'busy', message: 'Overloaded' });
  fake.intercept = () => 'break';
  expect((await failure()).failure).toBe('busy');
  expect(wasted).toHaveLength(2);
});

test('an organisation that may not have summaries still thinks', async () => {
  const { fake, ask } = await setUp();
  const message = 'Your organization must be verified to generate reasoning summaries.';
  fake.intercept = ({ reasoning }) => reasoning.summary && { status: 400, message };
  for (const _round of [1, 2]) await ask([user('hi')]);
  expect(fake.requests.map(({ reasoning }) => Object.keys(reasoning).join())).toEqual([
    'effort,summary',
    'effort',
    'effort',
  ]);
});

describe('which API is used', () => {
  test.each([
    [{}, 'responses'],
    [{ baseUrl: 'https://api.openai.com/v1' }, 'responses'],
    [{ api: 'chat' }, 'chat'],
    [{ baseUrl: 'https://relay.test/v1' }, undefined],
  ])('with %j is %s', (settings, api) => {
    expect(endpointOf('openai', { type: 'openai', ...settings }).api).toBe(api);
  });

  test('a relay that has Responses gets it, but its default model does not depend on that', async () => {
    const { fake, ask, models } = await setUp({});
    await ask([user('hi')]);
    expect(fake.requests[0]).toMatchObject({ model: 'gpt-6-sol', reasoning: { effort: 'medium' } });
    expect(models.resolve('gpt-6.2-sol').model.levels).not.toContain('off');
  });

  const status =
    (code, message = 'No') =>
    (response) =>
      replyJson(response, code, { error: { message } });
  const body = (type, content) => (response) => response.writeHead(200, { 'content-type': type }).end(content);
  const events = (...all) => body('text/event-stream', all.map((each) => `data: ${JSON.stringify(each)}\n\n`).join(''));
  const failed = { type: 'response.failed', response: { error: { code: 'server_error', message: 'No' } } };
  test.each([
    ...[400, 401, 402, 403, 404, 405, 413].map((code) => [code, status(code), 1]),
    ...[429, 500, 501, 503].map((code) => [code, status(code), 2]),
    ['a word about encrypted content', status(400, 'Encrypted content is not supported'), 1],
    ['a web page', body('text/html', '<html>'), 1],
    ['an error under 200', body('application/json', '{"success":false,"message":"No"}'), 2],
    ['plain text', body('text/plain', 'OK'), 2],
    ['a chat stream', events({ choices: [{ delta: { content: 'Hi' }, finish_reason: 'stop' }] }), 2],
    ['a stream that begins and fails', events({ type: 'response.created' }, failed), 2],
    ['a closed connection', (response) => response.destroy(), 2],
    ['silence', () => {}, 2],
  ])('a relay that answers it with %s gets chat completions', async (name, answer, tries) => {
    const { fake, step } = await setUp(name === 'silence' ? { stallSeconds: 0.5 } : {}, () =>
      FakeOpenAI.start('openai'),
    );
    fake.onResponses = answer;
    fake.script('go', call('read_file'), call('read_file'), call('read_file'), 'Done.');
    const history = [user('go')];
    for (const _call of [1, 2, 3]) await step(history);
    expect((await step(history)).blocks).toEqual([text('Done.')]);
    expect([fake.responsesAsked, fake.requests[0].reasoning_effort]).toEqual([tries, 'none']);
  });

  test('a relay gets Responses again after an outage, and not after one that lasts', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    const route = new RelayRoute();
    const used = [];
    for (const [minutes, failure] of [
      [0],
      [0, 'busy'],
      [0, 'busy'],
      [9],
      [2],
      [0, 'busy'],
      [0, 'busy'],
      [11, 'busy'],
      [9999],
    ]) {
      vi.advanceTimersByTime(minutes * 60_000);
      const responses = async () => (failure ? Promise.reject(new ModelError(failure, '')) : 'R');
      used.push(await route.send({ messages: [] }, responses, async () => 'c'));
    }
    expect(used.join('')).toBe('RcccRcccc');
  });

  test('a key that is limited to older models keeps one of them as its default', () => {
    const endpoint = endpointOf('openai', { type: 'openai', models: [] });
    const catalogue = new ProviderCatalogue('openai', endpoint, [{ id: 'gpt-6-sol' }]);
    expect(catalogue.defaultModel().model).toBe('gpt-6-sol');
  });

  test('a history from chat completions goes on through Responses', async () => {
    const old = await setUp({ api: 'chat' }, () => FakeOpenAI.start('openai'));
    old.fake.script('go', ['So', call('read_file')]);
    const history = [user('go')];
    await old.step(history);
    const { fake, step } = await setUp();
    await step(history);
    expect(typesOf(fake.requests[0])).toEqual(['user', 'assistant', 'function_call', 'function_call_output']);
    expect(old.fake.responsesAsked).toBe(0);
  });
});
