// The HTTP proxy that a browser's pages and sandboxed commands go through. Its owner judges each connection, and it is
// made to exactly the addresses that were judged.
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { request as secureRequest } from 'node:https';
import { type AddressInfo, connect, type Server, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import { hostOf, portOf } from './addresses.ts';
import { pinnedTo, type Route } from './route.ts';

const HOP_BY_HOP = /^(proxy-.*|connection|keep-alive)$/i;

const ignore = (): void => {};

export interface JudgingProxy {
  port: number;
  /** Closes the open connections, so that new ones are judged again. */
  dropConnections(): void;
  close(): void;
}

/** Thrown by `connect` to have the client told why, with status 403. Any other error just closes the connection. */
export class Refusal extends Error {}

/** `signal` aborts when the client has gone. */
export type Connect = (url: URL, signal: AbortSignal) => Promise<Socket>;

async function tunnelThrough(proxy: string, url: URL, signal: AbortSignal): Promise<Socket> {
  const { auth, ...upstream } = urlToHttpOptions(new URL(proxy));
  const path = `${url.hostname}:${portOf(url)}`;
  const headers = {
    host: path,
    ...(auth && { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` }),
  };
  const send = upstream.protocol === 'https:' ? secureRequest : request;
  const servername = /[a-z]$/i.test(upstream.hostname ?? '') ? (upstream.hostname ?? '') : '';
  const connecting = send({ ...upstream, method: 'CONNECT', path, headers, servername, signal, agent: false }).end();
  const [answer, socket] = (await once(connecting, 'connect')) as [IncomingMessage, Socket];
  if (answer.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy answered ${answer.statusCode}`);
}

export async function dial(url: URL, route: Route, signal: AbortSignal): Promise<Socket> {
  if (route.proxy) return tunnelThrough(route.proxy, url, signal);
  const socket = connect({ host: hostOf(url), port: portOf(url), lookup: pinnedTo(route.addresses), signal });
  await once(socket, 'connect');
  return socket;
}

function endToEndHeaders(raw: string[]): string[] {
  return raw.filter((_, index) => !HOP_BY_HOP.test(raw[index - (index % 2)] ?? ''));
}

/** It takes over `listener`, or else listens on this machine: on `port`, or a free one. */
export async function startProxy(connectTo: Connect, listener?: Server, port = 0): Promise<JudgingProxy> {
  const open = new Set<AbortController>();

  /** Connects to `url` if that is allowed. The socket closes when `client` does. */
  async function connectFor(url: URL, client: Duplex | ServerResponse): Promise<Socket> {
    const connection = new AbortController();
    open.add(connection);
    client.once('close', () => connection.abort());
    connection.signal.addEventListener('abort', () => open.delete(connection));
    const socket = (await connectTo(url, connection.signal)).on('error', ignore);
    if (connection.signal.aborted) socket.destroy();
    connection.signal.addEventListener('abort', () => socket.destroy());
    return socket;
  }

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '');
    if (url.protocol !== 'http:') throw new Error('Not a request for a proxy');
    const socket = await connectFor(url, response);
    const headers = [...endToEndHeaders(incoming.rawHeaders), 'Connection', 'close'];
    const path = url.pathname + url.search;
    const sent = request({ method: incoming.method, path, headers, createConnection: () => socket });
    incoming.pipe(sent.on('error', ignore));
    const [answer] = (await once(sent, 'response')) as [IncomingMessage];
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer.rawHeaders)), ignore);
  }

  async function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const socket = await connectFor(new URL(`https://${incoming.url}`), client);
    client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    socket.write(head);
    pipeline(client, socket, client, () => client.destroy());
  }

  // A request may wait long for a person's answer.
  const server = createServer({ maxHeaderSize: 256 * 1024, requestTimeout: 0 }, (incoming, response) => {
    forward(incoming, response).catch((error: unknown) =>
      error instanceof Refusal ? response.writeHead(403).end(error.message) : response.destroy(),
    );
  });
  server.on('connect', (incoming, client, head) => {
    tunnel(incoming, client.on('error', ignore), head).catch((error: unknown) =>
      error instanceof Refusal ? client.end('HTTP/1.1 403 Forbidden\r\n\r\n') : client.destroy(),
    );
  });
  await once(listener ? server.listen(listener) : server.listen(port, '127.0.0.1'), 'listening');
  const dropConnections = (): void => {
    for (const connection of open) connection.abort();
  };
  return {
    port: (server.address() as AddressInfo).port,
    dropConnections,
    close: () => {
      dropConnections();
      server.close().closeAllConnections();
    },
  };
}
