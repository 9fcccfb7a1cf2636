// The webhook listener, which is open only while there is a webhook to call. A 202 means that the call is on the disk.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Config } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import { type Text, t } from '../../i18n/text.ts';
import { hasBearerToken } from '../../system/guard.ts';
import { keepListening, type ListeningDependencies, REQUEST_TIMEOUTS } from '../../system/listening.ts';
import type { Automation, Automations } from './automations.ts';
import type { RunQueue } from './run-queue.ts';

const RESPONSES = {
  accepted: [202, 'Accepted.'],
  unknown: [401, 'Unknown webhook or wrong token. Send "Authorization: Bearer <token>".'],
  method: [405, 'Use POST.'],
  paused: [409, 'This automation is paused.'],
  large: [413, 'The body is larger than webhooks.maxBodyKb.'],
  full: [429, 'Too many calls are waiting. Try again later.'],
  broken: [500, 'The call could not be stored. Try again.'],
} as const;

type Outcome = keyof typeof RESPONSES;

interface Binding {
  origin: string;
  close?(): void;
}

interface Dependencies extends Pick<Core, 'db' | 'config'>, ListeningDependencies {
  automations: Automations;
  queue: RunQueue;
}

function originOf({ host, port }: Config['webhooks']): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function webhookUrl(config: Config, automationCode: string): string {
  return `${originOf(config.webhooks)}/hooks/${automationCode}`;
}

function failureText(why: string): Text {
  return t(
    `⚠️ Webhooks cannot be received: ${why}. Free the port, or change \`webhooks.port\`.`,
    `⚠️ 无法接收 Webhook：${why}。请释放端口，或修改 \`webhooks.port\`。`,
  );
}

export class WebhookListener {
  #binding: Binding | undefined;

  constructor(private readonly deps: Dependencies) {}

  /** Opens, moves or closes it, to match the config and the stored automations. */
  sync(): void {
    const { webhooks } = this.deps.config();
    const origin = this.deps.automations.hasWebhook() ? originOf(webhooks) : undefined;
    if (origin === this.#binding?.origin) return;
    this.close();
    if (!origin) return;
    const binding: Binding = { origin };
    this.#binding = binding;
    void import('node:http').then(({ createServer }) => {
      if (this.#binding !== binding) return;
      const server = createServer(REQUEST_TIMEOUTS, (request, response) => void this.#serve(request, response));
      binding.close = keepListening(server, { ...webhooks, name: 'webhooks', failureText }, this.deps);
    });
  }

  close(): void {
    this.#binding?.close?.();
    this.#binding = undefined;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const outcome = await this.#accept(request).catch((error: unknown): Outcome => {
      this.deps.log.warn({ err: error }, 'a webhook call was not stored');
      return 'broken';
    });
    const [status, text] = RESPONSES[outcome];
    // Closing the connection avoids reading the rest of a refused body.
    response.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(`${text}\n`);
  }

  async #accept(request: IncomingMessage): Promise<Outcome> {
    const { db, config, queue } = this.deps;
    if (!this.#authenticate(request)) return 'unknown';
    if (request.method !== 'POST') return 'method';
    const body = await readBody(request, config().webhooks.maxBodyKb * 1024);
    if (body === undefined) return 'large';
    // It may have been paused or deleted while the body came in.
    const automation = this.#authenticate(request);
    const outcome = automation ? queue.deliver(automation, body) : 'unknown';
    await db.durable();
    return outcome;
  }

  #authenticate({ url = '', headers }: IncomingMessage): Automation | undefined {
    const [, id = ''] = /^\/hooks\/(\w+)\/?(?:\?|$)/.exec(url) ?? [];
    const automation = this.deps.automations.byCode(id);
    return automation?.tokenHash && hasBearerToken(headers, automation.tokenHash) ? automation : undefined;
  }
}

/** Returns undefined as soon as the body is known to be over `maxBytes`. */
async function readBody(request: IncomingMessage, maxBytes: number): Promise<string | undefined> {
  if (Number(request.headers['content-length']) > maxBytes) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
