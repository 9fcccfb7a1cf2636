// An error's body has many shapes, and can come with status 200 or inside the stream.
import { z } from 'zod';
import type { ModelError } from './contract.ts';
import { type ErrorPatterns, refusalError } from './errors.ts';

const word = z.union([z.string(), z.number()]).transform(String).catch('');

const flat = z.object({
  code: word,
  type: word,
  message: z.string(),
  /** Anthropic's code. */
  details: z.object({ error_code: z.string() }).optional().catch(undefined),
  /** OpenRouter's copy of what the model's own vendor said. */
  metadata: z.object({ raw: z.string() }).optional().catch(undefined),
});
type Fault = z.output<typeof flat>;

/** MiniMax's, in which 0 is success. */
const baseResponse = z.object({ base_resp: z.object({ status_code: z.number().positive(), status_msg: word }) });
const nested = z.object({ error: flat.extend({ message: word }) }).transform(({ error }): Fault => error);

const FAULT_KEYS = ['error', 'base_resp', 'message'];
const faultSchema = z.union([
  baseResponse.transform(({ base_resp }): Fault => {
    return { code: String(base_resp.status_code), type: '', message: base_resp.status_msg };
  }),
  nested.refine(({ code, type, message }) => code || type || message),
  z.object({ error: z.string().min(1) }).transform(({ error }): Fault => ({ code: '', type: '', message: error })),
  // A chunk of a reply can have a `message` too.
  flat.extend({ choices: z.null().optional() }),
]);

/** The failure that `body` reports, if any. There is no status once the answer has begun as a success. */
export function errorIn(
  body: unknown,
  own?: ErrorPatterns,
  status?: number,
  headers?: Headers,
): ModelError | undefined {
  // Gemini puts its error in a list.
  const first: unknown = Array.isArray(body) ? body[0] : body;
  // Every event of a stream comes here, and a parse that fails is slow.
  const mayBeOne = typeof first === 'object' && first !== null && FAULT_KEYS.some((key) => key in first);
  const fault = mayBeOne ? faultSchema.safeParse(first).data : undefined;
  if (!fault) return undefined;
  const { type, metadata } = fault;
  const code = fault.details?.error_code ?? fault.code;
  const message = metadata ? `${fault.message}: ${metadata.raw}` : fault.message;
  const implied = /^[45]\d\d$/.test(code) ? Number(code) : /^\d{4}$/.test(code) ? 400 : undefined;
  return refusalError({ status: status ?? implied, codes: `${code} ${type}`, message, headers }, own);
}
