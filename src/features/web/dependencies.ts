// What web_fetch needs from the gateway. A test passes its own network and rules.
import { addressRulesMatching } from '../../approval/rules.ts';
import type { Core } from '../../gateway/core.ts';
import { proxyFor } from '../../system/http.ts';
import { type Network, realNetwork } from '../../system/route.ts';
import type { Fetch } from '../../tools/contract.ts';

export interface FetchDependencies extends Pick<Core, 'config' | 'env'> {
  network: Network;
  /** The deny and ask rules that match this address. */
  matchingRules(step: Fetch): string[];
}

export function fetchDependencies(core: Pick<Core, 'config' | 'freshConfig' | 'env' | 'ports'>): FetchDependencies {
  const { config, freshConfig, env, ports } = core;
  return {
    config,
    env,
    network: realNetwork(ports, (url) => proxyFor(url.href, config().fetch.proxy)),
    matchingRules: (step) => {
      const { deny, ask } = freshConfig().approval;
      return addressRulesMatching('web_fetch', [...deny, ...ask], step);
    },
  };
}
