// Receives the browser after a sign-in at this computer. It listens only while a link is open.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Text, t } from '../../../i18n/text.ts';
import { REQUEST_TIMEOUTS } from '../../../system/listening.ts';

const HEADERS = {
  'content-type': 'text/plain; charset=utf-8',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
  connection: 'close',
};
const NOT_WAITING = t('No sign-in is waiting for this address.', '没有正在等待这个地址的登录。');

export interface Listener {
  port: number;
  close(): void;
}

/** Plain text to show, an address to go on to, or nothing for a request that belongs to no sign-in. */
type Handler = (path: string) => Promise<Text> | string | undefined;

/** Rejects if the port is taken. `ports` are the gateway's own, which no tool may reach. */
export async function listen(wanted: number, ports: Set<number>, handle: Handler): Promise<Listener> {
  const server = createServer(REQUEST_TIMEOUTS, async ({ url = '' }, response) => {
    const answer = await handle(url);
    if (typeof answer === 'string') return void response.writeHead(302, { ...HEADERS, location: answer }).end();
    const { en, zh } = answer ?? NOT_WAITING;
    response.writeHead(answer ? 200 : 404, HEADERS).end(`Nodgate\n\n${en}\n\n${zh}\n`);
  });
  await once(server.listen(wanted, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  ports.add(port);
  return {
    port,
    close: () => {
      ports.delete(port);
      server.close();
    },
  };
}
