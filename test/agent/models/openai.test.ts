import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ThinkTags } from '../../../src/agent/models/openai/chat/think-tags.ts';
import { THINKING_LEVELS } from '../../../src/config/schema.ts';
import { FakeAnthropic } from '../../fakes/anthropic.ts';
import { call, FakeOpenAI, userText } from '../../fakes/openai.ts';
import { VENDORS } from '../../fakes/openai-vendors.ts';
import { eventually, listen, sleep } from '../../support/util.ts';
import { anyHistory, assistant, clientOf, image, kinds, result, text, user } from './support.ts';

const vendors = Object.keys(VENDORS);
const picture = { type: 'image', ...image };

async function setUp(vendor, settings = {}, name = vendor) {
  const fake = await FakeOpenAI.start(vendor);
  const client = clientOf({ [name]: { type: 'openai', apiKey: fake.apiKey, baseUrl: fake.url, ...settings } });
  await client.models.refresh();
  return { fake, ...client };
}

describe.each(vendors)('%s', (vendor) => {
  test('streams text without its reasoning, makes calls, and gets its own reasoning back', async () => {
    const { fake, step } = await setUp(vendor);
    const reads = [call('read_file', { path: '甲' }), { ...call('read_file'), json: '' }];
    const script = fake.script('look', ['你好，👩‍💻 there', ...reads], reads, 'Seen.');
    const [history, deltas] = [[user('look')], []];
    const first = await step(history, { onText: (delta) => deltas.push(delta) });
    expect([first.stop, deltas.join('')]).toEqual(['calls', '你好，👩‍💻 there']);
    expect(first.blocks.slice(-2).map(({ input }) => input)).toEqual([{ path: '甲' }, {}]);
    const second = await step(history);
    expect((await step(history)).blocks.at(-1)).toEqual(text('Seen.'));

    const ids = [first, second].flatMap(({ blocks }) => blocks.flatMap(({ id }) => id ?? []));
    expect(fake.requests[2].messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(ids);
    expect(script.results).toEqual(Array(4).fill({ text: 'done', failed: false }));
    const replayed = JSON.stringify(fake.requests[2].messages).match(/"Let me think/g) ?? [];
    expect(replayed).toHaveLength(VENDORS[vendor].replay ? 2 : 0);
    const signatures = JSON.stringify(fake.requests[2].messages).match(/"signature_/g) ?? [];
    expect(signatures).toHaveLength(fake.quirks.signs ? 2 : 0);
  });

  test('accepts every level on every model, also with calls forbidden or no tools', async () => {
    const { fake, models, ask } = await setUp(vendor);
    expect(
      models
        .list()
        .map(({ model }) => model)
        .sort(),
    ).toEqual(Object.keys(VENDORS[vendor].models).sort());
    for (const { model } of models.list()) {
      for (const thinking of THINKING_LEVELS) await ask([user('hi', picture)], { model, thinking });
    }
    fake.script('go', call('read_file'));
    for (const more of [{ forbidTools: true }, { tools: [], system: '' }]) {
      expect((await ask([user('go')], more)).stop).toBe('end');
    }
  });

  test('accepts any history, and each request begins with the one before', async () => {
    const { fake, ask } = await setUp(vendor);
    await fc.assert(
      fc.asyncProperty(anyHistory(), anyHistory(), async (before, after) => {
        const { blocks } = await ask(before);
        await ask([...before, assistant(...blocks), ...after]);
        const [first, second] = fake.requests.slice(-2).map(({ messages }) => messages);
        expect(second.slice(0, first.length)).toEqual(first);
      }),
      { numRuns: 15 },
    );
  });

  test('has its usage, overflow, wrong key and broken streams understood', async () => {
    const { fake, ask, failure, wasted } = await setUp(vendor);
    fake.script('count', { blocks: ['Yes.'], usage: { prompt_tokens: 100, cached: 70, completion_tokens: 9 } });
    const { usage } = await ask([user('count')]);
    if (vendor === 'plain') expect(Math.min(usage.input, usage.output)).toBeGreaterThan(5);
    else expect(usage).toEqual({ input: 30, cacheRead: 70, cacheWrite: 0, output: 9 });

    for (const fault of ['break', 'error-event']) {
      fake.intercept = () => fault;
      expect((await failure()).failure).toBe('busy');
    }
    fake.contextTokens = 10;
    expect((await failure()).failure).toBe('overflow');
    expect((await failure([user('hi')], { model: 'gone' })).failure).toBe('unknown-model');
    expect(fake.refusals.splice(0)).toHaveLength(2);
    fake.apiKey = 'renewed';
    expect((await failure()).failure).toBe('key');
    expect(wasted.map(({ input, output }) => input > 0 && output > 0)).toEqual([true, true]);
  });
});

test('one conversation with calls, images and thinking goes round every vendor twice', async () => {
  const claude = await FakeAnthropic.start();
  const sides = await Promise.all(vendors.map((vendor) => setUp(vendor)));
  sides.push({ fake: claude, ...clientOf({ anthropic: { apiKey: claude.apiKey, baseUrl: claude.url } }) });
  const history = [];
  for (const { fake, step } of [...sides, ...sides]) {
    fake.script('go', call('read_file'), 'Done.');
    history.push(user('go', picture));
    await step(history);
    history.at(-1).blocks[0].images = [image];
    expect((await step(history)).blocks.at(-1)).toEqual(text('Done.'));
  }
});

describe('a request', () => {
  test.each([
    ['deepseek', 'deepseek-flash', 'off', { thinking: { type: 'disabled' } }],
    ['deepseek', 'deepseek-flash', 'max', { thinking: { type: 'enabled' }, reasoning_effort: 'max' }],
    ['qwen', 'qwen3.7-plus', 'high', { enable_thinking: true, preserve_thinking: true }],
    ['kimi', 'kimi-k3', 'off', { reasoning_effort: 'low' }],
    ['glm', 'glm-5.4', 'high', { thinking: { clear_thinking: false }, tool_stream: true }],
    ['minimax', 'MiniMax-M3', 'off', { thinking: { type: 'disabled' }, reasoning_split: true }],
    ['openrouter', 'anthropic/claude-opus-5.5', 'max', { reasoning: { effort: 'max' }, cache_control: {} }],
    ['openrouter', 'z-ai/glm-5.4', 'max', { reasoning: { effort: 'high' } }],
    ['deepseek', 'deepseek-flash', 'medium', { reasoning_effort: 'high' }],
    ['minimax', 'MiniMax-M4', 'medium', { reasoning_effort: 'medium' }],
    ['gemini', 'gemini-3.8-flash', 'off', { reasoning_effort: 'low' }],
    ['llamacpp', 'Qwen3 8B.gguf', 'off', { chat_template_kwargs: { enable_thinking: false } }],
    ['ollama', 'qwen3:8b', 'off', { reasoning_effort: 'none' }],
  ])('to %s for %s at %s says so in its dialect', async (vendor, model, thinking, fields) => {
    const { fake, ask } = await setUp(vendor, { preset: vendor }, 'mine');
    await ask([user('hi')], { model, thinking });
    expect(fake.requests[0]).toMatchObject(fields);
  });

  test.each(['deepseek', 'kimi', 'minimax'])("through a relay follows the model's maker, %s", async (vendor) => {
    const { fake, step } = await setUp(vendor, {}, 'relay');
    const history = [user('hi'), assistant({ type: 'call', id: 'a', name: 'read_file', input: {} }), user('more')];
    expect((await step(history)).blocks.at(-1)).toEqual(text('OK.'));
    await step([...history, user('again')]);
    expect(JSON.stringify(fake.requests[1].messages.at(-2))).toContain('Let me think');
  });

  test("shows a result's images after the results, or a note to a model that cannot see", async () => {
    const { fake, ask } = await setUp('deepseek');
    const calls = ['a', 'b'].map((id) => ({ type: 'call', id, name: 'read_file', input: {} }));
    const history = [user('see'), assistant(...calls), user(result('a', '', { images: [image] }), result('b', 'x'))];
    await ask(history);
    await ask(history, { model: 'deepseek-v4-pro' });
    expect(fake.requests[0].messages.slice(3).map(({ role }) => role)).toEqual(['tool', 'tool', 'user']);
    expect(kinds(fake.requests[0].messages[5].content)).toEqual(['text', 'image_url']);
    expect(userText(fake.requests[1])).toBe(
      'see\n(an image, which this model cannot see; read_image reads the text in its file)\nx',
    );
  });

  test('takes nothing from the environment', async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    const { fake, settings, ask, failure } = await setUp('openai');
    for (const name of ['ORG_ID', 'PROJECT_ID', 'ADMIN_KEY']) vi.stubEnv(`OPENAI_${name}`, 'inherited');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-other: inherited');
    vi.stubEnv('OPENAI_API_KEY', fake.apiKey);
    await ask([user('hi')]);
    expect(JSON.stringify(fake.requests[0].headers)).not.toContain('inherited');
    settings.apiKey = undefined;
    expect((await failure()).failure).toBe('key');
  });

  test('goes through the proxy, as does the list, and is unreachable when that refuses', async () => {
    const proxy = await listen(() => {});
    const asked = [];
    proxy.server.on('connect', ({ url }, socket) => {
      asked.push(`http://${url}/v1`);
      socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    });
    const { fake, failure } = await setUp('deepseek', { proxy: proxy.url });
    expect((await failure()).failure).toBe('unreachable');
    expect(asked).toEqual([fake.url, fake.url]);
  });
});

describe('a reply', () => {
  const half = { ...call('read_file'), json: '{"path":"/ho' };
  test.each([
    ['half a call', ['So', half], 'length', 'cut', ['text']],
    ['a whole call', [call('read_file')], 'length', 'cut', []],
    ['a filtered call', ['So', call('read_file')], 'content_filter', 'refusal', ['text']],
    ['only reasoning', [], 'stop', 'end', ['reasoning']],
    ['arguments that are not JSON', [half], 'tool_calls', 'calls', ['reasoning', 'call']],
  ])('with %s has nothing to run, and leaves a usable history', async (_, blocks, reason, stop, kept) => {
    const { fake, step } = await setUp('qwen');
    fake.script('first', { blocks, stop: reason });
    const history = [user('first')];
    const reply = await step(history);
    expect([reply.stop, kinds(reply.blocks)]).toEqual([stop, kept]);
    expect(reply.blocks.filter(({ input }) => typeof input === 'object')).toEqual([]);
    fake.script('next', 'Fine.');
    expect((await step([...history, user('next')])).blocks.at(-1)).toEqual(text('Fine.'));
  });

  test('of a model that has left its reasoning in the text is not shown while it streams', async () => {
    const { fake, ask } = await setUp('qwen');
    fake.script('sum', 'They want a sum.\n</think>\n\nIt is 4.');
    await ask([user('sum')], { thinking: 'off' });
    const deltas = [];
    const { blocks } = await ask([user('sum')], { thinking: 'off', onText: (delta) => deltas.push(delta) });
    expect([blocks.at(-1), deltas]).toEqual([text('It is 4.'), []]);
  });

  test('is kept alive by comment lines', async () => {
    const { url } = await listen(async (_request, _body, response) => {
      for (let beat = 0; beat < 25; beat++) await sleep(20, response.write(': working\n\n'));
      response.end('data: {"choices":[{"delta":{"content":"Late."},"finish_reason":"stop"}]}\n\n');
    });
    const { ask } = clientOf({ deepseek: { baseUrl: url, stallSeconds: 0.4 } });
    expect((await ask([user('hi')])).blocks).toEqual([text('Late.')]);
  });

  test('has its think tags found wherever it is split, and only at its start', () => {
    const cases = fc.constantFrom(
      ['\n<think>a<b</think>\n\nSo <think>', 'a<b', 'So <think>'],
      ['<thing> <think>x</think>', '', '<thing> <think>x</think>'],
      ['<thin', '', '<thin'],
      ['<think>cut', 'cut', ''],
    );
    fc.assert(
      fc.property(cases, fc.array(fc.nat(30)), ([whole, thought, shown], places) => {
        const tags = new ThinkTags();
        const cuts = [0, ...places.sort((a, b) => a - b)];
        const seen = cuts.map((from, at) => tags.add(whole.slice(from, cuts[at + 1]))).join('') + tags.end();
        expect([tags.thought, seen]).toEqual([thought, shown]);
      }),
    );
  });
});

describe('a failure', () => {
  const base = (status_code) => ({ status: 200, body: { base_resp: { status_code, status_msg: 'Failed' } } });
  test.each([
    ['deepseek', { status: 402 }, 'balance'],
    ['qwen', { status: 400, code: 'Arrearage' }, 'balance'],
    ['kimi', { status: 429, type: 'exceeded_current_quota_error' }, 'balance'],
    ['kimi', { status: 429, type: 'engine_overloaded_error' }, 'busy'],
    ['glm', { status: 429, code: '1113' }, 'balance'],
    ['glm', { status: 400, code: '1261' }, 'overflow'],
    ['glm', { status: 429, code: '1308' }, 'plan-limit'],
    ['glm', { status: 400, code: '1301' }, 'content'],
    ['qwen', { status: 429, code: 'insufficient_quota' }, 'busy'],
    ['qwen', { status: 400, code: 'data_inspection_failed' }, 'content'],
    ['minimax', base(1026), 'content'],
    ['minimax', base(1008), 'balance'],
    ['minimax', base(1004), 'key'],
    ['minimax', base(2013), 'rejected'],
    ['openrouter', { status: 200, code: 402 }, 'balance'],
    ['openai', { status: 429, code: 'insufficient_quota' }, 'balance'],
    ['ollama', { status: 500, body: { error: 'Failed' } }, 'busy'],
    ['plain', { status: 400, body: { code: 20015, message: 'Failed' } }, 'rejected'],
  ])("of %s, %j, is %s, in the vendor's words and after one attempt", async (vendor, fault, expected) => {
    const { fake, failure } = await setUp(vendor);
    fake.intercept = () => fault;
    expect(await failure()).toMatchObject({ failure: expected, message: 'Failed' });
    expect(fake.requests).toHaveLength(1);
  });

  test.each([
    ['plain', 400, 'the request exceeds the available context size', 'overflow'],
    ['plain', 500, 'Context size has been exceeded.', 'overflow'],
    ['plain', 400, 'Input length 9 exceeds the maximum allowed input length of 8', 'overflow'],
    ['plain', 400, "This model's maximum prompt length is 8", 'overflow'],
    ['plain', 413, 'Request too large on tokens per minute (TPM). Upgrade at /settings/billing', 'rate limit'],
    ['plain', 429, 'Limit reached. Upgrade at /settings/billing', 'rate limit'],
    ['plain', 429, 'Insufficient balance', 'balance'],
    ['plain', 503, 'The content moderation service is unavailable', 'busy'],
    ['plain', 400, 'Names are case-sensitive', 'rejected'],
    ['gemini', 429, 'You exceeded your current quota, please check your plan and billing details', 'rate limit'],
    ['gemini', 400, 'Please pass a valid API key', 'key'],
  ])('of %s, %i "%s", is %s', async (vendor, status, message, expected) => {
    const { fake, failure } = await setUp(vendor);
    fake.intercept = () => ({ status, message });
    const error = await failure();
    expect([error.isRateLimit ? 'rate limit' : error.failure, error.message]).toEqual([expected, message]);
  });

  test('says how long to wait', async () => {
    const { fake, failure } = await setUp('deepseek');
    fake.intercept = () => ({ status: 429, headers: { 'retry-after': '7' } });
    expect((await failure()).retryAfterMs).toBe(7000);
  });

  test.each(['hang', 'stall'])('is reported for a %s, but not for a stop during one', async (fault) => {
    const { fake, settings, ask, failure, wasted } = await setUp('deepseek');
    fake.intercept = () => fault;
    const [stop, deltas] = [new AbortController(), []];
    const asking = ask([user('hi')], { signal: stop.signal, onText: (delta) => deltas.push(delta) });
    await eventually('the request', () => (fault === 'hang' ? fake.requests : deltas).length);
    stop.abort(new Error('stopped'));
    await expect(asking).rejects.toBe(stop.signal.reason);
    expect(wasted).toHaveLength(fault === 'hang' ? 0 : 1);
    settings.stallSeconds = 0.1;
    expect(await failure()).toMatchObject({ failure: 'busy', message: 'The model stopped responding.' });
  });

  test.each([
    ['hangs up at once', (response) => response.destroy(), 'busy'],
    ['hangs up later', (response) => response.write(':\n\n', () => response.destroy()), 'busy'],
    ['streams nonsense', (response) => response.end('data: {\n\n'), 'busy'],
    ['is a web page', (response) => response.setHeader('content-type', 'text/html').end('<html>'), 'rejected'],
    ['has an error page', (response) => response.writeHead(502).end('<html>'), 'busy'],
    ['is not there', undefined, 'unreachable'],
  ])('of a server that %s is told apart', async (_, answer, expected) => {
    const { server, url } = await listen((_request, _body, response) => answer(response));
    if (!answer) server.close();
    expect((await clientOf({ deepseek: { baseUrl: url } }).failure()).failure).toBe(expected);
  });
});

describe('the fake', () => {
  const use = (id, json = '{}') => ({ id, type: 'function', function: { name: 'look', arguments: json } });
  const hi = { role: 'user', content: 'hi' };
  const calling = (...tool_calls) => ({ role: 'assistant', content: '', tool_calls });
  const answer = (id) => ({ role: 'tool', tool_call_id: id, content: 'seen' });
  const tools = [{ type: 'function', function: { name: 'look', parameters: { type: 'object', properties: {} } } }];
  const seen = { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AA' } }] };
  test.each([
    ['qwen', /must be followed by tool messages/, [calling(use('a')), hi, answer('a')]],
    ['qwen', /must be a response/, [answer('a')]],
    ['qwen', /JSON format/, [calling(use('a', '{')), answer('a')]],
    ['qwen', /content or tool_calls/, [{ role: 'assistant', content: '' }, hi]],
    ['qwen', /Not this model's/, [{ role: 'assistant', content: 'So', reasoning_content: 'Foreign' }, hi]],
    ['deepseek', /must be passed back/, [{ role: 'assistant', content: 'So' }, hi]],
    ['kimi', /reasoning_content is missing/, [calling(use('a')), answer('a')]],
    ['kimi', /temperature/, [], { temperature: 0 }],
    ['openai', /Too big/, [calling(use('a'.repeat(41))), answer('a')]],
    ['openai', /Function tools/, []],
    ['gemini', /missing a thought_signature/, [calling(use('a')), answer('a')]],
    ['plain', /image_url/, [seen]],
  ])('of %s refuses with %s', async (vendor, message, messages, more?) => {
    const fake = await FakeOpenAI.start(vendor);
    await fetch(`${fake.url}/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${fake.apiKey}` },
      body: JSON.stringify({
        model: Object.keys(VENDORS[vendor].models)[0],
        stream: true,
        tools,
        messages: [hi, ...messages],
        ...more,
      }),
    });
    expect(fake.refusals.splice(0)).toEqual([expect.stringMatching(message)]);
  });
});
