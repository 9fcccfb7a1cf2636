import { z } from 'zod';
import * as field from '../fields.ts';
import { positive, proxy, THINKING_LEVELS } from './shared.ts';

const PROVIDER_TYPES = ['anthropic', 'openai'] as const;
const PRESETS = [
  'deepseek',
  'qwen',
  'kimi',
  'glm',
  'minimax',
  'openrouter',
  'openai',
  'gemini',
  'ollama',
  'llamacpp',
] as const;

const usd = field.number(z.number().min(0));
const tokens = field.number(z.number().int().min(2048));

const model = z.strictObject({
  id: field.text.describe("The provider's own id of the model."),
  label: field.text.optional().describe('The name that people see.'),
  contextTokens: tokens.optional().describe('How much it can read.'),
  outputTokens: tokens.optional().describe('Its longest reply.'),
  seesImages: field.flag.optional().describe('Whether it is sent pictures.'),
  levels: field.list(field.choice(THINKING_LEVELS)).optional().describe('The thinking efforts that it takes.'),
  price: z
    .strictObject({ input: usd, output: usd, cacheRead: usd.optional(), cacheWrite: usd.optional() })
    .optional()
    .describe('US dollars for a million tokens. The cache costs as much as input unless given.'),
});

const modelOrId = z
  .preprocess((value) => (typeof value === 'string' ? { id: value } : value), model)
  .meta({ type: ['string', 'object'] });

const provider = z.strictObject({
  type: field.choice(PROVIDER_TYPES).describe('The API it speaks. May be left out when its name or preset tells.'),
  preset: field.choice(PRESETS).optional().describe('The vendor, if neither its name nor its address tells.'),
  api: field
    .choice(['responses', 'chat'])
    .optional()
    .describe("Which of OpenAI's APIs to use. Without it, GPT models use Responses where the server has it."),
  apiKey: field.token.optional().describe('The API key.'),
  baseUrl: field.root.optional().describe("The API's address, if not the usual one."),
  proxy,
  models: field
    .list(modelOrId)
    .default([])
    .describe('The models that it serves: ids, or sections that also give facts.'),
  stallSeconds: positive.default(90).describe('How long a silent request is waited for.'),
});

const isPreset = (name: string): boolean => PRESETS.some((preset) => preset === name.toLowerCase());

/** Every preset speaks OpenAI's API unless it is told otherwise. */
function withTypes(sections: unknown): unknown {
  if (!field.isSection(sections)) return sections;
  const typed = ([name, entry]: [string, unknown]): [string, unknown] => [
    name,
    field.isSection(entry) && (isPreset(name) || entry.preset) ? { type: 'openai', ...entry } : entry,
  ];
  return Object.fromEntries(Object.entries(sections).map(typed));
}

export const providers = z.preprocess(withTypes, field.named(provider, PROVIDER_TYPES)).superRefine((all, context) => {
  for (const [name, { type, preset, baseUrl }] of Object.entries(all)) {
    // Otherwise one vendor's key would be sent to another.
    const hasUsualAddress = (preset !== undefined || isPreset(name)) === (type === 'openai');
    if (baseUrl || hasUsualAddress) continue;
    const { params } = field.advise("Give the API's address.", '请填写 API 地址。');
    context.addIssue({ code: 'custom', path: [name, 'baseUrl'], params });
  }
});

export type Preset = (typeof PRESETS)[number];
export type ModelConfig = z.output<typeof model>;
export type ProviderConfig = z.output<typeof provider>;
