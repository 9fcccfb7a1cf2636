// Progress is a stream in reply to the chat's latest message. It cannot be deleted, so the next message takes its place.
import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { z } from 'zod';
import { messageOf } from '../../i18n/problem.ts';
import type { ChannelHost } from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';
import type { Connection } from './connection.ts';
import { isFinal } from './errors.ts';
import type { Pushes } from './pushes.ts';

/** Both count from the message that is answered. WeCom lets a stream expire after six minutes, or by another account ten. */
const OPEN_WITHIN_MS = 240_000;
const FINISH_AFTER_MS = 270_000;
/** For how long after that a WeCom that is busy or out of reach is asked again. */
const GRACE_MS = 90_000;
const SWEEP_EVERY_MS = 10_000;
const MAX_OPEN = 20;
const WAITING = '<think></think>';

const streamSchema = z.object({
  requestId: z.string(),
  id: z.string(),
  /** The progress message that it shows. */
  messageId: z.string(),
  content: z.string(),
  finishAt: z.number(),
});
type Stream = z.output<typeof streamSchema>;

export class Streams {
  /** By chat, the message that a stream could answer. Each is used once. */
  readonly #unanswered = new Map<string, { requestId: string; at: number }>();
  readonly #open: StoredMap<Stream>;
  readonly #log: Logger;

  constructor(
    private readonly connection: Connection,
    private readonly pushes: Pushes,
    { state, log }: Pick<ChannelHost, 'state' | 'log'>,
  ) {
    this.#open = new StoredMap(state, 'streams', streamSchema, MAX_OPEN);
    this.#log = log;
  }

  noteMessage(chat: string, requestId: string): void {
    this.#unanswered.set(chat, { requestId, at: Date.now() });
  }

  /** No stream begins in this chat until somebody writes again. */
  forgetMessage(chat: string): void {
    this.#unanswered.delete(chat);
  }

  canShow(chat: string): boolean {
    return this.#open.get(chat) !== undefined || this.#unanswered.has(chat);
  }

  /** WeCom has no typing call. A stream that holds only an empty thought shows that the bot is at work. */
  async showWaiting(chat: string): Promise<void> {
    if (!this.#open.has(chat)) await this.begin(chat, '', WAITING);
  }

  /** Shows nothing if there is no message left to answer: a preview that was pushed would stay for ever. */
  async begin(chat: string, messageId: string, content: string): Promise<void> {
    const stream = this.#open.get(chat) ?? this.#fresh(chat);
    if (!stream) return;
    // Stored first, so that a stream cut off by a crash is still finished.
    this.#open.set(chat, { ...stream, messageId, content });
    await this.update(chat, messageId, content);
  }

  async update(chat: string, messageId: string, content: string): Promise<void> {
    const stream = this.#open.get(chat);
    if (stream?.messageId !== messageId) return;
    this.#open.set(chat, { ...stream, content });
    if (!(await this.#write(chat, stream, content, false))) this.#open.delete(chat);
  }

  /** Resolves to whether there was a stream, and it now shows `content`. */
  async finishWith(chat: string, content: string): Promise<boolean> {
    const stream = this.#open.get(chat);
    if (!stream) return false;
    // Taken at once, so that the sweep and a message cannot both finish it.
    this.#open.delete(chat);
    try {
      return await this.#write(chat, stream, content, true);
    } catch (error) {
      if (!this.#open.get(chat)) this.#open.set(chat, stream);
      throw error;
    }
  }

  /** Ends a stream that no later message has replaced. */
  async abandon(chat: string, messageId: string): Promise<void> {
    const stream = this.#open.get(chat);
    if (stream?.messageId === messageId) await this.finishWith(chat, `${stream.content}\n\n…`);
  }

  /** Finishes the streams whose time is up, until the function that it returns is called. */
  sweep(): () => void {
    const timer = setInterval(() => {
      const now = Date.now();
      for (const [chat, { at }] of this.#unanswered) if (now - at > OPEN_WITHIN_MS) this.forgetMessage(chat);
      for (const [chat, { messageId }] of this.#open.entries().filter(([, { finishAt }]) => finishAt <= now)) {
        this.abandon(chat, messageId).catch((error) => this.#log.debug(`a stream is still open: ${messageOf(error)}`));
      }
    }, SWEEP_EVERY_MS);
    return () => clearInterval(timer);
  }

  #fresh(chat: string): Omit<Stream, 'messageId' | 'content'> | undefined {
    const message = this.#unanswered.get(chat);
    this.forgetMessage(chat);
    return message && { requestId: message.requestId, id: randomUUID(), finishAt: message.at + FINISH_AFTER_MS };
  }

  /** Resolves to false if WeCom accepts no more updates to this stream. */
  async #write(chat: string, { requestId, id, finishAt }: Stream, content: string, finish: boolean): Promise<boolean> {
    try {
      await this.connection.request(
        'aibot_respond_msg',
        { msgtype: 'stream', stream: { id, content, finish } },
        requestId,
      );
      this.pushes.count(chat);
      return true;
    } catch (error) {
      const isOver = isFinal(error) || Date.now() > finishAt + GRACE_MS;
      if (!isOver) throw error;
      this.#log.warn(`a stream was given up: ${messageOf(error)}`);
      return false;
    }
  }
}
