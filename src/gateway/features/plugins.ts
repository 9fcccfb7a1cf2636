import { isDeepStrictEqual } from 'node:util';
import { Plugin } from '../../tools/plugins/plugin.ts';
import { ownersEnvironment } from '../../tools/shell/environment.ts';
import type { Feature, Parts } from './contract.ts';

export function plugins({ config, env, mask }: Parts): Feature {
  let all: Plugin[] = [];
  /** Keeps those whose settings are as they were. */
  const sync = (): void => {
    const before = all;
    all = Object.entries(config().plugins).map(
      ([name, settings]) =>
        before.find((plugin) => plugin.name === name && isDeepStrictEqual(plugin.config, settings)) ??
        new Plugin(name, settings, { env: () => ownersEnvironment(env()), mask }),
    );
    for (const plugin of before) if (!all.includes(plugin)) plugin.close();
  };
  sync();
  return {
    tools: [],
    sources: () => all,
    connectors: () => all.map(({ name, health }) => ({ kind: 'plugin', name, health })),
    configChanged: sync,
    close: () => {
      for (const plugin of all) plugin.close();
    },
  };
}
