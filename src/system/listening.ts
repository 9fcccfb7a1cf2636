// Keeps an HTTP server on a configured port, which something else may hold for a while.
import type { Server } from 'node:http';
import type { Logger } from 'pino';
import { plain } from '../i18n/markdown.ts';
import { messageOf } from '../i18n/problem.ts';
import type { Text } from '../i18n/text.ts';
import type { Alarms } from './alarms.ts';

const RETRY_MS = 60_000;

/** For `createServer`, so that a slow caller cannot hold a connection for long. */
export const REQUEST_TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 20_000, connectionsCheckingInterval: 10_000 };

export interface ListeningDependencies {
  alarms: Alarms;
  log: Logger;
  /** The gateway's own, which no tool may reach. */
  ports: Set<number>;
  tellOwner(text: Text): void;
}

interface Service {
  /** What is listened for, as the log names it. */
  name: string;
  host: string;
  port: number;
  /** What the owner is told at the first failure. `why` is Markdown. */
  failureText(why: string): Text;
}

/** Keeps trying until it gets the port. Returns the way to close the server. */
export function keepListening(
  server: Server,
  { name, host, port, failureText }: Service,
  { alarms, log, ports, tellOwner }: ListeningDependencies,
): () => void {
  const alarm = `listen:${name}`;
  const listen = (): void => void server.listen(port, host);
  let isClosed = false;
  server.on('listening', () => {
    ports.add(port);
    log.info({ host, port }, `listening for ${name}`);
  });
  server.on('error', (error) => {
    log.warn({ err: error }, `cannot listen for ${name}`);
    if (!server.listening && !isClosed) alarms.set(alarm, Date.now() + RETRY_MS, listen);
  });
  server.once('error', (error) => tellOwner(failureText(plain(messageOf(error)))));
  listen();
  return () => {
    isClosed = true;
    alarms.cancel(alarm);
    if (server.listening) ports.delete(port);
    server.close().closeAllConnections();
  };
}
