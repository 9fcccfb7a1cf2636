// Takes one look for a watch, under the owner's rules as they are now. It is loaded with the first look.
import { dirname } from 'node:path';
import { endpointOf } from '../../../agent/models/catalogue/endpoint.ts';
import { addressRulesMatching } from '../../../approval/rules.ts';
import { maskedByShape } from '../../../approval/secrets/values.ts';
import { isLocalChannel } from '../../../channels/list.ts';
import type { Core } from '../../../gateway/core.ts';
import type { Mask } from '../../../i18n/mask.ts';
import { messageOf, Problem } from '../../../i18n/problem.ts';
import { t } from '../../../i18n/text.ts';
import { fetchVia, proxyFor } from '../../../system/http.ts';
import type { Network } from '../../../system/route.ts';
import { testContent } from './content.ts';
import { type CommandDependencies, lookAtCommand } from './look-at-command.ts';
import { lookAtUrl, type UrlDependencies } from './look-at-url.ts';
import { OnlineCheck } from './online.ts';
import { judgeAddress, judgeCommand, type PolicyDependencies } from './policy.ts';
import type { Look, Watch } from './watch.ts';

export interface LookerDependencies
  extends CommandDependencies,
    PolicyDependencies,
    Pick<Core, 'config' | 'freshConfig' | 'channels' | 'mask'> {
  network: Network;
}

export class Looker {
  readonly online: OnlineCheck;

  constructor(private readonly deps: LookerDependencies) {
    const { config, channels, network } = deps;
    this.online = new OnlineCheck({
      machine: network.machine,
      witnesses: () =>
        Object.entries(config().providers).map(([name, settings]) => ({
          url: new URL(endpointOf(name, settings).baseUrl).origin,
          proxy: settings.proxy,
        })),
      ask: async ({ url, proxy }, signal) =>
        (await fetchVia(proxyFor(url, proxy)))(url, { method: 'HEAD', redirect: 'manual', signal }),
      isChatAppConnected: () =>
        [...channels.health()].some(([name, { state }]) => state === 'up' && !isLocalChannel(name)),
    });
  }

  /** Rejects with a `Problem` if the watch may not look any more. */
  look(watch: Watch, signal: AbortSignal): Promise<Look> {
    return this.#look(watch, signal).catch((error: unknown): Look => {
      if (error instanceof Problem || signal.aborted) throw error;
      // A watch that cannot look must not stay silent.
      return { isGood: false, status: t('it could not be checked', '无法完成检查'), text: messageOf(error) };
    });
  }

  async #look(watch: Watch, signal: AbortSignal): Promise<Look> {
    const { deps } = this;
    if ('command' in watch) {
      judgeCommand(deps, watch);
      return testContent(await lookAtCommand(watch, deps, signal), watch);
    }
    const guards: UrlDependencies = {
      network: deps.network,
      assertAllowed: (step) => judgeAddress(deps, step),
      isRuled: (step) => {
        const { deny, ask } = deps.freshConfig().approval;
        return addressRulesMatching('web_fetch', [...deny, ...ask], step).length > 0;
      },
    };
    return testContent(await lookAtUrl(watch, guards, signal), watch);
  }

  /** It also hides the values of the secret files that a command may have printed. Finding those takes a scan. */
  async maskFor(watch: Watch, signal: AbortSignal): Promise<Mask> {
    const { gate, env, mask } = this.deps;
    if ('command' in watch) {
      await gate.secrets.refresh([...watch.reveals.map((path) => dirname(path)), watch.cwd], env(), signal);
    }
    return (text) => maskedByShape(gate.secrets.mask(mask(text)));
  }
}
