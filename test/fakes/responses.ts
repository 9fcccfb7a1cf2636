// A strict Responses API on loopback, for a client that stores nothing there.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { replyJson } from '../support/util.ts';
import { FakeModel, refuse, refuseLoneSurrogates, thirds, uniqueId, writeEvents } from './model.ts';

const always = ['low', 'medium', 'high', 'xhigh', 'max'];
const each = (names, efforts) => names.map((name) => [`gpt-${name}`, efforts]);
const EFFORTS = Object.fromEntries([
  ...each(['6.2-sol', '6.2-astra', '6.1-sol', '6-astra'], always),
  ...each(['6-sol', '6.1-terra', '6-luna', '5.6-sol', '5.6-terra', '5.6-luna'], ['none', ...always]),
  ...each(['5.5', '5.4', '5.2'], ['none', 'low', 'medium', 'high', 'xhigh']),
  ...each(['4.1'], []),
]);

const kind = (type, shape) => z.strictObject({ type: z.literal(type), ...shape });
const words = z.string().min(1);
const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const callId = z.string().min(1).max(64);
const itemId = (prefix) => z.string().startsWith(prefix);
const image = kind('input_image', { image_url: z.string().regex(/^data:image\/\w+;base64,./), detail: z.string() });
const parts = z.array(z.union([kind('input_text', { text: words }), image])).min(1);
const status = z.literal('completed');
const item = z.union([
  z.strictObject({ role: z.literal('user'), content: parts }),
  z.strictObject({ role: z.literal('assistant'), content: words }),
  kind('message', {
    id: itemId('msg_'),
    role: z.literal('assistant'),
    status,
    phase: z.enum(['commentary', 'final_answer']),
    content: z.array(kind('output_text', { text: z.string(), annotations: z.array(z.never()) })),
  }),
  kind('reasoning', { id: itemId('rs_'), summary: z.array(z.unknown()), encrypted_content: z.string().optional() }),
  kind('function_call', {
    id: itemId('fc_').optional(),
    status: status.optional(),
    call_id: callId,
    name,
    arguments: z.string(),
  }),
  kind('function_call_output', { call_id: callId, output: z.union([z.string(), parts]) }),
]);
const parameters = z.looseObject({ type: z.literal('object'), properties: z.looseObject({}) });
const body = z.strictObject({
  model: z.string(),
  stream: z.literal(true),
  // The real API takes a request without these two. It then keeps the conversation, and makes every argument required.
  store: z.literal(false),
  tools: z.array(kind('function', { name, description: z.string(), parameters, strict: z.literal(false) })).optional(),
  tool_choice: z.literal('none').optional(),
  instructions: words.optional(),
  input: z.array(item).min(1),
  max_output_tokens: z.number().min(16).max(128_000).optional(),
  prompt_cache_key: z.string().max(64).optional(),
  include: z.array(z.literal('reasoning.encrypted_content')).optional(),
  reasoning: z.strictObject({ effort: z.string(), summary: z.literal('auto').optional() }).optional(),
});

const textOf = (content) =>
  typeof content === 'string' ? content : content.flatMap(({ text }) => text ?? []).join('\n');
const isUsers = ({ role, type }) => role === 'user' || type === 'function_call_output';

function turnsOf(input) {
  const turns = [];
  for (const item of input) {
    const role = isUsers(item) ? 'user' : 'assistant';
    if (turns.at(-1)?.role !== role) turns.push({ role, said: '' });
    if (item.role === 'user') turns.at(-1).said += `\n${textOf(item.content)}`;
  }
  return turns;
}

/** Stricter than the real API, which leaves out reasoning from another model or prefix, and says so only in its reply. */
function sealOf({ model, instructions, tools }, before) {
  const prefix = before.filter(({ type }) => type !== 'reasoning');
  return createHash('sha256')
    .update(JSON.stringify([model, instructions, tools, prefix]))
    .digest('base64');
}

function checkCalls(input) {
  const [seen, open] = [new Set(), new Set()];
  for (const { type, call_id } of input) {
    if (type === 'function_call' && seen.has(call_id)) refuse(`Duplicate item found with call_id ${call_id}.`);
    if (type === 'function_call') for (const ids of [seen, open]) ids.add(call_id);
    if (type === 'function_call_output' && !open.delete(call_id))
      refuse(`No tool call found for function call output with call_id ${call_id}.`);
  }
  for (const id of open) refuse(`No tool output found for function call ${id}.`);
}

function* eventsOf(output, ending, { lateEncryption }) {
  yield { type: 'response.created', response: { status: 'in_progress', output: [], error: null, usage: null } };
  for (const [output_index, item] of output.entries()) {
    const [at, isCall] = [{ output_index, item_id: item.id }, item.type === 'function_call'];
    const empty = {
      message: { content: [] },
      function_call: { arguments: '' },
      reasoning: { encrypted_content: null },
    };
    yield {
      type: 'response.output_item.added',
      output_index,
      item: { ...item, ...empty[item.type], status: 'in_progress' },
    };
    if (item.type === 'reasoning')
      yield { type: 'response.reasoning_summary_text.delta', ...at, delta: 'Let me think.' };
    const type = isCall ? 'response.function_call_arguments.delta' : 'response.output_text.delta';
    for (const delta of thirds(isCall ? item.arguments : textOf(item.content ?? []))) yield { type, ...at, delta };
    const done = lateEncryption ? { ...item, encrypted_content: undefined } : item;
    yield { type: 'response.output_item.done', output_index, item: done };
  }
  yield { type: `response.${ending.status}`, response: { output, error: null, ...ending } };
}

export class FakeResponses extends FakeModel {
  path = '/v1/responses';
  wrongKey = 'Incorrect API key provided.';
  listed = Object.keys(EFFORTS).map((id) => ({ id, object: 'model' }));
  /** With `lateEncryption`, as on Azure, only the last event has the encrypted reasoning. */
  quirks = {};
  #awaited = new Map();
  /** Each item that it has sent, and the reasoning that came before it. */
  #sent = new Map();

  static start() {
    return new FakeResponses().listen('/v1');
  }

  keysIn(headers) {
    return [headers.authorization?.replace(/^Bearer /, '')];
  }

  replyError(response, { status, type = 'api_error', code = null, message = 'Failed', headers }) {
    replyJson(response, status, { error: { message, type, code } }, headers);
  }

  examine(request) {
    refuseLoneSurrogates(request);
    const [issue] = body.safeParse(request).error?.issues ?? [];
    if (issue) refuse(`${issue.path.join('.')}: ${issue.message}`);
    const { model, reasoning, include, input } = request;
    const efforts = EFFORTS[model] ?? refuse(`The model \`${model}\` does not exist.`, 404);
    if (reasoning && !efforts.includes(reasoning.effort))
      refuse(`'${reasoning.effort}' is not supported with ${model}.`);
    if (include && !efforts.length) refuse('Encrypted content is not supported with this model.');
    checkCalls(input);
    for (const [at, item] of input.entries()) if (item.id) this.#checkReplay(request, item, at);
    for (const { call_id, output } of input.filter(({ type }) => type === 'function_call_output')) {
      const text = textOf(output).replace(/^Error: /, '');
      this.#awaited.get(call_id)?.results.push({ text, failed: text !== textOf(output) });
      this.#awaited.delete(call_id);
    }
    const tokens = Math.ceil(request.bytes / 4);
    if (tokens > this.contextTokens) refuse('Your input exceeds the context window of this model.');
    return tokens;
  }

  #checkReplay(request, item, at) {
    const { input } = request;
    const sent = this.#sent.get(item.id);
    if (!sent || (item.type === 'reasoning' && !item.encrypted_content))
      refuse(`Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`, 404);
    if (JSON.stringify(item) !== sent.json) refuse(`Item '${item.id}' was changed.`);
    if (sent.after && !input.slice(0, at).some(({ id }) => id === sent.after))
      refuse(`Item '${item.id}' was provided without its required 'reasoning' item: '${sent.after}'.`);
    if (item.type !== 'reasoning') return;
    if (!input[at + 1]?.id) refuse(`Item '${item.id}' was provided without its required following item.`);
    if (item.encrypted_content !== sealOf(request, input.slice(0, at)))
      refuse('The encrypted content could not be verified.');
  }

  /** A step's `stop` is the reason for an incomplete reply. */
  async answer(request, input_tokens, response, fault) {
    const toolNames = request.tool_choice === 'none' ? undefined : request.tools?.map((tool) => tool.name);
    const planned = await this.plan(request, turnsOf(request.input), toolNames);
    const phase = planned.blocks.some(({ type }) => type === 'tool_use') ? 'commentary' : 'final_answer';
    const said = planned.blocks.map(({ type, text, name, input, json = JSON.stringify(input) }) => {
      const status = 'completed';
      if (type === 'tool_use')
        return { id: uniqueId('fc'), type: 'function_call', status, call_id: uniqueId('call'), name, arguments: json };
      const content = [{ type: 'output_text', text, annotations: [] }];
      return { id: uniqueId('msg'), type: 'message', role: 'assistant', status, phase, content };
    });
    const thinks = request.reasoning && request.reasoning.effort !== 'none';
    const encrypted_content = sealOf(request, request.input);
    const thought = thinks ? { id: uniqueId('rs'), type: 'reasoning', summary: [], encrypted_content } : undefined;
    const output = thought ? [thought, ...said] : said;
    for (const item of output) {
      this.#sent.set(item.id, { json: JSON.stringify(item), after: item === thought ? undefined : thought?.id });
      if (item.call_id) this.#awaited.set(item.call_id, planned.script);
    }

    const usage = { input_tokens, output_tokens: planned.outputTokens, ...planned.usage };
    const ending = planned.stop
      ? { status: 'incomplete', incomplete_details: { reason: planned.stop } }
      : { status: 'completed' };
    const events = [...eventsOf(output, { ...ending, usage }, this.quirks)].slice(0, fault ? -2 : undefined);
    if (fault === 'error-event') {
      const error = { code: 'server_error', message: 'Overloaded' };
      events.push({ type: 'response.failed', response: { status: 'failed', output: [], error } });
    }
    const written = events.map((event) => ({
      text: `event: ${event.type}\ndata: ${JSON.stringify(event)}`,
      isDelta: event.type.endsWith('.delta'),
    }));
    return writeEvents(response, written, planned.deltaGapMs, fault);
  }
}
