// The console as a channel. This much loads on every start: it listens, and hands each request on.
// The page reads what was sent to it from the outbox's own rows, so a send needs no open tab.
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { DEFAULT_CONSOLE_PORT } from '../../config/schema/channels/web.ts';
import { messageOf, Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import {
  type Address,
  type Attachment,
  type Channel,
  type ChannelHost,
  type InboundEvent,
  type InboundPress,
  type Limits,
  type Part,
  type PressResponse,
  type Receipt,
  SendError,
} from '../contract.ts';
import { beginRun, signInTexts } from './access.ts';
import { consoleAddressPath } from './paths.ts';
import { storedFile, storeFile } from './stored-files.ts';

const ACKNOWLEDGED_WITHIN_MS = 2000;

/**
 * Passes an event from the page to the gateway. Resolves once it is on the disk, to a press's toast if there is one.
 */
export type Submit = (event: InboundEvent) => Promise<string | undefined>;

/** What the gateway gives this channel, beside what every channel gets. */
export interface ConsoleHost {
  ports: Set<number>;
  /** Says where it now listens, before any request is served. */
  opened(address: string): void;
  serve(request: IncomingMessage, response: ServerResponse, submit: Submit): Promise<void>;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void>;
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

class Web implements Channel {
  readonly #presses = new Map<string, (toast: string | undefined) => void>();

  constructor(
    private readonly port: number | undefined,
    private readonly host: ChannelHost,
    private readonly consoleHost: ConsoleHost,
  ) {}

  async run(signal: AbortSignal): Promise<void> {
    const { host, consoleHost } = this;
    const server = createServer((request, response) =>
      consoleHost.serve(request, response, this.#submit).catch((error: unknown) => {
        host.log.error({ err: error }, 'a request to the console failed');
        if (!(error instanceof Problem) || response.headersSent) return void response.destroy();
        response
          .writeHead(503, { 'content-type': 'text/plain; charset=utf-8' })
          .end(`${error.text.en}\n${error.text.zh}`);
      }),
    );
    // Closing the server does not close these.
    const upgraded = new Set<Duplex>();
    server.on('upgrade', (request, socket, head) => {
      upgraded.add(socket);
      socket.on('close', () => upgraded.delete(socket)).on('error', () => socket.destroy());
      consoleHost.upgrade(request, socket, head).catch(() => socket.destroy());
    });
    // One that a crash left behind may be another program's by now.
    rmSync(consoleAddressPath(host.home), { force: true });
    beginRun(host.home);
    const port = await this.#listen(server);
    const address = `http://127.0.0.1:${port}/`;
    try {
      consoleHost.ports.add(port);
      // The token comes first, so that whoever finds the address can open it.
      consoleHost.opened(address);
      writeFileSync(consoleAddressPath(host.home), `${address}\n`, { mode: 0o600 });
      host.announce(...signInTexts(host.home, address));
      host.report({ state: 'up' });
      if (!signal.aborted) await once(signal, 'abort');
    } finally {
      server.close().closeAllConnections();
      for (const socket of upgraded) socket.destroy();
      consoleHost.ports.delete(port);
      rmSync(consoleAddressPath(host.home), { force: true });
    }
  }

  limits(): Limits {
    return { length: Number.MAX_SAFE_INTEGER, fileBytes: 256 * 1024 * 1024, buttons: true, progressGapMs: 1000 };
  }

  measure(markdown: string): number {
    return markdown.length;
  }

  /** A file's receipt is its ref, because the outbox deletes the bytes after the send. */
  async send(_: Address, part: Part, key: string): Promise<Receipt> {
    const messageId = part.kind === 'file' ? await storeFile(this.host.home, part.name, part.data) : key;
    return { messageId, moment: { time: Date.now() } };
  }

  async edit(): Promise<void> {}

  async remove(): Promise<void> {}

  async download({ ref }: Attachment): Promise<Buffer> {
    return readFile(storedFile(this.host.home, ref)?.path ?? '').catch(() => {
      throw new SendError('permanent', t('It is no longer here. Attach it again.', '文件已不存在，请重新添加。'));
    });
  }

  async acknowledge({ id }: InboundPress, { toast }: PressResponse): Promise<boolean> {
    this.#presses.get(id)?.(toast);
    return this.#presses.has(id);
  }

  readonly #submit: Submit = async (event) => {
    if (event.kind === 'message') return this.host.receive([event]).then(() => undefined);
    const acknowledged = new Promise<string | undefined>((resolve) => {
      this.#presses.set(event.id, resolve);
      setTimeout(() => resolve(undefined), ACKNOWLEDGED_WITHIN_MS).unref();
    });
    try {
      await this.host.receive([event]);
      return await acknowledged;
    } finally {
      this.#presses.delete(event.id);
    }
  };

  #listen(server: Server): Promise<number> {
    const { port } = this;
    return listen(server, port ?? DEFAULT_CONSOLE_PORT).catch((error: unknown) => {
      if (port === undefined) return listen(server, 0);
      throw new Problem(
        t(
          `Port ${port} cannot be used (${messageOf(error)}). Free it, or change channels.web.port.`,
          `无法使用端口 ${port}（${messageOf(error)}）。请释放该端口，或修改 channels.web.port。`,
        ),
      );
    });
  }
}

export function createWeb(port: number | undefined, host: ChannelHost, consoleHost: ConsoleHost): Channel {
  return new Web(port, host, consoleHost);
}
