// Maps providers' errors to `ModelError`. Vendors and relays use HTTP statuses loosely, so the message is checked too.
import { messageOf } from '../../i18n/problem.ts';
import { networkReason } from '../../system/http.ts';
import { ModelError, type ModelFailure } from './contract.ts';

/** Patterns that match one vendor's error messages. */
export type ErrorPatterns = Partial<Record<ModelFailure, RegExp>>;

interface Refusal {
  status: number | undefined;
  /** The error's code, then its type. */
  codes: string;
  message: string;
  headers: Headers | undefined;
}

const anyOf = (...words: string[]): RegExp => new RegExp(words.join('|'), 'i');

const RATE_LIMIT = anyOf('rate.?limit', 'per minute', '\\b[TR]PM\\b', 'too many requests');
const NO_CREDIT = anyOf('credit balance', 'spend_limit', 'insufficient.balance', '余额不足', '额度不足');
/** A rate limit is often worded so too, with a link to the billing page. */
const MAYBE_NO_CREDIT = anyOf('billing', 'usage limits', 'insufficient.quota');
const OVERFLOW = anyOf(
  '(prompt|input) (is )?too long',
  'context.(window|length|limit|size)',
  'maximum (allowed )?(input|prompt) length',
  'input token count',
  'too (much media|many images)',
);
const SIGNATURE = anyOf(
  'signature.*thinking',
  'thinking.*(signature|cannot be modified)',
  'invalid.*redacted_thinking',
  'thought.signature',
  'encrypted.content',
  "item (with id )?'(rs|msg|fc)_",
);
const CONTENT = anyOf(
  'content exists risk',
  'content.(filter|policy|management policy|moderation)',
  'data.?inspection',
  '(inappropriate|prohibited|sensitive|unsafe).(content|words)',
  'considered high risk',
  'invalid_prompt',
  'cyber_policy',
  '(was|been) flagged',
  '敏感(内容|词|信息)',
  '(could not|unable to) process (input )?image',
  'invalid.image',
);
const NO_SUCH_MODEL = /model_not_found|(unknown|invalid|no such) model|model.* (not found|not exist)/i;

/** The connection was made, then lost: often a kept-alive one that the other end had closed. */
const DROPPED = new Set(['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_HEADERS_TIMEOUT']);

/** An error page can be any size, and this text reaches a phone. */
const MAX_MESSAGE_LENGTH = 500;

/** Whether the same request may work later, with nothing changed. */
export function isTemporary({ failure }: ModelError): boolean {
  return failure === 'unreachable' || failure === 'busy' || failure === 'plan-limit';
}

/** Groq answers 413 when one request is over the tokens of a minute. */
function isRateLimit(status: number | undefined, words: string): boolean {
  return status === 429 || RATE_LIMIT.test(words);
}

function failureOf(status: number | undefined, words: string): ModelFailure {
  if (status === 401) return 'key';
  if (status === 402 || NO_CREDIT.test(words)) return 'balance';
  if (isRateLimit(status, words)) return 'busy';
  if (MAYBE_NO_CREDIT.test(words)) return 'balance';
  if (status === 413 || OVERFLOW.test(words)) return 'overflow';
  // With these statuses, it is the filter that is down.
  if (CONTENT.test(words) && (status ?? 0) < 502) return 'content';
  if (SIGNATURE.test(words)) return 'signature';
  if (NO_SUCH_MODEL.test(words) || (status === 404 && /model/i.test(words))) return 'unknown-model';
  // A 403 can also mean that the region is blocked, and a new key would not help there.
  if (status === 403 && /permission_error|authentication|key|token/i.test(words)) return 'key';
  // An error event in the stream has no status.
  return status === undefined || status === 408 || status === 409 || status >= 500 ? 'busy' : 'rejected';
}

function retryAfterMs(headers: Headers | undefined, message: string): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    Number(/(?:retry|try again) in ([\d.]+)s/.exec(message)?.[1]) * 1000,
  ];
  return waits.find((wait) => wait >= 0);
}

/** For a `fetch` that failed before any response. */
export function connectionError(host: string, error: unknown): ModelError {
  const reason = networkReason(error);
  const inHandshake = error instanceof Error && /before secure TLS/.test(messageOf(error.cause));
  return new ModelError(DROPPED.has(reason) && !inHandshake ? 'busy' : 'unreachable', `${host}: ${reason}`);
}

/** For an error that the provider itself reported. */
export function refusalError({ status, codes, message, headers }: Refusal, own: ErrorPatterns = {}): ModelError {
  const shown = message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
  const words = `${codes} ${shown}`;
  const known = (Object.keys(own) as ModelFailure[]).find((failure) => own[failure]?.test(words));
  const failure = known ?? failureOf(status, words);
  const isLimit = failure === 'busy' && isRateLimit(status, words);
  return new ModelError(failure, shown, retryAfterMs(headers, message), isLimit);
}

export function stalled(): ModelError {
  return new ModelError('busy', 'The model stopped responding.');
}

export function tookTooLong(): ModelError {
  return new ModelError('busy', 'The model kept the connection open, but did not finish its reply.');
}

export function unreadable(what: string): ModelError {
  return new ModelError('unreadable', `The reply held ${what}.`);
}

export function brokeOff(error: unknown): ModelError {
  return new ModelError('busy', `The reply broke off: ${networkReason(error)}`);
}

export function unfinished(reason = ''): ModelError {
  return new ModelError('busy', `The reply ended before it was complete${reason && ` (${reason.slice(0, 60)})`}.`);
}

export function notAStream(type: string): ModelError {
  return new ModelError('rejected', `The answer was ${type}, not a model's stream. Check the provider's baseUrl.`);
}
