// Judges each request of one session's pages. A page cannot wait for a card, so what would ask is stopped.
import { fileURLToPath } from 'node:url';
import { clipped } from '../../i18n/format.ts';
import { type Destination, hostOf, judgeResolved, judgeUrl, portOf } from '../../system/addresses.ts';
import { networkReason } from '../../system/http.ts';
import { isFolder, isWithin, realPath } from '../../system/paths.ts';
import { type Network, type Route, routeTo } from '../../system/route.ts';
import type { CallContext, Effect, Fetch } from '../../tools/contract.ts';

const LOOKUP_MS = 15_000;
const MAX_STOPPED = 8;

export interface Rules {
  network: Network;
  /** The rules of that list which name this address. */
  rulesOn(list: 'deny' | 'ask', step: Fetch): string[];
}

/** Why a request is not made, and what the gate could clear so that it would be. */
export interface Stop {
  why: string;
  needs?: Effect;
}

const sameServer = (a: URL, b: URL): boolean => hostOf(a) === hostOf(b) && portOf(a) === portOf(b);

export class Guard {
  /** What the gate cleared for the latest `open`. A private address stands for its host and port. */
  cleared: readonly Effect[] = [];
  /** One of its pages may be a file or a private site. What those ask of the outside counts as made up. */
  isLocal = false;
  readonly #stopped = new Map<string, string>();

  constructor(
    private readonly rules: Rules,
    public call: Pick<CallContext, 'scope' | 'isHidden' | 'isSecret' | 'allows'>,
  ) {}

  /** By all that the address alone shows. */
  screen(url: URL): Stop | undefined {
    if (url.protocol === 'file:') return this.#noted(url, this.#screenFile(url));
    if (/^(blob|data):$/.test(url.protocol) || /^about:(blank|srcdoc)/.test(url.href)) return undefined;
    if (!/^https?:$/.test(url.protocol)) return this.#noted(url, { why: 'only http, https and file are opened' });
    return this.#noted(url, this.#judge(this.#stepTo(url, judgeUrl(url, this.rules.network.machine()))));
  }

  /** By where it really leads. The connection has to be made over the route that is returned. */
  async route(url: URL): Promise<Route | Stop> {
    const { network } = this.rules;
    const early = this.screen(url);
    // A private name's card is to show its addresses. Any other that is stopped is not even looked up.
    if (early && !(early.needs?.kind === 'fetch' && early.needs.reach === 'private')) return early;
    const { addresses = [] } = this.#clearance(url) ?? {};
    try {
      const route =
        addresses.length > 0
          ? judgeResolved(url, addresses, network.machine())
          : await routeTo(url, network, AbortSignal.timeout(LOOKUP_MS));
      return this.#noted(url, this.#judge(this.#stepTo(url, route))) ?? route;
    } catch (error) {
      return { why: `${url.hostname} was not found (${networkReason(error)}). Check its spelling, and the network` };
    }
  }

  /** Lines about what was stopped since this was last called. */
  takeStopped(): string[] {
    const lines = [...this.#stopped].map(([where, why]) => `Not loaded: ${where} (${why}).`);
    this.#stopped.clear();
    return lines;
  }

  #noted(url: URL, stop: Stop | undefined): Stop | undefined {
    if (!stop || this.#stopped.size >= MAX_STOPPED) return stop;
    const advice = stop.needs?.kind === 'fetch' ? '; to ask for it, name it in "also" when you open the page' : '';
    this.#stopped.set(clipped(url.href, 200), stop.why + advice);
    return stop;
  }

  #stepTo(url: URL, { reach, addresses }: Destination): Fetch {
    return { kind: 'fetch', url: url.href, reach, addresses, ledBy: this.isLocal ? 'local-page' : 'public-page' };
  }

  #fetches(): Fetch[] {
    return this.cleared.filter((effect) => effect.kind === 'fetch');
  }

  #clearance(url: URL): Fetch | undefined {
    return this.#fetches().findLast((step) => step.reach === 'private' && sameServer(new URL(step.url), url));
  }

  #judge(step: Fetch): Stop | undefined {
    const { rulesOn } = this.rules;
    const [denied] = rulesOn('deny', step);
    if (denied) return { why: `the rule ${denied} denies it` };
    if (step.reach === 'gateway') return { why: "it is one of the gateway's own ports" };
    if (step.reach === 'private' && !this.#clearance(new URL(step.url)))
      return { why: 'it is on this computer or a private network', needs: step };
    const isCleared = this.#fetches().some((cleared) => hostOf(new URL(cleared.url)) === hostOf(new URL(step.url)));
    if (step.reach === 'public' && this.isLocal && !isCleared && !this.call.allows(step))
      return { why: 'a local page reaches only the outside sites that the owner has allowed', needs: step };
    const heard = this.#fetches().flatMap((cleared) => rulesOn('ask', cleared));
    const asked = rulesOn('ask', step).find((rule) => !heard.includes(rule));
    return asked ? { why: `the rule ${asked} asks for it`, needs: step } : undefined;
  }

  #screenFile(url: URL): Stop | undefined {
    let path: string;
    try {
      path = realPath(fileURLToPath(url), '/');
    } catch {
      return { why: 'it is not a file on this computer' };
    }
    if (isFolder(path)) return { why: 'it is a folder; use list_dir' };
    if (this.cleared.some((effect) => effect.kind === 'read' && effect.path === path)) return undefined;
    if (this.call.isHidden(path) || this.call.isSecret(path)) return { why: 'it is protected' };
    return this.call.scope.some((folder) => isWithin(path, folder.path)) ? undefined : { why: 'it is out of scope' };
  }
}
