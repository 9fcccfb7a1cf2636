// The projects' networks that are open now. Each costs a process, so it is closed soon after its last command.
import type { ProjectNetwork } from './network.ts';

const IDLE_MS = 60_000;

export interface NetworkLease {
  network: Promise<ProjectNetwork>;
  release(): void;
}

interface SharedNetwork {
  starting: Promise<ProjectNetwork>;
  started?: ProjectNetwork;
  users: number;
  idle?: NodeJS.Timeout;
}

export class Networks {
  readonly #open = new Map<string, SharedNetwork>();

  keys(): string[] {
    return [...this.#open.keys()];
  }

  /** `start` is called unless a working network is open under this key. */
  lease(key: string, start: () => Promise<ProjectNetwork>): NetworkLease {
    const known = this.#open.get(key);
    if (known?.started?.isAlive === false) this.#close(key, known);
    const shared: SharedNetwork = this.#open.get(key) ?? { starting: start(), users: 0 };
    this.#open.set(key, shared);
    clearTimeout(shared.idle);
    shared.users++;
    shared.starting.then(
      (network) => {
        shared.started = network;
      },
      () => this.#close(key, shared),
    );
    return {
      network: shared.starting,
      release: () => {
        if (--shared.users === 0) shared.idle = setTimeout(() => this.#close(key, shared), IDLE_MS).unref();
      },
    };
  }

  close(): void {
    for (const [key, shared] of this.#open) this.#close(key, shared);
  }

  #close(key: string, shared: SharedNetwork): void {
    if (this.#open.get(key) === shared) this.#open.delete(key);
    clearTimeout(shared.idle);
    shared.starting.then(
      (network) => network.close(),
      () => {},
    );
  }
}
