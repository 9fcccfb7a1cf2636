// One long connection, from asking for its address to its end. Nothing is acknowledged before it is stored.
import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost } from '../contract.ts';
import { type Link, openLink } from '../kit/link.ts';
import { type Api, linkSettings } from './api.ts';
import { ackFrame, type Frame, FrameAssembler, pingFrame, readFrame } from './frame.ts';
import type { Inbound } from './inbound.ts';
import { envelope, messageEvent, pressEvent, recallEvent } from './payloads.ts';
import type { Presses } from './presses.ts';

const RECOUNT_MS = 3_600_000;
const RECOUNT_WHILE_SHARED_PINGS = 5;
const SHARED = t(
  'Another program is connected as this Feishu app, and takes some of its messages. Stop it, or give each its own app.',
  '另一个程序也连接着这个飞书应用，会分走部分消息。请停止它，或为各自创建单独的应用。',
);

const botInfo = z.object({ bot: z.object({ open_id: z.string() }) });
const connections = z.object({ data: z.object({ online_instance_cnt: z.number() }) });

interface Dependencies {
  api: Api;
  host: Pick<ChannelHost, 'report' | 'log'>;
  inbound: Inbound;
  presses: Presses;
}

export async function connect(deps: Dependencies, signal: AbortSignal, up: () => void): Promise<void> {
  const { api } = deps;
  const { bot } = await api.call('bot/v3/info', botInfo, { signal });
  const { url, pingSeconds } = await api.endpoint(signal);
  const ping = pingFrame(Number(/[?&]service_id=(\d{1,9})/.exec(url)?.[1] ?? 0));
  const link = await openLink(api.route, url, { signal });
  up();
  await new Connection(deps, link, ping, bot.open_id).run(pingSeconds);
}

class Connection {
  readonly #assembler = new FrameAssembler();
  #pingSeconds = 0;
  #countAt = 0;
  #ended = false;

  constructor(
    private readonly deps: Dependencies,
    private readonly link: Link,
    private readonly ping: Buffer,
    private readonly botId: string,
  ) {}

  async run(pingSeconds: number): Promise<void> {
    this.#pingEvery(pingSeconds);
    this.link.trySend(this.ping);
    try {
      // Not awaited: every event has its own three seconds, which a slow one must not use up for the next.
      for await (const data of this.link.frames) {
        this.#take(data).catch((error: unknown) => this.deps.host.log.warn(`ignored a frame: ${messageOf(error)}`));
      }
    } finally {
      this.#ended = true;
    }
  }

  async #take(data: Buffer): Promise<void> {
    const frame = readFrame(data);
    const type = frame.headers.get('type');
    if (type === 'pong') {
      this.#pingEvery(linkSettings.safeParse(parseJson(frame.payload.toString())).data?.PingInterval);
      if (Date.now() >= this.#countAt) await this.#countConnections();
    } else if (type === 'event') {
      const payload = this.#assembler.add(frame);
      if (payload) await this.#takeEvent(frame, parseJson(payload.toString()));
    }
  }

  async #takeEvent(frame: Frame, payload: unknown): Promise<void> {
    const { inbound, presses, host } = this.deps;
    const began = Date.now();
    const ack = (code: 200 | 500, result?: object): boolean =>
      this.link.trySend(ackFrame(frame, Date.now() - began, code, result));
    try {
      const { header, event } = envelope.parse(payload);
      if (header.event_type === 'card.action.trigger') {
        const press = pressEvent.parse(event);
        const store = (): Promise<void> => inbound.storePress(press, header.event_id);
        return await presses.take(header.event_id, store, (result) => ack(200, result));
      }
      if (header.event_type === 'im.message.receive_v1')
        await inbound.storeMessage(messageEvent.parse(event), this.botId);
      if (header.event_type === 'im.message.recalled_v1')
        await inbound.storeRecall(recallEvent.parse(event).message_id);
      ack(200);
    } catch (error) {
      // A malformed event would be no better the next time.
      const malformed = error instanceof z.ZodError;
      host.log.warn({ err: error }, malformed ? 'ignored a malformed event' : 'an event could not be stored');
      ack(malformed ? 200 : 500);
    }
  }

  /** Feishu gives each event to one of an app's connections at random, and warns none of them. */
  async #countConnections(): Promise<void> {
    const { api, host } = this.deps;
    this.#countAt = Date.now() + RECOUNT_MS;
    const counted = await api.call('event/v1/connection', connections).catch((error: unknown) => {
      host.log.warn(`could not count the app's connections: ${messageOf(error)}`);
    });
    if (!counted || this.#ended) return;
    const shared = counted.data.online_instance_cnt > 1;
    if (shared) this.#countAt = Date.now() + RECOUNT_WHILE_SHARED_PINGS * this.#pingSeconds * 1000;
    host.report(shared ? { state: 'down', reason: SHARED } : { state: 'up' });
  }

  #pingEvery(seconds = this.#pingSeconds): void {
    if (seconds !== this.#pingSeconds) this.link.heartbeat(seconds * 1000, () => this.link.trySend(this.ping));
    this.#pingSeconds = seconds;
  }
}
