// What the vendors of chat completions refuse. Where only some refuse a thing, all do here.
import { z } from 'zod';
import { refuse, refuseLoneSurrogates } from './model.ts';

const id = z.string().min(1).max(40);
const name = z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/);
const words = z.string().regex(/\S/, 'must not be empty');
const isJsonObject = (text) => {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
};
const part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text: words }),
  z.strictObject({
    type: z.literal('image_url'),
    image_url: z.strictObject({ url: z.string().regex(/^data:image\/(png|jpeg|gif|webp);base64,./) }),
  }),
]);
const toolCall = z.strictObject({
  id,
  type: z.literal('function'),
  function: z.strictObject({ name, arguments: z.string().refine(isJsonObject, 'must be in JSON format') }),
});
const tool = z.strictObject({
  type: z.literal('function'),
  function: z.strictObject({
    name,
    description: z.string().optional(),
    parameters: z.looseObject({ type: z.literal('object'), properties: z.looseObject({}) }),
  }),
});
const optional = (keys) => Object.fromEntries(keys.filter(Boolean).map((key) => [key, z.unknown().optional()]));

const signature = z.strictObject({ google: z.strictObject({ thought_signature: words }) }).optional();

function bodySchema({ fields, replay, quirks }) {
  const message = z.discriminatedUnion('role', [
    z.strictObject({ role: z.literal('system'), content: words }),
    z.strictObject({ role: z.literal('user'), content: z.union([words, z.array(part).min(1)]) }),
    z.strictObject({ role: z.literal('tool'), tool_call_id: id, content: words }),
    z
      .strictObject({
        role: z.literal('assistant'),
        content: z.string().nullish(),
        tool_calls: z
          .array(quirks.signs ? toolCall.extend({ extra_content: signature }) : toolCall)
          .min(1)
          .optional(),
        ...optional([replay].flat()),
      })
      .refine(({ content, tool_calls }) => content?.trim() || tool_calls, 'content or tool_calls must be set'),
  ]);
  return z.strictObject({
    model: z.string(),
    messages: z.array(message).min(1),
    stream: z.literal(true),
    stream_options: z.strictObject({ include_usage: z.boolean() }).optional(),
    tools: z.array(tool).min(1).optional(),
    ...optional(fields),
  });
}

const schemas = new Map();

export function thinks({ thinking, enable_thinking, reasoning, reasoning_effort, chat_template_kwargs }) {
  return (
    chat_template_kwargs?.enable_thinking !== false &&
    thinking?.type !== 'disabled' &&
    enable_thinking !== false &&
    (reasoning?.effort ?? reasoning_effort) !== 'none'
  );
}

function checkSettings(request, { efforts = [], types = [], toolsOnlyWithoutThinking }) {
  const effort = request.reasoning?.effort ?? request.reasoning_effort;
  if (effort && !efforts.includes(effort)) refuse(`Effort '${effort}' is not supported by this model.`);
  if (request.thinking && !types.includes(request.thinking.type)) refuse(`invalid thinking: ${request.thinking.type}`);
  if (request.tool_choice && !request.tools) refuse("'tool_choice' is only allowed when 'tools' are specified.");
  if (toolsOnlyWithoutThinking && request.tools && thinks(request)) {
    refuse(`Function tools with reasoning_effort are not supported for ${request.model} in /v1/chat/completions.`);
  }
}

function checkCalls(messages) {
  const seen = new Set();
  let open = [];
  for (const { role, tool_call_id, tool_calls = [] } of [...messages, {}]) {
    if (role === 'tool') {
      if (!open.includes(tool_call_id)) refuse("Messages with role 'tool' must be a response to 'tool_calls'.");
      open = open.filter((each) => each !== tool_call_id);
      continue;
    }
    if (open.length) {
      refuse(
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.",
      );
    }
    open = tool_calls.map((each) => each.id);
    for (const each of open) {
      if (seen.has(each)) refuse(`Duplicate value for 'tool_call_id' of ${each}.`);
      seen.add(each);
    }
  }
}

/** Throws a `Refusal`, or returns the size of the prompt in tokens. */
export function check(request, vendor, contextTokens = 1_000_000) {
  refuseLoneSurrogates(request);
  if (!schemas.has(vendor)) schemas.set(vendor, bodySchema(vendor));
  const [issue] = schemas.get(vendor).safeParse(request).error?.issues ?? [];
  if (issue) refuse(`${issue.path.join('.')}: ${issue.message}`);
  const model = vendor.models[request.model];
  if (!model) refuse(`The model \`${request.model}\` does not exist.`, 404);

  const { messages } = request;
  checkSettings(request, model);
  checkCalls(messages);
  if (!['user', 'tool'].includes(messages.at(-1).role)) refuse("The last message must be the user's or a tool's.");
  const bare = messages.findIndex((each) => each.role === 'assistant' && vendor.lacksReasoning?.(each, request));
  if (bare >= 0 && thinks(request)) refuse(vendor.missing(bare));
  const images = messages.flatMap(({ content }) => content ?? []).filter((each) => each.image_url);
  if (images.length && !model.sees) refuse('unknown variant `image_url`, expected `text`');

  const imageBytes = images.reduce((sum, { image_url }) => sum + image_url.url.length, 0);
  const tokens = Math.ceil((request.bytes - imageBytes) / 4) + images.length * 1500;
  if (tokens > contextTokens) refuse(vendor.overflow(contextTokens));
  return tokens;
}
