// A chunk of the stream as any vendor sends it. Whatever is missing, null or of another type counts as absent.
import { z } from 'zod';
import type { Usage } from '../contract.ts';

const text = z.string().catch('');
const count = z.number().nonnegative().catch(0);
const charge = z.number().nonnegative().optional().catch(undefined);

const usageSchema = z
  .object({
    prompt_tokens: z.number().positive(),
    completion_tokens: count,
    prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).optional().catch(undefined),
    prompt_cache_hit_tokens: count,
    cached_tokens: count,
    cost: charge,
    is_byok: z.boolean().catch(false),
    cost_details: z.object({ upstream_inference_cost: charge }).optional().catch(undefined),
  })
  .transform(({ prompt_tokens: prompt, prompt_tokens_details: details, ...usage }): Usage => {
    // The prompt's count includes what came from the cache.
    const cacheRead = Math.min(prompt, details?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cached_tokens);
    const cacheWrite = Math.min(prompt - cacheRead, details?.cache_write_tokens ?? 0);
    // With the person's own key for the model's maker, `cost` is only OpenRouter's fee.
    const upstream = usage.is_byok ? usage.cost_details?.upstream_inference_cost : 0;
    const usd = usage.cost === undefined || upstream === undefined ? undefined : usage.cost + upstream;
    return { input: prompt - cacheRead - cacheWrite, cacheRead, cacheWrite, output: usage.completion_tokens, usd };
  })
  .optional()
  .catch(undefined);

const callSchema = z.object({
  index: z.number().optional().catch(undefined),
  id: text,
  function: z
    .object({
      name: text,
      arguments: z.union([z.string(), z.looseObject({}).transform((input) => JSON.stringify(input))]).catch(''),
    })
    .catch({ name: '', arguments: '' }),
});
export type CallPiece = z.output<typeof callSchema>;

const deltaSchema = z.object({
  content: text,
  refusal: text,
  reasoning_content: text,
  reasoning: text,
  reasoning_details: z.array(z.looseObject({})).catch([]),
  tool_calls: z.array(callSchema).catch([]),
});
export type Delta = z.output<typeof deltaSchema>;

export const chunkSchema = z.object({
  choices: z
    .array(z.object({ delta: deltaSchema.optional().catch(undefined), finish_reason: text, usage: usageSchema }))
    .catch([]),
  usage: usageSchema,
});
export type Chunk = z.output<typeof chunkSchema>;
