// The webhook listener, which is open only while there is a webhook to call. A 202 means that the call is on the disk.
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.ts';
import { code, plain } from '../i18n/markdown.ts';
import { messageOf } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import type { Database } from '../store/database.ts';
import type { Alarms } from '../system/alarms.ts';
import type { Automation, Automations } from './automations.ts';
import type { Scheduler } from './scheduler.ts';
import { tokenFits } from './tokens.ts';

const ALARM = 'webhooks';
const RETRY_MS = 60_000;
const TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 20_000, connectionsCheckingInterval: 10_000 };

const ANSWERS = {
  accepted: [202, 'Accepted.'],
  unknown: [401, 'Unknown webhook or wrong token. Send "Authorization: Bearer <token>".'],
  method: [405, 'Use POST.'],
  paused: [409, 'This automation is paused.'],
  large: [413, 'The body is larger than webhooks.maxBodyKb.'],
  full: [429, 'Too many calls are waiting. Try again later.'],
  broken: [500, 'The call could not be stored. Try again.'],
} as const;

type Answer = keyof typeof ANSWERS;

interface Wanted {
  origin: string;
  port: number;
  server?: Server;
}

interface Dependencies {
  db: Database;
  config(): Config;
  alarms: Alarms;
  log: Logger;
  /** The gateway's own, which no tool may reach. */
  ports: Set<number>;
  automations: Automations;
  scheduler: Scheduler;
  tellOwner(text: Text): void;
}

function originOf({ host, port }: Config['webhooks']): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function webhookUrl(config: Config, automationCode: string): string {
  return `${originOf(config.webhooks)}/hooks/${automationCode}`;
}

export class Listener {
  #wanted: Wanted | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Opens, moves or closes it, to match the config and the stored automations. */
  sync(): void {
    const { webhooks } = this.deps.config();
    const origin = this.deps.automations.hasWebhook() ? originOf(webhooks) : undefined;
    if (origin === this.#wanted?.origin) return;
    this.close();
    if (!origin) return;
    const wanted: Wanted = { origin, port: webhooks.port };
    this.#wanted = wanted;
    void import('node:http').then(({ createServer }) => {
      if (this.#wanted !== wanted) return;
      wanted.server = createServer(TIMEOUTS, (request, response) => void this.#serve(request, response));
      this.#listen(wanted.server, webhooks);
    });
  }

  close(): void {
    this.deps.alarms.cancel(ALARM);
    if (this.#wanted?.server?.listening) this.deps.ports.delete(this.#wanted.port);
    this.#wanted?.server?.close().closeAllConnections();
    this.#wanted = undefined;
  }

  /** Keeps trying, since the port may be held for a while by something else. The owner is told once. */
  #listen(server: Server, webhooks: Config['webhooks']): void {
    const { alarms, log, ports, tellOwner } = this.deps;
    const listen = (): void => void server.listen(webhooks.port, webhooks.host);
    server.on('listening', () => {
      ports.add(webhooks.port);
      log.info({ origin: originOf(webhooks) }, 'listening for webhooks');
    });
    server.on('error', (error) => {
      log.warn({ err: error }, 'cannot listen for webhooks');
      if (!server.listening && this.#wanted?.server === server) alarms.set(ALARM, Date.now() + RETRY_MS, listen);
    });
    server.once('error', (error) => {
      const [why, key] = [plain(messageOf(error)), code('webhooks.port')];
      tellOwner(
        t(
          `⚠️ Webhooks cannot be received: ${why}. Free the port, or change ${key}.`,
          `⚠️ 无法接收 Webhook：${why}。请释放端口，或修改 ${key}。`,
        ),
      );
    });
    listen();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = await this.#take(request).catch((error: unknown): Answer => {
      this.deps.log.warn({ err: error }, 'a webhook call was not stored');
      return 'broken';
    });
    const [status, text] = ANSWERS[answer];
    // Closing spares reading the rest of a refused body.
    response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${text}\n`);
  }

  async #take(request: IncomingMessage): Promise<Answer> {
    const { db, config, scheduler } = this.deps;
    if (!this.#calledBy(request)) return 'unknown';
    if (request.method !== 'POST') return 'method';
    const body = await bodyOf(request, config().webhooks.maxBodyKb * 1024);
    if (body === undefined) return 'large';
    // It may have been paused or deleted while the body came in.
    const automation = this.#calledBy(request);
    const answer = automation ? scheduler.deliver(automation, body) : 'unknown';
    await db.durable();
    return answer;
  }

  #calledBy({ url = '', headers }: IncomingMessage): Automation | undefined {
    const [, id = ''] = /^\/hooks\/(\w+)\/?(?:\?|$)/.exec(url) ?? [];
    const [, token = ''] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    const automation = this.deps.automations.byCode(id);
    return automation?.tokenHash && tokenFits(token, automation.tokenHash) ? automation : undefined;
  }
}

/** Nothing, as soon as it is known to be over `most` bytes. */
async function bodyOf(request: IncomingMessage, most: number): Promise<string | undefined> {
  if (Number(request.headers['content-length']) > most) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > most) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
