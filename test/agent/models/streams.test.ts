// However a stream is cut or reshaped, the reply is whole or there is an error. It is never shorter.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { MessageReader } from '../../../src/agent/models/anthropic/reply.ts';
import { ModelError, textOfReply } from '../../../src/agent/models/contract.ts';
import { ChatReader } from '../../../src/agent/models/openai/chat/reply.ts';
import { ResponseReader } from '../../../src/agent/models/openai/responses/reply.ts';
import { streamReply } from '../../../src/agent/models/stream.ts';
import { spoilings, spoilt } from '../../channels/spoil.ts';
import { anyReply, FORMATS, framed, framing, inPieces } from './stream-shapes.ts';

const asked = { request: { messages: [], tools: [{}] }, dialect: {}, body: '', origin: 'here' };
const READERS = { messages: MessageReader, chat: ChatReader, responses: ResponseReader };

/** `body` is a list of pieces, or a `ReadableStream`. */
function read(format, body, more = {}) {
  const onText = () => {};
  const stream = Array.isArray(body) ? ReadableStream.from(body.map((piece) => Buffer.from(piece))) : body;
  const exchange = {
    send: async (signal) => new Response(stream.pipeThrough(new TransformStream(), { signal })),
    reader: new READERS[format]({ ...asked, ...more }, onText),
    stallSeconds: 90,
  };
  return streamReply(exchange, { onText, onWasted: () => {} }, new AbortController().signal);
}

const contentOf = (reply) => ({
  text: textOfReply(reply),
  calls: reply.blocks.flatMap(({ type, name, input }) => (type === 'call' ? [{ name, input }] : [])),
});
const data = (event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`;
const chunk = (delta, finish_reason?) => ({ choices: [{ delta, finish_reason }] });
const chat = (...events) => read('chat', events.map(data));

describe.each(Object.keys(FORMATS))('%s', (format) => {
  const streams = fc
    .tuple(anyReply, FORMATS[format].shape, framing, fc.array(fc.nat()))
    .map(([reply, shape, frame, cuts]) => ({
      wanted: { text: reply.text.join('').trim(), calls: reply.calls },
      bytes: Buffer.from(framed(FORMATS[format].events(reply, shape), frame)),
      cuts,
    }));

  test('every harmless shape gives the same reply', () =>
    fc.assert(
      fc.asyncProperty(streams, async ({ wanted, bytes, cuts }) => {
        const reply = await read(format, inPieces(bytes, cuts));
        expect(contentOf(reply)).toEqual(wanted);
        expect(reply.stop).toBe(wanted.calls.length ? 'calls' : 'end');
        expect(new Set(reply.blocks.flatMap(({ id }) => id || [])).size).toBe(wanted.calls.length);
      }),
      { numRuns: 150 },
    ));

  test('a stream that ends early is an error, unless nothing is missing', () =>
    fc.assert(
      fc.asyncProperty(streams, fc.nat(), async ({ wanted, bytes, cuts }, end) => {
        const outcome = await read(format, inPieces(bytes.subarray(0, end % bytes.length), cuts)).catch(
          (error) => error,
        );
        if (outcome instanceof ModelError) expect(outcome.failure).toBe('busy');
        else expect(contentOf(outcome)).toEqual(wanted);
      }),
      { numRuns: 150 },
    ));

  test('spoilt events give a reply of texts and calls, or a ModelError', () =>
    fc.assert(
      fc.asyncProperty(anyReply, FORMATS[format].shape, framing, spoilings, async (reply, shape, frame, changes) => {
        const events = [FORMATS[format].events(reply, shape)].flat();
        const damaged = spoilt(events, changes);
        const outcome = await read(format, [framed(shape.whole ? (damaged[0] ?? {}) : damaged, frame)]).catch(
          (error) => error,
        );
        if (outcome instanceof Error) return void expect(outcome).toBeInstanceOf(ModelError);
        const { text, calls } = contentOf(outcome);
        expect(text).not.toMatch(/undefined|\[object/);
        for (const { name } of calls) expect(name).toMatch(/./s);
        for (const count of Object.values(outcome.usage)) expect(count ?? 0).toBeGreaterThanOrEqual(0);
      }),
    ));
});

describe('what cannot be read is an error', () => {
  const [begin, odd] = [chunk({ content: 'It is ' }), { type: 'novelty', words: 'not ' }];
  const end = [chunk({ content: 'safe.' }, 'stop'), '[DONE]'];
  test.each([
    ['chat', [begin, chunk({ content: [odd] }), ...end]],
    ['chat', [begin, chunk({ content: 7 }), ...end]],
    ['chat', [begin, chunk({ tool_calls: 'rm' }), ...end]],
    ['chat', [chunk({ tool_calls: [{ function: { arguments: '{}' } }] }), ...end]],
    ['messages', [{ type: 'content_block_delta', index: 0, delta: { text: [odd] } }, { type: 'message_stop' }]],
    ['responses', [{ type: 'response.completed', response: { output: [{ type: 'message', content: [odd] }] } }]],
  ])('in %s, case %#', async (format, events) => {
    await expect(read(format, events.map(data))).rejects.toMatchObject({ failure: 'unreadable' });
  });
});

test.each([
  ['half a call', [chunk({ tool_calls: [{ function: { name: 'look', arguments: '{"pa' } }] })]],
  ['only reasoning', [chunk({ reasoning_content: 'Hm' })]],
  ['a reason that is a failure', [chunk({ content: 'It is' }, 'network_error')]],
  ['an error beside its text', [{ ...chunk({ content: 'It is' }), error: { message: 'Lost' } }]],
])('[DONE] after %s is no finished reply', async (_, events) => {
  await expect(chat(...events, '[DONE]')).rejects.toMatchObject({ failure: 'busy' });
});

test.each([
  [{ type: 'error', code: 'rate_limit_exceeded', message: 'Slow down' }, 'busy'],
  [{ type: 'error', error: { code: 'insufficient_quota', message: 'Pay' } }, 'balance'],
  [{ type: 'response.failed', response: { error: { code: 'invalid_prompt', message: 'No' } } }, 'content'],
])('the Responses event %j is %s', async (event, failure) => {
  await expect(read('responses', [data(event)])).rejects.toMatchObject({ failure });
});

test.each([
  [
    'a second call with no arguments',
    [
      ['', '{"a":1}'],
      ['', ''],
    ],
    [{ a: 1 }, {}],
  ],
  [
    'the same call twice',
    [
      ['', '{"a":1}'],
      ['', '{"a":1}'],
    ],
    [{ a: 1 }, { a: 1 }],
  ],
  [
    'a closing piece, after one with an id',
    [
      ['c1', '{"a":1}'],
      ['', ''],
    ],
    [{ a: 1 }],
  ],
  [
    'a closing copy, after one with an id',
    [
      ['c1', '{"a":1}'],
      ['', '{"a":1}'],
    ],
    [{ a: 1 }],
  ],
  [
    'a closing piece, where each has the name',
    [
      ['', '{"a"'],
      ['', ':1}'],
      ['', ''],
    ],
    [{ a: 1 }],
  ],
])('pieces with one index and one name: %s', async (_, pieces, inputs) => {
  const chunks = pieces.map(([id, json]) =>
    chunk({ tool_calls: [{ index: 0, id, function: { name: 'look', arguments: json } }] }),
  );
  expect(contentOf(await chat(...chunks, '[DONE]')).calls.map(({ input }) => input)).toEqual(inputs);
});

describe('a lone </think>', () => {
  const answerTo = async (content, more = {}) => textOfReply(await chat(chunk({ content, ...more }, 'stop')));
  test.each([
    'They want a sum.\n</think>\n\nIt is 4.',
    'They want a sum.</think>It is 4.',
    'They want a sum. </think> It is 4.',
    'they want a sum</think>\n\nIt is 4.',
    '用户想求和。</think>It is 4.',
    '</think>\n\nIt is 4.',
  ])('ends the reasoning in %j', async (content) => {
    expect(await answerTo(content)).toBe('It is 4.');
  });

  test.each([
    'The </think> tag ends it.',
    'It ends with </think>.\n\nSo.',
    'Write `</think>` there.',
    'Like so.\n```\nHm.\n</think>\n```\nDone.',
    'The closing tag is:\n</think>\nThat is all.',
    '</think> closes the reasoning.',
    '用</think>标签结束思考。',
    'Use <think>Hm.</think> Like so.',
    'It prints this.\n</think>',
    '<think> opens the reasoning.',
  ])('is only mentioned in %j', async (content) => {
    expect(await answerTo(content)).toBe(content);
  });

  test('may be a quote when the task holds it, unless the model is known to think aloud', async () => {
    const content = 'Do not deploy. The log ends so.\n</think>\n\nAll else is fine.';
    const request = { tools: [], messages: [{ role: 'user', blocks: [{ type: 'result', text: 'x\n</think>' }] }] };
    const answer = async (more) => textOfReply(await read('chat', [data(chunk({ content }, 'stop'))], more));
    expect(await answer({ request })).toBe(content);
    expect(await answer({ request, thinksAloud: true })).toBe('All else is fine.');
  });

  test('is part of the answer where the reasoning came apart from it', async () => {
    expect(await answerTo('One.\n</think>\nTwo.', { reasoning_content: 'Hm' })).toBe('One.\n</think>\nTwo.');
  });
});

describe('time', () => {
  /** Sends `opening`, and then `beat` every minute. Resolves to the error, and how many minutes that took. */
  async function minutesUntilFailure(format, opening, beat?) {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const began = Date.now();
    let beating;
    const stream = new ReadableStream({
      start(body) {
        body.enqueue(Buffer.from(opening.map(data).join('') || ':\n'));
        if (beat) beating = setInterval(() => body.enqueue(Buffer.from(beat)), 59_000);
      },
      cancel: () => clearInterval(beating),
    });
    let outcome;
    read(format, stream).catch((error) => {
      outcome = [error.failure, (Date.now() - began) / 60_000];
    });
    while (!outcome) await vi.advanceTimersByTimeAsync(30_000);
    return outcome;
  }

  const opens = (type) => ({ type: 'content_block_start', index: 0, content_block: { type } });
  test.each([
    ['silence', 'chat', [], undefined, 1.5],
    ['silence in a text', 'messages', [opens('text')], undefined, 1.5],
    ['silence in a call', 'messages', [opens('tool_use')], undefined, 4.5],
    ['silent thinking', 'responses', [{ type: 'response.created' }], undefined, 15],
    ['comments', 'chat', [], ': ping\n\n', 30],
    ['empty chunks', 'chat', [], data(chunk({ content: '' })), 30],
    ['pings', 'messages', [], 'event: ping\ndata: {"type":"ping"}\n\n', 30],
    ['pings', 'responses', [], data({ type: 'keepalive' }), 30],
    ['endless thinking', 'chat', [], data(chunk({ reasoning: 'Hm' })), 120],
  ])('ends %s in %s', async (_, format, opening, beat, minutes) => {
    expect(await minutesUntilFailure(format, opening, beat)).toEqual(['busy', minutes]);
  });

  test('is not spent on a connection that stays open after the last event', async () => {
    const events = [chunk({ content: 'Done.' }), '[DONE]'].map(data).join('');
    const open = new ReadableStream({ start: (body) => body.enqueue(Buffer.from(events)) });
    expect(textOfReply(await read('chat', open))).toBe('Done.');
  });
});
