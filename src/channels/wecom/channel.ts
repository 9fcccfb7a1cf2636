import type { WecomConfig } from '../../config/schema/channels/wecom.ts';
import type { Channel, ChannelHost, Part, TextPart } from '../contract.ts';
import { stayConnected } from '../kit/reconnect.ts';
import { Cards } from './cards.ts';
import { Connection } from './connection.ts';
import { fetchFile, MAX_FILE_BYTES, upload } from './files.ts';
import { Inbound } from './inbound.ts';
import { Pushes } from './pushes.ts';
import { render } from './render.ts';
import { Streams } from './streams.ts';

/** WeCom takes 20,480. The rest is for the fence around unformatted text, and the mark that ends a stream. */
const MAX_TEXT_BYTES = 20_000;
/** Updates may count against a chat's 30 messages a minute, so they leave a third of those free. */
const PROGRESS_GAP_MS = 3000;
/** An update that nobody can see still counts against the pace. */
const UNSEEN_PROGRESS_GAP_MS = 60_000;

export function createWecom(config: WecomConfig, host: ChannelHost): Channel {
  const connection = new Connection(config, host.log);
  const inbound = new Inbound(host.log);
  const pushes = new Pushes(connection);
  const streams = new Streams(connection, pushes, host);
  const cards = new Cards(connection, pushes, say, host);

  async function say(chat: string, part: TextPart): Promise<void> {
    const content = render(part);
    if (await streams.finishWith(chat, content)) return;
    await pushes.push(chat, { msgtype: 'markdown', markdown: { content } });
  }

  /** WeCom gives a message no id, so its key serves as one. */
  async function send(chat: string, part: Part, key: string): Promise<string> {
    if (part.kind === 'file') await pushes.push(chat, await upload(connection, part));
    else if (part.progress) await streams.begin(chat, key, render(part));
    else if (!part.buttons?.length) await say(chat, part);
    else {
      // A card can wait for longer than a stream can last.
      streams.forgetMessage(chat);
      return cards.send(chat, part, key);
    }
    return key;
  }

  async function callback(body: unknown, requestId: string): Promise<void> {
    const event = inbound.eventOf(body, requestId);
    if (!event) return;
    if (event.kind === 'press') cards.pressed(event);
    else streams.noteMessage(event.address.chat, requestId);
    await host.receive([event]);
  }

  return {
    limits: ({ chat }) => ({
      length: MAX_TEXT_BYTES,
      fileBytes: MAX_FILE_BYTES,
      buttons: true,
      printCommands: true,
      pace: pushes.pace(chat),
      progressGapMs: streams.canShow(chat) ? PROGRESS_GAP_MS : UNSEEN_PROGRESS_GAP_MS,
    }),
    measure: (markdown) => Buffer.byteLength(render({ markdown })),
    // The time is read once the acknowledgement is here, so it is never earlier than the message.
    send: async ({ chat }, part, key) => ({ messageId: await send(chat, part, key), moment: { time: Date.now() } }),
    edit: ({ chat }, id, part) =>
      part.progress ? streams.update(chat, id, render(part)) : cards.revise(chat, id, part),
    remove: ({ chat }, id) => streams.abandon(chat, id),
    typing: ({ chat }) => streams.showWaiting(chat),
    acknowledge: (press, response) => cards.answer(press, response),
    download: ({ ref }, signal) => fetchFile(config, ref, signal),
    run: (signal) =>
      stayConnected(host, signal, (subscribed) => connection.connect({ subscribed, callback }, signal)).finally(
        streams.sweep(),
      ),
  };
}
