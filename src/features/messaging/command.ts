import type { Command, Reply } from '../../commands/contract.ts';
import { firstVerb } from '../../commands/parse.ts';
import type { Core } from '../../gateway/core.ts';
import { normalized } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { joined, t, verbatim } from '../../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../../outbox/message.ts';
import { wallClock } from '../../system/calendar.ts';
import { deleteButton, itemText, type ReadingList } from './reading-list.ts';

const PAGE_SIZE = 8;
const NOT_FOUND = t('That is not in the inbox. /inbox lists what is.', '收件箱里没有这一条。用 /inbox 查看列表。');
const USAGE = t(
  '`/inbox read <number>`\n`/inbox delete <number>`\n`/inbox clear` deletes what is read\n`/inbox clear all`',
  '`/inbox read <编号>` 阅读\n`/inbox delete <编号>` 删除\n`/inbox clear` 清除已读\n`/inbox clear all` 全部清除',
);

export function inboxCommand(list: ReadingList, { config }: Pick<Core, 'config'>): Command {
  const listing = (requested: number): Outgoing => {
    const { all, unread } = list.counts();
    if (all === 0) return { text: t('The inbox is empty.', '收件箱是空的。') };
    const page = Math.max(1, Math.min(requested, Math.ceil(all / PAGE_SIZE)));
    const items = list.page((page - 1) * PAGE_SIZE, PAGE_SIZE);
    const lines = items.map((item) => {
      const { date } = wallClock(item.createdAt, config().timezone);
      return verbatim(`${item.unread ? '●' : '○'} ${item.id} · ${plain(item.title)} · ${date.slice(5)}`);
    });
    const reads = items.map(({ id }) => ({ label: t(`Read ${id}`, `查看 ${id}`), command: `/inbox read ${id}` }));
    const others: Action[] = [];
    if (page * PAGE_SIZE < all) others.push({ label: t('More', '下一页'), command: `/inbox page ${page + 1}` });
    if (unread < all) others.push({ label: t('Clear read', '清除已读'), command: '/inbox clear' });
    return {
      text: joined([
        t(`📥 **Inbox**: ${unread} unread of ${all}`, `📥 **收件箱**：共 ${all} 条，${unread} 条未读`),
        ...lines,
      ]),
      buttons: [...inRows(reads, 4), ...inRows(others, 2)],
      typed: USAGE,
    };
  };

  const onNumber = (verb: string, number: number): Reply => {
    if (verb === 'page') return listing(number);
    if (verb === 'delete') return { toast: list.remove(number) ? t('Deleted.', '已删除。') : NOT_FOUND };
    if (!['read', 'show', 'seen'].includes(verb)) return { text: USAGE };
    const item = list.markRead(number);
    if (!item) return { toast: NOT_FOUND };
    if (verb === 'seen') return { toast: t('Marked as read.', '已标为已读。') };
    return { text: itemText(item), buttons: [[deleteButton(item)]] };
  };

  return {
    name: 'inbox',
    summary: t('Read what was kept for you', '查看收件箱'),
    privateOnly: true,
    run: ({ args }) => {
      const [verb, rest] = firstVerb(normalized(args).replace(/^(?=\d)/, 'read '));
      if (!verb || verb === 'list') return listing(1);
      if (/^\d{1,15}$/.test(rest)) return onNumber(verb, Number(rest));
      if (verb !== 'clear' || (rest && rest !== 'all')) return { text: USAGE };
      const deleted = list.clear(rest ? 'all' : 'read');
      const { all } = list.counts();
      return { text: t(`Deleted ${deleted}; ${all} unread left.`, `已删除 ${deleted} 条，还剩 ${all} 条未读。`) };
    },
  };
}
