// A real browser that the agent can drive. Every request that it makes is judged.
import { matchRule, rulesFor } from '../../approval/rules.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { portOf } from '../../system/addresses.ts';
import { proxyFor } from '../../system/http.ts';
import { type Network, realNetwork } from '../../system/route.ts';
import type { Browsing } from './browsing.ts';
import type { Rules } from './guard.ts';
import { browserTool } from './tool.ts';

/** What web_fetch is denied must not be one tool away. */
const RULES_OF = { deny: ['browser', 'web_fetch'], ask: ['browser'] };

export function browser({ config, freshConfig, env, ports, files }: Core): Feature {
  const real = realNetwork(ports, (url) => proxyFor(url.href, config().fetch.proxy));
  const network: Network = {
    ...real,
    // Whoever reaches the debugging port has the owner's whole browser.
    machine: () => {
      const { cdp } = config().browser;
      return { ...real.machine(), ports: cdp ? new Set([...ports, portOf(new URL(cdp))]) : ports };
    },
  };
  const rulesOn: Rules['rulesOn'] = (list, step) =>
    RULES_OF[list]
      .flatMap((tool) => rulesFor(tool, freshConfig().approval[list], (path) => path))
      // A rule about a whole tool is the gate's business.
      .filter((rule) => rule.words.length > 0 && matchRule(rule, [step]) !== 'no')
      .map(({ text }) => text);

  let browsing: Browsing | undefined;
  const load = async (): Promise<Browsing> => {
    const { Browsing } = await import('./browsing.ts');
    browsing ??= new Browsing({ config, env, ports, network, rulesOn, files });
    return browsing;
  };
  return {
    tools: [browserTool({ network, rulesOn, load, loaded: () => browsing })],
    onTurnReported: ({ sessionId }) => browsing?.windows.turnEnded(sessionId),
    disconnect: () => browsing?.windows.closeAll(),
  };
}
