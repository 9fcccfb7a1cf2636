// The health of everything outside that the gateway talks to.
import type { AgentParts } from '../agent/assemble.ts';
import type { Health } from '../channels/contract.ts';
import { ROBOTS } from '../outbox/robots.ts';
import type { Channels } from './channels.ts';

export interface Connector {
  kind: string;
  name: string;
  /** `idle` means that it has not been needed yet. */
  health: Health | { state: 'idle' };
}

type Dependencies = Pick<AgentParts, 'config' | 'outbox' | 'models'> & { channels: Channels };

export class Connectors {
  readonly #added: (() => Connector[])[] = [];

  constructor(private readonly deps: Dependencies) {}

  add(list: () => Connector[]): void {
    this.#added.push(list);
  }

  all(): Connector[] {
    return [...this.#channels(), ...this.#added.flatMap((list) => list()), ...this.#providers(), ...this.#robots()];
  }

  #channels(): Connector[] {
    return [...this.deps.channels.health()].map(([name, health]) => ({ kind: 'channel', name, health }));
  }

  #providers(): Connector[] {
    const { config, models } = this.deps;
    return Object.keys(config().providers).map((name) => ({
      kind: 'provider',
      name,
      health: models.health.get(name) ?? { state: 'idle' },
    }));
  }

  #robots(): Connector[] {
    const { config, outbox } = this.deps;
    const stuck = outbox.undelivered().filter(({ address }) => address.channel === ROBOTS);
    return Object.keys(config().notify.targets).map((name) => {
      const reason = stuck.find(({ address }) => address.chat === name)?.reason;
      return { kind: 'group robot', name, health: reason ? { state: 'down', reason } : { state: 'idle' } };
    });
  }
}
