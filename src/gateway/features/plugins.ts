import { reconciled } from '../../tools/external.ts';
import { Plugin } from '../../tools/plugins/plugin.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import type { Feature, Parts } from './contract.ts';

export function plugins({ config, env, mask }: Parts): Feature {
  let all: Plugin[] = [];
  const sync = (): void => {
    const wanted = Object.entries(config().plugins).map(
      ([name, settings]) => new Plugin(name, settings, { env: () => ownersEnvironment(env()), mask }),
    );
    all = reconciled(all, wanted);
  };
  sync();
  return {
    tools: [],
    sources: () => all,
    connectors: () => all.map(({ name, health }) => ({ kind: 'plugin', name, health })),
    configChanged: sync,
    disconnect: () => {
      for (const plugin of all) plugin.close();
    },
  };
}
