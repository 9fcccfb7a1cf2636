// `/resume`: carries on, from the phone, a session that the engine has, also one that began at the desk.
import { readdir, readFile, readlink } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Session } from '../../agent/sessions/session.ts';
import type { Invocation } from '../../commands/contract.ts';
import { makePrivate } from '../../commands/sessions.ts';
import { clipped, duration } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { inRows, type Outgoing } from '../../outbox/message.ts';
import { realPath } from '../../system/paths.ts';
import { projectName } from '../../system/project.ts';
import type { Connection } from './acp/connection.ts';
import { type ListedSession, opened, type Update } from './acp/protocol.ts';
import { type CommandDependencies, deskLine } from './commands.ts';
import type { Definition } from './definitions.ts';
import { FORKED, type Links } from './links.ts';
import { SESSION_META } from './presets.ts';

const MAX_LISTED = 8;
const RECAP_LENGTH = 300;
/** An engine keeps its lock for a while after its terminal has closed, and a desk can be another computer. */
const RECENT_MS = 10 * 60_000;
/** Ids that begin with a time differ only at their end. */
const CODE_LENGTH = 12;

/** A notice, or the summary that Claude Code replays as the person's words once it has compacted. */
const NOT_SPOKEN = /^(<|This session is being continued from a previous conversation)/;

const STILL_OPEN = t(
  '⚠️ The desk may still have this session open, and the engine cannot copy it. Close it there, or each side will miss the other.',
  '⚠️ 电脑上可能仍开着这个会话，而引擎无法复制它。请先在电脑上关闭，否则两边互相看不到对方的内容。',
);

function ageOf({ updatedAt = '' }: ListedSession): number {
  return Date.now() - Date.parse(updatedAt);
}

/** Whether the engine's own terminal program runs in this folder. Without a /proc, that cannot be ruled out. */
async function runsAtDesk({ desk }: Definition, cwd: string): Promise<boolean> {
  const pids = await readdir('/proc').catch((): string[] => []);
  if (!pids.includes('self')) return true;
  for (const pid of pids.filter((name) => /^\d+$/.test(name))) {
    if ((await readlink(`/proc/${pid}/cwd`).catch(() => '')) !== cwd) continue;
    const [line, env] = await Promise.all(
      ['cmdline', 'environ'].map((name) => readFile(`/proc/${pid}/${name}`, 'utf8').catch(() => '')),
    );
    const names = (line ?? '').split('\0', 2).map((word) => basename(word));
    if (desk && names.some((name) => name.startsWith(desk[0])) && !env?.includes('NODGATE_PROCESS=')) return true;
  }
  return false;
}

/** An engine may title a session by its first words, which for one of ours are a notice. */
function withOwnTitle(
  { sessions, engineSessions }: CommandDependencies,
  engine: string,
  listed: ListedSession,
): ListedSession {
  const own = engineSessions.sessionOf(engine, listed.sessionId);
  return { ...listed, title: (own === undefined ? undefined : sessions.byId(own).title) ?? listed.title };
}

function listing(found: ListedSession[], { label }: Definition, mask: (text: string) => string): Outgoing {
  if (found.length === 0) return { text: t(`${label} has no sessions yet.`, `${label} 还没有会话。`) };
  const titleOf = ({ title }: ListedSession): string => mask(title ?? '').replace(/\s+/g, ' ') || '…';
  const lines = found.map((each, at) => {
    const age = ageOf(each) >= 0 && duration(Math.max(60_000, ageOf(each)));
    const [title, project] = [plain(clipped(titleOf(each), 40)), plain(clipped(projectName(each.cwd), 24))];
    return joined(
      [verbatim(`**${at + 1}** ${title}`), verbatim(`📁 ${project}`), age && t(`${age.en} ago`, `${age.zh}前`)],
      ' · ',
    );
  });
  const buttons = found.map((each, at) => ({
    label: verbatim(`${at + 1} ${clipped(titleOf(each), 16)}`),
    command: `/resume ${each.sessionId.slice(-CODE_LENGTH)}`,
  }));
  return {
    text: joined([t(`**Sessions of ${label}**`, `**${label} 的会话**`), ...lines]),
    buttons: inRows(buttons, 2),
    typed: t('`/resume <number>` carries one on.', '用 `/resume <序号>` 接着做。'),
  };
}

/** Collects the last thing that each side said, from a session's replay. */
function recapper(): { follow(update: Update): void; lines(mask: (text: string) => string): Text[] } {
  const said = { user_message_chunk: '', agent_message_chunk: '' };
  let last = '';
  return {
    follow: (update) => {
      const kind = update.sessionUpdate;
      if (
        (kind === 'user_message_chunk' || kind === 'agent_message_chunk') &&
        update.content.type === 'text' &&
        !NOT_SPOKEN.test(update.content.text)
      )
        said[kind] = (kind === last ? said[kind] : '') + update.content.text;
      last = kind;
    },
    lines: (mask) => {
      const [asked, answered] = [said.user_message_chunk, said.agent_message_chunk].map((text) =>
        plain(clipped(mask(text), RECAP_LENGTH)),
      );
      return [asked && t(`You: ${asked}`, `你：${asked}`), answered && t(`It: ${answered}`, `它：${answered}`)].filter(
        (line) => !!line,
      );
    },
  };
}

interface Choice {
  listed: ListedSession;
  cwd: string;
  /** Its own id, or that of its copy. */
  remoteId: string;
  note?: Text;
}

async function choiceOf(
  deps: CommandDependencies,
  session: Session,
  definition: Definition,
  connection: Connection,
  listed: ListedSession,
): Promise<Choice> {
  const { sessionId } = listed;
  const cwd = realPath(listed.cwd, '/');
  deps.projects.checkFolder(session, cwd);
  const isOurs = deps.engineSessions.sessionOf(definition.name, sessionId) !== undefined;
  const mayBeOpen = (!isOurs && ageOf(listed) < RECENT_MS) || (await runsAtDesk(definition, cwd));
  if (!mayBeOpen || !connection.abilities.fork)
    return { listed, cwd, remoteId: sessionId, note: mayBeOpen ? STILL_OPEN : undefined };
  const copy = opened.parse(
    await connection.ask('session/fork', { sessionId, cwd, mcpServers: [], _meta: SESSION_META }),
  );
  return { listed, cwd, remoteId: copy.sessionId ?? sessionId, note: copy.sessionId ? FORKED : STILL_OPEN };
}

/** Makes the chat's current session one of ours that stands for the engine's. */
function adopt(
  deps: CommandDependencies,
  { chat, session }: Invocation,
  name: string,
  { listed, cwd, remoteId }: Choice,
): Session {
  const { sessions, chatSessions, projects, engineSessions, mask } = deps;
  const known = engineSessions.sessionOf(name, remoteId);
  const own = known === undefined ? undefined : sessions.byId(known);
  const isConversation = own && own.parentId === undefined && !own.permissions && own.guest === undefined;
  const { id } = isConversation ? own : chatSessions.create(chat);
  makePrivate(deps, id);
  chatSessions.attach(chat, id);
  chatSessions.choose(chat, { engine: name });
  if (cwd !== realPath(sessions.byId(id).folder, '/')) projects.move(id, chat, cwd);
  if (!isConversation) {
    sessions.recordMessage(id, chat, clipped(mask(listed.title ?? name), 200), undefined);
    engineSessions.set(id, name, { remoteId, cwd, usd: null });
  }
  engineSessions.set(id, name, { mayReadAll: engineSessions.get(session.id, name).mayReadAll });
  return sessions.byId(id);
}

export async function resume(
  deps: CommandDependencies,
  links: Links,
  invocation: Invocation,
  name: string,
): Promise<Outgoing> {
  const { args, session } = invocation;
  const definition = links.definition(name);
  const { label } = definition;
  const mask = (text: string): string => deps.gate.secrets.mask(deps.mask(text));
  const choice = await links.visit(session, name, async (connection): Promise<Choice | Outgoing> => {
    if (!connection.abilities.list)
      return { text: t(`${label} cannot list its sessions.`, `${label} 不支持列出会话。`) };
    const all = (await connection.sessions()).map((listed) => withOwnTitle(deps, name, listed));
    const listed = /^\d$/.test(args)
      ? all[Number(args) - 1]
      : args.length > 1
        ? all.find(({ sessionId }) => sessionId.endsWith(args))
        : undefined;
    return listed
      ? choiceOf(deps, session, definition, connection, listed)
      : listing(all.slice(0, MAX_LISTED), definition, mask);
  });
  if ('text' in choice) return choice;

  const adopted = deps.db.transaction(() => adopt(deps, invocation, name, choice));
  const recap = recapper();
  if (!deps.turns.current(adopted.id)) {
    await links.close(adopted.id);
    await links.open(adopted, name, recap.follow);
    links.rest(adopted.id);
  }
  const [title, project] = [plain(clipped(adopted.title ?? '', 60)), plain(projectName(choice.cwd))];
  const heading = t(`**${title}** · ${label} · 📁 ${project}`, `**${title}** · ${label} · 📁 ${project}`);
  return {
    text: joined([joined([heading, ...recap.lines(mask)]), choice.note, deskLine(deps, adopted, definition)], '\n\n'),
  };
}
