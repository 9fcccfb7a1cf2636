// The tools with which an MCP client reaches the owner. What it writes is shown as plain text, under its name.
import { z } from 'zod';
import { isLocalChannel } from '../../channels/list.ts';
import type { Core } from '../../gateway/core.ts';
import { plain, plainText } from '../../i18n/markdown.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { askUser } from '../../tools/chat/ask-user.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';

const askOwner: Tool = {
  ...askUser,
  name: 'ask_owner',
  description: 'Ask the owner one question in their chat app, and wait. They pick a choice or write their own answer.',
  listed: false,
  externalOnly: true,
};

const requestApproval = defineTool({
  name: 'request_approval',
  description:
    'Ask the owner to approve something that you are about to do, and wait. Anything but "Approved." means no.',
  input: z.object({
    action: z.string().trim().min(1).max(300).describe('What you would do, in a sentence'),
    details: z.string().max(10_000).optional().describe('The exact command, diff or text'),
  }),
  externalOnly: true,
  plan: ({ action, details }) => ({
    title: t('Approval request', '请求批准'),
    subject: action,
    effects: [{ kind: 'consent' }],
    atomic: true,
    preview: () => ({
      lines: [verbatim(plain(action))],
      block: details?.trim() ? { language: '', text: details } : undefined,
    }),
    run: () => ({ text: 'Approved.' }),
  }),
});

export function ownerTools({ outbox, turns }: Pick<Core, 'outbox' | 'turns'>): Tool[] {
  const messageOwner = defineTool({
    name: 'message_owner',
    description: "Send plain text to the owner's chat app. No reply comes back: for one, use ask_owner.",
    input: z.object({ text: z.string().trim().min(1).max(4000) }),
    externalOnly: true,
    plan: ({ text }, { address, turnId }) => ({
      title: t('Message the owner', '给所有者发消息'),
      subject: text,
      effects: [],
      atomic: true,
      run: () => ({
        text: isLocalChannel(address.channel)
          ? 'Stored. No chat app is set up, so the owner sees it only in "nodgate chat" or the console.'
          : `Stored for delivery to the owner on ${address.channel}.`,
        commit: () => {
          // The turn of an external call has the client's name as its title.
          const name = plain(turns.byId(turnId).title);
          const heading = t(`📨 **Message from ${name}**`, `📨 **来自 ${name} 的消息**`);
          outbox.send(address, { text: joined([heading, plainText(verbatim(text))]) });
        },
      }),
    }),
  });
  return [messageOwner, askOwner, requestApproval];
}
