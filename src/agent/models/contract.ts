// History is stored in this neutral form. Each provider translates it, the same way every time.
import type { ThinkingLevel } from '../../config/schema.ts';
import type { Image } from '../../system/images.ts';

export type TextBlock = { type: 'text'; text: string };
type ImageBlock = { type: 'image' } & Image;
export type ResultBlock = { type: 'result'; callId: string; text: string; images?: Image[]; failed: boolean };
export type CallBlock = { type: 'call'; id: string; name: string; input: unknown };
/** Opaque to us, and given back only to the endpoint that `origin` names. */
type ReasoningBlock = { type: 'reasoning'; origin: string; data: unknown };

export type UserBlock = TextBlock | ImageBlock | ResultBlock;
export type AssistantBlock = TextBlock | CallBlock | ReasoningBlock;

/**
 * Results come first in a user message, one for each call of the assistant message before it. Two
 * user messages can be neighbours, and an assistant message can be empty.
 */
export type Message = { role: 'user'; blocks: UserBlock[] } | { role: 'assistant'; blocks: AssistantBlock[] };

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema of an object. */
  schema: Record<string, unknown>;
}

export interface ModelRequest {
  /** The provider's own id of the model. */
  model: string;
  system: string;
  tools: ToolSpec[];
  /** The provider maps it to the nearest level that the model supports. */
  thinking: ThinkingLevel;
  messages: Message[];
  /** Keeps the tool list, and so the cache, but allows no call. */
  forbidTools?: boolean;
  /** The same for requests that begin alike. It helps some providers to find their cache. */
  cacheKey?: string;
}

/** The four do not overlap. */
export interface Tokens {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

export interface Usage extends Tokens {
  /** What the provider says that it charged. It is used in place of the price list. */
  usd?: number;
}

export interface ModelReply {
  /** Holds calls only when `stop` is `calls`: one from a reply that was cut off may be half written. */
  blocks: AssistantBlock[];
  stop: 'end' | 'calls' | 'cut' | 'refusal';
  usage: Usage;
  /** What the model said of its progress, where that came as reasoning and is not among the text blocks. */
  notes?: string[];
}

export function textOfReply({ blocks }: Pick<ModelReply, 'blocks'>): string {
  return blocks
    .flatMap((block) => (block.type === 'text' ? [block.text] : []))
    .join('\n\n')
    .trim();
}

export type ModelFailure =
  /** No connection could be made. */
  | 'unreachable'
  /** Overloaded, rate-limited, or a stream that broke or stalled. Worth another try. */
  | 'busy'
  /** A plan's allowance is used up, and returns after hours. */
  | 'plan-limit'
  | 'key'
  | 'balance'
  | 'unknown-model'
  | 'overflow'
  /** It was too long, and the provider answered part of it instead of saying so. */
  | 'truncated'
  /** Stored reasoning was not accepted. */
  | 'signature'
  /** Something in the conversation was refused for what it says or shows. */
  | 'content'
  /** The reply held content in a form that we do not know. */
  | 'unreadable'
  | 'no-summary'
  | 'rejected';

/** Every failed request is reported as this error. `message` is the provider's own text. */
export class ModelError extends Error {
  constructor(
    readonly failure: ModelFailure,
    message: string,
    readonly retryAfterMs?: number,
    /** With `busy`: the account has sent too much, and the limit may last a minute. */
    readonly isRateLimit = false,
  ) {
    super(message);
  }
}

export interface Listener {
  onText: (delta: string) => void;
  /** Reports the tokens that a failed or aborted attempt is known to have used. Called before the rejection. */
  onWasted(usage: Usage): void;
}

export interface Provider {
  /** One attempt: retrying belongs to the caller. Rejects with a `ModelError`, unless `signal` aborted it. */
  complete(request: ModelRequest, listener: Listener, signal: AbortSignal): Promise<ModelReply>;
}

export function imagesIn(block: UserBlock | AssistantBlock): Image[] {
  return block.type === 'image' ? [block] : block.type === 'result' ? (block.images ?? []) : [];
}
