// Web search, and fetching pages.
import { matchRule, rulesFor } from '../../approval/rules.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { proxyFor } from '../../system/http.ts';
import { realNetwork } from '../../system/route.ts';
import { webFetch, webSearch } from './tools.ts';

export function web({ config, freshConfig, env, ports }: Core): Feature {
  const fetch = webFetch({
    config,
    env,
    network: realNetwork(ports, (url) => proxyFor(url.href, config().fetch.proxy)),
    rulesOn: (step) => {
      const { deny, ask } = freshConfig().approval;
      // A rule about the whole tool has had its say before the first step.
      const rules = rulesFor('web_fetch', [...deny, ...ask], (path) => path).filter(({ words }) => words.length > 0);
      return rules.filter((rule) => matchRule(rule, [step]) !== 'no').map(({ text }) => text);
    },
  });
  return { tools: [webSearch(config), fetch] };
}
