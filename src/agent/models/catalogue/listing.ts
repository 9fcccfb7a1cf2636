// Asks a provider which models it has. No SDK is used, so that a provider costs no memory until it is needed.
import { z } from 'zod';
import { THINKING_LEVELS } from '../../../config/schema.ts';
import { fetchVia, proxyFor } from '../../../system/http.ts';
import type { Endpoint } from './endpoint.ts';

const TIMEOUT_MS = 5000;
const NOT_FOR_CHAT = /embed|rerank|moderation|whisper|tts|dall-e|bge-/i;

/** Providers' lists differ, and one invalid field must not lose the other fields. */
const maybe = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> => schema.optional().catch(undefined);
const tokens = z.number().int().positive();
const usd = z.number().nonnegative();

export const listedSchema = z.object({
  id: z.string(),
  contextTokens: tokens.optional(),
  outputTokens: tokens.optional(),
  seesImages: z.boolean().optional(),
  price: z.object({ input: usd, cacheRead: usd, cacheWrite: usd, output: usd }).optional(),
  levels: z.array(z.enum(THINKING_LEVELS)).min(1).optional(),
  control: z.literal('effort').optional(),
  off: z.literal('between_tools').optional(),
});
export type ListedModel = z.output<typeof listedSchema>;

const supported = maybe(z.object({ supported: z.boolean() }).transform((each) => each.supported));
const capabilitiesSchema = z.object({
  image_input: supported,
  effort: maybe(z.record(z.string(), supported)),
  thinking: maybe(z.object({ types: z.record(z.string(), supported) })),
});

/** OpenRouter's: dollars for one token, as text, and -1 where it varies. */
const perMillion = z
  .string()
  .min(1)
  .transform((text) => Number(text) * 1_000_000)
  .pipe(usd);

const entrySchema = z.object({
  // Gemini lists `models/gemini-…`, and llama.cpp the name of a file.
  id: z
    .string()
    .regex(/^\S.{0,199}$/)
    .transform((id) => id.replace(/^models\/(?=gem)/, '')),
  lifecycle: maybe(z.string()),
  max_input_tokens: maybe(tokens),
  max_tokens: maybe(tokens),
  capabilities: maybe(capabilitiesSchema),
  context_length: maybe(tokens),
  max_model_len: maybe(tokens),
  meta: maybe(z.object({ n_ctx: tokens })),
  top_provider: maybe(z.object({ max_completion_tokens: tokens })),
  architecture: maybe(z.object({ input_modalities: z.array(z.string()) })),
  supported_parameters: maybe(z.array(z.string())),
  pricing: maybe(
    z.object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: maybe(perMillion),
      input_cache_write: maybe(perMillion),
    }),
  ),
});
type Entry = z.output<typeof entrySchema>;

const listSchema = z.object({
  data: z.array(maybe(entrySchema)),
  /** llama.cpp's second list. */
  models: maybe(z.array(z.object({ model: z.string(), capabilities: z.array(z.string()) }))),
});

export async function fetchList({ type, baseUrl, apiKey = 'none', proxy }: Endpoint): Promise<ListedModel[]> {
  const url = type === 'anthropic' ? `${baseUrl}/v1/models?limit=1000` : `${baseUrl}/models`;
  const send = await fetchVia(proxyFor(url, proxy));
  const response = await send(url, {
    headers: {
      authorization: `Bearer ${apiKey}`,
      ...(type === 'anthropic' && { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }),
    },
    // The key goes nowhere but to the address that it was given for.
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const body = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const { data, models = [] } = listSchema.parse(JSON.parse(body));
  const seeing = models.flatMap(({ model, capabilities }) => (capabilities.includes('multimodal') ? [model] : []));
  return data.flatMap((entry) =>
    entry && isUsable(entry) ? [{ ...listedOf(entry), ...(seeing.includes(entry.id) && { seesImages: true }) }] : [],
  );
}

function isUsable({ id, lifecycle, supported_parameters }: Entry): boolean {
  return lifecycle !== 'retired' && !NOT_FOR_CHAT.test(id) && (supported_parameters?.includes('tools') ?? true);
}

function listedOf({ id, capabilities, pricing, ...entry }: Entry): ListedModel {
  const facts = {
    contextTokens: entry.max_input_tokens ?? entry.context_length ?? entry.max_model_len ?? entry.meta?.n_ctx,
    outputTokens: entry.max_tokens ?? entry.top_provider?.max_completion_tokens,
    seesImages: capabilities?.image_input ?? entry.architecture?.input_modalities.includes('image'),
    price: pricing && {
      input: pricing.prompt,
      cacheRead: pricing.input_cache_read ?? pricing.prompt,
      cacheWrite: pricing.input_cache_write ?? pricing.prompt,
      output: pricing.completion,
    },
    ...(capabilities && adaptiveThinking(capabilities)),
  };
  // A fact that the list leaves out must not override the built-in one.
  return { id, ...Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== undefined)) };
}

function adaptiveThinking({ thinking, effort }: z.output<typeof capabilitiesSchema>): Partial<ListedModel> {
  const efforts = THINKING_LEVELS.filter((level) => effort?.[level]);
  if (!thinking?.types.adaptive || !efforts.length) return {};
  const { disabled, between_tools } = thinking.types;
  return {
    control: 'effort',
    levels: disabled || between_tools ? ['off', ...efforts] : efforts,
    off: between_tools && !disabled ? 'between_tools' : undefined,
  };
}
