// Tools from the owner's own JavaScript modules.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { reconciled } from '../../tools/external.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import { Plugin } from './plugin.ts';

export function plugins({ config, env, mask }: Core): Feature {
  let all: Plugin[] = [];
  const sync = (): void => {
    const wanted = Object.entries(config().plugins).map(
      ([name, settings]) => new Plugin(name, settings, { env: () => ownersEnvironment(env()), mask }),
    );
    all = reconciled(all, wanted);
  };
  sync();
  return {
    toolSources: () => all,
    connectors: () => all.map(({ name, health }) => ({ kind: 'plugin', name, health })),
    onConfigChanged: sync,
    disconnect: () => {
      for (const plugin of all) plugin.close();
    },
  };
}
