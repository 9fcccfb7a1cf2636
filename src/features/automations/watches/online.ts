// Tells a site that is down from a computer that is offline. It asks only hosts that the owner has pointed to.
import { judgeUrl, type Machine } from '../../../system/addresses.ts';
import type { Look } from './watch.ts';

const MAX_WITNESSES = 4;
const TIMEOUT_MS = 3000;
/** Several watches that fail together share one answer. */
const REUSE_MS = 1000;
const LOCAL_ONLY = /^(127\.|::1$|fe80:|169\.254\.)/;

/** An address that is known to answer while this computer is online. */
export interface Witness {
  url: string;
  /** The proxy that is configured for it. */
  proxy?: string;
}

export interface OnlineDependencies {
  machine(): Machine;
  witnesses(): Witness[];
  /** Resolves at any HTTP answer, whatever its status. */
  ask(witness: Witness, signal: AbortSignal): Promise<unknown>;
  isChatAppConnected(): boolean;
}

export class OnlineCheck {
  #latest: { at: number; isOnline: Promise<boolean> } | undefined;

  constructor(private readonly deps: OnlineDependencies) {}

  async has(needed: NonNullable<Look['needs']>): Promise<boolean> {
    if (needed === 'network') return this.deps.machine().addresses.some((address) => !LOCAL_ONLY.test(address));
    if (!this.#latest || performance.now() - this.#latest.at > REUSE_MS)
      this.#latest = { at: performance.now(), isOnline: this.#reachesInternet() };
    return this.#latest.isOnline;
  }

  async #reachesInternet(): Promise<boolean> {
    const { machine, witnesses, ask, isChatAppConnected } = this.deps;
    const here = machine();
    // A model on this computer answers with no network at all.
    const outside = witnesses().filter(({ url }) => judgeUrl(new URL(url), here).reach === 'public');
    // A chat app notices a lost connection only after a while, so it is the last resort.
    if (outside.length === 0) return isChatAppConnected() && this.has('network');
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    return Promise.any(outside.slice(0, MAX_WITNESSES).map((witness) => ask(witness, signal))).then(
      () => true,
      () => false,
    );
  }
}
