import type { Address, Limits } from '../channels/contract.ts';
import { pack } from './address.ts';

/** A sliding window of recent sends for each chat whose platform punishes haste. Topics share their chat's. */
export class Pace {
  readonly #recent = new Map<string, number[]>();

  freeAt(address: Address, pace: Limits['pace']): number {
    const oldest = pace && this.#recent.get(chatOf(address))?.at(-pace.sends);
    return pace && oldest ? oldest + pace.perMs : 0;
  }

  count(address: Address, pace: Limits['pace']): void {
    if (!pace) return;
    const key = chatOf(address);
    this.#recent.set(key, [...(this.#recent.get(key) ?? []), Date.now()].slice(-pace.sends));
  }
}

function chatOf({ channel, chat }: Address): string {
  return pack({ channel, chat });
}
