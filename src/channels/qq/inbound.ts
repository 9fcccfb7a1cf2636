// Turns QQ's events into the core's, and adds the replies that each one allows to the send quota.

import type { Address, ChannelHost, InboundEvent, InboundMessage } from '../contract.ts';
import type { Api } from './api.ts';
import { contentOf, quoteOf } from './content.ts';
import { type Dispatch, type Interaction, interaction, type Message, message, switched } from './payloads.ts';
import type { SendQuota } from './send-quota.ts';

const QUOTED_KEY = 'ref_msg_idx=';

type Origin = Pick<InboundEvent, 'address' | 'direct' | 'sender'>;

export class Inbound {
  constructor(
    private readonly api: Pick<Api, 'now'>,
    private readonly host: ChannelHost,
    private readonly quotaOf: (chat: string) => SendQuota,
  ) {}

  /** Resolves once the event is stored. One that cannot be read is logged and passed over. */
  async take({ name, id, data }: Dispatch): Promise<void> {
    const outcome = this.#read(name, id, data);
    if (outcome === 'malformed') this.host.log.warn({ event: name }, 'skipped a malformed event');
    else if (outcome) await this.host.receive([outcome]);
  }

  #read(name: string, frameId: string | undefined, data: unknown): InboundEvent | 'malformed' | undefined {
    if (/^(C2C|GROUP|GROUP_AT)_MESSAGE_CREATE$/.test(name)) {
      const said = message.safeParse(data).data;
      if (said?.author.bot) return undefined;
      return (said && this.#message(name, said)) ?? 'malformed';
    }
    if (name === 'INTERACTION_CREATE') {
      const pressed = interaction.safeParse(data).data;
      return (pressed && this.#press(pressed, frameId)) ?? 'malformed';
    }
    if (!/^(C2C|GROUP)_MSG_(RECEIVE|REJECT)$/.test(name)) return undefined;
    const { openid, group_openid } = switched.safeParse(data).data ?? {};
    const chat = group_openid || openid;
    if (!chat) return 'malformed';
    if (name.endsWith('REJECT')) this.quotaOf(chat).refuse('active');
    else {
      this.quotaOf(chat).allowActive(!!group_openid);
      this.host.release(addressOf(chat));
    }
    return undefined;
  }

  #message(name: string, said: Message): InboundMessage | undefined {
    const { id, author, group_openid, timestamp: time = this.api.now() } = said;
    const origin = name.startsWith('C2C')
      ? originOf(author.user_openid, author.username)
      : originOf(author.member_openid, author.username, group_openid);
    if (!origin) return undefined;
    const quota = this.quotaOf(origin.address.chat);
    const { text, attachments } = contentOf({ ...said, content: withoutOwnMention(said) });
    // Only a group that shows the bot every message sends ones that are not for it.
    const addressed = name !== 'GROUP_MESSAGE_CREATE' || isForBot(said, text, quota);
    if (addressed) quota.grant({ msg_id: id }, !origin.direct, this.api.now() - time);
    const quote = quoteOf(said);
    return { kind: 'message', id, ...origin, text, attachments, quote, addressed, moment: { time } };
  }

  #press(pressed: Interaction, frameId: string | undefined): InboundEvent | undefined {
    const { id, user_openid, group_openid, group_member_openid, timestamp: time = this.api.now() } = pressed;
    const origin = group_openid ? originOf(group_member_openid, '', group_openid) : originOf(user_openid, '');
    const command = pressed.data.resolved.button_data;
    if (!origin || !command) return undefined;
    this.quotaOf(origin.address.chat).grant({ event_id: frameId ?? id }, !origin.direct, this.api.now() - time);
    return { kind: 'press', id: `press:${id}`, ...origin, command, ref: id };
  }
}

function addressOf(chat: string): Address {
  return { channel: 'qq', chat };
}

/** QQ often gives no name, and its ids are 32 characters long. */
function originOf(person: string, name: string, group?: string): Origin | undefined {
  if (!person || group === '') return undefined;
  const sender = { id: person, name: name || `QQ ${person.slice(0, 6)}` };
  return { address: addressOf(group ?? person), direct: group === undefined, sender };
}

function withoutOwnMention({ content, mentions }: Message): string {
  const own = mentions.filter(({ is_you }) => is_you).flatMap(({ id, member_openid }) => [id, member_openid]);
  return content.replace(/<@!?([^<>]+)> ?/g, (tag, id: string) => (own.includes(id) ? '' : tag));
}

function isForBot({ mentions, message_scene }: Message, text: string, quota: SendQuota): boolean {
  const quoted = message_scene.ext.find((entry) => entry.startsWith(QUOTED_KEY))?.slice(QUOTED_KEY.length);
  if (mentions.some(({ is_you }) => is_you) || (quoted && quota.isOwnMessage(quoted))) return true;
  return mentions.length === 0 && /^[/／]\w+(\s|$)/.test(text);
}
