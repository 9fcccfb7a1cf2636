// A private topic whose name Telegram made up gets its session's title.
import { clipped } from '../../i18n/format.ts';
import type { Address } from '../contract.ts';
import type { Api } from './api.ts';
import { type Chats, keyOf } from './chats.ts';
import type { Message } from './payloads.ts';

const MAX_NAME_LENGTH = 128;

export function noteTopic(message: Message, chats: Chats): void {
  const { chat, from, forum_topic_created: created, forum_topic_edited: edited } = message;
  if (chat.type !== 'private') return;
  const key = keyOf(chats.addressOf(chat.id, message.message_thread_id ?? message.message_id));
  if (created?.is_name_implicit) chats.unnamedTopics.set(key, created.name);
  const isRenamed = edited?.name && !from?.is_bot && edited.name !== chats.unnamedTopics.get(key);
  if (isRenamed) chats.unnamedTopics.delete(key);
}

export async function nameTopic(api: Api, chats: Chats, address: Address, title: string): Promise<void> {
  const name = clipped(title.trim(), MAX_NAME_LENGTH);
  const current = chats.unnamedTopics.get(keyOf(address));
  if (current === undefined || current === name || !name) return;
  // Stored first, so that Telegram's notice of this change does not pass for the person's own.
  chats.unnamedTopics.set(keyOf(address), name);
  await api.call('editForumTopic', { ...chats.target(address), name });
}
