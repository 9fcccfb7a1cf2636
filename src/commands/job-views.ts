// How jobs look in a chat.
import { clipped, duration } from '../i18n/format.ts';
import { code, plain } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import type { Action, Outgoing } from '../outbox/message.ts';
import { holdsHome, projectName, repositoryOf } from '../system/project.ts';
import type { JobRecord } from '../tools/shell/job.ts';

/** Few apps take more rows of buttons. */
const MAX_WITH_BUTTONS = 5;

function commandOf({ command }: JobRecord): string {
  return code(clipped(command.replace(/\s+/g, ' '), 80));
}

export function jobName(job: JobRecord): Text {
  return t(`Job ${job.id} (${commandOf(job)})`, `后台作业 ${job.id}（${commandOf(job)}）`);
}

export function jobButton(action: 'log' | 'stop', { id }: JobRecord): Action {
  const label = action === 'log' ? t(`Log of ${id}`, `查看日志 ${id}`) : t(`Stop ${id}`, `停止 ${id}`);
  return { label, command: `/jobs ${action} ${id}` };
}

function jobLine(job: JobRecord, isSessionsFolder: boolean): Text {
  const project = repositoryOf(job.cwd) ?? job.cwd;
  const where = !isSessionsFolder && !holdsHome(project) && verbatim(`📁 ${plain(clipped(projectName(project), 24))}`);
  return joined([verbatim(`**${job.id}** ${commandOf(job)}`), duration(Date.now() - job.startedAt), where], ' · ');
}

/** `folderOf` gives a session's own folder, which is no project. */
export function jobList(heading: Text, jobs: JobRecord[], folderOf: (sessionId: number) => string): Outgoing {
  const newestFirst = jobs.toReversed();
  const typed = t(
    '`/jobs log <number>` shows its output, and `/jobs stop <number>` ends it.',
    '用 `/jobs log <编号>` 查看输出，用 `/jobs stop <编号>` 停止。',
  );
  const lines = newestFirst.map((job) => jobLine(job, job.cwd === folderOf(job.sessionId)));
  return {
    text: joined([heading, ...lines, jobs.length > MAX_WITH_BUTTONS && typed]),
    buttons: newestFirst.slice(0, MAX_WITH_BUTTONS).map((job) => [jobButton('log', job), jobButton('stop', job)]),
    ...(jobs.length <= MAX_WITH_BUTTONS && { typed }),
  };
}
