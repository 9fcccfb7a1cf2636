// A reply that is shown in a private chat as a draft, with a Stop button. The next message takes a draft's place.
import { hash } from 'node:crypto';
import { type Address, type Drafts, HINT_DEADLINE_MS } from '../contract.ts';
import type { Api } from './api.ts';
import { type Chats, isGroup, keyOf } from './chats.ts';
import { Refusal } from './errors.ts';
import { toHtml } from './render.ts';

/** A draft fades 30 seconds after its last frame. */
const REFRESH_AFTER_MS = 20_000;

interface Frame {
  params: object;
  sentAt: number;
  /** Settles when its request has ended. */
  ended: Promise<unknown>;
}

export class TelegramDrafts implements Drafts {
  readonly #shown = new Map<string, Frame>();
  /** The chats in which the server takes no drafts, as when it is an older one. They get edited messages instead. */
  readonly #refused = new Set<string>();

  constructor(
    private readonly api: Api,
    private readonly chats: Chats,
  ) {}

  worksIn(address: Address): boolean {
    return !isGroup(address) && !this.#refused.has(address.chat);
  }

  async show(address: Address, id: string, markdown: string): Promise<void> {
    if (!this.worksIn(address)) return;
    // Any number but 0, and the same for every frame.
    const draft_id = Number.parseInt(hash('sha256', id).slice(0, 7), 16) + 1;
    const text = toHtml(markdown).toWellFormed();
    await this.#send(address, { ...this.chats.target(address), draft_id, text, parse_mode: 'HTML', can_stop: true });
  }

  /** Call it before a send too: a frame that arrived after the message would bring the draft back. */
  async end(address: Address): Promise<void> {
    const frame = this.#shown.get(keyOf(address));
    this.#shown.delete(keyOf(address));
    await frame?.ended;
  }

  /** Keeps a draft from fading while the model writes something else, such as a long call. */
  async refresh(address: Address): Promise<void> {
    const frame = this.#shown.get(keyOf(address));
    if (frame && Date.now() - frame.sentAt >= REFRESH_AFTER_MS) await this.#send(address, frame.params);
  }

  async #send(address: Address, params: object): Promise<void> {
    const sent = this.api.call('sendMessageDraft', params, { deadlineMs: HINT_DEADLINE_MS });
    const ended = Promise.allSettled([sent, this.#shown.get(keyOf(address))?.ended]).then(() => {});
    this.#shown.set(keyOf(address), { params, sentAt: Date.now(), ended });
    await sent.catch((error: unknown) => {
      if (error instanceof Refusal && ['permanent', 'sign-in'].includes(error.failure)) this.#refused.add(address.chat);
      throw error;
    });
  }
}
