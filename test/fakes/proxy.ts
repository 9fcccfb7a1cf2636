import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { listen } from '../support/util.ts';

/**
 * An HTTP proxy that tunnels to one loopback server, whatever host is asked for. Give the client a host
 * that does not exist, and whatever reaches the server must have come this way. `tunnels` lists the hosts.
 */
export async function startProxy(serverUrl) {
  const { server, url } = await listen((_request, _body, response) => response.writeHead(405).end());
  const tunnels = [];
  const sockets = [];
  server.on('connect', (request, client, head) => {
    tunnels.push(request.url);
    const upstream = connect(Number(new URL(serverUrl).port), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      upstream.write(head);
      client.pipe(upstream).pipe(client);
    });
    client.on('error', () => upstream.destroy());
    upstream.on('error', () => client.destroy());
    sockets.push(client, upstream);
  });
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
  });
  return { url, tunnels };
}
