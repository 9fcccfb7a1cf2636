// The network settings and approval rules that apply to the browser's requests.
import { addressRulesMatching } from '../../approval/rules.ts';
import type { Core } from '../../gateway/core.ts';
import { portOf } from '../../system/addresses.ts';
import { proxyFor } from '../../system/http.ts';
import { type Network, realNetwork } from '../../system/route.ts';
import type { Fetch } from '../../tools/contract.ts';

/** The deny rules of web_fetch apply too. Otherwise the model could get around them with the browser. */
const TOOLS_BY_LIST = { deny: ['browser', 'web_fetch'], ask: ['browser'] };

export interface NetworkRules {
  network: Network;
  /** The rules in that list which match this address. */
  matchingRules(list: 'deny' | 'ask', request: Fetch): string[];
}

export function networkRules({
  config,
  freshConfig,
  ports,
}: Pick<Core, 'config' | 'freshConfig' | 'ports'>): NetworkRules {
  const real = realNetwork(ports, (url) => proxyFor(url.href, config().fetch.proxy));
  return {
    network: {
      ...real,
      // The debugging port is blocked like the gateway's own ports, because it gives full control of the owner's browser.
      machine: () => {
        const { cdp } = config().browser;
        return { ...real.machine(), ports: cdp ? new Set([...ports, portOf(new URL(cdp))]) : ports };
      },
    },
    matchingRules: (list, request) =>
      TOOLS_BY_LIST[list].flatMap((tool) => addressRulesMatching(tool, freshConfig().approval[list], request)),
  };
}
