import { inboxCommand } from '../../commands/inbox.ts';
import { channelsOf } from '../../config/schema.ts';
import { ReadingList } from '../../tools/messaging/reading-list.ts';
import { sendMessage } from '../../tools/messaging/send-message.ts';
import { sendToInbox } from '../../tools/messaging/send-to-inbox.ts';
import type { Feature, Parts } from './contract.ts';

export function messaging({ db, outbox, chats, people, config }: Parts): Feature {
  const list = new ReadingList(db);
  return {
    tools: [
      sendToInbox(list, outbox, () => people.ownersChats()),
      sendMessage(outbox, () => chats.known().filter(({ address }) => channelsOf(config())[address.channel])),
    ],
    commands: [inboxCommand(list, () => config().timezone)],
  };
}
