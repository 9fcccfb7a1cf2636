// Each session's window: its browser context in the host, its guard and its proxy. None outlives the gateway.
import { randomUUID } from 'node:crypto';
import type { Config } from '../../config/schema.ts';
import { LOOPBACK } from '../../system/http.ts';
import type { CallContext } from '../../tools/contract.ts';
import { Guard, type Rules } from './guard.ts';
import { findBrowser, startHost } from './launch.ts';
import type { Link } from './link.ts';
import type { Gateway, Host, Source } from './protocol.ts';
import { type PageProxy, startProxy } from './proxy.ts';

const MAX_WINDOWS = 8;
/** The longest that a timer can wait. */
const MAX_MS = 2 ** 31 - 1;

export interface Surroundings extends Rules {
  config(): Config;
  env(): NodeJS.ProcessEnv;
  /** Those that no tool may reach. Each proxy's is added. */
  ports: Set<number>;
}

export interface Window {
  id: string;
  /** The session that the person knows. */
  sessionId: number;
  /** It has the owner's logins. */
  own: boolean;
  /** With those logins, the sites that the owner has let the model see. */
  sites: Set<string>;
  /** Where it was last seen to be. */
  url: string;
  host: Link<Host>;
  guard: Guard;
  proxy: PageProxy;
  /** A card for input to it may be waiting, and needs the page to be there still. */
  awaited?: boolean;
  idle?: NodeJS.Timeout;
}

/** Once a guest or a group can read along, the pages and logins from before are out of reach. */
const keyOf = ({ sessionId, callerId, external: visit, audience }: CallContext): string =>
  `${visit ? sessionId : callerId} ${audience}`;

export class Windows {
  /** The least recently used first. */
  readonly #windows = new Map<string, Window>();
  readonly #queues = new Map<string, Promise<unknown>>();
  #host: { link: Promise<Link<Host>>; life: AbortController } | undefined;
  #starting = 0;

  constructor(private readonly around: Surroundings) {}

  of(context: CallContext): Window | undefined {
    return this.#windows.get(keyOf(context));
  }

  /** Reads of one reply run side by side, but a window does one thing at a time. */
  inTurn<Value>(context: CallContext, work: () => Promise<Value>): Promise<Value> {
    const key = keyOf(context);
    const done = (this.#queues.get(key) ?? Promise.resolve()).then(work, work);
    const forget = (): boolean => this.#queues.get(key) === done && this.#queues.delete(key);
    this.#queues.set(key, done);
    done.then(forget, forget);
    return done;
  }

  /** Throws if there is no such browser. */
  source(own: boolean): Source {
    const { command, cdp } = this.around.config().browser;
    if (!own) return { program: findBrowser(command, this.around.env()) };
    if (!cdp) throw new Error("The owner's browser is not connected. They can set browser.cdp; or leave out own.");
    if (LOOPBACK.test(new URL(cdp).hostname)) return { cdp };
    throw new Error('browser.cdp has to be on this computer, such as http://127.0.0.1:9222.');
  }

  async open(context: CallContext, own: boolean): Promise<Window> {
    const known = this.of(context);
    if (known?.own === own) return known;
    const source = this.source(own);
    this.#starting++;
    try {
      const [oldest] = this.#windows.size >= MAX_WINDOWS ? this.#windows.values() : [];
      this.close(known ?? oldest);
      const host = await this.#link();
      const guard = new Guard(this.around, context);
      const proxy = await startProxy(guard);
      const { sessionId } = context;
      const window: Window = { id: randomUUID(), sessionId, own, sites: new Set(), url: '', host, guard, proxy };
      this.around.ports.add(proxy.port);
      this.#windows.set(keyOf(context), window);
      this.keep(window);
      const timeoutMs = this.around.config().browser.timeoutSeconds * 1000;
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

  /** Puts off closing it. */
  keep(window: Window, inUse = window.awaited): void {
    const { approval, browser } = this.around.config();
    const minutes = inUse ? approval.expireMinutes : browser.idleMinutes;
    const [key] = [...this.#windows].find(([, each]) => each === window) ?? [];
    if (!key) return;
    this.#windows.delete(key);
    this.#windows.set(key, window);
    clearTimeout(window.idle);
    window.idle = setTimeout(() => this.close(window), Math.min(minutes * 60_000, MAX_MS)).unref();
  }

  /** No card of that session's waits any more. */
  turnEnded(sessionId: number): void {
    for (const window of [...this.#windows.values()].filter((each) => each.sessionId === sessionId)) {
      window.awaited = false;
      this.keep(window);
    }
  }

  close(window: Window | undefined): void {
    const [key] = [...this.#windows].find(([, each]) => each === window) ?? [];
    if (!window || !key) return;
    this.#windows.delete(key);
    clearTimeout(window.idle);
    window.proxy.close();
    this.around.ports.delete(window.proxy.port);
    window.host.call('end', { id: window.id }).catch(() => {});
    this.#stopIfUnused();
  }

  closeAll(): void {
    for (const window of [...this.#windows.values()]) this.close(window);
  }

  #stopIfUnused(): void {
    if (this.#windows.size + this.#starting > 0) return;
    this.#host?.life.abort();
    this.#host = undefined;
  }

  #link(): Promise<Link<Host>> {
    if (this.#host) return this.#host.link;
    const byId = (id: string): Window | undefined => [...this.#windows.values()].find((each) => each.id === id);
    const gateway: Gateway = {
      mayLoad: ({ id, url }) => {
        const guard = byId(id)?.guard;
        return !!guard && URL.canParse(url) && !guard.screen(new URL(url));
      },
      lost: ({ id }) => this.close(byId(id)),
    };
    const life = new AbortController();
    const link = startHost(gateway, this.around.env(), life.signal, () => {
      if (this.#host?.life !== life) return;
      this.#host = undefined;
      this.closeAll();
    });
    this.#host = { link, life };
    return link;
  }
}
