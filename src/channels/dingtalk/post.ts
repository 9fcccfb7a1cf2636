// Takes one message to a chat: through its session webhook while that works, and then through the OpenAPI.

import { z } from 'zod';
import { t } from '../../i18n/text.ts';
import { type ChannelHost, type Moment, SendError } from '../contract.ts';
import { isTemporaryStatus } from '../kit/errors.ts';
import { request } from '../kit/request.ts';
import { type Api, acceptedAt, bodyOf, resultSchema } from './api.ts';
import type { Chats } from './chats.ts';
import { busy, Forbidden, refusal } from './errors.ts';
import type { Message } from './messages.ts';

/** The webhook works, but refuses this message's type, link, wording or size. */
const BAD_CONTENT = [400105, 430101, 430102, 430103, 430104, 460101];

const ids = z.array(z.string()).nullish();
const sent = z
  .object({ processQueryKey: z.string().nullish(), invalidStaffIdList: ids, flowControlledStaffIdList: ids })
  .refine((body) => body.processQueryKey || body.invalidStaffIdList?.length || body.flowControlledStaffIdList?.length);

export class MessagePoster {
  constructor(
    private readonly api: Api,
    private readonly chats: Chats,
    private readonly log: ChannelHost['log'],
  ) {}

  async send(chat: string, message: Message): Promise<Moment> {
    const { webhook } = message;
    const moment = webhook && (await this.#byWebhook(chat, webhook));
    if (moment) return moment;
    try {
      return await this.#byApi(chat, message);
    } catch (error) {
      // The person's next message brings a new webhook, which needs no permission.
      throw webhook && error instanceof Forbidden ? new SendError('hold', error.text) : error;
    }
  }

  /** Returns undefined if the message was certainly not sent through the webhook. */
  async #byWebhook(chat: string, json: object): Promise<Moment | undefined> {
    const url = this.chats.webhook(chat);
    if (!url || !this.api.isOwn(url)) return undefined;
    const answer = await request(this.api.route, url, { json });
    if (isTemporaryStatus(answer.status)) throw busy();
    const { status } = answer;
    const { errcode, errmsg } = status === 200 ? bodyOf(answer, resultSchema) : { errcode: status, errmsg: '' };
    if (errcode === 0) return acceptedAt(answer);
    if (errcode === -1) throw busy();
    if (BAD_CONTENT.includes(errcode)) throw refusal('format', `${errcode}: ${errmsg}`).withCode(errcode);
    this.log.info({ errcode }, 'the session webhook was refused, so the OpenAPI is used');
    this.chats.forgetWebhook(chat, url);
    return undefined;
  }

  async #byApi(chat: string, { msgKey, msgParam }: Message): Promise<Moment> {
    const message = { robotCode: this.api.robotCode, msgKey, msgParam: JSON.stringify(msgParam) };
    const { body, moment } = this.chats.isGroup(chat)
      ? await this.api.call('/v1.0/robot/groupMessages/send', { ...message, openConversationId: chat }, sent)
      : await this.api.call('/v1.0/robot/oToMessages/batchSend', { ...message, userIds: [chat] }, sent);
    if (body.flowControlledStaffIdList?.length) throw busy();
    if (!body.invalidStaffIdList?.length) return moment;
    throw new SendError(
      'permanent',
      t(
        `DingTalk cannot reach ${chat}. Check the id, and that the app is visible to this person.`,
        `钉钉无法发送给 ${chat}。请检查该 ID，并确认此人在应用的可见范围内。`,
      ),
    );
  }
}
