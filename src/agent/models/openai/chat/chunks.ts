// A chunk of the stream as any vendor sends it. Whatever is missing or null counts as absent. Content of an unknown
// shape fails the chunk, and anything else of an unknown shape is ignored.
import { z } from 'zod';
import type { Usage } from '../../contract.ts';
import { argumentsSchema, countSchema as count, textSchema } from '../../wire.ts';

const text = z.string().catch('');
const charge = z.number().nonnegative().optional().catch(undefined);

const usageSchema = z
  .object({
    prompt_tokens: z.number().positive(),
    completion_tokens: count,
    total_tokens: count,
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
    // Gemini counts its thinking only in the total.
    const output = Math.max(usage.completion_tokens, usage.total_tokens - prompt);
    return { input: prompt - cacheRead - cacheWrite, cacheRead, cacheWrite, output, usd };
  })
  .optional()
  .catch(undefined);

const functionSchema = z.object({ name: textSchema, arguments: argumentsSchema });

const callSchema = z.object({
  index: z.number().optional().catch(undefined),
  id: text,
  function: functionSchema.nullish().transform((given) => given ?? { name: '', arguments: '' }),
  extra_content: z
    .object({ google: z.object({ thought_signature: z.string() }) })
    .transform(({ google }) => google.thought_signature)
    .catch(''),
});
export type CallPiece = z.output<typeof callSchema>;

const said = (text: string): { text: string; thought: string } => ({ text, thought: '' });
const wordsSchema = z.union([z.string(), z.object({ text: z.string() }).transform(({ text }) => text)]);
const thoughtSchema = z.union([wordsSchema, z.array(wordsSchema).transform((pieces) => pieces.join(''))]).catch('');

const partSchema = z.union([
  z
    .object({ type: z.string().regex(/^(thinking|reasoning)/), thinking: thoughtSchema, text })
    .transform(({ thinking, text }) => ({ text: '', thought: thinking || text })),
  wordsSchema.transform(said),
  z.object({ refusal: z.string() }).transform(({ refusal }) => said(refusal)),
]);

/** A text, or a list of parts. */
const contentSchema = z
  .union([partSchema.transform((part) => [part]), z.array(partSchema)])
  .nullish()
  .transform((parts) => ({
    text: parts?.map((part) => part.text).join('') ?? '',
    thought: parts?.map((part) => part.thought).join('') ?? '',
  }));

const deltaSchema = z
  .object({
    content: contentSchema,
    refusal: textSchema,
    reasoning_content: text,
    reasoning: text,
    reasoning_details: z.array(z.looseObject({})).catch([]),
    tool_calls: z.array(callSchema).nullish(),
    /** The older form of a single call. */
    function_call: functionSchema.nullish(),
  })
  .transform(({ tool_calls, function_call, ...delta }) => ({
    ...delta,
    tool_calls:
      tool_calls?.length || !function_call ? (tool_calls ?? []) : [callSchema.parse({ function: function_call })],
  }));
export type Delta = z.output<typeof deltaSchema>;

const choiceSchema = z.object({
  delta: deltaSchema.nullish(),
  message: deltaSchema.nullish(),
  finish_reason: text,
  usage: usageSchema,
});

export const chunkSchema = z.object({ choices: z.array(choiceSchema).nullish(), usage: usageSchema });
