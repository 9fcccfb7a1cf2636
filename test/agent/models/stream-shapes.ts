// One reply, in each of the harmless ways in which a server or a relay may stream it.
import fc from 'fast-check';
import { thirds } from '../../fakes/model.ts';

const word = fc.constantFrom(
  'It is ',
  'not ',
  'safe',
  '\n\n',
  '不能删',
  '👩‍💻',
  'data: x',
  '[DONE]',
  '"',
  '}',
  '<',
  '\r',
);
const anyCall = fc.record({
  name: fc.constantFrom('read_file', 'list_dir'),
  input: fc.dictionary(fc.constantFrom('path', '甲'), word, { noNullPrototype: true }),
});

/** `text` is in the pieces in which it streams. */
export const anyReply = fc
  .record({ text: fc.array(word, { maxLength: 5 }), calls: fc.array(anyCall, { maxLength: 3 }) })
  .filter(({ text, calls }) => text.join('').trim() || calls.length)
  .map(({ text, calls }) => ({ text, calls: calls.map((call) => ({ ...call })) }));

const flags = (...names) => Object.fromEntries(names.map((name) => [name, fc.boolean()]));
const oneOf = fc.constantFrom;
/** A server that does not stream at all. */
const whole = oneOf(false, false, false, false, true);

export const framing = fc.record({
  newline: oneOf('\n', '\r\n', '\r'),
  ...flags('named', 'tight', 'comments', 'bom', 'unclosed'),
});

export function framed(events, { newline, named, tight, comments, bom, unclosed }) {
  if (!Array.isArray(events)) return JSON.stringify(events);
  const field = (name, value) => `${name}:${tight ? '' : ' '}${value}${newline}`;
  const texts = events.map((event) =>
    [
      comments ? `: ping${newline}${newline}` : '',
      named && event?.type ? field('event', event.type) : '',
      field('data', event === '[DONE]' ? event : JSON.stringify(event)),
    ].join(''),
  );
  const text = (bom ? '\ufeff' : '') + texts.join(newline) + newline;
  return unclosed ? text.trimEnd() : text;
}

/** Cuts anywhere, also inside a character. */
export function inPieces(bytes, cuts) {
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b)];
  return edges.map((from, at) => bytes.subarray(from, edges[at + 1]));
}

const chat = {
  shape: fc.record({
    whole,
    content: oneOf('text', 'parts', 'mixed'),
    index: oneOf('counted', 'zero', 'none'),
    id: oneOf('first', 'every', 'blank'),
    json: oneOf('pieces', 'at once', 'object'),
    reason: oneOf('stop', 'end_turn', 'tool_calls', 'STOP', null),
    ...flags('nulls', 'reasoning', 'repeatsName', 'done', 'finalMessage'),
  }),
  events({ text, calls }, shape) {
    const message = {
      content: text.join(''),
      tool_calls: calls.map(({ name, input }) => ({ function: { name, arguments: JSON.stringify(input) } })),
    };
    if (shape.whole) return { choices: [{ message, finish_reason: shape.reason }] };
    const texts = text.map((piece, at) => ({
      content:
        shape.content === 'parts' || (shape.content === 'mixed' && at % 2) ? [{ type: 'text', text: piece }] : piece,
    }));
    const pieces = calls.flatMap(({ name, input }, at) => {
      const json = JSON.stringify(input);
      return { pieces: ['', ...thirds(json)], 'at once': [json], object: [input] }[shape.json].map((piece, step) => ({
        index: { counted: at, zero: 0 }[shape.index],
        id: shape.id === 'every' || (shape.id === 'first' && !step) ? `call_${at}` : '',
        function: { name: !step || shape.repeatsName ? name : undefined, arguments: piece },
      }));
    });
    const nulls = shape.nulls && { content: null, refusal: null, tool_calls: null, function_call: null };
    const deltas = [
      { role: 'assistant', reasoning_content: shape.reasoning ? 'Hm.' : null },
      ...texts,
      ...pieces.map((piece) => ({ tool_calls: [piece] })),
    ];
    return [
      ...deltas.map((delta) => ({ choices: [{ delta: { ...nulls, ...delta } }], ...(nulls && { error: null }) })),
      { choices: [{ finish_reason: shape.reason, message: shape.finalMessage ? message : undefined }] },
      { choices: [], usage: { prompt_tokens: 5, completion_tokens: 5 } },
      ...(shape.done || !shape.reason ? ['[DONE]'] : []),
    ];
  },
};

const messages = {
  shape: fc.record({
    whole,
    reason: oneOf('end_turn', 'tool_use', 'stop', null),
    text: oneOf('deltas', 'in the start', 'no start'),
    ...flags('sameIndex', 'blankIds', 'inputInStart', 'thinking', 'stop', 'unknownEvents'),
  }),
  events({ text, calls }, shape) {
    const uses = calls.map((call, at) => ({ type: 'tool_use', id: shape.blankIds ? '' : `toolu_${at}`, ...call }));
    const said = { type: 'text', text: text.join('') };
    if (shape.whole) return { type: 'message', content: [said, ...uses], stop_reason: shape.reason };
    const textDeltas = text.map((text) => ({ type: 'text_delta', text }));
    const jsonDeltas = (input) => thirds(JSON.stringify(input)).map((partial_json) => ({ partial_json }));
    const blocks = [
      ...(shape.thinking ? [[{ type: 'thinking' }, [{ thinking: 'Hm.' }, { signature: 'signed' }]]] : []),
      { deltas: [{ ...said, text: '' }, textDeltas], 'in the start': [said, []], 'no start': [undefined, textDeltas] }[
        shape.text
      ],
      ...uses.map((use) => (shape.inputInStart ? [use, []] : [{ ...use, input: {} }, jsonDeltas(use.input)])),
    ];
    return [
      { type: 'message_start', message: { content: [], usage: { input_tokens: 5 } } },
      ...blocks.flatMap(([content_block, deltas], at) => {
        const index = shape.sameIndex ? 0 : at;
        return [
          ...(content_block ? [{ type: 'content_block_start', index, content_block }] : []),
          ...(shape.unknownEvents ? [{ type: 'ping' }, { type: 'novelty', delta: 7 }] : []),
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ];
      }),
      { type: 'message_delta', delta: { stop_reason: shape.reason } },
      ...(shape.stop || !shape.reason ? [{ type: 'message_stop' }] : []),
    ];
  },
};

const responses = {
  shape: fc.record({
    whole,
    sends: oneOf('deltas done last', 'deltas done', 'deltas last', 'done last', 'deltas', 'done', 'last'),
    ...flags('noIndex', 'reasoning', 'done'),
  }),
  events({ text, calls }, shape) {
    const items = [
      ...(shape.reasoning ? [[{ type: 'reasoning', encrypted_content: 'sealed' }, {}, []]] : []),
      [{ type: 'message', content: [{ type: 'output_text', text: text.join('') }] }, { content: [] }, text],
      ...calls.map(({ name, input }, at) => {
        const json = JSON.stringify(input);
        return [
          { type: 'function_call', call_id: `call_${at}`, name, arguments: json },
          { arguments: '' },
          thirds(json),
        ];
      }),
    ];
    const response = { status: 'completed', error: null, output: items.map(([item]) => item) };
    if (shape.whole) return response;
    const when = (part, events) => (shape.sends.includes(part) ? events : []);
    return [
      { type: 'response.created', response: { status: 'in_progress' } },
      ...items.flatMap(([item, empty, deltas], at) => {
        const output_index = shape.noIndex ? undefined : at;
        const type = item.name ? 'response.function_call_arguments.delta' : 'response.output_text.delta';
        return [
          ...when('deltas', [
            { type: 'response.output_item.added', output_index, item: { ...item, ...empty } },
            ...deltas.map((delta) => ({ type, output_index, delta })),
          ]),
          ...when('done', [{ type: 'response.output_item.done', output_index, item }]),
        ];
      }),
      { type: 'response.completed', response: { ...response, output: when('last', response.output) } },
      ...(shape.done ? ['[DONE]'] : []),
    ];
  },
};

export const FORMATS = { chat, messages, responses };
