// One configured server. It is connected on first use, and again after a fault.
import type { ClientRequest } from '@modelcontextprotocol/sdk/types.js';
import type { Health } from '../../channels/contract.ts';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import type { PromptSkill } from '../../gateway/feature.ts';
import { messageOf, textOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import type { CallContext, Tool, ToolSource } from '../../tools/contract.ts';
import { SharedWork } from '../../tools/external.ts';
import type { Connection, Dependencies, Outcome } from './connection.ts';
import { SignIn, type SignInDependencies, type SignInOutcome } from './oauth/sign-in.ts';
import type { Offer } from './offer.ts';

const CLOSED = t('Its settings changed, or the gateway is stopping.', '它的设置已更改，或网关正在停止。');
const ACCOUNT_CHANGED = t('An owner signed in or out.', '所有者重新登录或退出了。');
const START_WAIT_MS = 5000;
const NOTHING: Offer = { tools: [], prompts: [] };

export interface ServerDependencies extends Dependencies, SignInDependencies, Pick<Core, 'config'> {
  /** Called once, until the next sign-in, when a task finds that the server wants one. */
  onSignInNeeded(server: McpServerConfig): void;
  onSignInFinished(server: McpServerConfig, outcome: SignInOutcome): void;
}

/** Waits a few seconds at most. A server that fails keeps the reason in its `health`. */
export async function startAll(servers: McpServer[]): Promise<void> {
  await Promise.allSettled(servers.map((server) => server.start(AbortSignal.timeout(START_WAIT_MS))));
}

export class McpServer implements ToolSource {
  readonly prefix: string;
  /** Absent for a local server, and for one whose token is in the config. */
  readonly signIn: SignIn | undefined;
  readonly #connecting = new SharedWork(() => this.#refresh());
  #connection: Connection | undefined;
  #offer = NOTHING;
  #hasAskedForSignIn = false;
  #closed = false;

  constructor(
    readonly config: McpServerConfig,
    private readonly deps: ServerDependencies,
  ) {
    this.prefix = `mcp__${config.id}__`;
    const hasToken = Object.keys(config.headers).some((name) => name.toLowerCase() === 'authorization');
    this.signIn = config.url && !hasToken ? new SignIn(config, deps, (outcome) => this.#onSignIn(outcome)) : undefined;
  }

  get needsSignIn(): boolean {
    return !!this.signIn && !!this.#connection?.isUnauthorized;
  }

  get health(): Health | { state: 'idle' } {
    if (this.#connecting.isRunning) return { state: 'connecting' };
    const login = `/mcp login ${this.config.id}`;
    if (this.needsSignIn) return { state: 'down', reason: t(`It needs a sign-in: ${login}`, `需要登录：${login}`) };
    const fault = this.#connection?.fault;
    return fault ? { state: 'down', reason: fault } : { state: this.#connection ? 'up' : 'idle' };
  }

  tools(): Tool[] {
    return this.#offer.tools;
  }

  prompts(): PromptSkill[] {
    return this.#offer.prompts;
  }

  async start(signal: AbortSignal): Promise<void> {
    await this.#connecting.join(signal);
  }

  load(signal: AbortSignal): Promise<void> {
    return this.start(signal).finally(() => this.#askForSignIn());
  }

  /** Resolves to false if the login server did not confirm it. */
  async signOut(): Promise<boolean> {
    const revoked = this.signIn?.signOut() ?? true;
    this.#hasAskedForSignIn = true;
    this.#disconnect();
    return revoked;
  }

  close(): void {
    this.#closed = true;
    this.signIn?.close();
    this.#connection?.close(CLOSED);
  }

  #onSignIn(outcome: SignInOutcome): void {
    if (!outcome.fault) {
      this.#hasAskedForSignIn = false;
      // The server's session may belong to the account that was signed in before.
      this.#disconnect();
    }
    this.deps.onSignInFinished(this.config, outcome);
  }

  #askForSignIn(): void {
    if (!this.needsSignIn || this.#hasAskedForSignIn || this.signIn?.isWaiting) return;
    this.#hasAskedForSignIn = true;
    this.deps.onSignInNeeded(this.config);
  }

  #disconnect(): void {
    this.#connection?.close(ACCOUNT_CHANGED);
    this.#connection = undefined;
    this.#offer = NOTHING;
  }

  /** A call is sent a second time only if the server is known not to have read it. */
  async #call(request: ClientRequest, context: CallContext, signal: AbortSignal): Promise<Outcome> {
    const attempt = async (): Promise<Outcome> => (await this.#connecting.join(signal)).call(request, context, signal);
    try {
      const outcome = await attempt();
      return 'failure' in outcome && outcome.failure === 'unread' ? await attempt() : outcome;
    } finally {
      this.#askForSignIn();
    }
  }

  async #refresh(): Promise<Connection> {
    const { config, prefix, deps } = this;
    const [{ Connection }, { offerOf }] = await Promise.all([import('./connection.ts'), import('./offer.ts')]);
    const list = async (connection: Connection): Promise<Connection> => {
      const server = { config, prefix, call: this.#call.bind(this), mask: deps.mask };
      if (connection.isStale) this.#offer = offerOf(server, await connection.list(), () => deps.config().approval.ask);
      return connection;
    };

    const known = this.#connection;
    if (known && !known.fault) {
      try {
        return await list(known);
      } catch (error) {
        known.close(textOf(error));
      }
    }
    if (this.#closed) throw new Error(`The MCP server ${config.name} is no longer in use. ${CLOSED.en}`);
    const connection = new Connection(config, deps, this.signIn);
    this.#connection = connection;
    try {
      await connection.open();
      return await list(connection);
    } catch (error) {
      this.#offer = NOTHING;
      connection.close(textOf(error));
      const advice = this.needsSignIn ? '' : '\nThe owner has to check it: /mcp shows its state.';
      throw new Error(`The MCP server ${config.name} did not start. ${messageOf(error)}${advice}`);
    }
  }
}
