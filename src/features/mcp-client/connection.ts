// One run of a local server, or one session with a remote one. An ended connection is replaced, never reopened.

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type ClientRequest,
  ElicitRequestSchema,
  type ElicitRequestURLParams,
  ElicitRequestURLParamsSchema,
  ErrorCode,
  ListRootsRequestSchema,
  McpError,
  PromptListChangedNotificationSchema,
  ResultSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { McpServerConfig } from '../../config/schema/mcp.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { both, joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { VERSION } from '../../system/package.ts';
import type { CallContext } from '../../tools/contract.ts';
import { tailOf } from '../../tools/spill.ts';
import { askPerson, type ElicitationDependencies } from './elicitation/ask.ts';
import type { SignIn } from './oauth/sign-in.ts';
import { RefreshFailed } from './oauth/tokens.ts';
import { allPages } from './pages.ts';
import {
  endSession,
  isSessionGone,
  isUnauthorized,
  needsSignIn,
  remoteReason,
  remoteTransport,
  streamFault,
  suggestsLegacy,
} from './remote.ts';
import { offersRoots, Roots } from './roots.ts';
import { RunningCall } from './running-call.ts';
import { ProcessTransport } from './stdio.ts';

/** Long enough for `npx` or `uvx` to download a server. */
const START_TIMEOUT_MS = 120_000;
const PROMPTS_TIMEOUT_MS = 10_000;
/** The longest that a timer can wait. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

const START_TIMEOUT = duration(START_TIMEOUT_MS);
const TOO_SLOW = t(`It did not start within ${START_TIMEOUT.en}.`, `它在 ${START_TIMEOUT.zh}内没有启动。`);
const HUNG_UP = t('It closed the connection.', '它关闭了连接。');
const LOST = t('The connection was lost.', '连接已断开。');
const NOT_CONNECTED = t('It is not connected.', '尚未连接。');
const STOPPED = t('It was told to stop.', '已通知它停止。');

export type Dependencies = Pick<Core, 'home' | 'env'> & ElicitationDependencies;

export interface Failure {
  /**
   * - `unread`: the session had expired, so the request is safe to send again.
   * - `unauthorized`: it was not run, for lack of a valid token.
   * - `unknown`: it may have been carried out.
   */
  failure: 'unread' | 'unauthorized' | 'refused' | 'unknown';
  reason: Text;
  /** The server will run it once the person has visited these. */
  links?: ElicitRequestURLParams[];
}

/** `note` is for the model. */
export type Outcome = ({ result: unknown } | Failure) & { note?: string };

/** The entries are not yet validated. */
export interface Listing {
  tools: unknown[];
  prompts: unknown[];
  hasResources: boolean;
}

function linksIn({ code, data }: McpError): ElicitRequestURLParams[] | undefined {
  if (code !== ErrorCode.UrlElicitationRequired) return undefined;
  return ElicitRequestURLParamsSchema.array().min(1).safeParse(Object(data).elicitations).data;
}

export class Connection {
  /** Why it takes no more requests. */
  fault: Text | undefined;
  /** Its tools and prompts have not been listed since they last changed. */
  isStale = true;
  /** The server refused the latest request for lack of a valid token. */
  isUnauthorized = false;
  readonly #client = new Client(
    { name: 'nodgate', version: VERSION },
    { capabilities: { elicitation: { form: {}, url: {} } } },
  );
  readonly #roots: Roots | undefined;
  readonly #calls = new Set<RunningCall>();
  #transport: Transport | undefined;
  #pending = 0;
  #interrupt: ((error: Error) => void) | undefined;

  constructor(
    private readonly config: McpServerConfig,
    private readonly deps: Dependencies,
    private readonly signIn: SignIn | undefined,
  ) {
    const client = this.#client;
    for (const change of [ToolListChangedNotificationSchema, PromptListChangedNotificationSchema]) {
      client.setNotificationHandler(change, () => {
        this.isStale = true;
      });
    }
    client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) =>
      askPerson(deps, config.name, params, [...this.#calls], signal),
    );
    if (!offersRoots(config)) return;
    const roots = new Roots(() => client.sendRootsListChanged());
    client.registerCapabilities({ roots: { listChanged: true } });
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.list() }));
    this.#roots = roots;
  }

  async open(): Promise<void> {
    const timer = setTimeout(() => this.close(this.#reasonFor(new Problem(TOO_SLOW))), START_TIMEOUT_MS);
    try {
      await new Promise<void>((resolve, reject) => {
        this.#interrupt = reject;
        this.#connect(this.config).then(resolve, reject);
      });
    } catch (error) {
      this.isUnauthorized = isUnauthorized(error);
      const reason = this.fault ?? this.#reasonFor(error);
      this.close(reason);
      throw new Problem(reason);
    } finally {
      clearTimeout(timer);
    }
    this.#client.onclose = () => this.close(this.#reasonFor(new Problem(HUNG_UP)));
    this.#client.onerror = (error) => void this.#onStreamError(error);
  }

  async list(): Promise<Listing> {
    this.isStale = false;
    const offers = this.#client.getServerCapabilities() ?? {};
    const toolsAt = async (cursor?: string): Promise<unknown> => {
      const outcome = await this.#request({ method: 'tools/list', params: { cursor } });
      if ('failure' in outcome) throw new Problem(outcome.reason);
      return outcome.result;
    };
    const promptsAt = (cursor?: string): Promise<unknown> =>
      this.#client.request({ method: 'prompts/list', params: { cursor } }, ResultSchema, {
        timeout: PROMPTS_TIMEOUT_MS,
      });
    const [tools, prompts] = await Promise.all([
      offers.tools ? allPages('tools', toolsAt) : [],
      // A server whose prompts are broken still has its tools.
      offers.prompts ? allPages('prompts', promptsAt).catch(() => []) : [],
    ]);
    return { tools, prompts, hasResources: !!offers.resources };
  }

  /** Sends a request for a task. The server gets that task's roots, and its questions go to that task's chat. */
  async call(request: ClientRequest, context: CallContext, signal: AbortSignal): Promise<Outcome> {
    signal.throwIfAborted();
    const releaseRoots = await this.#roots?.enter(context, signal);
    const call = new RunningCall(context, signal, this.config.timeoutMs);
    this.#calls.add(call);
    try {
      signal.throwIfAborted();
      const options = { signal: call.signal, timeout: NO_TIMEOUT_MS, onprogress: () => call.progressed() };
      let outcome = await this.#request(request, options);
      while ('failure' in outcome && outcome.links && (await this.#haveVisited(outcome.links, call)))
        outcome = await this.#request(request, options);
      if ('result' in outcome || !call.signal.aborted) return { ...outcome, note: call.note };
      return { failure: 'unknown', reason: call.hasTimedOut ? this.#timeoutReason : STOPPED };
    } finally {
      this.#calls.delete(call);
      call.end();
      releaseRoots?.();
    }
  }

  close(why: Text): void {
    this.fault ??= why;
    this.#interrupt?.(new Problem(why));
    const transport = this.#transport;
    this.#transport = undefined;
    if (transport) void endSession(transport).then(() => transport.close());
  }

  async #connect(config: McpServerConfig): Promise<void> {
    const transport = config.url ? await remoteTransport(config, this.signIn) : new ProcessTransport(config, this.deps);
    if (this.fault) return;
    this.#transport = transport;
    try {
      await this.#client.connect(transport, { timeout: 2 * START_TIMEOUT_MS });
    } catch (error) {
      if (config.isLegacy || !suggestsLegacy(error)) throw error;
      await this.#client.close();
      await this.#connect({ ...config, isLegacy: true }).catch((second) =>
        Promise.reject(isUnauthorized(second) ? second : error),
      );
    }
  }

  async #haveVisited(links: ElicitRequestURLParams[], call: RunningCall): Promise<boolean> {
    for (const link of links) {
      const { action } = await askPerson(this.deps, this.config.name, link, [call], call.signal);
      if (action !== 'accept') return false;
    }
    return true;
  }

  async #request(request: ClientRequest, options: RequestOptions = {}): Promise<Outcome> {
    const [transport, timeout] = [this.#transport, this.config.timeoutMs];
    if (!transport || this.fault) return { failure: 'unread', reason: this.fault ?? NOT_CONNECTED };
    this.#pending++;
    try {
      // `callTool` is not used: it discards the result of a call that ran if any part of it does not match the schema.
      const result = await this.#client.request(request, ResultSchema, { timeout, ...options });
      this.isUnauthorized = false;
      return { result };
    } catch (error) {
      this.isUnauthorized = isUnauthorized(error);
      if (this.isUnauthorized || error instanceof RefreshFailed)
        return { failure: 'unauthorized', reason: this.#reasonFor(error) };
      const said = error instanceof McpError && verbatim(this.deps.mask(error.message));
      // With a timeout of the call's own, this error is the server's: something timed out on its side.
      if (said && error.code === ErrorCode.RequestTimeout)
        return { failure: 'unknown', reason: options.timeout ? said : this.#timeoutReason };
      if (said && this.#client.transport) return { failure: 'refused', reason: said, links: linksIn(error) };
      const reason = said && this.fault ? this.fault : this.#reasonFor(error);
      this.fault ??= reason;
      return { failure: isSessionGone(error, transport) ? 'unread' : 'unknown', reason };
    } finally {
      // One failed request must not cut off the others that are under way.
      if (--this.#pending === 0 && this.fault) this.close(this.fault);
    }
  }

  async #onStreamError(error: Error): Promise<void> {
    const fault = streamFault(error);
    if (fault === 'suspect') await this.#request({ method: 'ping' });
    if (fault !== 'fatal' && !(fault && this.fault)) return;
    this.fault = joined([LOST, this.fault], ' ');
    this.close(this.fault);
  }

  get #timeoutReason(): Text {
    const { en, zh } = duration(this.config.timeoutMs);
    return t(`It timed out after ${en} without progress.`, `它 ${zh}内没有进展，已超时。`);
  }

  #reasonFor(error: unknown): Text {
    if (this.signIn && isUnauthorized(error)) return needsSignIn(this.config);
    const { mask } = this.deps;
    const local = this.#transport instanceof ProcessTransport ? this.#transport : undefined;
    const cause = local?.endReason ?? remoteReason(error);
    const tail = local?.stderrTail && tailOf(mask(local.stderrTail), 1500);
    const printed = !!tail && t(` It last printed:\n${tail}`, `它最后输出了：\n${tail}`);
    return joined([both((language) => clipped(mask(cause[language]), 400)), printed], '');
  }
}
