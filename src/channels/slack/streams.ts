// A reply that is streamed in a thread. A stream can only grow, so it shows only what will not change. The finished
// reply then replaces its text. If that fails, the reply is posted as usual and the stream is deleted.
import { z } from 'zod';
import {
  type Address,
  type ChannelHost,
  type Drafts,
  HINT_DEADLINE_MS,
  SendError,
  type TextPart,
} from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';
import { settledPart } from '../markdown/settled.ts';
import type { Api } from './api.ts';
import { type Chats, isPrivate } from './chats.ts';
import { ignoring, isRefusal } from './errors.ts';
import { toStreamText } from './markup.ts';
import { messageIdOf, ts } from './payloads.ts';
import { hasLink, toBlocks } from './render.ts';

const MAX_LENGTH = 6000;
const MAX_STREAMS = 20;
const SOON = { deadlineMs: HINT_DEADLINE_MS };
const ALREADY_OVER = ['message_not_in_streaming_state', 'stopped_by_user', 'message_not_found'];

const streamSchema = z.object({
  draftId: z.string(),
  message: z.object({ channel: z.string(), ts }),
  text: z.string(),
  /** Nothing more may be added. */
  stalled: z.boolean().optional(),
});
type Stream = z.output<typeof streamSchema>;

const keyOf = ({ chat, thread }: Address): string => `${chat}:${thread}`;

export class Streams implements Drafts {
  readonly #streams: StoredMap<Stream>;
  /** Not stored, so that a restart tries again. */
  #areRefused = false;

  constructor(
    private readonly api: Api,
    private readonly chats: Chats,
    state: ChannelHost['state'],
  ) {
    this.#streams = new StoredMap(state, 'streams', streamSchema, MAX_STREAMS);
  }

  worksAt(address: Address): boolean {
    return !this.#areRefused && !!address.thread && (isPrivate(address) || this.chats.speakersAt(address).length > 0);
  }

  async show(address: Address, draftId: string, markdown: string): Promise<void> {
    const text = toStreamText(settledPart(markdown));
    if (!text.trim() || text.length > MAX_LENGTH) return;
    const stream = this.#streams.get(keyOf(address));
    if (stream?.draftId !== draftId) {
      if (stream) await this.end(address, stream.draftId);
      return this.#areRefused ? undefined : this.#start(address, draftId, text);
    }
    if (stream.stalled || text.length <= stream.text.length || !text.startsWith(stream.text)) return;
    try {
      const markdown_text = text.slice(stream.text.length);
      await this.api.call('chat.appendStream', { ...stream.message, markdown_text }, z.unknown(), SOON);
      this.#streams.set(keyOf(address), { ...stream, text });
    } catch (error) {
      // Text that may have arrived would show twice if it were sent again.
      const mayRepeat = error instanceof SendError && error.failure === 'retry' && !error.mayHaveArrived;
      if (!mayRepeat) this.#streams.set(keyOf(address), { ...stream, stalled: true });
      throw error;
    }
  }

  async end(address: Address, draftId: string): Promise<void> {
    const stream = this.#streams.get(keyOf(address));
    if (stream?.draftId !== draftId) return;
    await this.#stop(stream).catch(() => {});
    await this.api.call('chat.delete', stream.message, z.unknown(), SOON).catch(ignoring('message_not_found'));
    this.#streams.delete(keyOf(address));
  }

  /** Resolves to the stream's message if `part` is its reply, and `edit` has put it there. It never rejects. */
  async completeWith(
    address: Address,
    part: TextPart,
    edit: (messageId: string) => Promise<void>,
  ): Promise<string | undefined> {
    const stream = this.#streams.get(keyOf(address));
    // A card must be newer than any earlier "yes", and only a new message can turn link previews off.
    if (!stream || part.progress || part.buttons || hasLink(toBlocks(part.markdown))) return undefined;
    if (!toStreamText(part.markdown).startsWith(stream.text)) return undefined;
    const messageId = messageIdOf(stream.message.channel, stream.message.ts);
    try {
      await this.#stop(stream);
      await edit(messageId);
    } catch {
      return undefined;
    }
    this.#streams.delete(keyOf(address));
    return messageId;
  }

  async #start(address: Address, draftId: string, text: string): Promise<void> {
    const channel = await this.chats.conversationAt(address);
    const recipient = !isPrivate(address) && {
      recipient_user_id: this.chats.speakersAt(address).at(-1),
      recipient_team_id: this.api.self?.teamId,
    };
    try {
      const fields = { channel, thread_ts: address.thread, markdown_text: text, ...recipient };
      const started = await this.api.call('chat.startStream', fields, z.object({ ts }), SOON);
      this.#streams.set(keyOf(address), { draftId, message: { channel, ts: started.ts }, text });
    } catch (error) {
      const isFinal = error instanceof SendError && (error.failure === 'permanent' || error.mayHaveArrived);
      // After a start that may have arrived, another would leave a second copy behind.
      if (isFinal && !isRefusal(error, 'channel_not_found', 'is_archived')) this.#areRefused = true;
      throw error;
    }
  }

  async #stop({ message }: Stream): Promise<void> {
    await this.api.call('chat.stopStream', message, z.unknown(), SOON).catch(ignoring(...ALREADY_OVER));
  }
}
