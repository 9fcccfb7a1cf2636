import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { code, plain } from '../../i18n/markdown.ts';
import { t } from '../../i18n/text.ts';
import { expandHome, isFolder, realPath, tildePath } from '../../system/paths.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import type { Sessions } from '../sessions/sessions.ts';

export function requestAccess(sessions: Sessions): Tool {
  return defineTool({
    name: 'request_access',
    description: "Ask to add a folder to this session's scope, when the task needs several reads or writes there.",
    keywords: 'folder directory scope permission outside 文件夹 目录 权限 访问',
    input: z.object({ path: z.string().min(1), read_only: z.boolean().default(false), reason: z.string().default('') }),
    editable: 'path',
    barredFrom: ['automation', 'child'],
    plan: (input, { sessionId, cwd }) => {
      if (sessions.byId(sessionId).guest !== undefined)
        throw new Error('A session in which a guest has spoken cannot be given more folders.');
      const path = realPath(expandHome(input.path), cwd);
      const shown = code(tildePath(path));
      const said = plain(clipped(input.reason, 200));
      return {
        title: t('Add a folder', '添加文件夹'),
        subject: tildePath(path),
        effects: [{ kind: 'widen', path }],
        atomic: true,
        preview: () => {
          if (!isFolder(path)) throw new Error(`${path} is not a folder.`);
          const access = input.read_only
            ? t(`${shown}, read-only`, `${shown}，只读`)
            : t(`${shown}, read and write`, `${shown}，可读写`);
          return { lines: said ? [access, t(`Reason: ${said}`, `理由：${said}`)] : [access] };
        },
        run: () => ({
          text: `${path} is now in scope${input.read_only ? ', read-only' : ''}.`,
          commit: () => sessions.addFolder(sessionId, { path, readOnly: input.read_only }),
        }),
      };
    },
  });
}
