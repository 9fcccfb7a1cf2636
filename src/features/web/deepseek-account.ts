import type { Config } from '../../config/schema.ts';
import type { Account } from '../../tools/http-service.ts';

/** A provider's key goes with that provider's address, so that a relay's key is not sent to DeepSeek. */
export function deepseekAccount(own: Account | undefined, providers: Config['providers']): Account {
  if (own?.apiKey) return own;
  const [, provider] =
    Object.entries(providers).find(
      ([name, { preset, baseUrl = '', apiKey }]) =>
        apiKey &&
        ((preset ?? name.toLowerCase()) === 'deepseek' || /^https:\/\/api\.deepseek\.com(\/|$)/.test(baseUrl)),
    ) ?? [];
  const baseUrl = own?.baseUrl ?? provider?.baseUrl?.replace(/\/(v1|anthropic|beta)$/, '');
  return { apiKey: provider?.apiKey, baseUrl, proxy: provider?.proxy };
}
