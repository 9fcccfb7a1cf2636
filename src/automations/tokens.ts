// A webhook's token. It is long and random, so a plain hash keeps it safe.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';

function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}

export function freshToken(): { token: string; hash: string } {
  const token = randomBytes(24).toString('hex');
  return { token, hash: digest(token).toString('hex') };
}

export function tokenFits(token: string, hash: string): boolean {
  return timingSafeEqual(digest(token), Buffer.from(hash, 'hex'));
}
