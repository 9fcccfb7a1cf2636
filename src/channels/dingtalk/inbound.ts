// Turns what DingTalk pushes into events, and notes what the replies will need.

import type { ChannelHost, InboundEvent } from '../contract.ts';
import type { Api } from './api.ts';
import type { Chats } from './chats.ts';
import { contentOf } from './content.ts';
import { type Message, message, type Press, press } from './payloads.ts';
import { isPrivateCard } from './templates.ts';

export const MESSAGES = '/v1.0/im/bot/messages/get';
export const PRESSES = '/v1.0/card/instances/callback';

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

  #message(body: Message): InboundEvent | undefined {
    const { senderStaffId, sessionWebhook: url, sessionWebhookExpiredTime: expiresAt } = body;
    if (body.chatbotCorpId) this.chats.organisation = body.chatbotCorpId;
    if (!senderStaffId || this.#isOutside(body.senderCorpId)) {
      return this.#ignore('a message from outside the organisation, or to a robot that is not published');
    }
    const direct = body.conversationType === '1';
    const chat = direct ? senderStaffId : body.conversationId;
    if (direct) this.chats.noteConversation(chat, body.conversationId);
    else this.chats.markGroup(chat);
    if (url && !this.api.isOwn(url)) this.#ignore("a session webhook that is not DingTalk's");
    else if (url && expiresAt) this.chats.keepWebhook(chat, { url, expiresAt });

    const { text, attachments } = contentOf(body.msgtype, {
      ...body.content,
      text: body.text?.content || body.content.text,
    });
    const quoted = body.text?.repliedMsg ?? body.content.repliedMsg;
    return {
      kind: 'message',
      id: body.msgId,
      address: { channel: 'dingtalk', chat },
      direct,
      sender: { id: senderStaffId, name: body.senderNick || senderStaffId },
      // DingTalk takes the robot's mention out of plain text, but not out of rich text.
      text: !direct && body.msgtype === 'richText' ? text.replace(/^@\S+\s+/, '') : text,
      attachments,
      quote: quoted && contentOf(quoted.msgType, quoted.content),
      addressed: direct || body.isInAtList !== false || text.startsWith('/'),
      moment: { time: body.createAt },
    };
  }

  #press(pushId: string, body: Press): InboundEvent | undefined {
    const { outTrackId, userId } = body;
    const direct = isPrivateCard(outTrackId);
    const chat = direct ? userId : body.spaceId?.replace(/^dtv1\.card\/\/\w+\./, '');
    if (direct === undefined || !chat) return this.#ignore("a press on another program's card");
    if (this.#isOutside(body.corpId)) return this.#ignore('a press from outside the organisation');
    // The action's id can be the name of the template's node, with the button's own id among the parameters.
    const { params, actionIds } = body.content.cardPrivateData;
    const command = params.id || actionIds[0];
    if (!command) return this.#ignore('a press that names no button');
    return {
      kind: 'press',
      id: `press:${pushId}`,
      address: { channel: 'dingtalk', chat },
      direct,
      sender: { id: userId, name: userId },
      command,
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
