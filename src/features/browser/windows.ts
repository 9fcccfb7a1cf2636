// Each session's window: its browser context in the host, its guard and its proxy. None outlives the gateway.

import { randomUUID } from 'node:crypto';
import type { Core } from '../../gateway/core.ts';
import { LOOPBACK } from '../../system/http.ts';
import { dial, type JudgingProxy, startProxy } from '../../system/judging-proxy.ts';
import type { CallContext } from '../../tools/contract.ts';
import { RequestGuard } from './guard.ts';
import { findBrowser, startHost } from './launch.ts';
import type { BrowserSource, GatewayApi, HostApi } from './protocol.ts';
import type { RpcChannel } from './rpc.ts';
import type { NetworkRules } from './rules.ts';

const MAX_WINDOWS = 8;
/** The longest that a timer can wait. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export type WindowDependencies = NetworkRules & Pick<Core, 'config' | 'env' | 'ports'>;

export interface Window {
  id: string;
  /** The top-level session, which is the one that the person sees. */
  sessionId: number;
  /** Whether it has the owner's logins. */
  own: boolean;
  /** If it has those logins: the origins that the owner has let the model see. */
  approvedOrigins: Set<string>;
  /** Its last known URL. */
  url: string;
  host: RpcChannel<HostApi>;
  guard: RequestGuard;
  proxy: JudgingProxy;
  /** A card for input may be waiting, so the page must stay open. */
  awaitsApproval?: boolean;
  idleTimer?: NodeJS.Timeout;
}

/** The audience is part of the key, so that a guest or a group cannot reach earlier pages and logins. */
const keyOf = ({ sessionId, callerId, external, audience }: CallContext): string =>
  `${external ? sessionId : callerId} ${audience}`;

export class Windows {
  /** The least recently used first. */
  readonly #windows = new Map<string, Window>();
  readonly #queues = new Map<string, Promise<unknown>>();
  #host: { rpc: Promise<RpcChannel<HostApi>>; stop: AbortController } | undefined;
  #starting = 0;

  constructor(private readonly deps: WindowDependencies) {}

  get(context: CallContext): Window | undefined {
    return this.#windows.get(keyOf(context));
  }

  /** Queues work for the caller's window. The reads in one reply run in parallel, but a window does one thing at a time. */
  enqueue<Value>(context: CallContext, work: () => Promise<Value>): Promise<Value> {
    const key = keyOf(context);
    const done = (this.#queues.get(key) ?? Promise.resolve()).then(work, work);
    const forget = (): boolean => this.#queues.get(key) === done && this.#queues.delete(key);
    this.#queues.set(key, done);
    done.then(forget, forget);
    return done;
  }

  /** Throws if there is no such browser. */
  source(own: boolean): BrowserSource {
    const { command, cdp } = this.deps.config().browser;
    if (!own) return { program: findBrowser(command, this.deps.env()) };
    if (!cdp) throw new Error("The owner's browser is not connected. They can set browser.cdp; or leave out own.");
    if (LOOPBACK.test(new URL(cdp).hostname)) return { cdp };
    throw new Error('browser.cdp has to be on this computer, such as http://127.0.0.1:9222.');
  }

  async open(context: CallContext, own: boolean): Promise<Window> {
    const known = this.get(context);
    if (known?.own === own) return known;
    const source = this.source(own);
    this.#starting++;
    try {
      const [oldest] = this.#windows.size >= MAX_WINDOWS ? this.#windows.values() : [];
      this.close(known ?? oldest);
      const host = await this.#connectHost();
      const guard = new RequestGuard(this.deps, context);
      const proxy = await startProxy(async (url, signal) => {
        const route = await guard.route(url);
        // Not a `Refusal`: an error page could be mistaken for the site's own.
        if ('why' in route) throw new Error(route.why);
        return dial(url, route, signal);
      });
      const { sessionId } = context;
      const window: Window = {
        id: randomUUID(),
        sessionId,
        own,
        approvedOrigins: new Set(),
        url: '',
        host,
        guard,
        proxy,
      };
      // No tool may connect to the proxy's own port.
      this.deps.ports.add(proxy.port);
      this.#windows.set(keyOf(context), window);
      this.resetIdleTimer(window);
      const timeoutMs = this.deps.config().browser.timeoutSeconds * 1000;
      await host
        .call('begin', { id: window.id, source, proxy: `http://127.0.0.1:${proxy.port}`, timeoutMs })
        .catch((error: unknown) => {
          this.close(window);
          throw error;
        });
      return window;
    } finally {
      this.#starting--;
      this.#stopIfUnused();
    }
  }

  /** Marks the window as just used. One that is in use stays open for as long as a card can wait. */
  resetIdleTimer(window: Window, inUse = window.awaitsApproval): void {
    const { approval, browser } = this.deps.config();
    const minutes = inUse ? approval.expireMinutes : browser.idleMinutes;
    const [key] = [...this.#windows].find(([, each]) => each === window) ?? [];
    if (!key) return;
    this.#windows.delete(key);
    this.#windows.set(key, window);
    clearTimeout(window.idleTimer);
    window.idleTimer = setTimeout(() => this.close(window), Math.min(minutes * 60_000, MAX_TIMER_MS)).unref();
  }

  /** The session has no waiting cards now, so its windows get the normal idle timeout again. */
  turnEnded(sessionId: number): void {
    for (const window of [...this.#windows.values()].filter((each) => each.sessionId === sessionId)) {
      window.awaitsApproval = false;
      this.resetIdleTimer(window);
    }
  }

  close(window: Window | undefined): void {
    const [key] = [...this.#windows].find(([, each]) => each === window) ?? [];
    if (!window || !key) return;
    this.#windows.delete(key);
    clearTimeout(window.idleTimer);
    window.proxy.close();
    this.deps.ports.delete(window.proxy.port);
    window.host.call('end', { id: window.id }).catch(() => {});
    this.#stopIfUnused();
  }

  closeAll(): void {
    for (const window of [...this.#windows.values()]) this.close(window);
  }

  #stopIfUnused(): void {
    if (this.#windows.size + this.#starting > 0) return;
    this.#host?.stop.abort();
    this.#host = undefined;
  }

  #connectHost(): Promise<RpcChannel<HostApi>> {
    if (this.#host) return this.#host.rpc;
    const byId = (id: string): Window | undefined => [...this.#windows.values()].find((each) => each.id === id);
    const gateway: GatewayApi = {
      mayLoad: ({ id, url }) => {
        const guard = byId(id)?.guard;
        return !!guard && URL.canParse(url) && !guard.check(new URL(url));
      },
      lost: ({ id }) => this.close(byId(id)),
    };
    const stop = new AbortController();
    const rpc = startHost(gateway, this.deps.env(), stop.signal, () => {
      if (this.#host?.stop !== stop) return;
      this.#host = undefined;
      this.closeAll();
    });
    this.#host = { rpc, stop };
    return rpc;
  }
}
