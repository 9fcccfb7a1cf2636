// Accepts MCP clients over the socket and over HTTP, as the config says. The SDK is loaded only when it is needed.

import { existsSync } from 'node:fs';
import type { Core } from '../../gateway/core.ts';
import { tellOwners } from '../../gateway/people.ts';
import type { Text } from '../../i18n/text.ts';
import { tokenIn } from '../../system/guard.ts';
import type { Peer } from '../../system/socket.ts';
import { mcpTokenPath } from './addresses.ts';
import type { Clients } from './clients.ts';
import type { HttpListener } from './over-http.ts';

type Relay = Peer<Record<string, unknown>, unknown>;

interface Dependencies
  extends Pick<Core, 'home' | 'store' | 'config' | 'freshConfig' | 'alarms' | 'log' | 'ports' | 'people' | 'outbox'> {
  clients: Clients;
}

export class Listeners {
  readonly #relays = new Set<Relay>();
  #http: { port: number; listener?: HttpListener } | undefined;

  constructor(private readonly deps: Dependencies) {}

  async acceptRelay(relay: Relay): Promise<void> {
    if (!this.#isEnabled()) {
      relay.send({ serving: false });
      return relay.close();
    }
    this.#relays.add(relay);
    try {
      const { serveRelay } = await import('./over-socket.ts');
      await serveRelay(relay, this.deps.clients, this.#isEnabled);
    } finally {
      this.#relays.delete(relay);
    }
  }

  async sync(): Promise<void> {
    const { enabled, port: configured } = this.deps.config().mcp.serve;
    const port = enabled ? configured : undefined;
    if (!enabled) for (const relay of this.#relays) relay.close();
    if (port !== this.#http?.port) this.close();
    // Reading the token registers it for masking. An unused token is masked too, as it may be used again.
    if (port !== undefined || existsSync(mcpTokenPath(this.deps.home))) this.#token();
    if (port === undefined || this.#http) return;
    const current: { port: number; listener?: HttpListener } = { port };
    this.#http = current;
    const { HttpListener } = await import('./over-http.ts');
    if (this.#http !== current) return;
    const tellOwner = (text: Text): void => tellOwners(this.deps, text);
    current.listener = new HttpListener(
      { ...this.deps, tellOwner, token: this.#token, isEnabled: this.#isEnabled },
      port,
    );
  }

  close(): void {
    this.#http?.listener?.close();
    this.#http = undefined;
  }

  readonly #isEnabled = (): boolean => this.deps.freshConfig().mcp.serve.enabled;

  /** Read for each request, so that deleting the file revokes it at once. */
  readonly #token = (): string => {
    const token = tokenIn(mcpTokenPath(this.deps.home));
    this.deps.store.secrets.learn([token]);
    return token;
  };
}
