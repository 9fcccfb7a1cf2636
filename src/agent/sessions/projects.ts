// The projects that can be opened by name, and moving a session and its chat to another working folder.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Gate } from '../../approval/gate.ts';
import type { Address } from '../../channels/contract.ts';
import type { Config } from '../../config/schema.ts';
import { caseless, clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { Problem } from '../../i18n/problem.ts';
import { type Text, t } from '../../i18n/text.ts';
import type { Database } from '../../store/database.ts';
import { expandHome, isFolder, realPath, tildePath } from '../../system/paths.ts';
import { holdsHome, projectName, projectOf, repositoryOf } from '../../system/project.ts';
import type { ChatSessions } from './chat-sessions.ts';
import type { Session } from './session.ts';
import type { Sessions } from './sessions.ts';
import type { Settings } from './settings.ts';

const MAX_RECENT = 50;

export interface KnownProject {
  name: string;
  /** A real path. The folder may have gone. */
  path: string;
  /** It comes from the config's `projects`. */
  configured: boolean;
}

interface Dependencies {
  db: Database;
  config(): Config;
  gate: Gate;
  sessions: Sessions;
  chatSessions: ChatSessions;
  settings: Settings;
}

/** Stands for a project in a button, which has no room for a path. It does not change when the list does. */
export function projectCode(path: string): string {
  return `#${createHash('sha256').update(path).digest('hex').slice(0, 10)}`;
}

/** Undefined for what the system rejects as a path, such as one that is too long. */
function tryRealPath(path: string, cwd: string): string | undefined {
  try {
    return realPath(expandHome(path), cwd);
  } catch {
    return undefined;
  }
}

function withoutRepeats(projects: KnownProject[]): KnownProject[] {
  return projects.filter(({ path }, at) => projects.findIndex((other) => other.path === path) === at);
}

function noFolder(path: string): Problem {
  const shown = clipped(tildePath(path), 300);
  return new Problem(
    t(`There is no folder at ${shown}. Check the path.`, `${shown} 不是一个已有的文件夹，请检查路径。`),
  );
}

export function refuseIfGuest({ guest }: Session): void {
  if (guest === undefined) return;
  throw new Problem(
    t(
      'A guest has spoken here, so this session keeps to its own folder. Use /new first.',
      '有访客在这里发过言，本会话只能使用自己的文件夹。请先用 /new。',
    ),
  );
}

export class Projects {
  constructor(private readonly deps: Dependencies) {}

  /** The project that a session works in. Its own folder is none, and neither is the user's home. */
  of(session: Session): string | undefined {
    const { cwd, folder } = this.deps.settings.rights(session);
    return cwd === folder || holdsHome(cwd) ? undefined : projectOf(cwd);
  }

  /** Recent projects whose folders exist, latest first, and then the other configured ones. Never show them in a group. */
  known(): KnownProject[] {
    const configured = this.#configured();
    const recent = this.#recent()
      .filter(({ path }) => isFolder(path))
      .map((project) => configured.find(({ path }) => path === project.path) ?? project);
    return withoutRepeats([...recent, ...configured]);
  }

  /** Throws a `Problem` unless this real path is a folder that may be opened to the session. */
  checkFolder(session: Session, path: string): void {
    refuseIfGuest(session);
    if (this.deps.gate.isProtected(path)) {
      const shown = tildePath(path);
      throw new Problem(
        t(`${shown} is protected, and cannot be opened to the agent.`, `${shown} 受保护，不能向助手开放。`),
      );
    }
    if (!isFolder(path)) throw noFolder(path);
  }

  /**
   * The folders that a name, a path or a project's code stands for: none for an unknown name, and several for an
   * ambiguous one. A single folder has been checked. Throws a `Problem` if it cannot be opened.
   */
  resolve(session: Session, typed: string): string[] {
    refuseIfGuest(session);
    const named = this.#named(typed);
    const existing = named.filter(isFolder);
    if (existing.length > 1) return existing;
    const path = existing[0] ?? this.#atPath(session, typed) ?? named[0];
    if (path === undefined) return [];
    this.checkFolder(session, path);
    if (holdsHome(path)) {
      const shown = tildePath(path);
      throw new Problem(
        t(
          `${shown} holds too much to be a project. Name a folder inside it, or use /folder set ${shown} to work in all of it.`,
          `${shown} 范围太大，不能作为项目。请指定其中的某个文件夹；确实要在这里工作，请用 /folder set ${shown}。`,
        ),
      );
    }
    return [path];
  }

  /** Lines for the person about what a move to this folder changes besides the folder. Call it before `move`. */
  warnings(session: Session, path: string | undefined): Text[] {
    const { verify } = session.ways;
    const lines: Text[] = [];
    if (verify && this.#leavesProject(session, path)) {
      const command = code(clipped(verify, 80));
      lines.push(
        t(
          `The /verify command ${command} was for the previous project, and is turned off.`,
          `/verify 命令 ${command} 属于之前的项目，将不再运行。`,
        ),
      );
    }
    if (this.deps.sessions.folders(session.id).some((added) => added.readOnly && added.path === path)) {
      lines.push(
        t(
          'This folder was added as read-only, and stays so until `/folder remove .`',
          '此文件夹之前以只读方式添加，用 `/folder remove .` 解除后才能修改。',
        ),
      );
    }
    return lines;
  }

  /**
   * Sets the working folder, or without a path goes back to the default one. The chat keeps it for its later sessions,
   * unless it has switched to another session meanwhile. Call inside a transaction, with a path that has been checked.
   */
  move(sessionId: number, chat: Address, path: string | undefined): void {
    const { db, sessions, chatSessions } = this.deps;
    const session = sessions.byId(sessionId);
    const previous = this.of(session);
    // `npm test` runs other code in another project, so what let it run unasked stays behind.
    if (this.#leavesProject(session, path)) {
      sessions.setWays(sessionId, { verify: undefined });
      db.afterCommit(() => this.#revokeCommands(sessionId));
    }
    const choice = { workspace: path ?? null };
    if (chatSessions.currentAt(chat)?.id === sessionId) chatSessions.choose(chat, choice);
    else sessions.choose(sessionId, choice);
    // The previous one may be the default working folder, which was never opened by name.
    for (const used of [previous, path && projectOf(path), path]) if (used && !holdsHome(used)) this.#remember(used);
  }

  /** The session's real working folder after a move to `path`. */
  folderAfter(session: Session, path: string | undefined): string {
    return this.deps.settings.rights({ ...session, chosen: { ...session.chosen, workspace: path } }).cwd;
  }

  #leavesProject(session: Session, path: string | undefined): boolean {
    const current = this.of(session);
    return current !== undefined && current !== projectOf(this.folderAfter(session, path));
  }

  /** Always allow stays, because its card promised the whole session. */
  #revokeCommands(sessionId: number): void {
    const { gate } = this.deps;
    const kept = gate.grants(sessionId).filter(({ kind }) => kind !== 'command');
    gate.revokeAll(sessionId);
    for (const grant of kept) gate.grant(sessionId, grant);
  }

  /** A name in the config wins over a recent folder's, and the exact spelling over another case. */
  #named(typed: string): string[] {
    const wanted = typed.replace(/(?<=[^/])\/$/, '');
    const folded = caseless(wanted);
    const all = [...this.#configured(), ...this.#recent()];
    const matches = all.filter(({ name, path }) => caseless(name) === folded || projectCode(path) === folded);
    const configured = matches.filter((project) => project.configured);
    const exact = configured.filter(({ name }) => name === wanted);
    return withoutRepeats([exact, configured].find(({ length }) => length > 0) ?? matches).map(({ path }) => path);
  }

  /** A file stands for its repository, or else for its folder. A bare word is a path only if it is a folder here. */
  #atPath(session: Session, typed: string): string | undefined {
    const { cwd } = this.deps.settings.rights(session);
    // A Chinese keyboard gives full-width signs, and a terminal puts a backslash before a space.
    const tidied = typed.replace(/^～/, '~').replaceAll('／', '/').replaceAll('\\ ', ' ');
    const [asTyped, asTidied] = [typed, tidied].map((each) => tryRealPath(each, cwd));
    const path = asTyped && existsSync(asTyped) ? asTyped : asTidied;
    if (!/^~|\/./.test(tidied)) return path && isFolder(path) ? path : undefined;
    if (path === undefined) throw noFolder(typed);
    const isFile = existsSync(path) && !isFolder(path) && !this.deps.gate.isProtected(path);
    return isFile ? (repositoryOf(path) ?? dirname(path)) : path;
  }

  #configured(): KnownProject[] {
    return Object.entries(this.deps.config().projects).map(([name, folder]) => ({
      name,
      path: tryRealPath(folder, '/') ?? folder,
      configured: true,
    }));
  }

  /** A folder that has gone keeps its row, because its disk may only be unplugged. */
  #recent(): KnownProject[] {
    return this.deps.db
      .all<{ path: string }>('SELECT path FROM recent_projects ORDER BY used_at DESC')
      .map(({ path }) => ({ name: projectName(path), path: tryRealPath(path, '/') ?? path, configured: false }));
  }

  #remember(path: string): void {
    const { db } = this.deps;
    // Always later than every other row, so that the order holds within one millisecond and after a clock change.
    db.run(
      'INSERT OR REPLACE INTO recent_projects SELECT ?, max(?, coalesce(max(used_at), 0) + 1) FROM recent_projects',
      path,
      Date.now(),
    );
    db.run(
      'DELETE FROM recent_projects WHERE path NOT IN (SELECT path FROM recent_projects ORDER BY used_at DESC LIMIT ?)',
      MAX_RECENT,
    );
  }
}
