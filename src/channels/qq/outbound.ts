// A send goes as a passive reply while one is left, then as an active message, and is otherwise held.

import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import { type Carrier, type Limits, type Part, type Receipt, SendError, type TextPart } from '../contract.ts';
import type { Api } from './api.ts';
import { causeOf, Refusal } from './errors.ts';
import { MAX_FILE_BYTES, upload } from './files.ts';
import { fitsKeyboard, keyboardOf, legendOf } from './keyboard.ts';
import type { Ledger, Passage } from './ledger.ts';
import { timestamp } from './payloads.ts';
import { toMarkdown, toText, unlinking } from './render.ts';

const REMARK_GAP_MS = 30_000;
const [TEXT, MARKDOWN, MEDIA] = [0, 2, 7];

const sent = z.object({
  id: z.string(),
  timestamp,
  ext_info: z.object({ ref_idx: z.string().optional() }).optional().catch(undefined),
});

/** There is no `typing`: each sign of it would spend one of the few replies. */
export function createCarrier(api: Api, config: QqConfig, ledgerOf: (chat: string) => Ledger): Carrier {
  return {
    limits: ({ chat }) => limitsOf(ledgerOf(chat), config),
    measure: (markdown) => toMarkdown(markdown).length,
    send: ({ chat }, part, key) => new Sending(api, ledgerOf(chat), key).send(part),
  };
}

function limitsOf(ledger: Ledger, { messageLength, activePerMinute }: QqConfig): Limits {
  const { repliesLeft, activeWorks } = ledger;
  return {
    length: messageLength,
    fileBytes: MAX_FILE_BYTES,
    buttons: takesButtons(ledger),
    // Endless rather than absent: active messages have a daily quota, so remarks are still worth merging.
    sendsLeft: activeWorks ? Number.POSITIVE_INFINITY : repliesLeft,
    pace: repliesLeft > 0 ? undefined : { sends: activePerMinute, perMs: 60_000 },
    progressGapMs: REMARK_GAP_MS,
  };
}

function takesButtons(ledger: Ledger): boolean {
  return !ledger.isRefused('markdown') && !ledger.isRefused('buttons');
}

class Sending {
  constructor(
    private readonly api: Api,
    private readonly ledger: Ledger,
    private readonly key: string,
  ) {}

  async send(part: Part): Promise<Receipt> {
    const receipt = this.ledger.earlier(this.key)?.receipt;
    if (receipt) return receipt;
    if (part.kind === 'text') return this.#sendText(part);
    this.#needAWay();
    const file_info = await upload(this.api, this.ledger.path, part);
    return this.#deliver({ msg_type: MEDIA, media: { file_info } }, false);
  }

  async #sendText({ markdown, buttons = [], unformatted, silent = false }: TextPart): Promise<Receipt> {
    const { ledger } = this;
    const pressable = buttons.length > 0;
    // Buttons exist only under Markdown.
    if (pressable && (unformatted || !takesButtons(ledger) || !fitsKeyboard(buttons))) throw new Refusal('buttons');
    const isPlain = unformatted || ledger.isRefused('markdown');
    const render = isPlain ? toText : toMarkdown;
    const text = render(markdown) + (pressable ? `\n\n${render(legendOf(buttons))}` : '');
    const deliver = (content: string, alter: (label: string) => string): Promise<Receipt> => {
      const keyboard = pressable ? keyboardOf(buttons, alter) : undefined;
      const body = isPlain ? { msg_type: TEXT, content } : { msg_type: MARKDOWN, markdown: { content }, keyboard };
      return this.#deliver(body, silent);
    };
    try {
      return await deliver(text, (label) => label);
    } catch (error) {
      const cause = causeOf(error);
      if (cause === 'markdown' || cause === 'buttons') ledger.refuse(cause);
      const way = cause === 'link' && unlinking(text);
      if (!way) throw error;
      return deliver(`${way.alter(text)}\n\n${way.note}`, way.alter);
    }
  }

  #needAWay(): void {
    const { ledger } = this;
    if (!ledger.earlier(this.key) && ledger.repliesLeft === 0 && ledger.isRefused('active'))
      throw new Refusal('active');
  }

  /** Each round that goes on closes a way, so it ends. */
  async #deliver(body: object, minor: boolean): Promise<Receipt> {
    const { api, ledger, key } = this;
    for (;;) {
      this.#needAWay();
      const inDoubt = ledger.earlier(key)?.passage;
      const passage = inDoubt ?? ledger.begin(key, minor);
      try {
        const answer = await api.call(`${ledger.path}/messages`, sent, { json: { ...body, ...passage } });
        return this.#accepted(passage, answer);
      } catch (error) {
        const cause = causeOf(error);
        // Only a number that this very message has gone out with proves anything.
        if (cause === 'repeat' && inDoubt) return this.#accepted(passage, { id: key });
        if (showsNotSent(error, inDoubt !== undefined)) ledger.abandon();
        if (cause !== 'ticket' && cause !== 'active') throw error;
        ledger.close(passage);
      }
    }
  }

  /** With no time from QQ, the next second is taken: an answer must never seem to follow a card that it preceded. */
  #accepted(passage: Passage, answer: z.output<typeof sent>): Receipt {
    const receipt = { messageId: answer.id, moment: { time: answer.timestamp ?? this.api.now() + 1000 } };
    this.ledger.accepted(this.key, passage, receipt, answer.ext_info?.ref_idx);
    return receipt;
  }
}

/** A lost answer or an outage shows nothing. Being turned away at the door says nothing about an earlier try. */
function showsNotSent(error: unknown, triedBefore: boolean): boolean {
  if (!(error instanceof SendError)) return false;
  if (error.failure !== 'retry' && error.failure !== 'sign-in') return true;
  return !triedBefore && error instanceof Refusal && error.about !== 'outage';
}
