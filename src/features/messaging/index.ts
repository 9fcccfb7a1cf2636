// Messages to other chats, and the owner's reading list.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { inboxCommand } from './command.ts';
import { ReadingList } from './reading-list.ts';
import { sendMessage } from './send-message.ts';
import { sendToInbox } from './send-to-inbox.ts';

export function messaging(core: Core): Feature {
  const list = new ReadingList(core.db);
  return {
    tools: [sendToInbox(list, core), sendMessage(core)],
    commands: [inboxCommand(list, core)],
  };
}
