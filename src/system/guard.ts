// Who may use an HTTP server on loopback. Any program or web page on this machine can reach one, so it takes a token.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';

const LOCAL_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?$/i;
const VALID_TOKEN = /^[\x21-\x7e]{32,}$/;

export interface Refusal {
  status: 401 | 403;
  reason: string;
}

/** The token in this file. A new one takes the place of one that is missing or too short to be safe. */
export function tokenIn(path: string): string {
  const kept = existsSync(path) ? readFileSync(path, 'utf8').trim() : '';
  const token = VALID_TOKEN.test(kept) ? kept : randomBytes(32).toString('hex');
  if (token !== kept) writeFileSync(path, `${token}\n`, { mode: 0o600 });
  if (statSync(path).mode & 0o077) chmodSync(path, 0o600);
  return token;
}

/** A token is long and random, so a plain hash keeps it safe. */
export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

/** Whether a request has the bearer token with this hash. The comparison takes constant time. */
export function hasBearerToken({ authorization = '' }: IncomingHttpHeaders, hash: string): boolean {
  const [, given] = /^Bearer +(\S+)$/i.exec(authorization) ?? [];
  return given !== undefined && timingSafeEqual(Buffer.from(hashOf(given)), Buffer.from(hash));
}

/** Nothing if the request may go on. Any port passes in `Host`, since a tunnel's end may have another. */
export function refusalOf(headers: IncomingHttpHeaders, token: string): Refusal | undefined {
  const { host = '', origin } = headers;
  // A page whose own name has been pointed at 127.0.0.1 still sends that name.
  if (!LOCAL_HOST.test(host)) return { status: 403, reason: 'The Host header must be 127.0.0.1 or localhost.' };
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`)
    return { status: 403, reason: 'Requests from pages of another origin are refused.' };
  if (hasBearerToken(headers, hashOf(token))) return undefined;
  return { status: 401, reason: 'The token is missing or wrong. Send "Authorization: Bearer <token>".' };
}
