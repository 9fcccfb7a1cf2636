import { t } from '../../i18n/text.ts';
import { tildePath } from '../../system/paths.ts';
import type { JobsPage } from '../api.ts';
import { HttpProblem } from '../http.ts';
import type { ConsoleParts } from '../parts.ts';

/** A page asks for it every second. */
const LOG_BYTES = 64 * 1024;

export function jobsPage({ jobs, sessions }: Pick<ConsoleParts, 'jobs' | 'sessions'>): JobsPage {
  const latestFirst = jobs.all().reverse();
  return {
    jobs: latestFirst.map(({ id, command, cwd, sessionId, startedAt, stopping, outcome }) => {
      const { code, title = '' } = sessions.byId(sessionId);
      const state = stopping ? 'stopped' : outcome === undefined ? 'running' : 'ended';
      return {
        ...{ id, command, startedAt, state, folder: tildePath(cwd), session: { code, title } },
        exitCode: state === 'ended' ? jobs.endOf(id)?.status : undefined,
        stop: `/jobs stop ${id}`,
      };
    }),
  };
}

export async function jobLog({ jobs }: Pick<ConsoleParts, 'jobs'>, id: number): Promise<{ log: string }> {
  const job = jobs.byId(id);
  if (!job) throw new HttpProblem(404, t('That job is no longer kept.', '这个作业的记录已不再保留。'));
  return { log: await jobs.log(job, LOG_BYTES) };
}
