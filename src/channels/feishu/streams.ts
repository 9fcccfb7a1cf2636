// A reply that is streamed into a CardKit card. The reply completes the card if it needs only text. Otherwise it is sent
// as usual, and the card is recalled.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  type Address,
  type ChannelHost,
  type Drafts,
  HINT_DEADLINE_MS,
  type Receipt,
  type TextPart,
} from '../contract.ts';
import { StoredMap } from '../kit/stored-map.ts';
import type { Api } from './api.ts';
import { asOneElement, summaryOf } from './card.ts';
import { Refusal } from './errors.ts';
import { recentIds } from './recent-ids.ts';

const ELEMENT = 'reply';
const MAX_OPEN = 20;
/** A text that begins with this many of a draft's characters is the reply that the draft showed. */
const OPENING_LENGTH = 40;

const streamSchema = z.object({
  draftId: z.string(),
  opening: z.string(),
  cardId: z.string(),
  receipt: z.object({ messageId: z.string(), moment: z.object({ time: z.number() }) }),
  sequence: z.number(),
  /** The send that completed it. It is then the reply, and stays. */
  completedBy: z.string().optional(),
});
type Stream = z.output<typeof streamSchema>;

const created = z.object({ data: z.object({ card_id: z.string() }) });

const keyOf = ({ chat, thread = '' }: Address): string => `${chat} ${thread}`;

interface Messages {
  post(address: Address, content: object): Promise<Receipt>;
  recall(messageId: string): Promise<void>;
}

export class Streams implements Drafts {
  /** False once Feishu has refused to make a card, as without the permission. A restart tries again. */
  works = true;
  readonly #streams: StoredMap<Stream>;
  /** The latest drafts whose card was asked for. Each gets one try, since a second could leave two cards. */
  readonly #begun = recentIds(new Map(), 'begun');

  constructor(
    private readonly api: Api,
    private readonly host: Pick<ChannelHost, 'state' | 'log'>,
    private readonly messages: Messages,
  ) {
    this.#streams = new StoredMap(host.state, 'streams', streamSchema, MAX_OPEN);
  }

  async show(address: Address, draftId: string, markdown: string): Promise<void> {
    const content = asOneElement(markdown);
    if (!content) return;
    const earlier = this.#streams.get(keyOf(address));
    if (earlier && earlier.draftId !== draftId) await this.end(address, earlier.draftId);
    const stream = earlier?.draftId === draftId ? earlier : undefined;
    const opening = markdown.slice(0, OPENING_LENGTH);
    if (!stream) await this.#begin(address, draftId, opening, content);
    else if (!stream.completedBy) await this.#write(address, Object.assign(stream, { opening }), content);
  }

  async end(address: Address, draftId: string): Promise<void> {
    const stream = this.#streams.get(keyOf(address));
    if (stream?.draftId !== draftId) return;
    this.#streams.delete(keyOf(address));
    if (!stream.completedBy) await this.messages.recall(stream.receipt.messageId);
  }

  /** Resolves to a receipt if the chat's card now shows all of `part`. It never rejects. */
  async completeWith(address: Address, part: TextPart, key: string): Promise<Receipt | undefined> {
    const { markdown, buttons, unformatted, progress } = part;
    const stream = this.#streams.get(keyOf(address));
    if (!stream || stream.completedBy) return stream?.completedBy === key ? stream.receipt : undefined;
    const isReply = !buttons && !unformatted && !progress && markdown.startsWith(stream.opening);
    const content = isReply && asOneElement(markdown);
    if (!content) return undefined;
    try {
      await this.#write(address, stream, content);
      const settings = JSON.stringify({ config: { streaming_mode: false, summary: summaryOf(markdown) } });
      await this.#change(address, stream, 'PATCH', 'settings', { settings });
    } catch {
      return undefined;
    }
    this.#streams.set(keyOf(address), { ...stream, completedBy: key });
    return stream.receipt;
  }

  async #begin(address: Address, draftId: string, opening: string, content: string): Promise<void> {
    if (!this.works || this.#begun.has(draftId)) return;
    this.#begun.set(draftId, '');
    const card = {
      schema: '2.0',
      config: { update_multi: true, streaming_mode: true },
      body: { elements: [{ tag: 'markdown', element_id: ELEMENT, content }] },
    };
    const json = { type: 'card_json', data: JSON.stringify(card) };
    const { data } = await this.api
      .call('cardkit/v1/cards', created, { json, deadlineMs: HINT_DEADLINE_MS })
      .catch((error: unknown) => {
        this.works = !(error instanceof Refusal && error.failure === 'permanent');
        if (!this.works) this.host.log.warn({ err: error }, 'replies are not streamed');
        throw error;
      });
    const receipt = await this.messages.post(address, { type: 'card', data });
    this.#streams.set(keyOf(address), { draftId, opening, cardId: data.card_id, receipt, sequence: 0 });
  }

  #write(address: Address, stream: Stream, content: string): Promise<void> {
    return this.#change(address, stream, 'PUT', `elements/${ELEMENT}/content`, { content });
  }

  /** The number is stored first, because a change may arrive although its answer does not. */
  async #change(address: Address, stream: Stream, method: string, path: string, fields: object): Promise<void> {
    const sequence = ++stream.sequence;
    this.#streams.set(keyOf(address), { ...stream });
    await this.api.call(`cardkit/v1/cards/${encodeURIComponent(stream.cardId)}/${path}`, z.unknown(), {
      method,
      json: { ...fields, sequence, uuid: randomUUID() },
      deadlineMs: HINT_DEADLINE_MS,
    });
  }
}
