// A reply that is streamed in a private chat. A stream uses one of the few replies and cannot be taken back, so it
// begins only for a long text, shows only what will not change, and is completed by the reply itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import {
  type Address,
  type ChannelHost,
  type Drafts,
  HINT_DEADLINE_MS,
  type Receipt,
  SendError,
  type TextPart,
} from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';
import { settledPart } from '../markdown/settled.ts';
import type { Api } from './api.ts';
import { causeOf } from './errors.ts';
import { toMarkdown } from './render.ts';
import type { SendQuota } from './send-quota.ts';

/** What the model says before a call is usually shorter, and is not worth a reply. */
const MIN_LENGTH = 120;
/** In case it is not the answer: for the full text of a long command, and its card. Answering that brings new replies. */
const RESERVED_REPLIES = 2;
/** A long reply is split somewhere before the limit, and its first part must still hold all that was streamed. */
const USABLE_SHARE_OF_LENGTH = 0.6;
const MIN_GAP_MS = 500;
const MAX_CHATS = 20;
const STATE = { running: 1, finished: 10 };

const streamSchema = z.object({
  draftId: z.string(),
  reply: z.object({ msg_id: z.string(), msg_seq: z.number() }),
  /** QQ's id, from the first frame until the last. */
  id: z.string().optional(),
  index: z.number(),
  content: z.string(),
  sentAt: z.number(),
  /** The send that completed it, so that a retry of that send does not repeat the text. */
  completedBy: z.string().optional(),
});
type Stream = z.output<typeof streamSchema>;

const frameAnswer = z.object({ id: z.string().optional() }).catch({});

export class Streams implements Drafts {
  readonly #streams: StoredMap<Stream>;

  constructor(
    private readonly api: Api,
    private readonly config: QqConfig,
    state: ChannelHost['state'],
    private readonly quotaOf: (chat: string) => SendQuota,
  ) {
    this.#streams = new StoredMap(state, `streams:${config.appId}`, streamSchema, MAX_CHATS);
  }

  worksIn(chat: string): boolean {
    const quota = this.quotaOf(chat);
    return this.config.streaming && !quota.isGroup && !quota.isRefused('markdown') && !quota.isRefused('streams');
  }

  async show(address: Address, draftId: string, markdown: string): Promise<void> {
    const { chat } = address;
    const content = toMarkdown(settledPart(markdown));
    if (content.length > this.config.messageLength * USABLE_SHARE_OF_LENGTH) return;
    const stream = this.#streams.get(chat);
    if (stream?.draftId === draftId) {
      const adds = content.length > stream.content.length && content.startsWith(stream.content);
      if (stream.id && adds) await this.#write(chat, stream, content, STATE.running);
      return;
    }
    if (stream) await this.end(address, stream.draftId);
    if (content.length >= MIN_LENGTH) await this.#begin(chat, draftId, content);
  }

  async end({ chat }: Address, draftId: string): Promise<void> {
    if (this.#streams.get(chat)?.draftId !== draftId) return;
    await this.#cutShort(chat);
    this.#streams.delete(chat);
  }

  /** Resolves to a receipt if the chat's stream now shows all of `part`'s text. It never rejects. */
  async completeWith(chat: string, part: TextPart, key: string): Promise<Receipt | undefined> {
    const stream = this.#streams.get(chat);
    if (!stream) return undefined;
    // QQ's clock is known to the second. An answer must never seem to follow a message that it preceded.
    const receipt = (): Receipt => ({ messageId: key, moment: { time: this.api.now() + 1000 } });
    if (stream.completedBy === key) return receipt();
    const content = toMarkdown(part.markdown);
    if (!stream.id || part.unformatted || !content.startsWith(stream.content)) {
      // A card can wait for a long time.
      if (part.buttons) await this.#cutShort(chat);
      return undefined;
    }
    return (await this.#finish(chat, stream, content, key)) ? receipt() : undefined;
  }

  async #begin(chat: string, draftId: string, content: string): Promise<void> {
    const quota = this.quotaOf(chat);
    const reply = quota.takeReply(RESERVED_REPLIES);
    if (!reply) return;
    try {
      await this.#write(chat, { draftId, reply, index: 0, content: '', sentAt: 0 }, content, STATE.running);
    } catch (error) {
      // A refusal with a known cause, such as a link, is about this text and not about streams.
      const isFinal = error instanceof SendError && error.failure === 'permanent';
      if (isFinal && !causeOf(error)) quota.refuse('streams');
      if (isFinal) quota.returnReply(reply);
      throw error;
    }
  }

  async #cutShort(chat: string): Promise<void> {
    const stream = this.#streams.get(chat);
    if (stream?.id) await this.#finish(chat, stream, `${stream.content}\n\n…`);
  }

  /** It is over even if QQ does not confirm that, since no frame may follow the last. */
  async #finish(chat: string, stream: Stream, content: string, key?: string): Promise<boolean> {
    const done = await this.#write(chat, stream, content, STATE.finished).then(
      () => true,
      () => false,
    );
    this.#streams.set(chat, { ...stream, id: undefined, completedBy: done ? key : undefined });
    return done;
  }

  async #write(chat: string, stream: Stream, content: string, state: number): Promise<void> {
    const { reply, id, index, sentAt } = stream;
    await sleep(Math.min(MIN_GAP_MS, Math.max(0, sentAt + MIN_GAP_MS - Date.now())));
    // Stored first: a frame may arrive although its answer does not, and the next must then follow it.
    const next = { ...stream, index: index + 1, content, sentAt: Date.now() };
    this.#streams.set(chat, next);
    const frame = { input_mode: 'replace', input_state: state, index, content_type: 'markdown', content_raw: content };
    const answer = await this.api.call(`${this.quotaOf(chat).path}/stream_messages`, frameAnswer, {
      json: { ...frame, ...reply, stream_msg_id: id },
      deadlineMs: HINT_DEADLINE_MS,
    });
    this.#streams.set(chat, { ...next, id: id ?? answer.id, sentAt: Date.now() });
  }
}
