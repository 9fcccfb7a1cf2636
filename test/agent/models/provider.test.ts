import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { THINKING_LEVELS } from '../../../src/config/schema.ts';
import { call, FakeAnthropic, userText } from '../../fakes/anthropic.ts';
import { eventually, listen } from '../../support/util.ts';
import { anyHistory, assistant, clientOf, image, kinds, result, text, unmarked, user } from './support.ts';

const SONNET = 'claude-sonnet-5-6';
const sent = (request) => request.messages.flatMap(({ content }) => content);

async function setUp(settings = {}) {
  const fake = await FakeAnthropic.start();
  return { fake, ...clientOf({ main: { type: 'anthropic', apiKey: fake.apiKey, baseUrl: fake.url, ...settings } }) };
}

describe('a reply', () => {
  test('streams its text and reports its usage', async () => {
    const { fake, ask } = await setUp();
    const usage = { input_tokens: 5, cache_read_input_tokens: 70, cache_creation_input_tokens: 9, output_tokens: 12 };
    fake.script('hi', { blocks: ['你好，👩‍💻 there'], usage });
    const deltas = [];
    const reply = await ask([user('hi')], { onText: (delta) => deltas.push(delta) });
    expect(deltas).toHaveLength(3);
    expect(deltas.join('')).toBe('你好，👩‍💻 there');
    expect(reply).toMatchObject({ stop: 'end', blocks: [{ type: 'reasoning' }, text('你好，👩‍💻 there')] });
    expect(reply.usage).toEqual({ input: 5, cacheRead: 70, cacheWrite: 9, output: 12 });
  });

  test('carries calls, whose results go back', async () => {
    const { fake, step } = await setUp();
    const script = fake.script('look', ['Looking.', call('read_file', { path: 'a' }), call('rare', { n: 1 })], 'Seen.');
    const history = [user('look')];
    const { stop, blocks } = await step(history);
    expect(stop).toBe('calls');
    expect(blocks.slice(2)).toMatchObject([
      { name: 'read_file', input: { path: 'a' } },
      { name: 'call_tool', input: { name: 'rare', input: { n: 1 } } },
    ]);
    expect((await step(history)).blocks.at(-1)).toEqual(text('Seen.'));
    expect(script.results).toEqual(Array(2).fill({ text: 'done', failed: false }));
  });

  const half = { ...call('read_file'), json: '{"path":"/ho' };
  test('keeps input that is not JSON as text, which no tool takes, and leaves a usable history', async () => {
    const { fake, step } = await setUp();
    fake.script('go', half, 'Again.');
    const history = [user('go')];
    expect((await step(history)).blocks.at(-1).input).toBe(half.json);
    expect((await step(history)).blocks.at(-1)).toEqual(text('Again.'));
    expect(fake.requests[0].tools.every((tool) => tool.eager_input_streaming)).toBe(true);
  });

  test.each([
    ['half a call', ['So', half], 'max_tokens', 'cut', ['text']],
    ['a whole call', [call('read_file')], 'max_tokens', 'cut', []],
    ['unsigned thinking', [{ type: 'thinking', thinking: 'Hm', signature: '' }], 'max_tokens', 'cut', []],
    ['only thinking', [], 'end_turn', 'end', ['reasoning']],
    ['a call', ['So', call('read_file')], 'refusal', 'refusal', ['text']],
    ['a call', [call('read_file')], 'schema_enforcement_failed', 'cut', []],
    ['an unknown block', [{ type: 'novelty' }, ' ', 'So'], 'end_turn', 'end', ['reasoning', 'text']],
  ])('with %s, case %#, runs nothing and leaves a usable history', async (_, blocks, reason, stop, kept) => {
    const { fake, step } = await setUp();
    fake.script('first', { blocks, stop: reason });
    const history = [user('first')];
    const reply = await step(history);
    expect([reply.stop, kinds(reply.blocks)]).toEqual([stop, kept]);
    fake.script('next', 'Fine.');
    for (const _round of [1, 2]) {
      history.push(user('next'));
      expect((await step(history)).blocks.at(-1)).toEqual(text('Fine.'));
    }
  });
});

describe('thinking', () => {
  test('every level is accepted by every listed model', async () => {
    const { models, ask } = await setUp();
    for (const { model } of models.list()) {
      for (const thinking of THINKING_LEVELS) expect((await ask([user('hi')], { model, thinking })).stop).toBe('end');
    }
  });

  test.each([
    ['opus-5-6', 'xhigh', 'adaptive', 'xhigh'],
    ['opus-5-6', 'off', 'adaptive', 'low'],
    ['sonnet-5-5', 'off', 'between_tools', undefined],
    ['haiku-5-5', 'off', 'disabled', undefined],
    ['opus-4-6', 'xhigh', 'adaptive', 'max'],
    ['haiku-4-5', 'max', 'enabled', undefined],
  ])('%s at %s is %s', async (model, thinking, type, effort) => {
    const { fake, ask } = await setUp();
    await ask([user('hi')], { model: `claude-${model}`, thinking });
    expect([fake.requests[0].thinking.type, fake.requests[0].output_config?.effort]).toEqual([type, effort]);
  });

  test.each([
    ['sonnet-5-6', 'medium', ['Reading it.']],
    ['fable-5', 'medium', ['Reading it.']],
    ['sonnet-5-5', 'off', ['Reading it.']],
    ['opus-5', 'medium', []],
    ['haiku-5-5', 'medium', []],
  ])('of %s at %s gives the notes %j', async (model, thinking, notes) => {
    const { fake, ask } = await setUp();
    fake.script('go', [{ type: 'thinking', thinking: 'Reading it.' }, call('read_file')]);
    expect((await ask([user('go')], { model: `claude-${model}`, thinking })).notes).toEqual(notes);
  });

  test('is not taken for notes through a relay that refuses the newer fields', async () => {
    const { fake, ask } = await setUp();
    const message = 'tools.0.custom.eager_input_streaming: Extra inputs are not permitted';
    fake.intercept = ({ tools }) => tools[0].eager_input_streaming && { status: 400, message };
    fake.script('go', call('read_file'));
    for (const _round of [1, 2]) expect(await ask([user('go')])).toMatchObject({ stop: 'calls', notes: [] });
    expect(fake.requests.map(({ thinking }) => thinking.display)).toEqual(['updates', 'summarized', 'summarized']);
  });

  test.each([
    ['deepseek-flash', 'enabled'],
    ['MiniMax-M4', undefined],
  ])('of %s is asked for by its effort', async (model, type) => {
    const { fake, failure } = await setUp();
    await failure([user('hi')], { model, thinking: 'max' });
    expect(fake.refusals.splice(0)).toEqual([`model: ${model}`]);
    expect([fake.requests[0].thinking?.type, fake.requests[0].output_config]).toEqual([type, { effort: 'max' }]);
  });

  test('is replayed in order across Claude models', async () => {
    const { fake, step } = await setUp();
    const blocks = [{ type: 'thinking', thinking: '' }, 'So', { type: 'redacted_thinking' }, call('read_file')];
    fake.script('go', { blocks }, call('read_file'));
    const history = [user('go')];
    for (const model of [SONNET, 'claude-opus-5-6', SONNET]) await step(history, { model });
    const { messages } = fake.requests[2];
    expect(kinds(messages[1].content)).toEqual(['thinking', 'text', 'redacted_thinking', 'tool_use']);
    expect(kinds(messages[3].content)).toEqual(['thinking', 'tool_use']);
  });

  test('goes back only to the endpoint that made it', async () => {
    const [a, b] = [await setUp(), await setUp()];
    const history = [];
    for (const side of [a, b, a, b, a]) {
      history.push(user('hi'));
      await side.step(history);
    }
    const thoughts = ({ fake }) => fake.requests.map((each) => sent(each).filter((block) => block.signature).length);
    expect([thoughts(a), thoughts(b)]).toEqual([
      [0, 1, 2],
      [0, 1],
    ]);
  });

  test("another vendor's model on the same relay gets no Claude thinking and no images", async () => {
    const { fake, step, failure } = await setUp();
    const history = [user('hi', { type: 'image', ...image })];
    await step(history);
    await failure([...history, user('more')], { model: 'glm-5' });
    expect(fake.refusals.splice(0)).toEqual(['model: glm-5']);
    expect(kinds(sent(fake.requests[1]))).toEqual(['text', 'text', 'text', 'text']);
  });

  test('a budget turned on in the middle of tool calls starts with the next turn', async () => {
    const { fake, step } = await setUp();
    fake.script('go', call('read_file'));
    const history = [user('go')];
    const model = 'claude-haiku-4-5';
    await step(history, { model, thinking: 'off' });
    await step(history, { model, thinking: 'high' });
    await step([...history, user('more')], { model, thinking: 'high' });
    expect(fake.requests.map(({ thinking }) => thinking.type)).toEqual(['disabled', 'disabled', 'enabled']);
  });

  test('a changed system prompt is a signature failure', async () => {
    const { fake, step, failure } = await setUp();
    const history = [user('hi')];
    await step(history);
    expect((await failure([...history, user('more')], { system: 'Other.' })).failure).toBe('signature');
    expect(fake.refusals.splice(0)).toHaveLength(1);
  });
});

describe('a request', () => {
  test('is valid for any history, and begins with the one before', async () => {
    const { fake, ask } = await setUp();
    const messages = anyHistory();
    const model = fc.constantFrom(SONNET, 'claude-haiku-4-5');
    await fc.assert(
      fc.asyncProperty(messages, messages, model, async (before, after, model) => {
        const { blocks } = await ask(before, { model });
        await ask([...before, assistant(...blocks), ...after], { model });
        const [first, second] = fake.requests.slice(-2).map((request) => unmarked(request.messages));
        expect(second.slice(0, first.length)).toEqual(first);
      }),
    );
  });

  test('keeps the other messages when a call or a result was lost', async () => {
    const { fake, ask } = await setUp();
    const lost = { type: 'call', id: 'a', name: 'read_file', input: {} };
    await ask([user('one'), assistant(lost), user(result('b', 'stray'), 'two \\ud83d \ud83d')]);
    expect(userText(fake.requests[0])).toBe('one\nNo result was recorded: outcome unknown.\ntwo \\ud83d \ufffd');
  });

  test('shows images in results, unless they failed', async () => {
    const { fake, ask } = await setUp();
    const calls = ['a', 'b'].map((id) => ({ type: 'call', id, name: 'read_file', input: {} }));
    const results = [result('a', '', { images: [image] }), result('b', 'no', { images: [image], failed: true })];
    await ask([user('see'), assistant(...calls), user(...results)]);
    expect(fake.requests[0].messages[2].content.map(({ content }) => kinds(content))).toEqual([['image'], ['text']]);
  });

  test('marks the system prompt, its end and the end of the last request for the cache', async () => {
    const { fake, step } = await setUp();
    fake.script('go', call('read_file'), Array(15).fill(call('read_file')));
    const history = [user('go')];
    for (const _round of [1, 2, 3]) await step(history);
    const marks = (request) => sent(request).flatMap((block, index) => (block.cache_control ? [index] : []));
    expect(fake.requests.map(marks)).toEqual([[0], [0, 3], [3, 34]]);
    expect(fake.requests[2].system[0].cache_control).toEqual({ type: 'ephemeral' });
  });

  test('keeps the tool list when calls are forbidden', async () => {
    const { fake, ask } = await setUp();
    await ask([user('hi')], { forbidTools: true });
    expect(fake.requests[0]).toMatchObject({ tool_choice: { type: 'none' }, tools: { length: 2 } });
  });
});

describe('the connection', () => {
  test('follows the config, whose address may end in /v1', async () => {
    const { settings, ask } = await setUp();
    await ask([user('hi')]);
    const other = await FakeAnthropic.start();
    Object.assign(settings, { baseUrl: `${other.url}/v1/`, apiKey: other.apiKey });
    await ask([user('hi')]);
    expect(other.requests).toHaveLength(1);
  });

  test('takes no key or header from the environment', async () => {
    const { fake, settings, ask, failure } = await setUp();
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('ANTHROPIC_API_KEY', fake.apiKey);
    vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', 'x-other: secret');
    await ask([user('hi')]);
    expect(fake.requests[0].headers).not.toHaveProperty('x-other');
    settings.apiKey = undefined;
    expect((await failure()).failure).toBe('key');
  });

  test('goes through the proxy, and is unreachable when that refuses', async () => {
    const proxy = await listen(() => {});
    const asked = [];
    proxy.server.on('connect', ({ url }, socket) => {
      asked.push(`http://${url}`);
      socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    });
    const { fake, failure } = await setUp({ proxy: proxy.url });
    expect((await failure()).failure).toBe('unreachable');
    expect(asked).toEqual([fake.url]);
  });
});

describe('a failure', () => {
  test.each([
    [401, 'authentication_error', 'invalid key', 'key'],
    [403, 'permission_error', 'Not for you', 'key'],
    [403, 'forbidden', 'Request not allowed', 'rejected'],
    [400, 'invalid_request_error', 'Your credit balance is too low', 'balance'],
    [402, 'billing_error', 'Pay', 'balance'],
    [403, 'new_api_error', '用户额度不足', 'balance'],
    [404, 'not_found_error', 'model: claude-x', 'unknown-model'],
    [404, 'not_found_error', 'Not found', 'rejected'],
    [400, 'invalid_request_error', 'prompt is too long: 9 tokens > 8 maximum', 'overflow'],
    [413, 'request_too_large', 'Too large', 'overflow'],
    [400, 'invalid_request_error', 'Something else', 'rejected'],
    [429, 'rate_limit_error', 'Slow down', 'busy'],
    [529, 'overloaded_error', 'Overloaded', 'busy'],
  ])('%i %s "%s" is %s, after one attempt', async (status, type, message, expected) => {
    const { fake, failure } = await setUp();
    fake.intercept = () => ({ status, type, message });
    expect(await failure()).toMatchObject({ failure: expected, message, retryAfterMs: undefined });
    expect(fake.requests).toHaveLength(1);
  });

  test('says how long to wait', async () => {
    const { fake, failure } = await setUp();
    fake.intercept = () => ({ status: 429, headers: { 'retry-after': '7' } });
    expect((await failure()).retryAfterMs).toBe(7000);
  });

  test.each([
    ['hang', /stopped responding/],
    ['stall', /stopped responding/],
    ['break', /before it was complete/],
    ['error-event', /Overloaded/],
  ])('of the stream (%s) is busy', async (fault, message) => {
    const { fake, failure, wasted } = await setUp({ stallSeconds: /hang|stall/.test(fault) ? 0.1 : 60 });
    fake.intercept = () => fault;
    expect(await failure()).toMatchObject({ failure: 'busy', message: expect.stringMatching(message) });
    expect(wasted.map(({ input }) => input > 0)).toEqual(fault === 'hang' ? [] : [true]);
  });

  test.each([
    ['hangs up at once', (response) => response.destroy(), 'busy'],
    ['hangs up later', (response) => response.write(':\n\n', () => response.destroy()), 'busy'],
    ['streams nonsense', (response) => response.end('event: message_start\ndata: {\n\n'), 'busy'],
    ['is a web page', (response) => response.setHeader('content-type', 'text/html').end('<html>'), 'rejected'],
  ])('of a server that %s is told apart', async (_, answer, expected) => {
    const { url } = await listen((_request, _body, response) => answer(response));
    const { failure } = await setUp({ baseUrl: url });
    expect((await failure()).failure).toBe(expected);
  });

  test('to connect is unreachable', async () => {
    const { server, url } = await listen(() => {});
    const { failure } = await setUp({ baseUrl: url });
    server.close();
    expect(await failure()).toMatchObject({ failure: 'unreachable', message: expect.stringContaining('ECONNREFUSED') });
  });

  test('to connect in time is unreachable, not a slow model', async () => {
    const cause = Object.assign(new Error('Connect Timeout Error'), { code: 'UND_ERR_CONNECT_TIMEOUT' });
    onTestFinished(() => vi.unstubAllGlobals());
    vi.stubGlobal('fetch', () => Promise.reject(new TypeError('fetch failed', { cause })));
    const { failure } = await setUp();
    expect((await failure()).failure).toBe('unreachable');
  });

  test.each(['hang', 'stall'])('is not reported for a stop during a %s', async (fault) => {
    const { fake, ask } = await setUp();
    fake.intercept = () => fault;
    const stop = new AbortController();
    const deltas = [];
    const asking = ask([user('hi')], { signal: stop.signal, onText: (delta) => deltas.push(delta) });
    await eventually('the request', () => (fault === 'hang' ? fake.requests : deltas).length);
    stop.abort(new Error('stopped'));
    await expect(asking).rejects.toBe(stop.signal.reason);
  });
});
