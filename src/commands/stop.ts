import { joined, type Text, t } from '../i18n/text.ts';
import type { Person } from '../outbox/chats.ts';
import { ON_REQUEST } from '../tools/shell/job.ts';
import type { Command, Invocation } from './contract.ts';
import { runningJobs } from './jobs.ts';
import type { CommandParts } from './parts.ts';
import { titleOf } from './session-title.ts';

type Dependencies = Pick<CommandParts, 'agent' | 'sessions' | 'turns' | 'jobs'>;

const STILL_RUNNING = t('Still running in the background:', '仍在后台运行：');

export function stopCommand(deps: Dependencies): Command {
  const { agent, sessions, turns, jobs } = deps;

  /** Stops a session's task in hand, with the jobs that this task began. Returns whether there was any work. */
  const stopTask = (sessionId: number, person: Person): boolean => {
    const turn = turns.current(sessionId);
    const stopped = agent.stop(sessionId, person);
    if (turn && turns.byId(turn.id).state === 'ended')
      for (const job of jobs.running()) if (job.turnId === turn.id) void jobs.stop(job.id, ON_REQUEST);
    return stopped;
  };

  /** Nothing if there was no work. */
  const stopWork = ({ session, chat, person, cancelledEarlier }: Invocation): Text | undefined => {
    if (stopTask(session.id, person) || cancelledEarlier) return t('⏹ Stopped.', '⏹ 已停止。');
    // This session is idle, so the stop is for an automation's run, or for a task that /switch left running here.
    const others = [...new Set(turns.at(chat).map(({ rootSessionId }) => rootSessionId))];
    const titles = others.filter((id) => stopTask(id, person)).map((id) => titleOf(sessions.byId(id)));
    return titles.length > 0 ? joined([t('⏹ Stopped: ', '⏹ 已停止：'), joined(titles, ' · ')], '') : undefined;
  };

  return {
    name: 'stop',
    summary: t('Stop the task in hand', '停止当前任务'),
    guests: true,
    urgent: true,
    run: (invocation) => {
      const text = stopWork(invocation);
      const idle = invocation.person.owner
        ? t('Nothing is running.', '现在没有正在进行的任务。')
        : t('Nothing of yours is running.', '现在没有你的任务。');
      const heading = joined([text ?? t('No task is in hand.', '现在没有正在进行的任务。'), STILL_RUNNING]);
      return runningJobs(deps, invocation, heading) ?? (text ? { text } : { toast: idle });
    },
  };
}
