import { code } from '../i18n/markdown.ts';
import { joined, t, verbatim } from '../i18n/text.ts';
import type { Command } from './contract.ts';
import type { CommandParts } from './parts.ts';
import { chooseSession, listSessions, recapOf, summaryOf } from './session-list.ts';
import { titleOf } from './session-title.ts';
import { stopCommand } from './stop.ts';

type Dependencies = Pick<
  CommandParts,
  | 'db'
  | 'config'
  | 'mask'
  | 'outbox'
  | 'search'
  | 'agent'
  | 'sessions'
  | 'chatSessions'
  | 'projects'
  | 'turns'
  | 'chats'
  | 'gate'
  | 'jobs'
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
  const { agent, sessions, chatSessions, chats, outbox, turns, gate } = deps;

  return [
    {
      name: 'new',
      summary: t('Start a new session', '开始新会话'),
      guests: true,
      passesFiles: true,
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
      isOver: (args) => turns.find(Number(args))?.state !== 'paused',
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
      summary: t('List sessions, or search them by words', '查看会话，或按关键词搜索'),
      privateOnly: true,
      run: ({ args, session }) => listSessions(deps, args, session),
    },
    {
      name: 'switch',
      summary: t('Go back to another session', '切换到另一个会话'),
      privateOnly: true,
      run: (invocation) => {
        const { args, chat, session } = invocation;
        const target = args ? chooseSession(deps, invocation, 'switch') : listSessions(deps, '', session);
        if ('text' in target) return target;
        makePrivate(deps, target.id);
        chatSessions.attach(chat, target.id);
        const title = titleOf(target);
        const heading = joined([t(`Now in: ${title.en}`, `已切换到：${title.zh}`), verbatim(code(target.code))], ' · ');
        return { text: joined([heading, recapOf(deps, target)]) };
      },
    },
    {
      name: 'export',
      summary: t('Get a session as a Markdown file', '把会话导出为 Markdown 文件'),
      privateOnly: true,
      run: (invocation) => {
        const { chat } = invocation;
        const target = chooseSession(deps, invocation, 'export');
        if ('text' in target) return target;
        return {
          later: async () => {
            const { exportSession } = await import('../agent/sessions/export.ts');
            const { name, markdown } = await exportSession(deps, target, chats.language(chat));
            if (!sessions.byCode(target.code))
              return { text: t('That session is already deleted.', '该会话已经删除。') };
            outbox.sendFile(chat, { name, data: Buffer.from(markdown) });
            return { text: summaryOf(deps, target), tone: 'remark' };
          },
        };
      },
    },
  ];
}
