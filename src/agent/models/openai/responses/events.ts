// The events of the Responses API, as far as a reply needs them.
import { z } from 'zod';
import type { Usage } from '../../contract.ts';
import { argumentsSchema, countSchema as count, textSchema as text } from '../../wire.ts';

const partSchema = z.union([
  z.object({ text: z.string() }).transform(({ text }) => ({ text, isRefusal: false })),
  z.object({ refusal: z.string() }).transform(({ refusal }) => ({ text: refusal, isRefusal: true })),
]);
const contentSchema = z.union([z.string().transform((text) => [{ text, isRefusal: false }]), z.array(partSchema)]);

const fieldsSchema = z.object({ type: text, id: text, call_id: text, name: text, status: text });

/** `raw` is kept, because it goes back with the next request. */
const itemSchema = z.record(z.string(), z.unknown()).transform((raw, context) => {
  const fields = fieldsSchema.safeParse(raw).data;
  const parts = contentSchema.safeParse((fields?.type === 'message' && raw.content) || []).data;
  const json = argumentsSchema.safeParse(raw.arguments).data;
  if (fields && parts && json !== undefined) {
    const isRefusal = parts.some((part) => part.isRefusal);
    return { ...fields, raw, json, isRefusal, text: parts.map((part) => part.text).join('') };
  }
  context.addIssue({ code: 'custom' });
  return z.NEVER;
});
export type Item = z.output<typeof itemSchema>;

const usageSchema = z
  .object({
    input_tokens: z.number().positive(),
    output_tokens: count,
    input_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).optional().catch(undefined),
  })
  .transform(({ input_tokens: prompt, input_tokens_details: details, output_tokens: output }): Usage => {
    // The input's count includes what came from the cache, and what went into it.
    const cacheRead = Math.min(prompt, details?.cached_tokens ?? 0);
    const cacheWrite = Math.min(prompt - cacheRead, details?.cache_write_tokens ?? 0);
    return { input: prompt - cacheRead - cacheWrite, cacheRead, cacheWrite, output };
  })
  .optional()
  .catch(undefined);

export const responseSchema = z.object({
  status: text,
  output: z.array(itemSchema).nullish(),
  incomplete_details: z.object({ reason: text }).nullish(),
  error: z.unknown().optional(),
  usage: usageSchema,
});
export type WireResponse = z.output<typeof responseSchema>;

/** Other events, such as those of a summary, only show that the model is at work. */
export const NEEDED_EVENTS =
  /^response\.(output_item\.(added|done)|(output_text|refusal|function_call_arguments)\.delta|completed|incomplete|failed)$/;

export const eventSchema = z.object({
  type: z.string(),
  output_index: z.number().optional().catch(undefined),
  item: itemSchema.optional(),
  delta: text,
  response: responseSchema.optional(),
});
export type ResponseEvent = z.output<typeof eventSchema>;
