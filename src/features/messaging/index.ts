// Messages to other chats, and the owner's reading list.
import { channelsOf } from '../../config/schema.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { inboxCommand } from './command.ts';
import { ReadingList } from './reading-list.ts';
import { sendMessage } from './send-message.ts';
import { sendToInbox } from './send-to-inbox.ts';

export function messaging({ db, outbox, chats, people, config }: Core): Feature {
  const list = new ReadingList(db);
  return {
    tools: [
      sendToInbox(list, outbox, () => people.ownersChats()),
      sendMessage(outbox, () => chats.known().filter(({ address }) => channelsOf(config())[address.channel])),
    ],
    commands: [inboxCommand(list, () => config().timezone)],
  };
}
