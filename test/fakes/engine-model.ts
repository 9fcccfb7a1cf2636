// A model for real engines, in the two formats that Claude Code and Codex speak. It gives its replies in order.
import { listen } from '../support/util.ts';

function messages(send, step, id, { model, tools }) {
  const isCall = typeof step !== 'string';
  // Only the task costs anything worth counting.
  const usage = { input_tokens: tools?.length > 0 ? 100_000 : 1, output_tokens: 1 };
  send('message_start', {
    message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
  });
  send('content_block_start', {
    index: 0,
    content_block: isCall
      ? { type: 'tool_use', id: `toolu_${id}`, name: step.name, input: {} }
      : { type: 'text', text: '' },
  });
  send('content_block_delta', {
    index: 0,
    delta: isCall
      ? { type: 'input_json_delta', partial_json: JSON.stringify(step.input) }
      : { type: 'text_delta', text: step },
  });
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason: isCall ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } });
  send('message_stop', {});
}

/** Codex's models call tools from JavaScript. */
function responses(send, step, id) {
  send('response.created', { response: { id: `resp_${id}` } });
  if (typeof step === 'string') {
    const item = { type: 'message', id: `msg_${id}`, role: 'assistant', content: [] };
    send('response.output_item.added', { item });
    send('response.output_text.delta', { item_id: item.id, delta: step });
    send('response.output_item.done', { item: { ...item, content: [{ type: 'output_text', text: step }] } });
  } else {
    const input = `text(await tools.${step.name}(${JSON.stringify(step.input)}))`;
    const item = { type: 'custom_tool_call', id: `ctc_${id}`, call_id: `call_${id}`, name: 'exec', input };
    send('response.output_item.added', { item });
    send('response.output_item.done', { item });
  }
  const usage = { input_tokens: 5, output_tokens: 5, total_tokens: 10 };
  send('response.completed', { response: { id: `resp_${id}`, usage } });
}

/** An engine also asks its model for small things beside the task, such as a title. */
const FORMATS = {
  '/v1/messages': { write: messages, isTask: ({ tools }) => tools?.length > 0 },
  '/v1/responses': { write: responses, isTask: ({ text }) => !text?.format },
};

export class EngineModel {
  url;
  /** The bodies of the requests that belong to a task. */
  requests = [];
  #steps = [];
  #count = 0;

  static async start() {
    const model = new EngineModel();
    model.url = (await listen((request, body, response) => model.#answer(request, body, response))).url;
    return model;
  }

  /**
   * Replaces the replies that are left. Each is a text or a call as `{ name, input }`. One with a `cue` is given only to a request
   * that holds those words, and a text is then `{ cue, text }`. An engine that is told no asks again at once, before it hears why.
   */
  will(...steps) {
    this.#steps = steps;
  }

  /** All that the model was sent in its latest request. */
  get lastSent() {
    return JSON.stringify(this.requests.at(-1));
  }

  hasSeen(text) {
    return this.lastSent.includes(text);
  }

  #answer(request, body, response) {
    const format = FORMATS[new URL(request.url, this.url).pathname];
    if (request.method !== 'POST' || !format) return response.writeHead(404).end('{}');
    const sent = JSON.parse(body);
    const isTask = format.isTask(sent);
    if (isTask) this.requests.push(sent);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    const [{ cue = '' } = {}] = isTask ? this.#steps : [];
    // A request without the cue is never answered, as if the model were still thinking.
    if (!body.includes(cue)) return;
    const step = isTask ? (this.#steps.shift() ?? 'Nothing was scripted.') : 'Aside.';
    format.write(send, step.text ?? step, ++this.#count, sent);
    response.end();
  }
}
