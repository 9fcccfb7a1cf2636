import { z } from 'zod';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { t, verbatim } from '../../i18n/text.ts';
import { isFolder, isWithin, tildePath } from '../../system/paths.ts';
import { projectOf } from '../../system/project.ts';
import { defineTool, type Tool } from '../../tools/contract.ts';
import { quoted } from '../blocks.ts';
import type { Projects } from '../sessions/projects.ts';
import type { Sessions } from '../sessions/sessions.ts';

export const OPEN_PROJECT = 'open_project';
const TITLE = t('Work in this project', '在此项目中工作');
const LASTS = t(
  'This chat stays there until you change it with /project.',
  '之后本对话都在这里工作，可用 /project 切换。',
);

export function openProject(sessions: Sessions, projects: Projects): Tool {
  /** In a group the model's reply is public, so it is not told of the owner's other projects. */
  const notFound = (typed: string, matches: string[], isPrivate: boolean): Error => {
    const name = quoted(clipped(typed, 80));
    if (matches.length > 1) {
      const which = isPrivate ? `: ${matches.map(quoted).join(', ')}` : '';
      return new Error(`Several projects are named ${name}${which}. Give the path, or ask the person which.`);
    }
    const known = isPrivate ? projects.known().filter(({ path }) => isFolder(path)) : [];
    const names = known.map((project) => `${quoted(project.name)} (${quoted(tildePath(project.path))})`).join(', ');
    return new Error(
      `No project is named ${name}.${names && ` Known: ${names}.`} Give a path, or ask the person for it.`,
    );
  };

  return defineTool({
    name: OPEN_PROJECT,
    description: 'Make a project the working folder.',
    keywords: 'project repository folder switch cd 项目 仓库 切换 工作文件夹',
    input: z.object({ path: z.string().trim().min(1).describe('Path or name') }),
    listed: true,
    editable: 'path',
    barredFrom: ['automation', 'child', 'external'],
    plan: (input, { sessionId, address, cwd, audience }) => {
      const session = sessions.byId(sessionId);
      const matches = projects.resolve(session, input.path);
      const [path] = matches;
      if (path === undefined || matches.length > 1) throw notFound(input.path, matches, audience === 'private');
      const subject = tildePath(path);
      // A folder further down in the same repository is in scope already, and is not worth a card.
      if (isWithin(path, cwd) && projectOf(path) === projectOf(cwd)) {
        const text = `Already in this project. The working folder is ${quoted(cwd)}.`;
        return { title: TITLE, subject, effects: [], run: () => ({ text }) };
      }
      const warnings = projects.warnings(session, path);
      return {
        title: TITLE,
        subject,
        effects: [{ kind: 'widen', path, opensProject: true }],
        atomic: true,
        preview: () => ({ lines: [verbatim(code(subject)), LASTS, ...warnings] }),
        run: () => ({
          text: [`The working folder is now ${quoted(path)}.`, ...warnings.map(({ en }) => en)].join(' '),
          commit: () => projects.move(sessionId, address, path),
        }),
      };
    },
  });
}
