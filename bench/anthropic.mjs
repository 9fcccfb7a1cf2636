// A model that answers at once, so that all the time measured is the subject's own.
import { fieldsOf, replyJson, serve } from './serve.mjs';

const QUESTION = /(?<=This is question )\d+/g;

export const question = (number) => `This is question ${number}`;
/** The last words of the answer, which tell a whole reply from a part of one. */
export const ending = (number) => `That settles question ${number} for today`;

function eventsOf(model, number) {
  const words = `Here is a short answer of the kind that a plain message gets. ${ending(number)}`.split(/(?= )/);
  const usage = { input_tokens: 100, output_tokens: words.length };
  const message = { id: `msg_${number}`, type: 'message', role: 'assistant', model, content: [], usage };
  return [
    { type: 'message_start', message: { ...message, stop_reason: null, stop_sequence: null } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...words.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn', stop_sequence: null }, usage },
    { type: 'message_stop' },
  ];
}

/** `requestBytes` gains the size of each request for an answer. */
export async function startAnthropic() {
  const requestBytes = [];
  const server = await serve((url, body, response) => {
    if (url.pathname !== '/v1/messages') return replyJson(response, { data: [], has_more: false });
    requestBytes.push(body.length);
    const { model, messages = [] } = fieldsOf(body);
    const number = JSON.stringify(messages).match(QUESTION)?.at(-1);
    const lines = eventsOf(model, number).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
  });
  return { ...server, requestBytes };
}
