// A group and a person can have the same number, so a group's address has a prefix.
import type { Address } from '../contract.ts';
import type { Message, Notice } from './payloads.ts';

const GROUP = 'group:';

/** A temporary chat, begun from a group by someone who is not a friend, is that person's private chat. */
export function addressOf(message: Message): Address {
  return { channel: 'onebot', chat: message.message_type === 'group' ? GROUP + message.group_id : message.user_id };
}

export function chatOf({ group_id, user_id }: Notice): string | undefined {
  return group_id ? GROUP + group_id : user_id;
}

/** A private target never names a group: NapCat would post there if it could not find the person. */
export function targetOf({ chat }: Address): { scope: 'private' | 'group'; target: object } {
  return chat.startsWith(GROUP)
    ? { scope: 'group', target: { group_id: Number(chat.slice(GROUP.length)) } }
    : { scope: 'private', target: { user_id: Number(chat) } };
}
