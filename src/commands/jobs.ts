import { fenced } from '../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../i18n/text.ts';
import { pack } from '../outbox/address.ts';
import type { Outgoing } from '../outbox/message.ts';
import { type JobRecord, ON_REQUEST } from '../tools/shell/job.ts';
import { tailOf } from '../tools/spill.ts';
import type { Command, Invocation, Reply } from './contract.ts';
import { jobButton, jobList, jobName } from './job-views.ts';
import type { CommandParts } from './parts.ts';

const LOG_BYTES = 32 * 1024;
const LOG_LINES = 20;
const LOG_LENGTH = 1500;
const ACTION = /^(?:(log|日志)|stop|kill|停止)\s*#?(\d{1,15})$/i;

type Dependencies = Pick<CommandParts, 'jobs' | 'sessions' | 'turns'>;

/** A command line and its output are private, so a group sees only the jobs that began in it, and a guest only their own. */
function isVisible({ turns }: Dependencies, job: JobRecord, { direct, chat, person }: Invocation): boolean {
  const beganHere = pack(job.address) === pack(chat);
  return person.owner ? direct || beganHere : beganHere && turns.byId(job.turnId).person?.id === person.id;
}

/** Nothing if no job that this chat may see is running. */
export function runningJobs(deps: Dependencies, invocation: Invocation, heading: Text): Outgoing | undefined {
  const { jobs, sessions } = deps;
  const visible = jobs.running().filter((job) => isVisible(deps, job, invocation));
  return visible.length > 0 ? jobList(heading, visible, (id) => sessions.byId(id).folder) : undefined;
}

export function jobsCommand(deps: Dependencies): Command {
  const { jobs } = deps;

  const logOf = async (job: JobRecord): Promise<Outgoing> => {
    const lines = (await jobs.log(job, LOG_BYTES)).trimEnd().split('\n');
    const tail = tailOf(lines.slice(-LOG_LINES).join('\n'), LOG_LENGTH);
    const { en, zh } = jobName(job);
    const text = tail
      ? joined([t(`${en}, last lines:`, `${zh}的最新输出：`), verbatim(fenced(tail))])
      : t(
          `${en} has printed nothing. If it writes to a file of its own, ask me to read that.`,
          `${zh}没有输出。如果它把日志写在自己的文件里，可以让我去读。`,
        );
    return { text, ...(job.outcome === undefined && { buttons: [[jobButton('log', job), jobButton('stop', job)]] }) };
  };

  const stop = (job: JobRecord): Reply => {
    const { en, zh } = jobName(job);
    if (job.outcome !== undefined || job.stopping)
      return { toast: t(`Job ${job.id} has already ended.`, `后台作业 ${job.id} 已经结束了。`) };
    void jobs.stop(job.id, ON_REQUEST);
    return { text: t(`⏹ ${en} was stopped.`, `⏹ ${zh}已停止。`) };
  };

  return {
    name: 'jobs',
    summary: t('Show what runs in the background', '查看后台作业'),
    guests: true,
    urgent: true,
    isOver: (args) => {
      const [, isLog, id] = ACTION.exec(args) ?? [];
      const job = jobs.byId(Number(id));
      return !job || (!isLog && (job.outcome !== undefined || !!job.stopping));
    },
    run: (invocation) => {
      const [, isLog, id] = ACTION.exec(invocation.args.normalize('NFKC')) ?? [];
      if (id === undefined) {
        const none = { text: t('No job is running.', '现在没有后台作业。') };
        return runningJobs(deps, invocation, t('**Jobs**', '**后台作业**')) ?? none;
      }
      const job = jobs.byId(Number(id));
      if (!job || !isVisible(deps, job, invocation))
        return {
          toast: t(`There is no job ${id} here. /jobs lists them.`, `这里没有编号为 ${id} 的作业，可用 /jobs 查看。`),
        };
      return isLog ? { later: () => logOf(job) } : stop(job);
    },
  };
}
