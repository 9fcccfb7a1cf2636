import type { Address, Limits } from '../channels/contract.ts';
import { RateLimiter } from '../system/rate-limiter.ts';
import { pack, withoutThread } from './address.ts';
import { hasSendQuota } from './send-quota.ts';

/** The recent sends to each chat whose platform has a rate limit or a send quota. A thread counts toward its chat. */
export class Pace {
  readonly #limiters = new Map<string, RateLimiter>();

  freeAt(address: Address, pace: Limits['pace']): number {
    if (!pace) return 0;
    return this.#limiters.get(keyOf(address))?.freeAt({ limit: pace.sends, windowMs: pace.perMs }) ?? 0;
  }

  lastAt(address: Address): number {
    return this.#limiters.get(keyOf(address))?.lastAt() ?? 0;
  }

  count(address: Address, limits: Limits): void {
    if (!limits.pace && !hasSendQuota(limits)) return;
    const limiter = this.#limiters.get(keyOf(address)) ?? new RateLimiter();
    limiter.record({ limit: limits.pace?.sends ?? 1 });
    this.#limiters.set(keyOf(address), limiter);
  }
}

function keyOf(address: Address): string {
  return pack(withoutThread(address));
}
