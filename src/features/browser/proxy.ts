// The only way out for a session's pages. Whatever opens a connection, be it a redirect, a worker or a WebSocket,
// it is made here, to the very addresses that were judged.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { request as secureRequest } from 'node:https';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import { hostOf, portOf } from '../../system/addresses.ts';
import { pinnedTo, type Route } from '../../system/route.ts';
import type { Guard } from './guard.ts';

const HOP_BY_HOP = /^(proxy-.*|connection|keep-alive)$/i;

const ignore = (): void => {};

export interface PageProxy {
  port: number;
  /** Ends the connections that were let through, so that they are judged again. */
  cut(): void;
  close(): void;
}

async function tunnelThrough(proxy: string, url: URL, signal: AbortSignal): Promise<Socket> {
  const { auth, ...upstream } = urlToHttpOptions(new URL(proxy));
  const path = `${url.hostname}:${portOf(url)}`;
  const headers = {
    host: path,
    ...(auth && { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` }),
  };
  const send = upstream.protocol === 'https:' ? secureRequest : request;
  const servername = /[a-z]$/i.test(upstream.hostname ?? '') ? (upstream.hostname ?? '') : '';
  const asking = send({ ...upstream, method: 'CONNECT', path, headers, servername, signal, agent: false }).end();
  const [answer, socket] = (await once(asking, 'connect')) as [IncomingMessage, Socket];
  if (answer.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy answered ${answer.statusCode}`);
}

async function dial(url: URL, route: Route, signal: AbortSignal): Promise<Socket> {
  if (route.proxy) return tunnelThrough(route.proxy, url, signal);
  const socket = connect({ host: hostOf(url), port: portOf(url), lookup: pinnedTo(route.addresses), signal });
  await once(socket, 'connect');
  return socket;
}

function endToEnd(raw: string[]): string[] {
  return raw.filter((_, at) => !HOP_BY_HOP.test(raw[at - (at % 2)] ?? ''));
}

export async function startProxy(guard: Pick<Guard, 'route'>): Promise<PageProxy> {
  const open = new Set<AbortController>();

  /** A socket that lives no longer than `client`. */
  async function reach(url: URL, client: Duplex | ServerResponse): Promise<Socket> {
    const life = new AbortController();
    open.add(life);
    client.once('close', () => life.abort());
    life.signal.addEventListener('abort', () => open.delete(life));
    const route = await guard.route(url);
    if ('why' in route) throw new Error(route.why);
    const socket = (await dial(url, route, life.signal)).on('error', ignore);
    if (life.signal.aborted) socket.destroy();
    life.signal.addEventListener('abort', () => socket.destroy());
    return socket;
  }

  async function forward(asked: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(asked.url ?? '');
    if (url.protocol !== 'http:') throw new Error('Not a request for a proxy');
    const socket = await reach(url, response);
    const headers = [...endToEnd(asked.rawHeaders), 'Connection', 'close'];
    const path = url.pathname + url.search;
    const sent = request({ method: asked.method, path, headers, createConnection: () => socket });
    asked.pipe(sent.on('error', ignore));
    const [answer] = (await once(sent, 'response')) as [IncomingMessage];
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEnd(answer.rawHeaders)), ignore);
  }

  async function tunnel(asked: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const socket = await reach(new URL(`https://${asked.url}`), client);
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    socket.write(head);
    pipeline(client, socket, client, () => client.destroy());
  }

  // A refusal is a broken connection and never a page, which could be taken for the site's own.
  const server = createServer({ maxHeaderSize: 256 * 1024 }, (asked, response) => {
    forward(asked, response).catch(() => response.destroy());
  });
  server.on('connect', (asked, client, head) => {
    tunnel(asked, client.on('error', ignore), head).catch(() => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = (): void => {
    for (const life of open) life.abort();
  };
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    close: () => {
      cut();
      server.close().closeAllConnections();
    },
  };
}
