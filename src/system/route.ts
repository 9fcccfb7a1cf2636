// A name is resolved once and judged, and the connection is made to those very addresses, so that no second answer
// can lead elsewhere.
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { LookupFunction } from 'node:net';
import { networkInterfaces } from 'node:os';
import { type Destination, hostOf, judgeProxied, judgeResolved, judgeUrl, type Machine } from './addresses.ts';

export interface Route extends Destination {
  /** It is given the name, not the addresses: where a proxy is needed, local answers are often false. */
  proxy?: string;
}

export interface Network {
  machine(): Machine;
  /** Every A and AAAA record. */
  resolve(host: string): Promise<string[]>;
  proxyFor(url: URL): string | undefined;
}

export function realNetwork(ports: ReadonlySet<number>, proxyFor: Network['proxyFor']): Network {
  return {
    proxyFor,
    machine: () => ({
      ports,
      addresses: Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address)),
    }),
    resolve: async (host) => {
      const { promises } = await import('node:dns');
      return (await promises.lookup(host, { all: true })).map(({ address }) => address);
    },
  };
}

/** Connects to nothing. What is private is never sent through a proxy, which might find another host by that name. */
export async function routeTo(url: URL, network: Network, signal: AbortSignal): Promise<Route> {
  const machine = network.machine();
  const shown = judgeUrl(url, machine);
  const proxy = shown.reach === 'public' ? network.proxyFor(url) : undefined;
  if (shown.addresses.length > 0) return { ...shown, proxy };
  const answers = await unlessAborted(network.resolve(hostOf(url)), signal).catch((error: unknown) => {
    if (!proxy || signal.aborted) throw error;
    return [];
  });
  const found = judgeResolved(url, answers, machine);
  return proxy && found.reach === 'public' ? { ...found, reach: judgeProxied(url, machine), proxy } : found;
}

/** A `lookup` for `node:net` that knows these addresses and no others. */
export function pinnedTo(addresses: readonly string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  return (host, options, answer) =>
    setImmediate(() => {
      const [first] = all;
      if (!first) answer(new Error(`${host} has no address`), []);
      else if (options.all) answer(null, all);
      else answer(null, first.address, first.family);
    });
}

/** One GET on a connection of its own. It follows no redirect, and a certificate must fit the name. */
export async function getOver(
  route: Route,
  url: URL,
  headers: OutgoingHttpHeaders,
  stop: AbortSignal,
): Promise<IncomingMessage> {
  // Sockets leave their listeners behind, which would pile up on one signal over a chain of redirects.
  const signal = AbortSignal.any([stop]);
  const { get } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const agent = route.proxy ? new (await import('https-proxy-agent')).HttpsProxyAgent(route.proxy, { signal }) : false;
  const options = { headers, signal, agent, lookup: pinnedTo(route.addresses) };
  return new Promise((resolve, reject) => get(url, options, resolve).on('error', reject));
}

/** A DNS lookup cannot be cancelled, so an abort only stops the waiting. */
function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}
