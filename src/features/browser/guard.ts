// Checks each request of one session's pages.
// A page cannot wait for a card, so a request that needs approval is blocked.

import { fileURLToPath } from 'node:url';
import { clipped } from '../../i18n/format.ts';
import { type Destination, hostOf, judgeResolved, judgeUrl, portOf } from '../../system/addresses.ts';
import { networkReason } from '../../system/http.ts';
import { isFolder, isWithin, realPath } from '../../system/paths.ts';
import { type Route, routeTo } from '../../system/route.ts';
import type { CallContext, Effect, Fetch } from '../../tools/contract.ts';
import type { NetworkRules } from './rules.ts';

const LOOKUP_TIMEOUT_MS = 15_000;
const MAX_BLOCKED_NOTES = 8;

/** Why a request is blocked. `needs` is the effect that the gate must approve to let it through. */
export interface Block {
  why: string;
  needs?: Effect;
}

const sameServer = (a: URL, b: URL): boolean => hostOf(a) === hostOf(b) && portOf(a) === portOf(b);

export class RequestGuard {
  /** What the gate approved for the latest `open`. Approving a private address approves its whole host and port. */
  approved: readonly Effect[] = [];
  /** A page may be a file or a private site. Its requests to the internet count as addresses that the model made up. */
  isLocal = false;
  readonly #blocked = new Map<string, string>();

  constructor(
    private readonly rules: NetworkRules,
    public call: Pick<CallContext, 'scope' | 'isHidden' | 'isSecret' | 'allows'>,
  ) {}

  /** Checks the URL alone, without a DNS lookup. */
  check(url: URL): Block | undefined {
    if (url.protocol === 'file:') return this.#record(url, this.#checkFile(url));
    if (/^(blob|data):$/.test(url.protocol) || /^about:(blank|srcdoc)/.test(url.href)) return undefined;
    if (!/^https?:$/.test(url.protocol)) return this.#record(url, { why: 'only http, https and file are opened' });
    return this.#record(url, this.#judge(this.#fetchEffect(url, judgeUrl(url, this.rules.network.machine()))));
  }

  /** Checks the URL and the addresses that it resolves to. The caller must connect over the returned route. */
  async route(url: URL): Promise<Route | Block> {
    const { network } = this.rules;
    const early = this.check(url);
    // A blocked private name is still resolved, because its card shows the addresses. No other blocked name is.
    if (early && !(early.needs?.kind === 'fetch' && early.needs.reach === 'private')) return early;
    const { addresses = [] } = this.#approvedPrivateFetch(url) ?? {};
    try {
      const route =
        addresses.length > 0
          ? judgeResolved(url, addresses, network.machine())
          : await routeTo(url, network, AbortSignal.timeout(LOOKUP_TIMEOUT_MS));
      return this.#record(url, this.#judge(this.#fetchEffect(url, route))) ?? route;
    } catch (error) {
      return { why: `${url.hostname} was not found (${networkReason(error)}). Check its spelling, and the network` };
    }
  }

  /** Notes for the model about the requests that were blocked since the last call. */
  takeBlockedNotes(): string[] {
    const lines = [...this.#blocked].map(([where, why]) => `Not loaded: ${where} (${why}).`);
    this.#blocked.clear();
    return lines;
  }

  #record(url: URL, block: Block | undefined): Block | undefined {
    if (!block || this.#blocked.size >= MAX_BLOCKED_NOTES) return block;
    const advice = block.needs?.kind === 'fetch' ? '; to ask for it, name it in "also" when you open the page' : '';
    this.#blocked.set(clipped(url.href, 200), block.why + advice);
    return block;
  }

  #fetchEffect(url: URL, { reach, addresses }: Destination): Fetch {
    return { kind: 'fetch', url: url.href, reach, addresses, ledBy: this.isLocal ? 'local-page' : 'public-page' };
  }

  #approvedFetches(): Fetch[] {
    return this.approved.filter((effect) => effect.kind === 'fetch');
  }

  #approvedPrivateFetch(url: URL): Fetch | undefined {
    return this.#approvedFetches().findLast(
      (request) => request.reach === 'private' && sameServer(new URL(request.url), url),
    );
  }

  #judge(request: Fetch): Block | undefined {
    const { matchingRules } = this.rules;
    const [denied] = matchingRules('deny', request);
    if (denied) return { why: `the rule ${denied} denies it` };
    if (request.reach === 'gateway') return { why: "it is one of the gateway's own ports" };
    if (request.reach === 'private' && !this.#approvedPrivateFetch(new URL(request.url)))
      return { why: 'it is on this computer or a private network', needs: request };
    const isApproved = this.#approvedFetches().some(
      (approved) => hostOf(new URL(approved.url)) === hostOf(new URL(request.url)),
    );
    if (request.reach === 'public' && this.isLocal && !isApproved && !this.call.allows(request))
      return { why: 'a local page reaches only the outside sites that the owner has allowed', needs: request };
    const approvedRules = this.#approvedFetches().flatMap((approved) => matchingRules('ask', approved));
    const asked = matchingRules('ask', request).find((rule) => !approvedRules.includes(rule));
    return asked ? { why: `the rule ${asked} asks for it`, needs: request } : undefined;
  }

  #checkFile(url: URL): Block | undefined {
    let path: string;
    try {
      path = realPath(fileURLToPath(url), '/');
    } catch {
      return { why: 'it is not a file on this computer' };
    }
    if (isFolder(path)) return { why: 'it is a folder; use list_dir' };
    if (this.approved.some((effect) => effect.kind === 'read' && effect.path === path)) return undefined;
    if (this.call.isHidden(path) || this.call.isSecret(path)) return { why: 'it is protected' };
    return this.call.scope.some((folder) => isWithin(path, folder.path)) ? undefined : { why: 'it is out of scope' };
  }
}
