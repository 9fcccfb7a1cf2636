// Tells a job's chat, and its session's model, that it has ended.
import type { AgentParts } from '../agent/assemble.ts';
import { lateOutput, notice, quoted } from '../agent/blocks.ts';
import { jobButton, jobName } from '../commands/job-views.ts';
import { clipped, duration } from '../i18n/format.ts';
import { type Text, t } from '../i18n/text.ts';
import type { EndedJob } from '../tools/shell/job.ts';

type Dependencies = Pick<AgentParts, 'agent' | 'sessions' | 'chatSessions' | 'outbox'>;

/** The exit code after a plain `kill`. That is how a service is restarted, so it is not shown as a failure. */
const TERMINATED = 143;

/** Nothing if someone asked for the stop, and so has had an answer. */
function endLine(job: EndedJob): Text | undefined {
  const { status, stopping } = job;
  const { en, zh } = jobName(job);
  const took = duration(Math.max(0, job.endedAt - job.startedAt));
  if (stopping) {
    const why = stopping.shown;
    return why && t(`⏹ ${en} was stopped, because ${why.en}.`, `⏹ ${zh}已停止：${why.zh}。`);
  }
  if (job.isLost) {
    return t(
      `⚠️ ${en} is no longer running, perhaps because the computer restarted. How far it got is unknown.`,
      `⚠️ ${zh}已不在运行，可能是电脑重启过。无法确定它进行到了哪一步。`,
    );
  }
  if (status === undefined)
    return t(
      `⏹ ${en} ended after ${took.en}. Its exit code is unknown.`,
      `⏹ ${zh}已结束，用时 ${took.zh}，退出码未知。`,
    );
  if (status === TERMINATED)
    return t(
      `⏹ ${en} was ended by another program after ${took.en}, with exit code ${status}.`,
      `⏹ ${zh}已被其他程序结束，用时 ${took.zh}，退出码 ${status}。`,
    );
  return status === 0
    ? t(`✅ ${en} finished after ${took.en}, with exit code 0.`, `✅ ${zh}已完成，用时 ${took.zh}，退出码 0。`)
    : t(
        `❌ ${en} ended after ${took.en}, with exit code ${status}.`,
        `❌ ${zh}已结束，用时 ${took.zh}，退出码 ${status}。`,
      );
}

export function reportJob({ agent, sessions, chatSessions, outbox }: Dependencies, job: EndedJob): void {
  const { id, sessionId, address } = job;
  // An external client's session has no title and no chat, and no model may start working there.
  if (sessions.byId(sessionId).title === undefined) return;
  const text = endLine(job);
  const summary = clipped(job.command.replace(/\s+/g, ' '), 120);
  const news = `Job ${id} (${quoted(summary)}) has ended. ${job.outcome}`;
  // A restart must not spend money by itself, and a session that the person has left must not speak.
  const wakes = text && job.isAwaited && !job.isLate && chatSessions.currentAt(address)?.id === sessionId;
  if (text)
    outbox.send(address, { text, buttons: [[jobButton('log', job)]], ...(wakes && { tone: 'quiet' }) }, { sessionId });
  if (!wakes) {
    agent.note(sessionId, news);
    return;
  }
  const next =
    'The person has been told that much. Go on with what waited for it, or say briefly what its output shows.';
  agent.tell(sessionId, { address, summary, blocks: [notice(`${news} ${next}`), lateOutput(job.tail)] });
}
