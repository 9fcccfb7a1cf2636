// Turns what DingTalk pushes into events, and notes what the replies will need.
import { z } from 'zod';
import { parseJson } from '../../system/json.ts';
import type { ChannelHost, InboundEvent } from '../contract.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';
import { content, said } from './content.ts';
import { isPrivateCard } from './templates.ts';

export const MESSAGES = '/v1.0/im/bot/messages/get';
export const PRESSES = '/v1.0/card/instances/callback';

const id = z.string().min(1);
const optional = z.string().nullish();
const time = z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)]);
const nested = <Value>(shape: z.ZodType<Value>): z.ZodType<Value> =>
  z.preprocess((value) => (typeof value === 'string' ? parseJson(value) : value), shape);
/** The form of a quotation is not documented, and must not cost the message that holds it. */
const quotation = z
  .object({ msgType: z.string().default('text'), content: nested(content) })
  .optional()
  .catch(undefined);

const message = nested(
  z.object({
    msgId: id,
    msgtype: id,
    createAt: time,
    conversationId: id,
    conversationType: z.enum(['1', '2']),
    isInAtList: z.boolean().nullish(),
    senderStaffId: optional,
    senderNick: optional,
    senderCorpId: optional,
    chatbotCorpId: optional,
    sessionWebhook: optional,
    sessionWebhookExpiredTime: time.nullish(),
    text: z.object({ content: z.string(), repliedMsg: quotation }).nullish(),
    content: nested(content).catch({}),
  }),
);

const press = nested(
  z.object({
    outTrackId: id,
    userId: id,
    corpId: optional,
    spaceId: optional,
    content: nested(z.object({ cardPrivateData: z.object({ actionIds: z.tuple([id], z.string()) }) })),
  }),
);

export class Inbound {
  constructor(
    private readonly api: Api,
    private readonly chats: Chats,
    private readonly log: ChannelHost['log'],
  ) {}

  /** Nothing for a push that is not to be acted on. */
  eventOf(topic: string, pushId: string, data: unknown): InboundEvent | undefined {
    if (topic === MESSAGES) {
      const parsed = message.safeParse(data);
      return parsed.success ? this.#message(parsed.data) : this.#ignore('a malformed message');
    }
    const parsed = topic === PRESSES ? press.safeParse(data).data : undefined;
    return parsed ? this.#press(pushId, parsed) : this.#ignore('a malformed or unknown push');
  }

  #message(body: z.output<typeof message>): InboundEvent | undefined {
    const { senderStaffId, sessionWebhook: url, sessionWebhookExpiredTime: expiresAt } = body;
    if (body.chatbotCorpId) this.chats.organisation = body.chatbotCorpId;
    if (!senderStaffId || this.#isOutside(body.senderCorpId)) {
      return this.#ignore('a message from outside the organisation, or to a robot that is not published');
    }
    const direct = body.conversationType === '1';
    const chat = direct ? senderStaffId : body.conversationId;
    if (!direct) this.chats.markGroup(chat);
    if (url && !this.api.isOwn(url)) this.#ignore("a session webhook that is not DingTalk's");
    else if (url && expiresAt) this.chats.keepWebhook({ chat, url, expiresAt });

    const { text, attachments } = said(body.msgtype, { ...body.content, text: body.text?.content });
    const quoted = body.text?.repliedMsg;
    return {
      kind: 'message',
      id: body.msgId,
      address: { channel: 'dingtalk', chat },
      direct,
      sender: { id: senderStaffId, name: body.senderNick || senderStaffId },
      // DingTalk takes the robot's mention out of plain text, but not out of rich text.
      text: !direct && body.msgtype === 'richText' ? text.replace(/^@\S+\s+/, '') : text,
      attachments,
      quote: quoted && said(quoted.msgType, quoted.content),
      addressed: direct || body.isInAtList !== false || text.startsWith('/'),
      moment: { time: body.createAt },
    };
  }

  #press(pushId: string, body: z.output<typeof press>): InboundEvent | undefined {
    const { outTrackId, userId } = body;
    const direct = isPrivateCard(outTrackId);
    const chat = direct ? userId : body.spaceId?.replace(/^dtv1\.card\/\/\w+\./, '');
    if (direct === undefined || !chat) return this.#ignore("a press on another program's card");
    if (this.#isOutside(body.corpId)) return this.#ignore('a press from outside the organisation');
    return {
      kind: 'press',
      id: `press:${pushId}`,
      address: { channel: 'dingtalk', chat },
      direct,
      sender: { id: userId, name: userId },
      command: body.content.cardPrivateData.actionIds[0],
      ref: outTrackId,
    };
  }

  /** A staff id is unique only within its organisation: another's admin could hand out an owner's. */
  #isOutside(corpId: string | null | undefined): boolean {
    const own = this.chats.organisation;
    return !!corpId && own !== undefined && corpId !== own;
  }

  /** The push itself is never logged, since it holds the session webhook. */
  #ignore(what: string): undefined {
    this.log.warn(`ignored ${what}`);
  }
}
