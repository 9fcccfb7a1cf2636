// A send goes as a passive reply while one is left, then as an active message, and is otherwise held.

import { z } from 'zod';
import type { QqConfig } from '../../config/schema/channels/qq.ts';
import {
  type Carrier,
  HINT_DEADLINE_MS,
  type Limits,
  type Part,
  type Receipt,
  SendError,
  type TextPart,
} from '../contract.ts';
import type { Api } from './api.ts';
import { causeOf, Refusal } from './errors.ts';
import { MAX_FILE_BYTES, upload } from './files.ts';
import { fitsKeyboard, keyboardOf, legendOf } from './keyboard.ts';
import { timestamp } from './payloads.ts';
import { linkWorkaround, toMarkdown, toText } from './render.ts';
import type { ReplyFields, SendQuota } from './send-quota.ts';
import type { Streams } from './streams.ts';

const REMARK_GAP_MS = 30_000;
const DRAFT_GAP_MS = 1000;
/** For the full text of a long command, its card, and the answer. */
const RESERVED_REPLIES = 3;
const [TEXT, MARKDOWN, TYPING, MEDIA] = [0, 2, 6, 7];
const TYPING_FOR_A_MINUTE = { input_type: 1, input_second: 60 };

const sent = z.object({
  id: z.string(),
  timestamp,
  ext_info: z.object({ ref_idx: z.string().optional() }).optional().catch(undefined),
});

export function createCarrier(
  api: Api,
  config: QqConfig,
  quotaOf: (chat: string) => SendQuota,
  streams: Streams,
): Carrier {
  return {
    limits: ({ chat }) => ({
      ...limitsOf(quotaOf(chat), config),
      draftGapMs: streams.worksIn(chat) ? DRAFT_GAP_MS : undefined,
    }),
    measure: (markdown) => toMarkdown(markdown).length,
    async send({ chat }, part, key) {
      const sender = new PartSender(api, quotaOf(chat), key);
      const streamed = part.kind === 'text' && (await streams.completeWith(chat, part, key));
      if (!streamed) return sender.send(part);
      // A stream cannot have buttons, so they follow it.
      return part.buttons?.length ? sender.send({ ...part, markdown: '' }) : streamed;
    },
    // It may use up one of the few replies, so it is shown only once for a message.
    async typing({ chat }) {
      const quota = quotaOf(chat);
      const reply = config.typing && !quota.isGroup && quota.isUnanswered && quota.takeReply(RESERVED_REPLIES);
      if (!reply) return;
      const json = { msg_type: TYPING, input_notify: TYPING_FOR_A_MINUTE, ...reply };
      await api.call(`${quota.path}/messages`, z.unknown(), { json, deadlineMs: HINT_DEADLINE_MS });
    },
    drafts: streams,
  };
}

function limitsOf(quota: SendQuota, { messageLength, activePerMinute }: QqConfig): Limits {
  const { repliesLeft, activeWorks } = quota;
  return {
    length: messageLength,
    fileBytes: MAX_FILE_BYTES,
    buttons: takesButtons(quota),
    // Infinity, not undefined: active messages have a daily quota, so remarks should still be merged.
    sendsLeft: activeWorks ? Number.POSITIVE_INFINITY : repliesLeft,
    pace: repliesLeft > 0 ? undefined : { sends: activePerMinute, perMs: 60_000 },
    progressGapMs: REMARK_GAP_MS,
  };
}

function takesButtons(quota: SendQuota): boolean {
  return !quota.isRefused('markdown') && !quota.isRefused('buttons');
}

class PartSender {
  constructor(
    private readonly api: Api,
    private readonly quota: SendQuota,
    private readonly key: string,
  ) {}

  async send(part: Part): Promise<Receipt> {
    const receipt = this.quota.earlier(this.key)?.receipt;
    if (receipt) return receipt;
    if (part.kind === 'text') return this.#sendText(part);
    this.#requireQuota();
    const file_info = await upload(this.api, this.quota.path, part);
    return this.#deliver({ msg_type: MEDIA, media: { file_info } }, false);
  }

  async #sendText({ markdown, buttons = [], unformatted, silent = false }: TextPart): Promise<Receipt> {
    const { quota } = this;
    const pressable = buttons.length > 0;
    // Buttons exist only under Markdown.
    if (pressable && (unformatted || !takesButtons(quota) || !fitsKeyboard(buttons))) throw new Refusal('buttons');
    const isPlain = unformatted || quota.isRefused('markdown');
    const render = isPlain ? toText : toMarkdown;
    const text = [markdown, legendOf(buttons)].filter(Boolean).map(render).join('\n\n');
    const deliver = (content: string, alter: (label: string) => string): Promise<Receipt> => {
      const keyboard = pressable ? keyboardOf(buttons, alter) : undefined;
      const body = isPlain ? { msg_type: TEXT, content } : { msg_type: MARKDOWN, markdown: { content }, keyboard };
      return this.#deliver(body, silent);
    };
    try {
      return await deliver(text, (label) => label);
    } catch (error) {
      const cause = causeOf(error);
      if (cause === 'markdown' || cause === 'buttons') quota.refuse(cause);
      const workaround = cause === 'link' && linkWorkaround(text);
      if (!workaround) throw error;
      return deliver(`${workaround.alter(text)}\n\n${workaround.note}`, workaround.alter);
    }
  }

  #requireQuota(): void {
    const { quota } = this;
    if (!quota.earlier(this.key) && quota.repliesLeft === 0 && quota.isRefused('active')) throw new Refusal('active');
  }

  /** The loop ends, because each repeat closes one reply window or rules out active messages. */
  async #deliver(body: object, minor: boolean): Promise<Receipt> {
    const { api, quota, key } = this;
    for (;;) {
      this.#requireQuota();
      const unconfirmed = quota.earlier(key)?.passage;
      const replyFields = unconfirmed ?? quota.begin(key, minor);
      try {
        const answer = await api.call(`${quota.path}/messages`, sent, { json: { ...body, ...replyFields } });
        return this.#accepted(replyFields, answer);
      } catch (error) {
        const cause = causeOf(error);
        // A duplicate error proves delivery only if this same message was sent before with this sequence number.
        if (cause === 'repeat' && unconfirmed) return this.#accepted(replyFields, { id: key });
        if (cause === 'repeat') quota.noteRepeat(replyFields);
        if (showsNotSent(error, unconfirmed !== undefined)) quota.abandon();
        if (cause !== 'replyLimit' && cause !== 'active') throw error;
        quota.close(replyFields);
      }
    }
  }

  /** With no time from QQ, the next second is taken: an answer must never seem to follow a card that it preceded. */
  #accepted(replyFields: ReplyFields, answer: z.output<typeof sent>): Receipt {
    const receipt = { messageId: answer.id, moment: { time: answer.timestamp ?? this.api.now() + 1000 } };
    this.quota.accepted(this.key, replyFields, receipt, answer.ext_info?.ref_idx);
    return receipt;
  }
}

/**
 * Whether the error proves that the message did not arrive. A lost response or an outage does not. A rate limit or a
 * refused token says nothing about an earlier try.
 */
function showsNotSent(error: unknown, triedBefore: boolean): boolean {
  if (!(error instanceof SendError)) return false;
  if (error.failure !== 'retry' && error.failure !== 'sign-in') return true;
  return !triedBefore && error instanceof Refusal && error.about !== 'outage';
}
