// A model that answers at once, so that all the time measured is the subject's own.
import { randomUUID } from 'node:crypto';
import { parseBody, replyJson, serve } from './serve.mjs';

const QUESTION = /(?<=This is question )\d+/g;

export const question = (number) => `This is question ${number}`;
/** The last words of the answer, which tell a whole reply from a part of one. */
export const ending = (number) => `That settles question ${number} for today`;

function answerTo(number) {
  const words = `Here is a short answer of the kind that a plain message gets. ${ending(number)}`.split(/(?= )/);
  return {
    block: { type: 'text', text: '' },
    deltas: words.map((text) => ({ type: 'text_delta', text })),
    stop: 'end_turn',
  };
}

/** A reply that calls a tool which is not listed. */
export function toolCallReply(name, input) {
  return {
    block: { type: 'tool_use', id: `toolu_${randomUUID()}`, name: 'call_tool', input: {} },
    deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify({ name, input }) }],
    stop: 'tool_use',
  };
}

function eventsOf(model, { block, deltas, stop }) {
  const usage = { input_tokens: 100, output_tokens: deltas.length };
  const message = { id: 'msg_bench', type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message: { ...message, stop_reason: null, stop_sequence: null } },
    { type: 'content_block_start', index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stop, stop_sequence: null }, usage },
    { type: 'message_stop' },
  ];
}

/**
 * `requestBytes` gains the size of each request for an answer. `override` is given the request's last message as
 * JSON, and may take its time or return another reply.
 */
export async function startAnthropic(override) {
  const requestBytes = [];
  const server = await serve(async (url, body, response) => {
    if (url.pathname !== '/v1/messages') return replyJson(response, { data: [], has_more: false });
    requestBytes.push(body.length);
    const { model, messages = [] } = parseBody(body);
    const number = JSON.stringify(messages).match(QUESTION)?.at(-1);
    const reply = (override && (await override(JSON.stringify(messages.at(-1))))) ?? answerTo(number);
    const lines = eventsOf(model, reply).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
  });
  return { ...server, requestBytes };
}
