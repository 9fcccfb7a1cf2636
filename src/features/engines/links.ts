// The engines that run now, one for each session. One starts on first use, and is closed when it has been idle for a while.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../agent/sessions/session.ts';
import type { Core } from '../../gateway/core.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { commandEnvironment } from '../../tools/shell/environment.ts';
import { Connection, type Program } from './acp/connection.ts';
import { type PromptBlock, SIGN_IN_NEEDED, type Update } from './acp/protocol.ts';
import { type Place, RemoteSession } from './acp/remote-session.ts';
import { RpcError } from './acp/rpc.ts';
import { Conversation } from './conversation.ts';
import { type Definition, definitionOf } from './definitions.ts';
import type { EngineSessions } from './engine-sessions.ts';
import { NotAccepted } from './failures.ts';
import { canHide, hidingFor } from './hiding.ts';
import { OWN_SERVER } from './matching.ts';
import { ownTools } from './own-tools.ts';
import { SESSION_META } from './presets.ts';
import { type RelayDependencies, relay } from './relay.ts';

const IDLE_MS = 10 * 60_000;

export interface Link {
  definition: Definition;
  cwd: string;
  conversation: Conversation;
  /** It has been sent the history up to this entry. Missing until it is first told anything. */
  sentEntry?: number;
  /** Waits for the next prompt that is no slash command. */
  held: PromptBlock[];
  /** The last turn in which it was told why the policy refused a call. */
  explainedIn?: number;
}

interface Running {
  link: Promise<Link>;
  started?: Link;
  /** What it was started with. If that has changed, it is started again. */
  stamp: string;
  stop: AbortController;
}

export interface LinkDependencies
  extends RelayDependencies,
    Pick<Core, 'home' | 'config' | 'env' | 'gate' | 'settings' | 'services' | 'toolbox' | 'alarms'> {
  engineSessions: EngineSessions;
}

function isRefusal(error: unknown): error is RpcError {
  return error instanceof RpcError && error.code !== SIGN_IN_NEEDED;
}

export class Links {
  readonly #running = new Map<number, Running>();
  readonly #closing = new Map<number, Promise<unknown>>();
  readonly #closed = new AbortController();

  constructor(private readonly deps: LinkDependencies) {}

  definition(name: string): Definition {
    return definitionOf(name, this.deps.config(), this.deps.home);
  }

  /** Whether the session must first be told what the engine could read. */
  needsAcceptance({ id }: Session, { name, readsUnasked }: Definition): boolean {
    return readsUnasked && !canHide(this.deps) && !this.deps.engineSessions.get(id, name).mayReadAll;
  }

  live(sessionId: number): Link | undefined {
    const link = this.#running.get(sessionId)?.started;
    return link?.conversation.session.connection.isOpen ? link : undefined;
  }

  /** The session's engine, started or resumed if need be. It stays open until `rest` is called. */
  async open(session: Session, name: string, onReplay?: (update: Update) => void): Promise<Link> {
    this.deps.alarms.cancel(`engine:${session.id}`);
    const known = this.#running.get(session.id);
    const link = await known?.link.catch(() => undefined);
    // One that has died must still pass on its last events.
    if (link?.definition.name === name && link.conversation.isBusy) return link;
    const { program, cwd, stamp } = await this.#programFor(session, name);
    const now = this.#running.get(session.id);
    if (now?.stamp === stamp && (now !== known || this.live(session.id))) return now.link;
    const stop = new AbortController();
    const starting = this.close(session.id).then(() => this.#start(session, name, { program, cwd, stop, onReplay }));
    const running: Running = { link: starting, stamp, stop };
    this.#running.set(session.id, running);
    try {
      running.started = await starting;
      return running.started;
    } catch (error) {
      stop.abort();
      throw error;
    }
  }

  /** Starts an engine for one question that concerns no session of its own. */
  async visit<Result>(
    session: Session,
    name: string,
    ask: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    const connection = await Connection.start((await this.#programFor(session, name)).program, this.#closed.signal);
    return ask(connection).finally(() => connection.close());
  }

  /** Closes it after a while, unless it is opened again. A card that waits so long outlives it, as it would a restart. */
  rest(sessionId: number): void {
    if (this.#running.has(sessionId))
      this.deps.alarms.set(`engine:${sessionId}`, Date.now() + IDLE_MS, () => void this.close(sessionId));
  }

  /** Resolves when the engine and all its commands have gone. */
  async close(sessionId: number): Promise<void> {
    const running = this.#running.get(sessionId);
    this.#running.delete(sessionId);
    if (running) {
      this.deps.alarms.cancel(`engine:${sessionId}`);
      const conversation = running.started?.conversation;
      conversation?.removeAllListeners('withdrawn');
      // A cancel lets it save its session. Not every engine ends its command then, so it is ended in any case.
      const closing = Promise.resolve(conversation?.cancel()).then(async () => {
        running.stop.abort();
        await conversation?.session.connection.ended;
        if (this.#closing.get(sessionId) === closing) this.#closing.delete(sessionId);
      });
      this.#closing.set(sessionId, closing);
    }
    await this.#closing.get(sessionId);
  }

  closeAll(): void {
    for (const { started } of this.#running.values()) started?.conversation.removeAllListeners();
    this.#running.clear();
    this.#closed.abort();
  }

  async #programFor(session: Session, name: string): Promise<{ program: Program; cwd: string; stamp: string }> {
    const definition = this.definition(name);
    const argv = definition.argv();
    if (this.needsAcceptance(session, definition)) throw new NotAccepted();
    const rights = this.deps.settings.rights(session);
    const { cwd, folder } = rights;
    for (const each of ['tmp', 'output']) mkdirSync(join(folder, each), { recursive: true });
    const common = commandEnvironment(this.deps.env(), folder);
    // Nodgate's MCP server is on this machine.
    const direct = [common.no_proxy ?? common.NO_PROXY, '127.0.0.1'].filter(Boolean).join();
    const env = { ...common, no_proxy: direct, NO_PROXY: direct, ...definition.env(cwd) };
    const hiding = await hidingFor(this.deps, definition, rights, env, this.#closed.signal);
    return {
      cwd,
      program: { argv: [...hiding.launcher, ...argv], env },
      stamp: JSON.stringify([name, cwd, argv, definition.env(cwd), hiding.stamp]),
    };
  }

  async #start(
    session: Session,
    name: string,
    {
      program,
      cwd,
      stop,
      onReplay,
    }: { program: Program; cwd: string; stop: AbortController; onReplay?(update: Update): void },
  ): Promise<Link> {
    const definition = this.definition(name);
    const endpoint = await this.deps.services.serveTools?.(
      ownTools(this.deps, definition, () => this.live(session.id)),
    );
    const server = endpoint && { url: endpoint.url, authorization: `Bearer ${endpoint.token}` };
    const starting = Connection.start(
      { ...program, env: { ...program.env, ...definition.env(cwd, server) } },
      AbortSignal.any([stop.signal, this.#closed.signal]),
    );
    void starting
      .then(({ ended }) => ended)
      .catch(() => {})
      .then(() => endpoint?.close());
    const connection = await starting;
    const remote = new RemoteSession(connection);
    remote.onUpdate = onReplay ?? (() => {});
    const headers = [{ name: 'Authorization', value: server?.authorization }];
    const mcpServers =
      server && connection.abilities.httpMcp ? [{ type: 'http', name: OWN_SERVER, url: server.url, headers }] : [];
    await this.#openRemote(session, name, remote, { cwd, mcpServers, _meta: SESSION_META }, onReplay !== undefined);
    const link: Link = { definition, cwd, conversation: new Conversation(remote), held: [] };
    relay(this.deps, session.id, link);
    return link;
  }

  async #openRemote(
    session: Session,
    name: string,
    remote: RemoteSession,
    place: Place,
    replays: boolean,
  ): Promise<void> {
    const { engineSessions, outbox } = this.deps;
    const { remoteId: id, cwd, toldEntry } = engineSessions.get(session.id, name);
    const { load, resume, fork } = remote.connection.abilities;
    const kind = resume && !(replays && load) ? 'resume' : load && 'load';
    if (id && kind && cwd === place.cwd) {
      try {
        return await remote.open({ kind, id }, place);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        if (Object(error.data).reason === 'thread_active_writer' && fork)
          return this.#fork(session, name, remote, id, place);
        // It began at the desk, so nothing here could take its place.
        if (toldEntry === 0 && replays)
          throw new Problem(t(`That session cannot be opened: ${error.message}`, `无法打开该会话：${error.message}`));
        const { label } = this.definition(name);
        const text = t(
          `${label} no longer has this session. It starts a new one, from a recap.`,
          `${label} 已找不到这个会话，将根据摘要新开一个。`,
        );
        outbox.send(session.address, { text, tone: 'quiet' });
      }
    }
    await remote.open({ kind: 'new' }, place);
    engineSessions.set(session.id, name, { remoteId: null, toldEntry: 0, usd: 0 });
  }

  async #fork(session: Session, name: string, remote: RemoteSession, id: string, place: Place): Promise<void> {
    await remote.open({ kind: 'fork', id }, place);
    this.deps.engineSessions.set(session.id, name, { remoteId: remote.id, usd: null });
    this.deps.outbox.send(session.address, { text: FORKED, tone: 'quiet' });
  }
}

export const FORKED = t(
  'The desk may still have that session open, so this is a copy. The two go on separately.',
  '电脑上可能仍开着那个会话，所以这里用的是它的副本，两边各自独立继续。',
);
