// Webhook tokens. Only a token's hash is stored with its automation.
import { randomBytes } from 'node:crypto';
import { deleting, type Sweep } from '../../gateway/pruning/sweep.ts';
import { MASK } from '../../i18n/mask.ts';
import { hashOf } from '../../system/guard.ts';

/** The outbox key of the messages that carry a token. They are left out of backups, and pruned early. */
export const TOKEN_MESSAGE = 'webhook-token';

export const OLD_TOKEN_MESSAGES: Sweep = {
  ...deleting('outbox', `key = '${TOKEN_MESSAGE}' AND state != 'pending' AND created_at < ?`),
  // The console shows a message from its row, so there must be time to copy the token.
  keptMs: 3_600_000,
};

export function createToken(): { token: string; hash: string } {
  const token = `ngw_${randomBytes(24).toString('hex')}`;
  return { token, hash: hashOf(token) };
}

/** Only the hash is stored, so a token in a message or a quote is recognised by its format. */
export function maskTokens(text: string): string {
  return text.replace(/ngw\\?_[\da-f]{48}/g, MASK);
}
