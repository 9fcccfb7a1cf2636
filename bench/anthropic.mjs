// A model that answers at once, so that all the time measured is the subject's own.
import { randomUUID } from 'node:crypto';
import { parseBody, replyJson, serve } from './serve.mjs';

const QUESTION = /(?<=This is question )\d+/g;

export const question = (number) => `This is question ${number}`;
/** The last words of the answer, which tell a whole reply from a part of one. */
export const ending = (number) => `That settles question ${number} for today`;

/** A reply is a list of blocks. This one streams a word at a time. */
export function textReply(words) {
  const deltas = words.split(/(?= )/).map((text) => ({ type: 'text_delta', text }));
  return [{ block: { type: 'text', text: '' }, deltas }];
}

const answerTo = (number) =>
  textReply(`Here is a short answer of the kind that a plain message gets. ${ending(number)}`);

/** A reply that calls a tool which need not be listed. */
export function toolCallReply(name, input) {
  const block = { type: 'tool_use', id: `toolu_${randomUUID()}`, name: 'call_tool', input: {} };
  return [{ block, deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify({ name, input }) }] }];
}

function eventsOf(model, reply) {
  const stop = reply.at(-1).block.type === 'tool_use' ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: 100, output_tokens: reply.flatMap(({ deltas }) => deltas).length };
  const message = { id: 'msg_bench', type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message: { ...message, stop_reason: null, stop_sequence: null } },
    ...reply.flatMap(({ block, deltas }, index) => [
      { type: 'content_block_start', index, content_block: block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: stop, stop_sequence: null }, usage },
    { type: 'message_stop' },
  ];
}

/**
 * `requestBytes` gains the size of each request for an answer. `override` is given the request's last message as
 * JSON and then its whole body, and may take its time or return another reply.
 */
export async function startAnthropic(override) {
  const requestBytes = [];
  const server = await serve(async (url, body, response) => {
    if (url.pathname !== '/v1/messages') return replyJson(response, { data: [], has_more: false });
    requestBytes.push(body.length);
    const { model, messages = [] } = parseBody(body);
    const number = JSON.stringify(messages).match(QUESTION)?.at(-1);
    const reply = (override && (await override(JSON.stringify(messages.at(-1)), body))) ?? answerTo(number);
    const lines = eventsOf(model, reply).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
  });
  return { ...server, requestBytes };
}
