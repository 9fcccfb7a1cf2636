// The differences between the vendors of OpenAI-compatible APIs. Nothing here loads an SDK.
import type { Preset, ThinkingLevel } from '../../../config/schema.ts';
import type { ErrorPatterns } from '../errors.ts';
import { isClaude } from './claude.ts';
import { FREE, type ModelFacts, NO_THINKING_CONTROL } from './facts.ts';
import { makerOf } from './makers.ts';

type Fields = Record<string, unknown>;

export interface Dialect {
  /** Sent when thinking is on, and when it is off. */
  on?: Fields;
  off?: Fields;
  /** Names the level, if not as `reasoning_effort`. */
  effort?(level: ThinkingLevel): Fields;
  /** Sent with every request, but not through a relay, which may refuse what it does not know. */
  extras?(model: string, hasTools: boolean): Fields;
  /** The field of an assistant message in which its reasoning goes back. */
  replay?: 'reasoning_content' | 'reasoning' | 'reasoning_details';
  /** What that field must hold in a turn that has no reasoning of this model's. */
  emptyReplay?: string;
  lengthField?: 'max_completion_tokens';
  /** Calls can then be forbidden only by leaving the tools out. */
  lacksToolChoice?: true;
  /** The `cost` in its usage is known to be dollars. Another's may be yuan, or points. */
  reportsUsd?: true;
  /** Matched against an error's code and message. */
  errors?: ErrorPatterns;
  /** What is different about a model when it is served this way. */
  factOverrides?(facts: ModelFacts, endpoint: { baseUrl: string }): Partial<ModelFacts>;
}

export interface Vendor extends Dialect {
  baseUrl: string;
  hosts: RegExp;
  /** It serves other makers' models too, in its own dialect. */
  servesOtherMakers?: true;
  /** What to offer, for a vendor that makes no models. */
  offeredModels?: readonly string[];
  /** Its list has newer models that cannot call tools through this API, so a family must not mean those. */
  hasUnusableModels?: true;
}

const DISABLED = { thinking: { type: 'disabled' } };
const NO_EFFORT = { reasoning_effort: 'none' };

export const VENDORS: Record<Preset, Vendor> = {
  deepseek: {
    baseUrl: 'https://api.deepseek.com',
    hosts: /^api\.deepseek\.com$/,
    on: { thinking: { type: 'enabled' } },
    off: DISABLED,
    replay: 'reasoning_content',
    emptyReplay: '',
    errors: { overflow: /maximum context length/, balance: /Insufficient Balance/ },
  },
  qwen: {
    baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    hosts: /(^|\.)(dashscope(-\w+)?|maas)\.aliyuncs\.com$/,
    servesOtherMakers: true,
    on: { enable_thinking: true, preserve_thinking: true },
    off: { enable_thinking: false },
    replay: 'reasoning_content',
    errors: { overflow: /Range of input length/, balance: /Arrearage|FreeTierOnly/ },
  },
  kimi: {
    baseUrl: 'https://api.moonshot.cn/v1',
    hosts: /^api\.moonshot\.(cn|ai)$/,
    off: DISABLED,
    replay: 'reasoning_content',
    // Not empty, which could count as missing.
    emptyReplay: ' ',
    errors: { overflow: /exceeded model token limit/, balance: /exceeded_current_quota/ },
  },
  glm: {
    baseUrl: 'https://open.bigmodel.cn/api/paas/v4',
    hosts: /^(open\.bigmodel\.cn|api\.z\.ai)$/,
    on: { thinking: { type: 'enabled', clear_thinking: false } },
    off: DISABLED,
    // Otherwise the stream is silent while a long call is written, which looks like a stall.
    extras: (_, hasTools) => (hasTools ? { tool_stream: true } : {}),
    replay: 'reasoning_content',
    lacksToolChoice: true,
    errors: { overflow: /^1261 |Prompt exceeds max length/, balance: /^1113 /, 'unknown-model': /^1211 / },
  },
  minimax: {
    baseUrl: 'https://api.minimaxi.com/v1',
    hosts: /^api\.(minimaxi\.com|minimax\.io)$/,
    on: { thinking: { type: 'adaptive' } },
    off: DISABLED,
    extras: () => ({ reasoning_split: true }),
    replay: 'reasoning_details',
    errors: { overflow: /context window exceeds limit/, balance: /^1008 /, key: /^(1004|2049) /, busy: /^100[012] / },
  },
  openrouter: {
    baseUrl: 'https://openrouter.ai/api/v1',
    hosts: /(^|\.)openrouter\.ai$/,
    servesOtherMakers: true,
    offeredModels: [
      'anthropic/claude-sonnet-5.5',
      'anthropic/claude-opus-5.5',
      'moonshotai/kimi-k3.1-pro',
      'z-ai/glm-5.4',
    ],
    off: { reasoning: { effort: 'none' } },
    effort: (effort) => ({ reasoning: { effort } }),
    // Claude caches only when asked to.
    extras: (model) => (isClaude(model) ? { cache_control: { type: 'ephemeral' } } : {}),
    replay: 'reasoning_details',
    reportsUsd: true,
    errors: { overflow: /maximum context length/, 'unknown-model': /not a valid model ID/ },
    // It turns a level into whatever the model takes, but cannot stop one that always thinks.
    factOverrides: ({ levels, off }) => ({
      control: 'effort',
      levels: levels.includes('off') && !off ? ['off', 'low', 'medium', 'high'] : ['low', 'medium', 'high'],
    }),
  },
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    hosts: /(^|\.)api\.openai\.com$/,
    hasUnusableModels: true,
    off: NO_EFFORT,
    lengthField: 'max_completion_tokens',
    errors: { overflow: /context_length_exceeded/, balance: /insufficient_quota/ },
  },
  ollama: {
    baseUrl: 'http://localhost:11434/v1',
    hosts: /:11434$|^ollama\.com$/,
    servesOtherMakers: true,
    off: NO_EFFORT,
    replay: 'reasoning',
    lacksToolChoice: true,
    errors: { overflow: /exceeded max context length/ },
    factOverrides: ({ label }, { baseUrl }) => ({
      // A model that cannot think refuses every effort but none.
      control: 'switch',
      levels: ['off', 'medium'],
      outputTokens: undefined,
      // Its default on most machines. This API can neither read nor raise it.
      ...(!/[:-]cloud$/.test(label) && !baseUrl.includes('//ollama.com') && { contextTokens: 4096, price: FREE }),
    }),
  },
};

/** For a model whose maker is unknown, or whose maker uses another API. The config can give it levels. */
const PLAIN: Dialect = { off: NO_EFFORT, factOverrides: () => NO_THINKING_CONTROL };

/** A relay passes a request on much as it is, so there the model's maker decides. */
export function dialectOf(vendor: Preset | 'anthropic' | undefined, model: string): Dialect {
  const own = vendor && vendor !== 'anthropic' ? VENDORS[vendor] : undefined;
  const makersVendor = makerOf(model)?.vendor;
  if (own && (own.servesOtherMakers || makersVendor === undefined || makersVendor === vendor)) return own;
  return makersVendor && makersVendor !== 'anthropic' ? { ...VENDORS[makersVendor], extras: undefined } : PLAIN;
}
