// Tools from the owner's own JavaScript modules.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { reconcileSources } from '../../tools/external.ts';
import { Plugin } from './plugin.ts';

export function plugins(core: Core): Feature {
  let configured: Plugin[] = [];
  const sync = (): void => {
    const wanted = Object.entries(core.config().plugins).map(([name, settings]) => new Plugin(name, settings, core));
    configured = reconcileSources(configured, wanted);
  };
  sync();
  return {
    toolSources: () => configured,
    connectors: () => configured.map(({ name, health }) => ({ kind: 'plugin', name, health })),
    onConfigChanged: sync,
    disconnect: () => {
      for (const plugin of configured) plugin.close();
    },
  };
}
