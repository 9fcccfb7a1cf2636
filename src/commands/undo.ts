import { quoted } from '../agent/blocks.ts';
import { code } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { tildePath } from '../system/paths.ts';
import type { Command } from './contract.ts';
import type { CommandParts } from './parts.ts';

const MAX_LISTED = 10;

function section(heading: Text, paths: string[]): Text | false {
  const more = paths.length - MAX_LISTED;
  const lines = paths.slice(0, MAX_LISTED).map((path) => verbatim(code(tildePath(path))));
  return paths.length > 0 && joined([heading, ...lines, more > 0 && t(`and ${more} more`, `另有 ${more} 个`)]);
}

export function undoCommand({ agent, journal }: Pick<CommandParts, 'agent' | 'journal'>): Command {
  return {
    name: 'undo',
    summary: t("Undo the last task's file changes", '撤销上一个任务的文件修改'),
    run: ({ session }) => ({
      later: async () => {
        const undone = await journal.undo(session.id);
        const commands = t('What commands did is not undone.', '命令造成的改动不会被撤销。');
        if (!undone)
          return { text: joined([t('There is no file change to undo.', '没有可撤销的文件修改。'), commands]) };
        const { restored, removed, skipped } = undone;
        agent.note(
          session.id,
          `The person undid the latest file changes: ${quoted(undone)}. Read these files again before changing them.`,
        );
        const text = joined(
          [
            section(t('↩️ Restored:', '↩️ 已恢复：'), restored),
            section(t('↩️ Removed again:', '↩️ 已删除新建的文件：'), removed),
            section(
              t(
                '⚠️ Changed since, or too big to have been kept, so not fully undone:',
                '⚠️ 之后被改动过或文件过大，未能完全撤销：',
              ),
              skipped,
            ),
            commands,
          ],
          '\n\n',
        );
        return { text };
      },
    }),
  };
}
