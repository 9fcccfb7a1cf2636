// The differences between the vendors of OpenAI-compatible APIs. Nothing here loads an SDK.
import { type Preset, THINKING_LEVELS, type ThinkingLevel } from '../../../config/schema.ts';
import type { ErrorPatterns } from '../errors.ts';
import { isClaude } from './claude.ts';
import { FREE, type ModelFacts, NO_THINKING_CONTROL } from './facts.ts';
import { makerOf } from './makers.ts';
import { compareVersions, parseName } from './names.ts';

type Fields = Record<string, unknown>;

export interface Dialect {
  /** Sent when thinking is on, and when it is off. */
  on?: Fields;
  off?: Fields;
  /** Names the level, if not as `reasoning_effort`. */
  effort?(level: ThinkingLevel): Fields;
  /** Sent with every request, but not through a relay, which may refuse what it does not know. */
  extras?(model: string, hasTools: boolean): Fields;
  /** The field of an assistant message in which its reasoning goes back: the first whose kind of reasoning came. */
  replay?: readonly ('reasoning_content' | 'reasoning' | 'reasoning_details')[];
  /** What that field must hold in a turn that has no reasoning of this model's. */
  emptyReplay?: string;
  /** What stands for the signature of a call that this model did not sign. */
  emptySignature?: string;
  /** It sends nothing while it reads the prompt, thinks or writes a call. */
  worksSilently?: true;
  /** Through Anthropic's API, it takes the level as Claude does. */
  readsOutputEffort?: true;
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
  hosts?: RegExp;
  /** It serves other makers' models too, in its own dialect. */
  servesOtherMakers?: true;
  /** What to offer, for a vendor that makes no models. */
  offeredModels?: readonly string[];
  /** It runs on a computer of the person's, and needs no key. */
  isLocal?: true;
}

const DISABLED = { thinking: { type: 'disabled' } };
const NO_EFFORT = { reasoning_effort: 'none' };

export const VENDORS: Record<Preset, Vendor> = {
  deepseek: {
    baseUrl: 'https://api.deepseek.com',
    hosts: /^api\.deepseek\.com$/,
    on: { thinking: { type: 'enabled' } },
    off: DISABLED,
    replay: ['reasoning_content'],
    emptyReplay: '',
    readsOutputEffort: true,
    errors: { overflow: /maximum context length/, balance: /Insufficient Balance/ },
  },
  qwen: {
    baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    hosts: /(^|\.)(dashscope(-\w+)?|maas)\.aliyuncs\.com$/,
    servesOtherMakers: true,
    on: { enable_thinking: true, preserve_thinking: true },
    off: { enable_thinking: false },
    replay: ['reasoning_content'],
    // Its `insufficient_quota` is about tokens a minute.
    errors: { overflow: /Range of input length/, balance: /Arrearage|FreeTierOnly/, busy: /insufficient_quota/ },
  },
  kimi: {
    baseUrl: 'https://api.moonshot.cn/v1',
    hosts: /^api\.moonshot\.(cn|ai)$/,
    off: DISABLED,
    replay: ['reasoning_content'],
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
    replay: ['reasoning_content'],
    lacksToolChoice: true,
    errors: {
      overflow: /^1261 |Prompt exceeds max length/,
      balance: /^1113 /,
      'unknown-model': /^1211 /,
      content: /^1301 /,
      'plan-limit': /^13(08|10) /,
    },
  },
  minimax: {
    baseUrl: 'https://api.minimaxi.com/v1',
    hosts: /^api\.(minimaxi\.com|minimax\.io)$/,
    on: { thinking: { type: 'adaptive' } },
    off: DISABLED,
    extras: () => ({ reasoning_split: true }),
    replay: ['reasoning_details', 'reasoning_content'],
    readsOutputEffort: true,
    errors: {
      overflow: /context window exceeds limit/,
      balance: /^1008 /,
      key: /^(1004|2049) /,
      busy: /^100[012] /,
      content: /^102[67] /,
    },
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
    replay: ['reasoning_details'],
    reportsUsd: true,
    errors: { overflow: /maximum context length/, 'unknown-model': /not a valid model ID/ },
    // It turns a level into whatever the model takes, but cannot stop one that always thinks.
    factOverrides: ({ label, levels, off }) => ({
      control: 'effort',
      levels: THINKING_LEVELS.filter((level) => {
        if (level === 'off') return levels.includes('off') && !off;
        const isDeep = level === 'xhigh' || level === 'max';
        return !isDeep || (isClaude(label) && compareVersions(parseName(label).version, [5]) >= 0);
      }),
      thinksOnlyInResponses: false,
    }),
  },
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    hosts: /(^|\.)api\.openai\.com$/,
    worksSilently: true,
    off: NO_EFFORT,
    lengthField: 'max_completion_tokens',
    errors: { overflow: /context_length_exceeded/, balance: /insufficient_quota/ },
  },
  gemini: {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    hosts: /^generativelanguage\.googleapis\.com$/,
    off: NO_EFFORT,
    emptySignature: 'skip_thought_signature_validator',
    worksSilently: true,
    errors: { key: /API key (not valid|expired)|valid API key/, balance: /credits are depleted/ },
  },
  ollama: {
    baseUrl: 'http://localhost:11434/v1',
    hosts: /:11434$|^ollama\.com$/,
    servesOtherMakers: true,
    isLocal: true,
    worksSilently: true,
    off: NO_EFFORT,
    replay: ['reasoning'],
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
  llamacpp: {
    // Many programs use this port, so an address does not identify it.
    baseUrl: 'http://localhost:8080/v1',
    servesOtherMakers: true,
    isLocal: true,
    worksSilently: true,
    off: { chat_template_kwargs: { enable_thinking: false } },
    replay: ['reasoning_content'],
    // Its list of models gives the real context size, and says whether it was started with vision.
    factOverrides: () => ({
      control: 'switch',
      levels: ['off', 'medium'],
      contextTokens: 32_768,
      outputTokens: undefined,
      seesImages: false,
      price: FREE,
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
