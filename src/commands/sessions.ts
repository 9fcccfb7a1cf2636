import type { Session } from '../agent/sessions/session.ts';
import { clipped, duration } from '../i18n/format.ts';
import { code, plain } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { joined, t, verbatim } from '../i18n/text.ts';
import { inRows, type Outgoing } from '../outbox/message.ts';
import { projectName } from '../system/project.ts';
import type { Command } from './contract.ts';
import type { CommandParts } from './parts.ts';
import { titleOf } from './session-title.ts';
import { stopCommand } from './stop.ts';

const MAX_LISTED = 8;

type Dependencies = Pick<
  CommandParts,
  'agent' | 'sessions' | 'chatSessions' | 'projects' | 'turns' | 'chats' | 'gate' | 'jobs'
>;

/** Moves groups and guests' chats out of a session, so that they never see what is then said in private. */
export function makePrivate(
  { agent, chatSessions, chats }: Pick<Dependencies, 'agent' | 'chatSessions' | 'chats'>,
  sessionId: number,
): void {
  for (const other of chatSessions.chatsOf(sessionId)) {
    if (!chats.isDirect(other) || !chats.ownerSeenIn(other)) agent.moveOut(sessionId, other);
  }
}

export function sessionCommands(deps: Dependencies): Command[] {
  const { agent, sessions, chatSessions, projects, turns, gate } = deps;

  const listing = (found: Session[], current: Session): Outgoing => {
    if (found.length === 0)
      return { text: t('No sessions yet. Send a message to begin one.', '还没有会话。发一条消息即可开始。') };
    const lines = found.map((session) => {
      const age = duration(Math.max(60_000, Date.now() - session.activeAt));
      const name = joined(
        [verbatim(`${session.id === current.id ? '▶ ' : ''}${code(session.code)}`), titleOf(session)],
        ' ',
      );
      const project = projects.of(session);
      const where = project !== undefined && verbatim(`📁 ${plain(clipped(projectName(project), 24))}`);
      return joined([name, verbatim(session.address.channel), where, t(`${age.en} ago`, `${age.zh}前`)], ' · ');
    });
    const buttons = found.map((session) => ({
      label: verbatim(clipped(session.title ?? '', 18)),
      command: `/switch ${session.code}`,
    }));
    return {
      text: joined(lines),
      buttons: inRows(buttons, 2),
      typed: t('`/switch <code>` opens one.', '用 `/switch <编号>` 切换。'),
    };
  };

  return [
    {
      name: 'new',
      summary: t('Start a new session', '开始新会话'),
      guests: true,
      run: (invocation) => {
        const { args, session, person, chat } = invocation;
        const turn = turns.current(session.id);
        if (turn && turn.person?.id !== person.id && !person.owner) {
          return {
            toast: t(
              "Someone else's task is still going. Try again when it ends.",
              '别人的任务还在进行，请等它结束后再试。',
            ),
          };
        }
        const stopped = agent.stop(session.id, person);
        gate.revokeAll(session.id);
        chatSessions.begin(chat);
        const text = stopped
          ? t('New session. The task in hand was stopped.', '已开始新会话，之前的任务已停止。')
          : t('New session.', '已开始新会话。');
        return args ? { text, andSay: args } : { text };
      },
    },
    stopCommand(deps),
    {
      name: 'compact',
      summary: t('Summarise the conversation to save tokens', '把对话压缩成摘要，节省 token'),
      run: ({ session, chat, person }) => {
        const when = agent.compact(session, chat, person);
        if (when === 'empty') return { text: t('There is nothing to summarise yet.', '还没有可以压缩的对话。') };
        return when === 'later'
          ? { text: t("It will be summarised before the model's next step.", '会在模型的下一步之前压缩。') }
          : undefined;
      },
    },
    { name: 'more', guests: true, run: () => ({ toast: t('There is no more.', '没有更多内容了。') }) },
    {
      name: 'retry',
      guests: true,
      run: ({ args, session, person }) => {
        // A button names its turn, so that an old button cannot retry a different turn.
        const turn = /^\d+$/.test(args) ? turns.find(Number(args)) : turns.current(session.id);
        if (turn && agent.retry(turn, person)) return undefined;
        return {
          toast:
            turn?.state === 'paused'
              ? t('Only an owner can go on with that task.', '只有所有者可以继续那个任务。')
              : t('Nothing is waiting to be tried again.', '没有需要重试的任务。'),
        };
      },
    },
    {
      name: 'sessions',
      summary: t('List recent sessions', '查看最近的会话'),
      privateOnly: true,
      run: ({ session }) => listing(sessions.recent('', MAX_LISTED), session),
    },
    {
      name: 'switch',
      summary: t('Go back to another session', '切换到另一个会话'),
      privateOnly: true,
      run: ({ args, chat, session }) => {
        const byCode = sessions.byCode(args);
        const found = byCode ? [byCode] : sessions.recent(args, MAX_LISTED);
        const [target] = found;
        if (args && !target)
          throw new Problem(
            t(
              `No session matches "${args}". /sessions lists them.`,
              `没有找到“${args}”这个会话。用 /sessions 查看列表。`,
            ),
          );
        if (!args || !target || found.length > 1) return listing(found, session);
        makePrivate(deps, target.id);
        chatSessions.attach(chat, target.id);
        const title = titleOf(target);
        return { text: t(`Now in: ${title.en}`, `已切换到：${title.zh}`) };
      },
    },
  ];
}
