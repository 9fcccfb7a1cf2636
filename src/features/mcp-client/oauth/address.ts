// The address at which a browser arrives after a sign-in. It is recognised by its form alone, so that one which is
// stale, damaged or sent by the wrong person is kept out of the stores too. Pure.
import { randomBytes } from 'node:crypto';
import { MASK } from '../../../i18n/mask.ts';

export const CALLBACK_PATH = '/nodgate/callback';

/** A run of ASCII up to a space or a quotation mark. */
const WORD = /[!#-~]+/g;
const STATE = /nodgate[\da-f]{32}/;
const CALLBACK = /nodgate(\/|%2F)callback\/?(\\?\?|%3F|&)/i;

/** What the login server answered. */
export interface Callback {
  state?: string;
  code?: string;
  error?: string;
  issuer?: string;
}

export const createState = (): string => `nodgate${randomBytes(16).toString('hex')}`;

export const callbackUrl = (port: number): string => `http://localhost:${port}${CALLBACK_PATH}`;

const isOurs = (text: string): boolean => STATE.test(text) || CALLBACK.test(text);

/** The first value of a parameter, without what a sentence or Markdown may have put after it. */
function parameter(address: string, name: string): string | undefined {
  const value = new RegExp(`(?:^|[?&])${name}=([^&#<>()[\\]"'\`]+)`).exec(address)?.[1];
  return new URLSearchParams(`value=${value ?? ''}`).get('value') || undefined;
}

/** Undefined if the text holds no such address. The link that begins a sign-in gives neither `code` nor `error`. */
export function callbackIn(text: string): Callback | undefined {
  if (!isOurs(text)) return undefined;
  const found = (text.match(WORD) ?? []).filter(isOurs).map((word) => {
    // Chat apps escape an address as HTML or as Markdown.
    const address = word
      .replaceAll('&amp;', '&')
      .replaceAll('\\', '')
      .replace(/(?<![.,;!])[.,;!]+$/, '');
    const [code, error, issuer] = ['code', 'error', 'iss'].map((name) => parameter(address, name));
    return { state: STATE.exec(address)?.[0], code, error, issuer };
  });
  return found.find(({ code, error }) => code ?? error) ?? found[0];
}

/** Whether the text has any words beside the address. */
export function hasMoreThanCallback(text: string): boolean {
  const rest = text.replace(WORD, (word) => (isOurs(word) ? '' : word));
  return /[\p{L}\p{N}]/u.test(rest);
}

/** For a text that is kept, such as a quote. JSON stays valid: backslashes at the end may escape a quotation mark. */
export function maskCallbacks(text: string): string {
  const masked = (word: string): string => MASK + (/(?<!\\)\\+$/.exec(word)?.[0] ?? '');
  return isOurs(text) ? text.replace(WORD, (word) => (isOurs(word) ? masked(word) : word)) : text;
}
