import { joined, t } from '../i18n/text.ts';
import { pack } from '../outbox/address.ts';
import type { Command, Invocation } from './contract.ts';
import type { CommandParts } from './parts.ts';
import { titleOf } from './session-title.ts';

type Dependencies = Pick<CommandParts, 'agent' | 'sessions' | 'turns' | 'background'>;

/** Returns whether there was any work to stop. */
export function stopWork(
  { agent, sessions, turns, background }: Dependencies,
  { session, person, chat }: Invocation,
): boolean {
  // A guest's turn moves the chat to a new session, and leaves its processes in the old one.
  const earlier =
    session.guest === undefined
      ? []
      : background.sessionsWithAny().filter((id) => pack(sessions.byId(id).address) === pack(chat));
  const stopped = [session.id, ...earlier].map((id) =>
    background.stopSession(id, (turnId) => person.owner || turns.byId(turnId).person?.id === person.id),
  );
  return agent.stop(session.id, person) || stopped.some((count) => count > 0);
}

export function stopCommand(deps: Dependencies): Command {
  const { agent, sessions, turns } = deps;
  return {
    name: 'stop',
    summary: t('Stop the task in hand', '停止当前任务'),
    guests: true,
    urgent: true,
    run: (invocation) => {
      const { chat, person, cancelledEarlier } = invocation;
      if (stopWork(deps, invocation) || cancelledEarlier) return { text: t('⏹ Stopped.', '⏹ 已停止。') };
      // This session is idle, so the stop is for an automation's run, or for a task that /switch left running here.
      const others = [...new Set(turns.at(chat).map(({ rootSessionId }) => rootSessionId))];
      const titles = others.filter((id) => agent.stop(id, person)).map((id) => titleOf(sessions.byId(id)));
      if (titles.length > 0) return { text: joined([t('⏹ Stopped: ', '⏹ 已停止：'), joined(titles, ' · ')], '') };
      return {
        toast: person.owner
          ? t('Nothing is running.', '现在没有正在进行的任务。')
          : t('Nothing of yours is running.', '现在没有你的任务。'),
      };
    },
  };
}
