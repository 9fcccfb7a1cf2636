// A strict chat completions API on loopback, in the manner of one vendor.
import { createHash } from 'node:crypto';
import { replyJson } from '../support/util.ts';
import { FakeModel, refuse, thirds, uniqueId, writeEvents } from './model.ts';
import { check, thinks } from './openai-rules.ts';
import { VENDORS } from './openai-vendors.ts';

export { call } from './model.ts';

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).flatMap(({ text }) => text ?? []).join('\n');

/** All that the model was told on the user's side, results included. */
export function userText({ messages }) {
  return messages
    .filter(({ role }) => role === 'user' || role === 'tool')
    .map(textOf)
    .join('\n');
}

function turnsOf(messages) {
  const turns = [];
  for (const message of messages.filter(({ role }) => role !== 'tool')) {
    if (message.role === 'user' && turns.at(-1)?.role === 'user') turns.at(-1).said += `\n${textOf(message)}`;
    else turns.push({ role: message.role, said: textOf(message) });
  }
  return turns;
}

/** For each message, a digest of it and all before it. A call is known by its place: its id may be rewritten. */
function placesOf(messages) {
  const hash = createHash('sha256');
  return messages.map((message) => hash.update(JSON.stringify(message)).copy().digest('base64'));
}

function reasoningDeltas(thought, { reasoning, details }) {
  if (!thought) return [];
  if (reasoning === 'tags') return ['<th', `ink>${thought}</thi`, 'nk>\n', '\n'].map((content) => ({ content }));
  const detail = (fields) => details && { reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] };
  const pieces = thirds(thought).map((text) => ({ content: null, [reasoning]: text, ...detail({ text }) }));
  return details ? [...pieces, detail({ signature: `signed ${thought}` })] : pieces;
}

/** A call's `json` stands in for its input, to send a broken one. */
function callDeltas(
  { id, name, input, json = JSON.stringify(input) },
  index,
  { countedIds, noIndex, emptyIds, signature },
) {
  if (signature) {
    // Gemini sends each call whole, all with one index and no id, and signs only the first.
    const signed = index === 0 && { extra_content: { google: { thought_signature: signature } } };
    return [
      { tool_calls: [{ index: 0, id: '', type: 'function', function: { name, arguments: json || '{}' }, ...signed }] },
    ];
  }
  const opening = { id: id ?? (countedIds ? `functions.${name}:${index}` : uniqueId('call')), type: 'function' };
  const pieces = [
    { ...opening, function: { name, arguments: '' } },
    ...thirds(json).map((piece) => ({ ...(emptyIds && { id: '' }), function: { arguments: piece } })),
  ];
  return pieces.map((piece) => ({ tool_calls: [noIndex ? piece : { index, ...piece }] }));
}

function deltasOf(thought, texts, calls, quirks) {
  const thinking = reasoningDeltas(thought, quirks);
  const saying = texts.flatMap(({ text }) => thirds(text)).map((content) => ({ content }));
  if (quirks.sharedDelta && thinking.length) Object.assign(thinking.at(-1), saying.shift());
  return [...thinking, ...saying, ...calls.flatMap((each, index) => callDeltas(each, index, quirks))];
}

const choice = (delta, more) => ({ choices: [{ index: 0, delta, finish_reason: null, ...more }] });

/** A step's `usage` may hold `cached`, which is put where this vendor puts it. */
function endingOf(finish_reason, { cached = 0, ...counts }, quirks) {
  const hits = quirks.cached ? { [quirks.cached]: cached } : { prompt_tokens_details: { cached_tokens: cached } };
  const usage = { ...hits, ...counts };
  if (quirks.usage === 'choice') return [choice({}, { finish_reason, usage })];
  return [choice({}, { finish_reason }), ...(quirks.usage === 'none' ? [] : [{ choices: [], usage }])];
}

function failureChunk({ failure }) {
  if (failure === 'finish_reason') return choice({}, { finish_reason: 'network_error' });
  if (failure === 'base_resp') return { choices: null, base_resp: { status_code: 1002, status_msg: 'Overloaded' } };
  return { error: { code: 502, message: 'Overloaded' } };
}

export class FakeOpenAI extends FakeModel {
  path = '/v1/chat/completions';
  wrongKey = 'Incorrect API key provided.';
  /** Like many relays, it has no Responses API. How often that was asked for, and how it answers. */
  responsesAsked = 0;
  onResponses = (response) => this.replyError(response, { status: 404, message: 'Invalid URL (POST /v1/responses)' });
  #vendor;
  #awaited = new Map();
  /** Each thought that it has had, and the model that had it. */
  #thoughts = new Map();

  /** `vendor` is a preset's name, or `plain`. `url` ends in `/v1`. */
  static start(vendor = 'deepseek') {
    const fake = new FakeOpenAI();
    fake.#vendor = VENDORS[vendor];
    fake.quirks = { ...VENDORS[vendor].quirks };
    fake.listed = Object.keys(VENDORS[vendor].models).map((id) => ({
      id,
      object: 'model',
      ...VENDORS[vendor].listing?.(id),
    }));
    return fake.listen('/v1');
  }

  /** Serves and lists a model that no catalogue knows. */
  release(id) {
    this.#vendor = { ...this.#vendor, models: { ...this.#vendor.models, [id]: {} } };
    this.listed.push({ id, object: 'model' });
  }

  answersElsewhere(url, response) {
    if (url !== '/v1/responses') return false;
    this.responsesAsked++;
    this.onResponses(response);
    return true;
  }

  keysIn(headers) {
    return [headers.authorization?.replace(/^Bearer /, '')];
  }

  /** An intercept may also give a `code`, or the whole `body`. */
  replyError(response, { status, type = 'api_error', code = null, message = 'Failed', body, headers }) {
    const error = { error: { message, type, code } };
    replyJson(response, status, body ?? (this.quirks.errorLists ? [error] : error), headers);
  }

  /** With `cutsAt`, it reads only so many tokens and says nothing of the rest, as Ollama does. */
  examine(request) {
    const promptTokens = check(request, this.#vendor, this.contextTokens);
    for (const message of request.messages) if (message.role === 'assistant') this.#checkThought(message, request);
    this.#collectResults(request.messages);
    return Math.min(promptTokens, this.cutsAt ?? promptTokens);
  }

  async answer(request, promptTokens, response, fault) {
    const toolNames = request.tool_choice === 'none' ? undefined : request.tools?.map((tool) => tool.function.name);
    const planned = await this.plan(request, turnsOf(request.messages), toolNames);
    const [texts, calls] = ['text', 'tool_use'].map((kind) => planned.blocks.filter(({ type }) => type === kind));
    if (calls.length) this.#awaited.set(placesOf(request.messages).at(-1), planned.script);

    const quirks = {
      ...this.quirks,
      // MiniMax's M4 sends no details.
      ...(request.reasoning_split && { reasoning: 'reasoning_content', details: request.model !== 'MiniMax-M4' }),
    };
    if (!request.stream_options?.include_usage) quirks.usage = 'none';
    const thought = quirks.reasoning && thinks(request) ? `Let me think, ${uniqueId('step')}.` : undefined;
    if (thought) this.#thoughts.set(thought, request.model);
    if (quirks.signs) {
      quirks.signature = uniqueId('signature');
      this.#thoughts.set(quirks.signature, request.model);
    }
    const reason = planned.stop ?? (calls.length && !quirks.stopAfterCalls ? 'tool_calls' : 'stop');
    const usage = { prompt_tokens: promptTokens, completion_tokens: planned.outputTokens, ...planned.usage };
    const ending = fault ? (fault === 'error-event' ? [failureChunk(quirks)] : []) : endingOf(reason, usage, quirks);
    const data = (chunk) => `data: ${JSON.stringify({ object: 'chat.completion.chunk', usage: null, ...chunk })}`;
    const events = [
      ...(quirks.comments ? [{ text: ': keep-alive' }] : []),
      { text: data(choice({ role: 'assistant', content: '' })) },
      ...deltasOf(thought, texts, calls, quirks).map((delta) => ({ text: data(choice(delta)), isDelta: true })),
      ...ending.map((chunk) => ({ text: data(chunk) })),
      ...(fault ? [] : [{ text: 'data: [DONE]' }]),
    ];
    return writeEvents(response, events, planned.deltaGapMs, fault);
  }

  /** Stricter than any vendor: reasoning must be this model's own, and unchanged. */
  #checkThought({ reasoning_content, reasoning, reasoning_details = [], content, tool_calls = [] }, { model }) {
    const signature = tool_calls[0]?.extra_content?.google.thought_signature;
    if (signature && signature !== 'skip_thought_signature_validator' && this.#thoughts.get(signature) !== model)
      refuse('Corrupted thought signature.');
    const inline = /^<think>(.*?)<\/think>/s.exec(content ?? '')?.[1];
    const signed = reasoning_details.map(({ text, signature }) => (signature === `signed ${text}` ? text : 'unsigned'));
    for (const thought of [reasoning_content, reasoning, inline, ...signed]) {
      if (thought?.trim() && this.#thoughts.get(thought) !== model) refuse(`Not this model's reasoning: ${thought}`);
    }
  }

  #collectResults(messages) {
    placesOf(messages).forEach((place, at) => {
      const count = messages[at + 1]?.tool_calls?.length;
      if (!count) return;
      for (const { content } of messages.slice(at + 2, at + 2 + count)) {
        const text = content.replace(/^Error: /, '');
        this.#awaited.get(place)?.results.push({ text, failed: text !== content });
      }
      this.#awaited.delete(place);
    });
  }
}
