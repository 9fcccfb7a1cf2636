import type { Address, Limits } from '../channels/contract.ts';
import { pack } from './address.ts';
import { isRationed } from './thrift.ts';

/** A sliding window of recent sends for each chat whose platform punishes haste or rations sends. Topics share their chat's. */
export class Pace {
  readonly #recent = new Map<string, number[]>();

  freeAt(address: Address, pace: Limits['pace']): number {
    const oldest = pace && this.#sends(address).at(-pace.sends);
    return pace && oldest ? oldest + pace.perMs : 0;
  }

  lastAt(address: Address): number {
    return this.#sends(address).at(-1) ?? 0;
  }

  count(address: Address, limits: Limits): void {
    if (!limits.pace && !isRationed(limits)) return;
    this.#recent.set(chatOf(address), [...this.#sends(address), Date.now()].slice(-(limits.pace?.sends ?? 1)));
  }

  /** Without those that a clock set back has left in the future. */
  #sends(address: Address): number[] {
    return this.#recent.get(chatOf(address))?.filter((at) => at <= Date.now()) ?? [];
  }
}

function chatOf({ channel, chat }: Address): string {
  return pack({ channel, chat });
}
