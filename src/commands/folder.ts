import type { Session } from '../agent/sessions/session.ts';
import { code } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { isFolder, realPath, tildePath } from '../system/paths.ts';
import type { Command } from './contract.ts';
import { firstVerb, typedPath } from './parse.ts';
import type { CommandParts } from './parts.ts';

const READ_ONLY = /(?<!\s)\s+(?:(?:--)?read-?only|只读)$/i;
const USAGE = t(
  '`/folder set <path>` works there\n`/folder add <path> [read-only]`\n`/folder remove <path>`',
  '`/folder set <路径>` 设为工作文件夹\n`/folder add <路径> [只读]` 添加\n`/folder remove <路径>` 移除',
);

type Dependencies = Pick<CommandParts, 'sessions' | 'settings' | 'gate'>;

export function folderCommand({ sessions, settings, gate }: Dependencies): Command {
  const resolvePath = (session: Session, typed: string): string =>
    realPath(typedPath(typed), settings.rights(session).cwd);

  const allowedFolder = (session: Session, typed: string): string => {
    if (session.guest !== undefined) {
      throw new Problem(
        t(
          'A guest has spoken here, so this session keeps to its own folder. Use /new first.',
          '有访客在这里发过言，本会话只能使用自己的文件夹。请先用 /new。',
        ),
      );
    }
    const path = resolvePath(session, typed);
    if (gate.isProtected(path))
      throw new Problem(
        t(
          `${tildePath(path)} is protected, and cannot be opened to the agent.`,
          `${tildePath(path)} 受保护，不能向助手开放。`,
        ),
      );
    if (!isFolder(path))
      throw new Problem(
        t(
          `There is no folder at ${tildePath(path)}. Check the path.`,
          `${tildePath(path)} 不是一个已有的文件夹，请检查路径。`,
        ),
      );
    return path;
  };

  const listing = (sessionId: number): Text => {
    const session = sessions.byId(sessionId);
    const { cwd, folder, guest } = settings.rights(session);
    const shown = (path: string): string => code(tildePath(path));
    const added = (guest === undefined ? sessions.folders(sessionId) : []).map(({ path, readOnly }) =>
      joined([t('Added: ', '已添加：'), verbatim(shown(path)), readOnly && t(' (read-only)', '（只读）')], ''),
    );
    return joined([
      t(`Working folder: ${shown(cwd)}`, `工作文件夹：${shown(cwd)}`),
      cwd !== folder && t(`Session folder: ${shown(folder)}`, `会话文件夹：${shown(folder)}`),
      ...added,
    ]);
  };

  return {
    name: 'folder',
    summary: t('Show or change the folders in scope', '查看或更改可用的文件夹'),
    run: ({ args, session }) => {
      const [verb, rest] = firstVerb(args);
      if (verb === 'add' && rest) {
        sessions.addFolder(session.id, {
          path: allowedFolder(session, rest.replace(READ_ONLY, '')),
          readOnly: READ_ONLY.test(rest),
        });
      } else if (verb === 'delete' && rest) {
        const path = resolvePath(session, rest);
        if (!sessions.removeFolder(session.id, path)) {
          throw new Problem(
            t(
              `${tildePath(path)} is not one of the added folders. /folder lists them.`,
              `${tildePath(path)} 不在已添加的文件夹中。用 /folder 查看列表。`,
            ),
          );
        }
      } else if ((verb === 'set' && rest) || /^[/~.]/.test(verb)) {
        sessions.choose(session.id, { workspace: allowedFolder(session, verb === 'set' ? rest : args) });
      } else {
        return { text: joined([listing(session.id), USAGE], '\n\n') };
      }
      return { text: listing(session.id) };
    },
  };
}
