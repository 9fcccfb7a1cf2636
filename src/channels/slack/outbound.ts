// Sends one part as one message. Splitting, ordering and retries are the core's.
import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import {
  type Address,
  type Carrier,
  type ChannelHost,
  type FilePart,
  HINT_DEADLINE_MS,
  type Limits,
  type Reactions,
  type Receipt,
  SendError,
  type TextPart,
} from '../contract.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';
import { respelled } from './commands.ts';
import { ignoring } from './errors.ts';
import { fieldsOf, MAX_BYTES, measure } from './message.ts';
import { messageIdOf, partsOf, timeOf, ts } from './payloads.ts';
import { Streams } from './streams.ts';

/** A workspace allows about 50 edits a minute. */
const LIMITS: Limits = { length: MAX_BYTES, fileBytes: 50 * 1024 * 1024, buttons: true, progressGapMs: 2500 };
const WITH_STREAMS: Limits = { ...LIMITS, draftGapMs: 1000 };
/** A preview would make Slack fetch an address that the model wrote, with whatever it put there. */
const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false };

const posted = z.object({ channel: z.string(), ts });
const uploadPlace = z.object({ upload_url: z.string(), file_id: z.string() });

export function createCarrier(api: Api, chats: Chats, host: Pick<ChannelHost, 'state' | 'isCommand'>): Carrier {
  const streams = new Streams(api, chats, host.state);
  const edit = async (messageId: string, part: TextPart): Promise<void> => {
    await api.call('chat.update', { ...partsOf(messageId), ...fieldsOf(part, host.isCommand) }, z.unknown());
  };
  return {
    limits: (address) => (streams.worksAt(address) ? WITH_STREAMS : LIMITS),
    measure,
    respellCommands: (markdown) => respelled(markdown, host.isCommand),
    drafts: streams,
    reactions: createReactions(api),
    async send(address, part) {
      const channel = await chats.conversationAt(address);
      if (part.kind === 'file') return upload(api, channel, address, part);
      const streamed = await streams.completeWith(address, part, (messageId) => edit(messageId, part));
      if (streamed) return { messageId: streamed, moment: { time: api.now() } };
      const fields = { channel, thread_ts: address.thread, ...fieldsOf(part, host.isCommand), ...NO_PREVIEWS };
      const message = await api.call('chat.postMessage', fields, posted);
      return { messageId: messageIdOf(message.channel, message.ts), moment: { time: timeOf(message.ts) } };
    },
    edit: (_address, messageId, part) => edit(messageId, part),
    async remove(_address, messageId) {
      await api.call('chat.delete', partsOf(messageId), z.unknown()).catch(ignoring('message_not_found'));
    },
  };
}

/** A bot cannot show that it is typing. */
function createReactions(api: Api): Reactions {
  const react = async (method: string, messageId: string): Promise<string> => {
    const { channel, ts: timestamp } = partsOf(messageId);
    // A slash command leaves no message to react to.
    if (channel === 'command') return '';
    await api
      .call(method, { channel, timestamp, name: 'eyes' }, z.unknown(), { deadlineMs: HINT_DEADLINE_MS })
      .catch(ignoring('already_reacted', 'no_reaction'));
    return messageId;
  };
  return {
    add: (_address, eventId) => react('reactions.add', eventId),
    remove: async (_address, messageId) => void (await react('reactions.remove', messageId)),
  };
}

/** Slack does not say which message shows the file, so the receipt names the file. */
async function upload(api: Api, channel_id: string, { thread }: Address, { name, data }: FilePart): Promise<Receipt> {
  if (data.length === 0) {
    const why = t(`${name} is empty, and Slack takes no empty file.`, `${name} 是空文件，Slack 无法发送。`);
    throw new SendError('permanent', why);
  }
  const place = await api.call('files.getUploadURLExternal', { filename: name, length: data.length }, uploadPlace);
  await api.upload(place.upload_url, data);
  const files = [{ id: place.file_id, title: name }];
  await api.call('files.completeUploadExternal', { files, channel_id, thread_ts: thread }, z.unknown());
  return { messageId: place.file_id, moment: { time: api.now() } };
}
