// Sends messages, within the send quota.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { WechatConfig } from '../../../config/schema/channels/wechat.ts';
import { t } from '../../../i18n/text.ts';
import { type Address, type Carrier, type Limits, type Part, type Receipt, SendError } from '../../contract.ts';
import { MAX_DOWNLOAD_BYTES } from '../../kit/request.ts';
import { toPlainText } from '../../markdown/plain.ts';
import type { Api } from './api.ts';
import { upload } from './files.ts';
import { ITEM, MESSAGE_FROM, messageId } from './payloads.ts';
import type { Quotes } from './quotes.ts';
import { toMarkdown } from './render.ts';
import type { SendQuota } from './send-quota.ts';
import { Refusal } from './wire.ts';

const PROGRESS_GAP_MS = 30_000;
const FINISHED = 2;
/** The day is over, the sends are used up, or the account is throttled. Trying again seems to prolong the last. */
const NO_MORE_SENDS = -2;

const UNTIL_THEY_WRITE = t(
  'WeChat takes no more from the bot until you write to it there.',
  '微信暂时不允许机器人再发消息，在微信里给它发一条消息即可继续接收。',
);
const NOT_DELIVERED = t(
  'WeChat took the message but did not confirm it, so it may not have arrived. Tencent may have restricted this bot.',
  '微信收下了消息却没有确认，可能没有送达。这个机器人可能被腾讯限制了。',
);

const sent = z.object({ message_id: messageId });

export function createCarrier(api: Api, quota: SendQuota, quotes: Quotes, config: WechatConfig): Carrier {
  const { sendGapSeconds, messageLength } = config;
  function limits({ chat }: Address): Limits {
    const sendsLeft = quota.sendsLeft(chat);
    return {
      length: messageLength,
      fileBytes: MAX_DOWNLOAD_BYTES,
      buttons: false,
      // With no sends left, `send` fails with `hold` and makes no request, so it need not wait.
      pace: { sends: 1, perMs: sendsLeft > 0 ? sendGapSeconds * 1000 : 0 },
      sendsLeft,
      progressGapMs: PROGRESS_GAP_MS,
    };
  }

  async function send({ chat: person }: Address, part: Part): Promise<Receipt> {
    if (api.signedOut) throw new SendError('sign-in', api.signedOut);
    if (quota.sendsLeft(person) === 0) throw new SendError('hold', UNTIL_THEY_WRITE);
    const answering = quota.latestMessage(person);
    const id = await post(person, part).catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.code !== NO_MORE_SENDS) throw error;
      quota.close(person, answering);
      throw new SendError('hold', UNTIL_THEY_WRITE);
    });
    // The id is optional, but its absence is also the only sign of a restricted account. Resending does not help.
    if (!id) return { messageId: randomUUID(), moment: { time: api.now() }, doubt: NOT_DELIVERED };
    const text = part.kind === 'text' ? toPlainText(part.markdown) : `[File: ${part.name}]`;
    quotes.keep(person, id, { text, attachments: [] });
    return { messageId: id, moment: { time: api.now() } };
  }

  async function post(person: string, part: Part): Promise<string | undefined> {
    const item =
      part.kind === 'text'
        ? { type: ITEM.text, text_item: { text: toMarkdown(part.markdown) } }
        : await upload(api, person, part);
    const msg = {
      from_user_id: '',
      to_user_id: person,
      // New on every try. iLink does not drop a repeated one but refuses it, just as if the sends were used up.
      client_id: randomUUID(),
      message_type: MESSAGE_FROM.bot,
      message_state: FINISHED,
      context_token: quota.contextToken(person),
      item_list: [item],
    };
    return (await quota.spend(person, () => api.call('sendmessage', { msg }, sent))).message_id;
  }

  return { limits, measure: (markdown) => toMarkdown(markdown).length, send };
}
