// How each vendor of chat completions behaves. Kept apart from the product's table, so that one checks the other.
const sees = { sees: true };
const three = ['low', 'high', 'max'];
const five = ['low', 'medium', 'high', 'xhigh', 'max'];
const geminis = ['3.8-flash', '4-neon', '4-hydrogen', '4-carbon', '3.5-flash', '3.5-flash-lite', '3.1-pro-preview'];
const kimi3 = { ...sees, efforts: three, types: [] };
const qwen38 = { ...sees, efforts: ['low', 'medium', 'xhigh'] };
const glm = { efforts: three, types: ['enabled'] };
const both = ['enabled', 'disabled'];
const gpt = { ...sees, efforts: ['none', ...five], toolsOnlyWithoutThinking: true };
const gpts = ['6-sol', '6.1-terra', '6-luna', '5.6-sol', '5.6-terra', '5.6-luna', '5.5', '5.4'];
const routed = ['anthropic/claude-sonnet-5.5', 'anthropic/claude-opus-5.5', 'moonshotai/kimi-k3.1-pro', 'z-ai/glm-5.4'];
const each = (ids, model) => Object.fromEntries(ids.map((id) => [id, model]));

/**
 * `fields` and `replay` are what a request and an assistant message may have besides the usual. A model has
 * its `efforts` and thinking `types`. `quirks` shape the stream, and a test may change them on its fake.
 */
export const VENDORS = {
  deepseek: {
    models: {
      'deepseek-flash': { ...sees, efforts: three, types: both },
      'deepseek-v4-pro': { efforts: three, types: both },
    },
    fields: ['max_tokens', 'tool_choice', 'thinking', 'reasoning_effort'],
    replay: 'reasoning_content',
    lacksReasoning: (message, request) => request.tools && message.reasoning_content === undefined,
    missing: () => 'The `reasoning_content` in the thinking mode must be passed back to the API.',
    overflow: (most) => `This model's maximum context length is ${most} tokens.`,
    quirks: { reasoning: 'reasoning_content', cached: 'prompt_cache_hit_tokens', comments: true },
  },
  qwen: {
    models: {
      'qwen4-max': { ...sees, efforts: ['low', 'high', 'xhigh'] },
      ...each(['qwen3.8-max', 'qwen3.8-flash'], qwen38),
      'qwen3.7-plus': sees,
    },
    fields: ['max_tokens', 'tool_choice', 'enable_thinking', 'preserve_thinking', 'reasoning_effort'],
    replay: 'reasoning_content',
    overflow: (most) => `Range of input length should be [1, ${most}]`,
    quirks: { reasoning: 'reasoning_content', emptyIds: true },
  },
  kimi: {
    models: {
      ...each(['kimi-k3.1-pro', 'kimi-k3'], kimi3),
      'kimi-k2.7-code': { ...sees, types: ['enabled'] },
      'kimi-k2.6': { ...sees, types: both },
    },
    fields: ['max_tokens', 'tool_choice', 'thinking', 'reasoning_effort'],
    replay: 'reasoning_content',
    lacksReasoning: (message) => message.tool_calls && !message.reasoning_content,
    missing: (at) =>
      `thinking is enabled but reasoning_content is missing in assistant tool call message at index ${at}`,
    overflow: (most) => `Invalid request: Your request exceeded model token limit: ${most}`,
    quirks: { reasoning: 'reasoning_content', cached: 'cached_tokens', usage: 'choice', countedIds: true },
  },
  glm: {
    models: { 'glm-5.4': { ...glm, ...sees }, 'glm-5.3': glm, 'glm-5.3-flash': { ...glm, ...sees } },
    fields: ['max_tokens', 'thinking', 'reasoning_effort', 'tool_stream'],
    replay: 'reasoning_content',
    overflow: () => 'Prompt exceeds max length',
    quirks: { reasoning: 'reasoning_content', sharedDelta: true, failure: 'finish_reason' },
  },
  minimax: {
    models: {
      ...each(['MiniMax-M4', 'MiniMax-M3.1-Flash'], { ...sees, efforts: five, types: ['adaptive'] }),
      'MiniMax-M3': { ...sees, types: ['adaptive', 'disabled'] },
    },
    fields: ['max_tokens', 'tool_choice', 'thinking', 'reasoning_split', 'reasoning_effort'],
    replay: ['reasoning_details', 'reasoning_content'],
    overflow: () => 'invalid params, context window exceeds limit',
    quirks: { reasoning: 'tags', failure: 'base_resp' },
  },
  openrouter: {
    models: {
      ...each(routed.slice(0, 2), { ...sees, efforts: five }),
      ...each(routed.slice(2), { ...sees, efforts: ['low', 'medium', 'high'] }),
    },
    fields: ['max_tokens', 'tool_choice', 'reasoning', 'cache_control'],
    replay: 'reasoning_details',
    overflow: (most) => `This endpoint's maximum context length is ${most} tokens.`,
    quirks: { reasoning: 'reasoning', details: true, comments: true },
  },
  openai: {
    models: {
      ...each(
        gpts.map((name) => `gpt-${name}`),
        gpt,
      ),
      'gpt-5.2': { ...gpt, toolsOnlyWithoutThinking: false },
    },
    fields: ['max_completion_tokens', 'tool_choice', 'reasoning_effort'],
    overflow: () => 'Your input exceeds the context window of this model.',
    quirks: {},
  },
  gemini: {
    models: each(
      geminis.map((name) => `gemini-${name}`),
      { ...sees, efforts: ['low', 'medium', 'high'] },
    ),
    listing: (id) => ({ id: `models/${id}` }),
    fields: ['max_tokens', 'tool_choice', 'reasoning_effort'],
    lacksReasoning: ({ tool_calls }) => tool_calls && !tool_calls[0].extra_content,
    missing: () => 'Function call is missing a thought_signature in functionCall parts.',
    overflow: (most) => `The input token count exceeds the maximum number of tokens allowed (${most}).`,
    quirks: { signs: true, stopAfterCalls: true, errorLists: true },
  },
  llamacpp: {
    models: { 'Qwen3 8B.gguf': {} },
    listing: () => ({ meta: { n_ctx: 16_384, n_ctx_train: 65_536 } }),
    fields: ['max_tokens', 'tool_choice', 'chat_template_kwargs'],
    replay: 'reasoning_content',
    overflow: (most) => `request exceeds the available context size (${most} tokens), try increasing it`,
    quirks: { reasoning: 'reasoning_content' },
  },
  ollama: {
    models: { 'qwen3:8b': { efforts: ['none'] } },
    fields: ['max_tokens', 'reasoning_effort'],
    replay: 'reasoning',
    overflow: () => 'prompt too long; exceeded max context length',
    quirks: { reasoning: 'reasoning', noIndex: true, stopAfterCalls: true },
  },
  /** A small server that takes nothing but the basics, and counts nothing. */
  plain: {
    models: { 'house-model': {} },
    fields: ['max_tokens', 'tool_choice'],
    overflow: (most) => `The context length is only ${most} tokens.`,
    quirks: { reasoning: 'tags', usage: 'none' },
  },
};
