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

const BALANCE = /billing|credit balance|spend_limit|usage limits|insufficient.(balance|quota)|余额不足|额度不足/i;
const OVERFLOW = /prompt (is )?too long|context (window|length|limit)|too (much media|many images)/i;
const SIGNATURE = /signature.*thinking|thinking.*(signature|cannot be modified)|invalid.*redacted_thinking/i;
const NO_SUCH_MODEL = /model_not_found|(unknown|invalid|no such) model|model.* (not found|not exist)/i;

/** The connection was made, then lost: often a kept-alive one that the other end had closed. */
const DROPPED = new Set(['ECONNRESET', 'EPIPE', 'UND_ERR_SOCKET', 'UND_ERR_HEADERS_TIMEOUT']);

/** An error page can be any size, and this text reaches a phone. */
const MAX_MESSAGE_LENGTH = 500;

function failureOf(status: number | undefined, words: string): ModelFailure {
  if (status === 401) return 'key';
  if (status === 402 || BALANCE.test(words)) return 'balance';
  if (status === 429) return 'busy';
  if (status === 413 || OVERFLOW.test(words)) return 'overflow';
  if (SIGNATURE.test(words)) return 'signature';
  if (NO_SUCH_MODEL.test(words) || (status === 404 && /model/i.test(words))) return 'unknown-model';
  // A 403 can also mean that the region is blocked, and a new key would not help there.
  if (status === 403 && /permission_error|authentication|key|token/i.test(words)) return 'key';
  // An error event in the stream has no status.
  return status === undefined || status === 408 || status === 409 || status >= 500 ? 'busy' : 'rejected';
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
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
  return new ModelError(known ?? failureOf(status, words), shown, retryAfterMs(headers));
}

export function stalled(): ModelError {
  return new ModelError('busy', 'The model stopped responding.');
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
