// A webhook's token. It is long and random, so a plain hash keeps it safe.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { MASK } from '../config/secrets.ts';

function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}

export function freshToken(): { token: string; hash: string } {
  const token = `ngw_${randomBytes(24).toString('hex')}`;
  return { token, hash: digest(token).toString('hex') };
}

/** Only its hash is kept, so a token that comes back in a message or a quote is known by its shape. */
export function withoutTokens(text: string): string {
  return text.replace(/ngw\\?_[\da-f]{48}/g, MASK);
}

export function tokenFits(token: string, hash: string): boolean {
  return timingSafeEqual(digest(token), Buffer.from(hash, 'hex'));
}
