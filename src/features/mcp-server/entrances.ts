// Opens and closes the ways in for MCP clients, to match the config. The SDK is loaded only when one is used.
import { existsSync } from 'node:fs';
import type { Core } from '../../gateway/core.ts';
import type { Text } from '../../i18n/text.ts';
import { tokenIn } from '../../system/guard.ts';
import type { Peer } from '../../system/socket.ts';
import { mcpTokenPath } from './addresses.ts';
import type { Clients } from './clients.ts';
import type { HttpEntrance } from './over-http.ts';

type Relay = Peer<Record<string, unknown>, unknown>;

interface Dependencies extends Pick<Core, 'home' | 'store' | 'config' | 'freshConfig' | 'alarms' | 'log' | 'ports'> {
  clients: Clients;
  tellOwner(text: Text): void;
}

export class Entrances {
  readonly #relays = new Set<Relay>();
  #wanted: { port: number; http?: HttpEntrance } | undefined;

  constructor(private readonly deps: Dependencies) {}

  async welcome(relay: Relay): Promise<void> {
    if (!this.#isOn()) {
      relay.send({ serving: false });
      return relay.close();
    }
    this.#relays.add(relay);
    try {
      const { serveRelay } = await import('./over-socket.ts');
      await serveRelay(relay, this.deps.clients, this.#isOn);
    } finally {
      this.#relays.delete(relay);
    }
  }

  async sync(): Promise<void> {
    const { enabled, port: configured } = this.deps.config().mcp.serve;
    const port = enabled ? configured : undefined;
    if (!enabled) for (const relay of this.#relays) relay.close();
    if (port !== this.#wanted?.port) this.close();
    // A token that is not in use now may be again, so it is masked all the same.
    if (port !== undefined || existsSync(mcpTokenPath(this.deps.home))) this.#token();
    if (port === undefined || this.#wanted) return;
    const wanted: { port: number; http?: HttpEntrance } = { port };
    this.#wanted = wanted;
    const { HttpEntrance } = await import('./over-http.ts');
    if (this.#wanted !== wanted) return;
    wanted.http = new HttpEntrance({ ...this.deps, token: this.#token, isOn: this.#isOn }, port);
  }

  close(): void {
    this.#wanted?.http?.close();
    this.#wanted = undefined;
  }

  readonly #isOn = (): boolean => this.deps.freshConfig().mcp.serve.enabled;

  /** Read for each request, so that deleting the file revokes it at once. */
  readonly #token = (): string => {
    const token = tokenIn(mcpTokenPath(this.deps.home));
    this.deps.store.secrets.learn([token]);
    return token;
  };
}
