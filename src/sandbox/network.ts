// The network that a project's sandboxed commands share, so that one can reach a server that another started. Each
// command has a proxy of its own, so a card knows which one asks.
import type { Socket } from 'node:net';
import { hostOf, portOf } from '../system/addresses.ts';
import { type Connect, startProxy } from '../system/judging-proxy.ts';
import type { ProjectNetworkEntry } from '../system/sandbox/policy.ts';
import { Namespace } from './namespace.ts';
import { PortBridge } from './port-bridge.ts';
import { connectingGroups } from './tcp-table.ts';

const UPDATE_EVERY_MS = 300;
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

export interface Member {
  /** Judges a connection to the outside, and makes it if it is allowed. */
  connect: Connect;
  /** Only a job's ports are opened on this machine. */
  isJob: boolean;
  /** Its process group, once it has started. */
  group?: number;
}

export interface Membership extends ProjectNetworkEntry {
  /** The variables that lead programs to the proxy. */
  env: NodeJS.ProcessEnv;
  leave(): Promise<void>;
}

function proxyVariables(port: number, direct: string[]): NodeJS.ProcessEnv {
  const proxy = `http://127.0.0.1:${port}`;
  const usual = Object.entries({ http_proxy: proxy, https_proxy: proxy, all_proxy: proxy, no_proxy: direct.join() });
  return {
    ...Object.fromEntries(
      usual.flatMap(([name, value]) => [
        [name, value],
        [name.toUpperCase(), value],
      ]),
    ),
    // These win over a proxy in the user's settings files, which could not be reached.
    ...{ npm_config_proxy: proxy, npm_config_https_proxy: proxy, CARGO_HTTP_PROXY: proxy },
    NODE_USE_ENV_PROXY: '1',
  };
}

export class ProjectNetwork {
  readonly #members = new Map<Member, number>();
  readonly #bridge: PortBridge | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Without a namespace, as on macOS, the sandbox itself lets a command reach only its proxy. */
  private constructor(private readonly namespace: Namespace | undefined) {
    this.#bridge =
      namespace &&
      new PortBridge(namespace, {
        connectOut: (port, from) => this.#connectOut(namespace, port, from),
        proxyPorts: () => [...this.#members.values()],
        hasJob: () => [...this.#members.keys()].some(({ isJob }) => isJob),
      });
  }

  /** Makes a new one, or opens the one that the process `within` is in. */
  static async start(env: NodeJS.ProcessEnv, within?: number): Promise<ProjectNetwork> {
    return new ProjectNetwork(process.platform === 'linux' ? await Namespace.start(env, within) : undefined);
  }

  get isAlive(): boolean {
    return this.namespace?.isAlive ?? true;
  }

  async join(member: Member, proxyPort = 0): Promise<Membership> {
    const bridge = this.#bridge;
    const connect: Connect = async (url, signal) =>
      bridge && LOOPBACK.includes(hostOf(url)) && (await bridge.isOwnPort(portOf(url)))
        ? bridge.connectIn(portOf(url))
        : member.connect(url, signal);
    // A free port must be chosen after the stand-ins have theirs, and a known one be taken before.
    if (proxyPort === 0) await bridge?.update();
    const proxy = await startProxy(connect, await this.namespace?.listen('127.0.0.1', proxyPort), proxyPort);
    this.#members.set(member, proxy.port);
    this.#keepUpdating();
    return {
      enter: this.namespace?.enter ?? [],
      proxyPort: proxy.port,
      env: proxyVariables(proxy.port, bridge ? LOOPBACK : []),
      leave: async () => {
        proxy.close();
        this.#members.delete(member);
        // The ports of its servers are free on this machine by the time that anyone hears of its end.
        if (member.isJob) await bridge?.update();
      },
    };
  }

  close(): void {
    this.#members.clear();
    this.#bridge?.close();
    this.namespace?.close();
  }

  #keepUpdating(): void {
    if (this.#timer || !this.#bridge || this.#members.size === 0) return;
    this.#timer = setTimeout(async () => {
      if (this.#members.size > 0) await this.#bridge?.update();
      this.#timer = undefined;
      this.#keepUpdating();
    }, UPDATE_EVERY_MS).unref();
  }

  /** A connection to a local port passes no proxy, so its command is found by its socket. */
  async #connectOut({ pid }: Namespace, port: number, from: Socket): Promise<Socket> {
    const gone = new AbortController();
    from.once('close', () => gone.abort());
    const members = [...this.#members.keys()];
    const groups = members.length > 1 ? await connectingGroups(pid, from.remotePort ?? 0) : undefined;
    const member = groups ? members.find((each) => groups.includes(each.group ?? -1)) : members[0];
    if (!member) throw new Error('Its command has ended.');
    return member.connect(new URL(`http://localhost:${port}`), gone.signal);
  }
}
