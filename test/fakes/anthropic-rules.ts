// What the Messages API refuses. The model table is kept apart from the product's, so that one checks the other.
import { z } from 'zod';
import { blocksOf, isThinking } from './anthropic-signatures.ts';
import { refuse, refuseLoneSurrogates } from './model.ts';

const efforts = ['low', 'medium', 'high', 'xhigh', 'max'];
const current = { types: ['adaptive'], efforts, context: 1_000_000, output: 128_000, images: 600, systemRole: true };
const optional = { ...current, types: ['adaptive', 'disabled'], forcedTools: true };
const v46 = {
  ...optional,
  types: ['adaptive', 'enabled', 'disabled'],
  efforts: ['low', 'medium', 'high', 'max'],
  sampling: true,
  systemRole: false,
};
const v45 = { ...v46, types: ['enabled', 'disabled'], efforts: [], context: 200_000, output: 64_000, images: 100 };

const MODELS = {
  'claude-opus-5-6': current,
  'claude-opus-5-5': current,
  'claude-sonnet-5-6': current,
  'claude-sonnet-5-5': { ...current, types: ['adaptive', 'between_tools'], offUpToHigh: true },
  'claude-haiku-5-5': { ...optional, offUpToHigh: true },
  'claude-fable-5-2': current,
  'claude-fable-5-1': current,
  'claude-fable-5': { ...current, forcedTools: true },
  'claude-opus-5': { ...optional, offUpToHigh: true },
  'claude-sonnet-5': { ...optional, systemRole: false },
  'claude-opus-4-8': optional,
  'claude-opus-4-7': { ...optional, systemRole: false },
  'claude-opus-4-6': v46,
  'claude-sonnet-4-6': v46,
  'claude-opus-4-5': { ...v45, prefill: true },
  'claude-haiku-4-5': { ...v45, prefill: true },
};

const flags = (all, had) => Object.fromEntries(all.map((name) => [name, { supported: had.includes(name) }]));

/** The entries of `GET /v1/models`. */
export function listedModels() {
  return Object.entries(MODELS).map(([id, model]) => ({
    type: 'model',
    id,
    lifecycle: 'active',
    max_input_tokens: model.context,
    max_tokens: model.output,
    capabilities: {
      image_input: { supported: true },
      effort: { supported: model.efforts.length > 0, ...flags(efforts, model.efforts) },
      thinking: { supported: true, types: flags(['adaptive', 'enabled', 'disabled', 'between_tools'], model.types) },
    },
  }));
}

const cache_control = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).optional();
const kind = (type, shape = {}) => z.strictObject({ type: z.literal(type), ...shape });
const words = z.string().regex(/\S/, 'text content blocks must contain non-whitespace text');
const id = z.string().regex(/^[a-zA-Z0-9_-]+$/);
const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const text = kind('text', { text: words, cache_control });
const image = kind('image', {
  source: kind('base64', {
    media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
    data: z.string().max(10 * 2 ** 20, 'image exceeds 10 MB maximum'),
  }),
  cache_control,
});
const list = (...kinds) => z.preprocess(blocksOf, z.array(z.discriminatedUnion('type', kinds)));
const content = (...kinds) => list(...kinds).refine((all) => all.length, 'all messages must have non-empty content');
const result = kind('tool_result', {
  tool_use_id: id,
  content: list(text, image).optional(),
  is_error: z.boolean().optional(),
  cache_control,
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('user'), content: content(text, image, result) }),
  z.strictObject({ role: z.literal('system'), content: content(text) }),
  z.strictObject({
    role: z.literal('assistant'),
    content: content(
      text,
      kind('tool_use', { id, name, input: z.record(z.string(), z.unknown()), cache_control }),
      kind('thinking', { thinking: z.string(), signature: z.string().optional() }),
      kind('redacted_thinking', { data: z.string() }),
    ),
  }),
]);
const shown = {
  display: z.enum(['summarized', 'omitted', 'updates']).optional(),
  block_binding: z.object({}).optional(),
};
const tool = z.strictObject({
  name,
  description: z.string().optional(),
  eager_input_streaming: z.boolean().optional(),
  input_schema: z
    .looseObject({ type: z.literal('object') })
    .refine((root) => !(root.anyOf || root.oneOf || root.allOf), 'no oneOf, allOf, or anyOf at the top level'),
  cache_control,
});
const body = z.strictObject({
  model: z.string(),
  max_tokens: z.number().int().positive(),
  messages: z.array(message).min(1),
  stream: z.boolean().optional(),
  system: list(text).optional(),
  tools: z.array(tool).optional(),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'none', 'any', 'tool']) }).optional(),
  thinking: z
    .discriminatedUnion('type', [
      kind('adaptive', shown),
      kind('enabled', { ...shown, budget_tokens: z.number().int().min(1024) }),
      kind('disabled'),
      kind('between_tools'),
    ])
    .optional(),
  output_config: z.strictObject({ effort: z.enum(efforts).optional() }).optional(),
  temperature: z.number().optional(),
  top_p: z.number().optional(),
  top_k: z.number().optional(),
  cache_control,
});

function checkSettings(request, model, betas) {
  const { type, budget_tokens, block_binding, display } = request.thinking ?? {};
  const effort = request.output_config?.effort;
  if (type && !model.types.includes(type)) refuse(`"thinking.type.${type}" is not supported for this model.`);
  if (effort && !model.efforts.includes(effort)) refuse(`This model does not support effort level '${effort}'.`);
  if (model.offUpToHigh && type && type !== 'adaptive' && ['xhigh', 'max'].includes(effort)) {
    refuse(`Effort '${effort}' is not supported with thinking off.`);
  }
  if (budget_tokens >= request.max_tokens) refuse('`max_tokens` must be greater than `thinking.budget_tokens`.');
  if (block_binding && !betas.includes('thinking-binding-controls-2026-08-01')) {
    refuse('thinking.block_binding: Extra inputs are not permitted');
  }
  if (display === 'updates' && !betas.includes('thinking-display-updates-2026-08-18')) {
    refuse("thinking.adaptive.display: Input should be 'summarized' or 'omitted'");
  }
  if (request.max_tokens > model.output) refuse(`max_tokens: ${request.max_tokens} > ${model.output}`);
  const sampling = ['temperature', 'top_p', 'top_k'].find((key) => key in request);
  if (sampling && !model.sampling) refuse(`\`${sampling}\` is not supported for this model.`);
  if (['any', 'tool'].includes(request.tool_choice?.type) && !model.forcedTools) {
    refuse(`tool_choice: type "${request.tool_choice.type}" is not supported for this model.`);
  }
  const names = (request.tools ?? []).map((each) => each.name);
  if (new Set(names).size < names.length) refuse('tools: Tool names must be unique.');
}

/** Neighbours of the same role are one message to the API. */
export function merged(messages) {
  const turns = [];
  for (const { role, content } of messages) {
    if (turns.at(-1)?.role === role) turns.at(-1).content.push(...blocksOf(content));
    else turns.push({ role, content: [...blocksOf(content)] });
  }
  return turns;
}

const ofType = (blocks, type) => blocks.filter((block) => block.type === type);

function checkCalls(turns) {
  const seen = new Set();
  let open = [];
  for (const [at, { content }] of [...turns, { content: [] }].entries()) {
    const results = ofType(content, 'tool_result');
    for (const { tool_use_id, is_error, content: parts = [] } of results) {
      if (!open.includes(tool_use_id)) {
        refuse(`messages.${at}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${tool_use_id}`);
      }
      open = open.filter((each) => each !== tool_use_id);
      if (is_error && (!parts.length || ofType(parts, 'image').length)) {
        refuse(`messages.${at}: content must be text, and not empty, if \`is_error\` is true`);
      }
    }
    if (open.length || results.some((each, index) => content[index] !== each)) {
      refuse(`messages.${at - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`);
    }
    open = ofType(content, 'tool_use').map((each) => each.id);
    for (const each of open) {
      if (seen.has(each)) refuse(`messages.${at}: \`tool_use\` ids must be unique`);
      seen.add(each);
    }
  }
}

function checkTurns(request, model, turns) {
  if (turns.at(-1).role === 'assistant' && !model.prefill) refuse('The conversation must end with a user message.');
  if (turns.some(({ role }, at) => role === 'system' && !(model.systemRole && turns[at - 1]?.role === 'user'))) {
    refuse("role 'system' is not supported on this model");
  }
  const start = turns.findLastIndex(({ role, content }) => role === 'user' && content[0].type !== 'tool_result');
  const opening = turns[start + 1];
  if (request.thinking?.type === 'enabled' && opening && !isThinking(opening.content[0])) {
    refuse(`messages.${start + 1}.content.0.type: Expected \`thinking\` or \`redacted_thinking\``);
  }
}

const MAGIC = { 'image/jpeg': /^\xff\xd8\xff/, 'image/png': /^\x89PNG/, 'image/gif': /^GIF8/, 'image/webp': /^RIFF/ };

function checkImages(images, model) {
  if (images.length > model.images) refuse(`Too much media: ${images.length} images > ${model.images}`);
  for (const { source } of images) {
    const head = Buffer.from(source.data.slice(0, 32), 'base64');
    if (!MAGIC[source.media_type].test(head.toString('latin1'))) {
      refuse(`Image does not match the provided media type ${source.media_type}`);
    }
    // Only a PNG keeps its size in a fixed place.
    const longest = source.media_type === 'image/png' ? Math.max(head.readUInt32BE(16), head.readUInt32BE(20)) : 0;
    if (longest > (images.length > 20 ? 2000 : 8000)) refuse('The image dimensions exceed the max allowed size');
  }
}

/** Throws a `Refusal`, or returns the size of the prompt in tokens. */
export function check(raw, betas, contextTokens) {
  if (raw.bytes > 32 * 2 ** 20) refuse('Request exceeds the maximum size', 413, 'request_too_large');
  refuseLoneSurrogates(raw);
  const { data: request, error } = body.safeParse(raw);
  if (error) {
    const [{ path, code, keys, message }] = error.issues;
    const extra = code === 'unrecognized_keys';
    refuse(`${[...path, ...(keys ?? [])].join('.')}: ${extra ? 'Extra inputs are not permitted' : message}`);
  }
  const model = MODELS[request.model.replace(/-\d{8}$/, '')];
  if (!model) refuse(`model: ${request.model}`, 404, 'not_found_error');

  const turns = merged(request.messages);
  const blocks = turns.flatMap((turn) => turn.content).flatMap((block) => [block, ...(block.content ?? [])]);
  const images = ofType(blocks, 'image');
  checkSettings(request, model, betas);
  checkCalls(turns);
  checkTurns(request, model, turns);
  checkImages(images, model);
  const marks = [request, request.tools, request.system, blocks].flat().filter((part) => part?.cache_control);
  if (marks.length > 4) refuse(`A maximum of 4 blocks with cache_control may be provided. Found ${marks.length}.`);

  const imageBytes = images.reduce((sum, { source }) => sum + source.data.length, 0);
  const tokens = Math.ceil((raw.bytes - imageBytes) / 4) + images.length * 1500;
  const most = contextTokens ?? model.context;
  if (tokens > most) refuse(`prompt is too long: ${tokens} tokens > ${most} maximum`);
  return tokens;
}
