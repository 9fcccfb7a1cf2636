import { z } from 'zod';
import type { Core } from '../../gateway/core.ts';
import { plain } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { pack } from '../../outbox/address.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { deleteButton, itemText, type ReadingList } from './reading-list.ts';

export function sendToInbox(list: ReadingList, { outbox, people }: Pick<Core, 'outbox' | 'people'>): Tool {
  return defineTool({
    name: 'send_to_inbox',
    description:
      "Keep something for the owner to read later, such as a report or a message left for them. It is stored under /inbox and forwarded to the owner's private chat.",
    keywords: 'inbox read later keep report digest leave message owner forward 收件箱 稍后 留言 转发 转告 所有者',
    input: z.object({ title: z.string().trim().min(1).max(80), text: z.string().trim().min(1).max(8000) }),
    covers: t('any sending to the inbox', '向收件箱发送任何内容'),
    editable: 'text',
    plan: ({ title, text }, { audience, address }) => {
      const chats = people.ownersChats();
      const here = audience === 'private' && chats.some((chat) => pack(chat) === pack(address));
      const to = here ? address : chats[0];
      return {
        title: t("Send to the owner's inbox", '发送到所有者的收件箱'),
        subject: title,
        // In the owner's own chat this is no more than a reply. From any other chat it counts as sending a message.
        effects: here ? [] : [{ kind: 'send' }],
        atomic: true,
        preview: () => ({
          block: { language: '', text },
          lines: [t(`Title: ${plain(title)}`, `标题：${plain(title)}`)],
        }),
        run: () => ({
          text: to
            ? 'Stored, and queued for the owner. Do not repeat it.'
            : 'Stored. The owner has no private chat yet.',
          commit: () => {
            const item = list.add(title, text, audience === 'guest');
            const seen = { label: t('Mark read', '标为已读'), command: `/inbox seen ${item.id}` };
            if (to) outbox.send(to, { text: itemText(item), buttons: [[seen, deleteButton(item)]] });
          },
        }),
      };
    },
  });
}
