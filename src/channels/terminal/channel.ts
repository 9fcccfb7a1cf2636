// The gateway's half of `nodgate chat`. It loads on every start, so all drawing is left to the client.
import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { code } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { errorCode } from '../../system/paths.ts';
import { type Peer, serveSocket } from '../../system/socket.ts';
import {
  type Address,
  type Channel,
  type ChannelHost,
  type FilePart,
  type Limits,
  type Moment,
  type Part,
  type Receipt,
  SendError,
  type TextPart,
} from '../contract.ts';
import {
  downloadsPath,
  type FromClient,
  type FromGateway,
  fromClient,
  MAX_MESSAGE_LENGTH,
  SOCKET,
} from './protocol.ts';

type Client = Peer<FromClient, FromGateway>;

const ADDRESS: Address = { channel: 'terminal', chat: 'local' };

function nobodyThere(): SendError {
  return new SendError('hold', t('No terminal is open. Run nodgate chat.', '没有打开的终端，请运行 nodgate chat。'));
}

/** The folder is named for the content, so a retry leaves one copy, and two files with the same name do not collide. */
async function saved(home: string, { name, data }: FilePart): Promise<string> {
  const folder = join(downloadsPath(home), hash('sha256', data).slice(0, 12));
  const path = join(folder, basename(name).replace(/^\.*$/, 'file'));
  await mkdir(folder, { recursive: true });
  await writeFile(path, data, { flag: 'wx' }).catch((error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
  });
  return path;
}

class Terminal implements Channel {
  readonly #clients = new Set<Client>();
  readonly #unshown = new Map<
    string,
    { message: FromGateway; resolve(receipt: Receipt): void; reject(error: Error): void }
  >();

  constructor(private readonly host: ChannelHost) {}

  async run(signal: AbortSignal): Promise<void> {
    const server = await serveSocket(this.host.home, SOCKET, fromClient, (client: Client) => void this.#serve(client));
    this.host.report({ state: 'up' });
    if (!signal.aborted) await once(signal, 'abort');
    server.close();
    for (const client of this.#clients) this.#drop(client);
  }

  limits(): Limits {
    return { length: MAX_MESSAGE_LENGTH, fileBytes: 256 * 1024 * 1024, buttons: false, progressGapMs: 100 };
  }

  measure(markdown: string): number {
    return markdown.length;
  }

  async send(_: Address, part: Part): Promise<Receipt> {
    const markdown = part.kind === 'text' ? part.markdown : `📎 ${code(await saved(this.host.home, part))}`;
    if (this.#clients.size === 0) throw nobodyThere();
    const id = randomUUID();
    const message: FromGateway = { type: 'show', id, markdown, progress: part.kind === 'text' && !!part.progress };
    return new Promise((resolve, reject) => {
      this.#unshown.set(id, { message, resolve, reject });
      this.#broadcast(message);
    });
  }

  async edit(_: Address, id: string, part: TextPart): Promise<void> {
    this.#broadcast({ type: 'edit', id, markdown: part.markdown, progress: !!part.progress });
  }

  async remove(_: Address, id: string): Promise<void> {
    this.#broadcast({ type: 'remove', id });
  }

  async typing(): Promise<void> {
    this.#broadcast({ type: 'typing' });
  }

  #broadcast(message: FromGateway, except?: Client): void {
    for (const client of this.#clients) if (client !== except) client.send(message);
  }

  async #serve(client: Client): Promise<void> {
    this.#clients.add(client);
    // A suspended terminal shows nothing, and must not hold up a new one.
    for (const { message } of this.#unshown.values()) client.send(message);
    try {
      this.host.release(ADDRESS);
      for await (const message of client.messages) {
        if (message.type === 'shown') await this.#shown(message.id);
        else await this.#receive(client, message.text, message.language);
      }
    } catch (error) {
      this.host.log.error({ err: error }, 'Could not take a message from the terminal');
    }
    this.#drop(client);
  }

  async #shown(id: string): Promise<void> {
    this.#unshown.get(id)?.resolve({ messageId: id, moment: this.#nextMoment() });
    this.#unshown.delete(id);
    // The answer to a card may be the very next line: let the core note the receipt first.
    await setImmediate();
  }

  #receive(client: Client, text: string, language: string): Promise<void> {
    this.#broadcast({ type: 'said', text }, client);
    const sender = { id: 'local', name: 'Terminal', language };
    const origin = { id: randomUUID(), address: ADDRESS, direct: true, addressed: true, sender };
    return this.host.receive([{ kind: 'message', ...origin, text, attachments: [], moment: this.#nextMoment() }]);
  }

  #drop(client: Client): void {
    client.close();
    this.#clients.delete(client);
    if (this.#clients.size > 0) return;
    for (const { reject } of this.#unshown.values()) reject(nobodyThere());
    this.#unshown.clear();
  }

  /** A client reports what it shows and what is typed on one line, in order. The count outlives a clock set back. */
  #nextMoment(): Moment {
    const time = Date.now();
    const order = Math.max(time, Number(this.host.state.get('order') ?? 0) + 1);
    this.host.state.set('order', String(order));
    return { order, time };
  }
}

export function createTerminal(host: ChannelHost): Channel {
  return new Terminal(host);
}
