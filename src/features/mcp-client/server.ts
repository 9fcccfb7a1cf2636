// One configured MCP server: started on first use, and again on the next use after it has died.
import type { Health } from '../../channels/contract.ts';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import { messageOf } from '../../i18n/problem.ts';
import { verbatim } from '../../i18n/text.ts';
import type { Tool, ToolSource } from '../../tools/contract.ts';
import { SharedWork } from '../../tools/external.ts';
import type { Connection, Dependencies, Outcome } from './connection.ts';

const CLOSED = 'Its settings changed, or the gateway is stopping.';

export class McpServer implements ToolSource {
  readonly prefix: string;
  readonly #connecting = new SharedWork(() => this.#refresh());
  #connection: Connection | undefined;
  #tools: Tool[] = [];
  #closed = false;

  constructor(
    readonly config: McpServerConfig,
    private readonly deps: Dependencies,
  ) {
    this.prefix = `mcp__${config.id}__`;
  }

  get health(): Health | { state: 'idle' } {
    if (this.#connecting.isRunning) return { state: 'connecting' };
    const fault = this.#connection?.fault;
    return fault ? { state: 'down', reason: verbatim(fault) } : { state: this.#connection ? 'up' : 'idle' };
  }

  tools(): Tool[] {
    return this.#tools;
  }

  async load(signal: AbortSignal): Promise<void> {
    await this.#connecting.join(signal);
  }

  close(): void {
    this.#closed = true;
    this.#connection?.close(CLOSED);
  }

  /** A call is sent a second time only if the server is known not to have read it. */
  async #call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Outcome> {
    const attempt = async (): Promise<Outcome> => (await this.#connecting.join(signal)).call(name, input, signal);
    const outcome = await attempt();
    return 'failure' in outcome && outcome.failure === 'unread' ? attempt() : outcome;
  }

  async #refresh(): Promise<Connection> {
    const { config, prefix, deps } = this;
    const [{ Connection }, { toolsOf }] = await Promise.all([import('./connection.ts'), import('./tools.ts')]);
    const list = async (connection: Connection): Promise<Connection> => {
      const call = this.#call.bind(this);
      if (connection.isStale) this.#tools = toolsOf({ config, prefix, call, mask: deps.mask }, await connection.list());
      return connection;
    };

    const known = this.#connection;
    if (known && !known.fault) {
      try {
        return await list(known);
      } catch (error) {
        known.close(messageOf(error));
      }
    }
    if (this.#closed) throw new Error(`The MCP server ${config.name} is no longer in use. ${CLOSED}`);
    const connection = new Connection(config, deps);
    this.#connection = connection;
    try {
      await connection.open();
      return await list(connection);
    } catch (error) {
      this.#tools = [];
      connection.close(messageOf(error));
      throw new Error(
        `The MCP server ${config.name} did not start. ${messageOf(error)}\nThe owner has to check it: see docs/abilities/mcp.md.`,
      );
    }
  }
}
