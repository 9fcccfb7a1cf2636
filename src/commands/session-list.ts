// How sessions are shown in a chat, and how a command finds the one that a person means.
import type { Match } from '../agent/search/session-search.ts';
import type { Session } from '../agent/sessions/session.ts';
import type { Turn } from '../agent/turns/turns.ts';
import { clipped } from '../i18n/format.ts';
import { code, plain } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { inRows, type Outgoing } from '../outbox/message.ts';
import { wallClock } from '../system/calendar.ts';
import { projectName } from '../system/project.ts';
import type { Invocation } from './contract.ts';
import type { CommandParts } from './parts.ts';
import { titleOf } from './session-title.ts';

const MAX_LISTED = 8;
const LINE_LENGTH = 70;
/** The commonest Markdown marks, which would be noise in one line. */
const MARKUP = /^#+ |\*\*|`+/gm;
const STATES: Record<Exclude<Turn['state'], 'ended'> | Turn['outcome'], [icon: string, word: Text]> = {
  running: ['⏳', t('Working', '进行中')],
  sleeping: ['⏳', t('Waiting', '等待中')],
  paused: ['⏸', t('Paused', '已暂停')],
  done: ['✅', t('Done', '已完成')],
  failed: ['⚠️', t('Failed', '失败')],
  stopped: ['⏹', t('Stopped', '已停止')],
};
const PARTIAL = t(
  '_Older sessions are still being indexed, so some may be missing._',
  '_较早的会话还在建立索引，结果可能不全。_',
);

type Dependencies = Pick<CommandParts, 'sessions' | 'search' | 'projects' | 'turns' | 'config' | 'mask'>;
/** The command that a listing's buttons run. */
type Verb = 'switch' | 'export' | 'forget';

function outcomeOf({ mask }: Dependencies, { state, outcome, answer }: Turn): Text {
  const [icon, word] = STATES[state === 'ended' ? outcome : state];
  const hasAnswer = state === 'ended' && outcome !== 'stopped';
  const gist = hasAnswer ? mask(answer).slice(0, 1000).replace(MARKUP, '').replace(/\s+/g, ' ').trim() : '';
  return joined([verbatim(icon), gist ? verbatim(plain(clipped(gist, LINE_LENGTH))) : word], ' ');
}

/** One line that tells it from the others, and one with its last outcome. */
export function summaryOf(deps: Dependencies, session: Session): Text {
  const { date, time } = wallClock(session.activeAt, deps.config().timezone);
  const project = deps.projects.of(session);
  const last = deps.turns.lastTask(session.id);
  const heading = [
    joined([verbatim(code(session.code)), titleOf(session)], ' '),
    verbatim(session.address.channel),
    project !== undefined && verbatim(`📁 ${plain(clipped(projectName(project), 24))}`),
    verbatim(`${date} ${time}`),
  ];
  return joined([joined(heading, ' · '), last && outcomeOf(deps, last)]);
}

/** What was last asked, and what came of it. */
export function recapOf(deps: Dependencies, session: Session): Text | undefined {
  const { turns } = deps;
  const last = turns.lastTask(session.id);
  if (!last) return undefined;
  // The last task may be one that a job's end began.
  const asked = last.person ? last : turns.byId(turns.lastRequested(session.id) ?? last.id);
  return joined([verbatim(`💬 ${plain(clipped(asked.title, LINE_LENGTH))}`), outcomeOf(deps, last)]);
}

function passageLine({ passage }: Match): Text | undefined {
  if (passage?.from !== 'file') return passage && verbatim(`🔎 ${plain(passage.text)}`);
  return verbatim(`🔎 ${code(passage.text)}`);
}

function listing(deps: Dependencies, matches: Match[], current: Session, verb: Verb, note?: Text | false): Outgoing {
  const entries = matches.map((match) => {
    const marker = verbatim(match.session.id === current.id ? '▶ ' : '');
    return joined([joined([marker, summaryOf(deps, match.session)], ''), passageLine(match)]);
  });
  const buttons = matches.map(({ session }) => ({
    label: verbatim(`${clipped(session.title ?? '', 14)} · ${session.code}`),
    command: `/${verb} ${session.code}`,
  }));
  return {
    text: joined([...entries, note], '\n\n'),
    buttons: inRows(buttons, 2),
    typed: t(`\`/${verb} <code>\` picks one.`, `用 \`/${verb} <编号>\` 选择。`),
  };
}

function search(deps: Dependencies, words: string): ReturnType<Dependencies['search']['find']> {
  return deps.search.find(words, { limit: MAX_LISTED, passageLength: LINE_LENGTH });
}

/** The latest sessions, or those with these words. */
export function listSessions(deps: Dependencies, words: string, current: Session): Outgoing {
  if (!words) {
    const matches = deps.sessions.recent('', MAX_LISTED).map((session) => ({ session }));
    if (matches.length > 0) return listing(deps, matches, current, 'switch');
    return { text: t('No sessions yet. Send a message to begin one.', '还没有会话。发一条消息即可开始。') };
  }
  const byCode = deps.sessions.byCode(words);
  const { matches, isPartial } = byCode ? { matches: [{ session: byCode }], isPartial: false } : search(deps, words);
  if (matches.length > 0) return listing(deps, matches, current, 'switch', isPartial && PARTIAL);
  const none = t('No session matches. Try fewer or other words.', '没有找到相关的会话。请减少或更换关键词。');
  return { text: joined([none, isPartial && PARTIAL]) };
}

/**
 * The session that a command's argument names by its code or by words, or else the current one. If several have the
 * words, a list to choose from. Throws a `Problem` if there is none.
 */
export function chooseSession(deps: Dependencies, { args, session }: Invocation, verb: Verb): Session | Outgoing {
  if (!args && session.title === undefined) {
    throw new Problem(
      t(
        `Nothing has been said in this session. For another, use /${verb} with its code or some of its words.`,
        `本会话还没有内容。要选择其他会话，请在 /${verb} 后加上编号或关键词。`,
      ),
    );
  }
  const named = args ? deps.sessions.byCode(args) : session;
  if (named) return named;
  const { matches, isPartial } = search(deps, args);
  // A title is the session's name, so it wins over a mention in another session.
  const [titled, alsoTitled] = deps.sessions.recent(args, 2);
  const [only, another] = matches;
  if (titled && !alsoTitled) return titled;
  if (only) return another ? listing(deps, matches, session, verb, isPartial && PARTIAL) : only.session;
  const typed = clipped(args, 60);
  throw new Problem(
    t(`No session matches "${typed}". /sessions lists them.`, `没有找到“${typed}”这个会话。用 /sessions 查看列表。`),
  );
}
