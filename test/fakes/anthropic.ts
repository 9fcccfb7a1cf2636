// A strict Messages API on loopback. A reply depends only on the request's history, so a gateway
// that is killed and asks again gets the same answer.
import { randomBytes } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { listen, replyJson, sleep } from '../support/util.ts';
import { check, merged, Refusal, refuse } from './anthropic-rules.ts';
import { blocksOf, isThinking, Signer } from './anthropic-signatures.ts';

/** A tool call, sent through `call_tool` when the request does not list that tool. */
export function call(name, input = {}) {
  return { type: 'tool_use', name, input };
}

const textOf = (block) =>
  block.type === 'tool_result' ? blocksOf(block.content).flatMap(textOf) : block.type === 'text' ? [block.text] : [];

const userBlocks = (request) =>
  request.messages.filter(({ role }) => role === 'user').flatMap(({ content }) => blocksOf(content));

/** All that the model was told on the user's side, results included. */
export function userText(request) {
  return userBlocks(request).flatMap(textOf).join('\n');
}

const uniqueId = (prefix) => `${prefix}_${randomBytes(9).toString('hex')}`;

function thirds(text) {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((part) => characters.slice(part * size, (part + 1) * size).join('')).filter(Boolean);
}

/** A block as it opens, and its deltas. A call's `json` stands in for its input, to send a broken one. */
function inPieces({ json, ...block }) {
  const deltas = (type, key, text) => thirds(text).map((piece) => ({ type, [key]: piece }));
  if (block.type === 'text') return [{ ...block, text: '' }, deltas('text_delta', 'text', block.text)];
  if (block.type === 'tool_use') {
    return [{ ...block, input: {} }, deltas('input_json_delta', 'partial_json', json ?? JSON.stringify(block.input))];
  }
  if (block.type !== 'thinking') return [block, []];
  const signature = block.signature ? [{ type: 'signature_delta', signature: block.signature }] : [];
  return [
    { ...block, thinking: '', signature: '' },
    [...deltas('thinking_delta', 'thinking', block.thinking ?? ''), ...signature],
  ];
}

function* eventsOf({ content, stop_reason, usage, ...message }) {
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  yield { type: 'message_start', message: opening };
  yield { type: 'ping' };
  for (const [index, block] of content.entries()) {
    const [content_block, deltas] = inPieces(block);
    yield { type: 'content_block_start', index, content_block };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  const totals = { input_tokens: null, cache_read_input_tokens: null, output_tokens: usage.output_tokens };
  yield { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: totals };
  yield { type: 'message_stop' };
}

async function stream(response, message, deltaGapMs, fault) {
  const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  // A fault comes before the last block is closed, when all of its text has been seen.
  for (const event of [...eventsOf(message)].slice(0, fault ? -3 : undefined)) {
    if (deltaGapMs && event.type === 'content_block_delta') await sleep(deltaGapMs);
    if (response.destroyed) return;
    send(event);
  }
  if (fault === 'error-event') send({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } });
  if (fault !== 'stall') response.end();
}

function replyError(response, { status, type = 'api_error', message = 'Failed', headers }) {
  replyJson(response, status, { type: 'error', error: { type, message }, request_id: uniqueId('req') }, headers);
}

export class FakeAnthropic {
  url = '';
  apiKey = uniqueId('sk-ant-fake');
  /** Every body that came with the right key. `bytes` is its size, and `headers` came with it. */
  requests = [];
  /** The test fails at its end if any is left: one that expects a refusal takes it out. */
  refusals = [];
  /**
   * Asked about each valid request. It may return `{ status, type, message, headers }`, `'hang'` (no
   * headers), or a way for the stream to fail before its end: `'stall'`, `'break'` or `'error-event'`.
   */
  intercept = (_request) => undefined;
  #scripts = [];
  #awaited = new Map();
  #signer = new Signer();

  static async start() {
    const fake = new FakeAnthropic();
    const { url } = await listen((incoming, body, response) =>
      fake.#serve(incoming, body, response).catch((error) => {
        fake.refusals.push(error instanceof Refusal ? error.message : `The fake or a step threw: ${error.stack}`);
        replyError(response, { status: error.status ?? 400, type: error.type, message: error.message });
      }),
    );
    fake.url = url;
    onTestFinished(() => expect(fake.refusals, 'requests that the model refused').toEqual([]));
    return fake;
  }

  /**
   * The script whose `words` appear latest in the user's text answers, with the step numbered by the
   * assistant messages since. A step is a text, a `call`, a list of those, `{ blocks, stop, usage,
   * deltaGapMs }` in the API's own terms, or a function of the request that gives one of these.
   */
  script(words, ...steps) {
    const script = { words, steps, requests: [], results: [] };
    this.#scripts.unshift(script);
    return script;
  }

  async #serve({ method, url, headers }, body, response) {
    if (method !== 'POST' || url !== '/v1/messages') refuse(`Not found: ${method} ${url}`, 404, 'not_found_error');
    const keys = [headers['x-api-key'], headers.authorization?.replace(/^Bearer /, '')].filter(Boolean);
    if (!keys.length || keys.some((key) => key !== this.apiKey)) {
      return replyError(response, { status: 401, type: 'authentication_error', message: 'invalid x-api-key' });
    }
    if (!headers['anthropic-version']) refuse('anthropic-version: header is required');
    const request = JSON.parse(body.toString());
    Object.defineProperties(request, { bytes: { value: body.length }, headers: { value: headers } });
    this.requests.push(request);
    const promptTokens = check(request, headers['anthropic-beta'] ?? '');
    this.#signer.verify(request, refuse);
    this.#collectResults(request);

    const fault = await this.intercept(request);
    if (fault === 'hang') return;
    if (fault?.status) return replyError(response, fault);
    const { message, deltaGapMs } = await this.#answer(request, promptTokens);
    return request.stream ? stream(response, message, deltaGapMs, fault) : replyJson(response, 200, message);
  }

  #collectResults(request) {
    for (const block of userBlocks(request)) {
      const script = this.#awaited.get(block.tool_use_id);
      script?.results.push({ text: textOf(block).join('\n'), failed: block.is_error === true });
      this.#awaited.delete(block.tool_use_id);
    }
  }

  #locate(request) {
    let step = 0;
    for (const { role, content } of merged(request.messages).reverse()) {
      if (role === 'assistant') step++;
      if (role !== 'user') continue;
      const said = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
      const end = ({ words }) => said.lastIndexOf(words) + words.length;
      const [script] = this.#scripts
        .filter(({ words }) => said.includes(words))
        .sort((a, b) => end(b) - end(a) || b.words.length - a.words.length);
      if (script) return { script, step: script.steps[step] };
    }
    return {};
  }

  async #answer(request, promptTokens) {
    const { script, step } = this.#locate(request);
    script?.requests.push(request);
    const planned = (typeof step === 'function' ? await step(request) : step) ?? 'OK.';
    const { blocks, stop, usage, deltaGapMs } = planned.blocks ? planned : { blocks: [planned].flat() };
    const content = this.#signer.sign(request, contentOf(request, blocks));
    const calls = content.filter(({ type }) => type === 'tool_use');
    for (const { id } of calls) this.#awaited.set(id, script);
    const message = {
      id: uniqueId('msg'),
      type: 'message',
      role: 'assistant',
      model: request.model,
      content,
      stop_reason: stop ?? (calls.length ? 'tool_use' : 'end_turn'),
      usage: { input_tokens: promptTokens, output_tokens: Math.ceil(JSON.stringify(blocks).length / 4), ...usage },
    };
    return { message, deltaGapMs };
  }
}

/** Opens with thinking whenever the request has it on, so that every test replays signed blocks. */
function contentOf(request, blocks) {
  const content = blocks.map((block) => {
    if (typeof block === 'string') return { type: 'text', text: block };
    if (block.type !== 'tool_use') return block;
    if (request.tool_choice?.type === 'none') return { type: 'text', text: 'OK.' };
    const { name, input } = block;
    const listed = request.tools?.some((tool) => tool.name === name);
    return { id: uniqueId('toolu'), ...block, ...(!listed && call('call_tool', { name, input })) };
  });
  const thinks = ['adaptive', 'enabled'].includes(request.thinking?.type) && !content.some(isThinking);
  return thinks ? [{ type: 'thinking', thinking: 'Let me think.' }, ...content] : content;
}
