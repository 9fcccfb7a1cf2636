import type { Session } from '../agent/sessions/session.ts';
import { code } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { realPath, tildePath } from '../system/paths.ts';
import type { Command } from './contract.ts';
import { firstVerb, typedPath } from './parse.ts';
import type { CommandParts } from './parts.ts';

const READ_ONLY = /(?<!\s)\s+(?:(?:--)?read-?only|只读)$/i;
const USAGE = t(
  '`/folder set <path>` works there\n`/folder add <path> [read-only]`\n`/folder remove <path>`',
  '`/folder set <路径>` 设为工作文件夹\n`/folder add <路径> [只读]` 添加\n`/folder remove <路径>` 移除',
);

type Dependencies = Pick<CommandParts, 'sessions' | 'settings' | 'projects'>;

export function folderCommand({ sessions, settings, projects }: Dependencies): Command {
  const resolvePath = (session: Session, typed: string): string =>
    realPath(typedPath(typed), settings.rights(session).cwd);

  const allowedFolder = (session: Session, typed: string): string => {
    const path = resolvePath(session, typed);
    projects.checkFolder(session, path);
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
    run: ({ args, chat, session }) => {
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
        const path = allowedFolder(session, verb === 'set' ? rest : args);
        const warnings = projects.warnings(session, path);
        projects.move(session.id, chat, path);
        return { text: joined([listing(session.id), ...warnings]) };
      } else {
        return { text: joined([listing(session.id), USAGE], '\n\n') };
      }
      return { text: listing(session.id) };
    },
  };
}
