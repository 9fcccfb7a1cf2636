// A strict Messages API on loopback.
import { replyJson } from '../support/util.ts';
import { check, listedModels, merged } from './anthropic-rules.ts';
import { blocksOf, isThinking, Signer } from './anthropic-signatures.ts';
import { FakeModel, refuse, thirds, uniqueId, writeEvents } from './model.ts';

export { call } from './model.ts';

const textOf = (block) =>
  block.type === 'tool_result' ? blocksOf(block.content).flatMap(textOf) : block.type === 'text' ? [block.text] : [];

const userBlocks = (request) =>
  request.messages.filter(({ role }) => role === 'user').flatMap(({ content }) => blocksOf(content));

/** All that the model was told on the user's side, results included. */
export function userText(request) {
  return userBlocks(request).flatMap(textOf).join('\n');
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

function stream(response, message, deltaGapMs, fault) {
  // A fault comes before the last block is closed, when all of its text has been seen.
  const events = [...eventsOf(message)].slice(0, fault ? -3 : undefined);
  if (fault === 'error-event')
    events.push({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } });
  const written = events.map((event) => ({
    text: `event: ${event.type}\ndata: ${JSON.stringify(event)}`,
    isDelta: event.type === 'content_block_delta',
  }));
  return writeEvents(response, written, deltaGapMs, fault);
}

export class FakeAnthropic extends FakeModel {
  apiKey = uniqueId('sk-ant-fake');
  path = '/v1/messages';
  wrongKey = 'invalid x-api-key';
  listed = listedModels();
  #awaited = new Map();
  #signer = new Signer();

  static start() {
    return new FakeAnthropic().listen();
  }

  keysIn(headers) {
    if (!headers['anthropic-version']) refuse('anthropic-version: header is required');
    return [headers['x-api-key'], headers.authorization?.replace(/^Bearer /, '')];
  }

  replyError(response, { status, type = 'api_error', message = 'Failed', headers }) {
    replyJson(response, status, { type: 'error', error: { type, message }, request_id: uniqueId('req') }, headers);
  }

  examine(request) {
    const promptTokens = check(request, request.headers['anthropic-beta'] ?? '', this.contextTokens);
    this.#signer.verify(request, refuse);
    for (const block of userBlocks(request)) {
      const script = this.#awaited.get(block.tool_use_id);
      script?.results.push({ text: textOf(block).join('\n'), failed: block.is_error === true });
      this.#awaited.delete(block.tool_use_id);
    }
    return promptTokens;
  }

  async answer(request, promptTokens, response, fault) {
    const turns = merged(request.messages).map(({ role, content }) => ({
      role,
      said: content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n'),
    }));
    const toolNames = request.tool_choice?.type === 'none' ? undefined : (request.tools ?? []).map(({ name }) => name);
    const { script, blocks, stop, usage, deltaGapMs, outputTokens } = await this.plan(request, turns, toolNames);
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
      usage: { input_tokens: promptTokens, output_tokens: outputTokens, ...usage },
    };
    return request.stream ? stream(response, message, deltaGapMs, fault) : replyJson(response, 200, message);
  }
}

/** Opens with thinking whenever the request has it on, so that every test replays signed blocks. */
function contentOf(request, blocks) {
  const content = blocks.map((block) => (block.type === 'tool_use' ? { id: uniqueId('toolu'), ...block } : block));
  const thinks = ['adaptive', 'enabled'].includes(request.thinking?.type) && !content.some(isThinking);
  // With `updates`, only progress notes have text.
  const thinking = request.thinking?.display === 'updates' ? '' : 'Let me think.';
  return thinks ? [{ type: 'thinking', thinking }, ...content] : content;
}
