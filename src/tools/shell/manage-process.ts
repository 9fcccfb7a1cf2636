import { z } from 'zod';
import { clipped, duration } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { type CallContext, defineTool, type Plan, type Tool } from '../contract.ts';
import { report } from './command.ts';
import { type JobRecord, ON_REQUEST } from './job.ts';
import type { Jobs } from './jobs.ts';

const DEFAULT_LINES = 100;
const COMMAND_LENGTH = 200;

/** Other sessions' jobs are known only where nobody but an owner reads the answer. */
function isVisible(job: JobRecord, { sessionId, audience, external }: CallContext): boolean {
  return job.sessionId === sessionId || (audience === 'private' && !external);
}

function stateOf({ outcome, startedAt }: JobRecord): string {
  return outcome ?? `Running for ${duration(Date.now() - startedAt).en}.`;
}

function listing(jobs: Jobs, context: CallContext): string {
  const others = jobs.running().filter((job) => job.sessionId !== context.sessionId && isVisible(job, context));
  const lines = [...jobs.ofSession(context.sessionId), ...others].map((job) => {
    const origin = others.includes(job) ? ` From another session, in ${job.cwd}.` : '';
    return `${job.id}: ${clipped(job.command.replace(/\s+/g, ' '), COMMAND_LENGTH)} [${stateOf(job)}${origin}]`;
  });
  return lines.join('\n') || 'There are no jobs.';
}

function lastLines(output: string, count: number): string {
  const lines = output.trimEnd().split('\n');
  if (lines.length <= count) return output;
  return [`[… Earlier lines left out. To see them, set lines: ${lines.length} …]`, ...lines.slice(-count)].join('\n');
}

export function manageProcess(jobs: Jobs): Tool {
  return defineTool({
    name: 'manage_process',
    description:
      'List the jobs (commands in the background, and what commands left running), read the output of one, or stop it with its children.',
    keywords: 'kill job server log running 后台 进程 作业 任务 日志 输出 停止 结束',
    input: z.object({
      action: z.enum(['list', 'read', 'stop']),
      id: z.number().int().optional().describe("For read and stop: the job's number, not a process id"),
      lines: z.number().int().positive().optional().describe(`How many of the last lines; default ${DEFAULT_LINES}`),
    }),
    plan({ action, id, lines = DEFAULT_LINES }, context): Plan {
      if (action === 'list') {
        const run = () => ({ text: listing(jobs, context) });
        return { title: t('List the jobs', '列出后台作业'), subject: '', effects: [], run };
      }
      if (id === undefined) {
        throw new Problem(t('Give the id of the job. The list has it.', '请给出作业编号，可在列表中查看。'));
      }
      const known = jobs.byId(id);
      const job = known && isVisible(known, context) ? known : undefined;
      const isOthers = job !== undefined && job.sessionId !== context.sessionId;
      return {
        title: action === 'read' ? t("Read a job's output", '查看作业输出') : t('Stop a job', '停止后台作业'),
        subject: `#${id}`,
        effects: action === 'stop' ? [{ kind: isOthers ? 'halt-other' : 'halt' }] : [],
        preview: () => (job ? { block: { language: 'sh', text: job.command } } : {}),
        async run() {
          if (job && action === 'stop') await jobs.stop(id, ON_REQUEST);
          const now = job && jobs.byId(id);
          if (now) return { text: report(lastLines(await jobs.log(now), lines), stateOf(now)) };
          return { text: `There is no job ${id}.\n${listing(jobs, context)}`, failed: true };
        },
      };
    },
  });
}
