import type { Command } from '../commands/contract.ts';
import { firstVerb } from '../commands/parse.ts';
import { code, plain } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, t, verbatim } from '../i18n/text.ts';
import type { People } from './people.ts';

export function ownersCommand(people: People): Command {
  return {
    name: 'owners',
    summary: t('List owners, or remove a paired one', '查看所有者，或移除已配对的人'),
    run: ({ args }) => {
      const [verb, id] = firstVerb(args);
      if (verb === 'delete' && !people.unpair(id)) {
        throw new Problem(
          t(
            `"${id}" is not a paired owner. Others are removed in the config's allowFrom.`,
            `“${id}”不是通过配对加入的所有者。其他人请在配置的 allowFrom 中移除。`,
          ),
        );
      }
      const paired = people.paired();
      const lines = people.owners().map((owner) => {
        const name = paired.find((each) => each.id === owner)?.name;
        return joined(
          [verbatim(code(owner)), name === undefined ? t('from the config', '来自配置') : verbatim(plain(name))],
          ' · ',
        );
      });
      const how = t(
        'Add one with `nodgate pair` on the computer. Remove a paired one with `/owners remove <id>`.',
        '在电脑上运行 `nodgate pair` 可添加所有者；用 `/owners remove <ID>` 可移除已配对的人。',
      );
      return { text: joined([lines.length > 0 && joined(lines), how], '\n\n') };
    },
  };
}
