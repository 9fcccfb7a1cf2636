import { sep } from 'node:path';
import { type KnownProject, projectCode, refuseIfGuest } from '../agent/sessions/projects.ts';
import type { Session } from '../agent/sessions/session.ts';
import { nearest } from '../config/nearest.ts';
import { caseless, clipped } from '../i18n/format.ts';
import { code, plain } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { type Action, inRows, type Outgoing } from '../outbox/message.ts';
import { isFolder, tildePath } from '../system/paths.ts';
import { projectName } from '../system/project.ts';
import type { Command, Invocation } from './contract.ts';
import { firstVerb, typedPath } from './parse.ts';
import type { CommandParts } from './parts.ts';

const MAX_RECENT_LISTED = 8;
const MAX_LISTED = 20;
const OFF = ['off', 'none', '关', '关闭', '退出'];

const HOW_TO_OPEN = t('`/project <path or name>` works there', '`/project <路径或名称>` 切换项目');
const HOW_TO_LEAVE = t('`/project off` leaves it', '`/project off` 退出项目');
const GIVE_PATH = t('Give its path, such as `/project ~/code/shop`.', '请给出路径，例如 `/project ~/code/shop`。');
const STOPPED = t(
  'The task in hand was for the previous folder, and was stopped.',
  '之前的任务是针对原文件夹的，已停止。',
);

type Dependencies = Pick<CommandParts, 'agent' | 'sessions' | 'settings' | 'projects'>;
type Choice = Pick<KnownProject, 'name' | 'path'>;

/** Its name. If another has the same name, the first folder from the end of its path that tells them apart goes first. */
function labelOf({ name, path }: Choice, all: Choice[]): string {
  const partsOf = (each: string): string[] => tildePath(each).split(sep).reverse();
  const twins = all.filter((other) => other.path !== path && caseless(other.name) === caseless(name));
  if (twins.length === 0) return clipped(name, 24);
  const parts = partsOf(path);
  const own = parts.find((part, at) => at > 0 && twins.every((twin) => partsOf(twin.path)[at] !== part));
  return `${clipped(own ?? parts.slice(1, 3).reverse().join(sep), 16)}/${clipped(name, 16)}`;
}

/** A line for each project, and a button for each whose folder is there. */
function listOf(choices: Choice[], cwd: string): { lines: Text; buttons: Action[][] } {
  const lines = choices.map(({ name, path }) =>
    joined(
      [verbatim(`${plain(name)} · ${code(tildePath(path))}`), !isFolder(path) && t(' (missing)', '（已不存在）')],
      '',
    ),
  );
  const buttons = choices
    .filter(({ path }) => isFolder(path))
    .map((choice) => ({
      label: verbatim(`${choice.path === cwd ? '✓ ' : ''}${labelOf(choice, choices)}`),
      command: `/project ${projectCode(choice.path)}`,
    }));
  return { lines: joined(lines), buttons: inRows(buttons, 2) };
}

export function projectCommand({ agent, sessions, settings, projects }: Dependencies): Command {
  const current = (session: Session): Text => {
    const project = projects.of(session);
    const { cwd, folder } = settings.rights(session);
    if (cwd === folder)
      return t('No project. This session works in its own folder.', '当前没有项目，本会话使用自己的文件夹。');
    const where = joined([verbatim(code(tildePath(cwd))), !isFolder(cwd) && t(' (missing)', '（已不存在）')], '');
    if (!project) return joined([t('No project. Working folder: ', '当前没有项目。工作文件夹：'), where], '');
    const name = plain(projectName(project));
    return joined([t(`Project: **${name}**`, `当前项目：**${name}**`), where]);
  };

  const listed = (): KnownProject[] =>
    projects
      .known()
      .filter(({ configured }, at) => configured || at < MAX_RECENT_LISTED)
      .slice(0, MAX_LISTED);

  /** In a group the choices are left out, because they are the owner's other projects. */
  const offering = ({ session, direct }: Invocation, head: Text, choices: Choice[], foot?: Text): Outgoing => {
    if (!direct || choices.length === 0) return { text: joined([head, foot], '\n\n') };
    const { lines, buttons } = listOf(choices, settings.rights(session).cwd);
    return {
      text: joined([head, lines, foot], '\n\n'),
      buttons,
      typed: t('Send `/project` with one of these names or paths.', '发送 `/project` 加上其中的名称或路径即可。'),
    };
  };

  const unknown = (invocation: Invocation, typed: string): Outgoing => {
    const shown = plain(clipped(typed, 40));
    const names = invocation.direct ? projects.known().map(({ name }) => name) : [];
    const guess = nearest(typed, names);
    const head = /^#[\da-f]+$/.test(typed)
      ? t('That project is no longer in the list.', '那个项目已不在列表中。')
      : joined([
          t(`No project is named "${shown}".`, `没有名为“${shown}”的项目。`),
          guess !== undefined && t(`Did you mean ${code(guess)}?`, `是不是想找 ${code(guess)}？`),
        ]);
    return { ...offering(invocation, joined([head, GIVE_PATH]), listed()), refusal: true };
  };

  const move = ({ session, chat, person }: Invocation, path: string | undefined): Outgoing => {
    // The model wrote its next calls for the old folder. `rm -r build` must not run in the new one.
    const changes = projects.folderAfter(session, path) !== settings.rights(session).cwd;
    const stopped = changes && agent.stop(session.id, person);
    const warnings = projects.warnings(session, path);
    projects.move(session.id, chat, path);
    const moved = sessions.byId(session.id);
    const isDefault =
      path === undefined &&
      projects.of(moved) !== undefined &&
      t('This is the default working folder, from the config.', '这是配置中的默认工作文件夹。');
    return { text: joined([current(moved), isDefault, stopped && STOPPED, ...warnings]) };
  };

  return {
    name: 'project',
    summary: t('Show or switch the project', '查看或切换项目'),
    run: (invocation) => {
      const { args, session } = invocation;
      const [verb, rest] = firstVerb(args);
      const typed = typedPath((verb === 'set' && rest ? rest : args).replace(/^[`「](.*)[`」]$/s, '$1')).trim();
      if (!typed || (verb === 'list' && !rest)) {
        const usage = joined([HOW_TO_OPEN, session.chosen.workspace !== undefined && HOW_TO_LEAVE]);
        return offering(invocation, current(session), listed(), usage);
      }
      refuseIfGuest(session);
      if (OFF.includes(caseless(args))) return move(invocation, undefined);
      const matches = projects.resolve(session, typed);
      if (matches.length === 0) return unknown(invocation, typed);
      if (matches.length === 1) return move(invocation, matches[0]);
      const shown = plain(clipped(typed, 40));
      const head = t(
        `Several projects are named "${shown}". Give the path of the one you mean.`,
        `有多个项目都叫“${shown}”，请指明路径。`,
      );
      const choices = matches.slice(0, MAX_LISTED).map((path) => ({ name: projectName(path), path }));
      return offering(invocation, head, choices);
    },
  };
}
