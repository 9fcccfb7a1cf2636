// `manage_schedule`. Times count from when the call was made, so that its card still matches when it is approved.
import { timezone } from '../../config/fields.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { type Text, t } from '../../i18n/text.ts';
import { zoneName } from '../../system/calendar.ts';
import { type CallContext, defineTool, type Plan, type Tool } from '../../tools/contract.ts';
import type { Automation, AutomationSpec, Automations, ChatScope, Job } from './automations.ts';
import { callTime } from './call-time.ts';
import type { PermissionBuilder } from './permissions.ts';
import type { Runs } from './runs.ts';
import type { Scheduler } from './scheduler.ts';
import { createToken, TOKEN_MESSAGE } from './tokens.ts';
import { type ScheduleInput, scheduleInput } from './tool-input.ts';
import { nextTime, triggerFrom } from './trigger.ts';
import { detailsOf, nextRunText, previewOf, runText, type ScheduleAction, tokenNotice } from './views.ts';
import { webhookUrl } from './webhook-listener.ts';

const MAX_LISTED = 50;

const CHANGES: Record<ScheduleAction, { title: Text; result: string }> = {
  run: { title: t('Run a schedule now', '立即运行定时任务'), result: 'Started. It reports to its chat by itself.' },
  pause: { title: t('Pause a schedule', '暂停定时任务'), result: 'Paused.' },
  resume: { title: t('Resume a schedule', '恢复定时任务'), result: 'Resumed.' },
  delete: { title: t('Delete a schedule', '删除定时任务'), result: 'Deleted.' },
};

interface Dependencies extends Pick<Core, 'config' | 'outbox' | 'sessions' | 'db'> {
  automations: Automations;
  runs: Runs;
  scheduler: Scheduler;
  permissions: PermissionBuilder;
}

export function manageSchedule(deps: Dependencies): Tool {
  return defineTool({
    name: 'manage_schedule',
    description:
      'Set up, list, pause, resume, delete or run reminders and unattended agent tasks. To create, give one of at, cron, every or webhook, and either reminder or task. Results come to this chat.',
    keywords:
      'schedule cron remind reminder timer later daily nightly weekly every recurring automation webhook 定时 提醒 每天 每晚 每周 闹钟 计划 自动化',
    input: scheduleInput,
    covers: t('any change to reminders, or pausing or deleting of a task', '设置或更改提醒、暂停或删除定时任务'),
    barredFrom: ['automation', 'child'],
    plan: (input, context) => {
      if (context.audience === 'guest') throw new Error('Schedules are for owners, and a guest has spoken here.');
      if (input.action === 'create') return planCreate(deps, input, context);
      if (input.action === 'list') return planList(deps, scopeOf(context));
      if (!input.name) throw new Error(`To ${input.action} one, give its code as name. The action list shows them.`);
      return planChange(deps, input.action, deps.automations.find(input.name, scopeOf(context)), context);
    },
  });
}

function scopeOf({ address, audience }: CallContext): ChatScope {
  return { chat: address, direct: audience === 'private' };
}

function jobFrom({ permissions, sessions }: Dependencies, input: ScheduleInput, context: CallContext): Job {
  const { reminder, task } = input;
  if (reminder && !task) return { kind: 'reminder', text: reminder };
  if (!task || reminder) throw new Error('Give either reminder or task.');
  return { kind: 'task', text: task, charter: permissions.build(input, sessions.byId(context.sessionId), context.cwd) };
}

function specFrom(deps: Dependencies, input: ScheduleInput, context: CallContext): AutomationSpec {
  const zone = timezone.safeParse(input.timezone || zoneName(deps.config().timezone)).data;
  if (!zone) throw new Error(`"${input.timezone}" is no time zone. Name one such as Asia/Shanghai.`);
  if (input.webhook && context.audience !== 'private') {
    throw new Error("A webhook's token is a secret. Ask the owner to set it up in a private chat.");
  }
  const job = jobFrom(deps, input, context);
  const name = (input.name || clipped(job.text, 40)).replace(/\s+/g, ' ');
  return {
    name,
    address: context.address,
    zone,
    job,
    trigger: triggerFrom(input, zone, callTime(deps.db, context.callId)),
  };
}

function planCreate(deps: Dependencies, input: ScheduleInput, context: CallContext): Plan {
  const { config, outbox, automations, scheduler, db } = deps;
  const spec = specFrom(deps, input, context);
  const { name, address, trigger, zone, job } = spec;
  return {
    title: job.kind === 'task' ? t('Set up an automatic task', '设置自动任务') : t('Set a reminder', '设置提醒'),
    subject: name,
    effects: [{ kind: job.kind === 'task' ? 'automate' : 'save' }],
    atomic: true,
    preview: () => previewOf(spec, nextTime(trigger, zone, callTime(db, context.callId))),
    run: () => {
      const code = automations.freshCode();
      const nextAt = nextTime(trigger, zone, Date.now());
      const secret = trigger.kind === 'webhook' ? createToken() : undefined;
      const when = nextAt === undefined ? 'The owner was sent its URL and token.' : nextRunText(nextAt, zone).en;
      return {
        text: `Saved as ${code}. ${when}`,
        commit: () => {
          scheduler.create(code, spec, secret?.hash);
          if (secret)
            outbox.send(address, tokenNotice(name, webhookUrl(config(), code), secret.token), { key: TOKEN_MESSAGE });
        },
      };
    },
  };
}

function planList({ automations, runs }: Dependencies, scope: ChatScope): Plan {
  const entry = (automation: Automation): string => {
    const [last] = runs.latest(automation.id);
    return `${detailsOf(automation).en}\nLast run: ${last ? runText(last, automation.zone).en : 'none'}`;
  };
  return {
    title: t('List schedules', '查看定时任务'),
    subject: 'list',
    effects: [],
    run: () => {
      const found = automations.list(scope, MAX_LISTED + 1, 0);
      const more = found.length > MAX_LISTED ? ['There are more, which the owner can see with /schedules.'] : [];
      return { text: [...found.slice(0, MAX_LISTED).map(entry), ...more].join('\n\n') || 'There are no schedules.' };
    },
  };
}

function planChange(deps: Dependencies, action: ScheduleAction, automation: Automation, context: CallContext): Plan {
  const { scheduler, permissions, sessions, db } = deps;
  const { name, code, trigger, zone, job } = automation;
  const startsTask = job.kind === 'task' && (action === 'run' || action === 'resume');
  if (startsTask) permissions.assertWithin(job.charter, sessions.byId(context.sessionId));
  scheduler.assertPossible(action, automation);
  return {
    title: CHANGES[action].title,
    subject: name,
    effects: [{ kind: startsTask ? 'automate' : 'save' }],
    atomic: true,
    preview: () => ({
      ...previewOf(automation, action === 'resume' ? nextTime(trigger, zone, callTime(db, context.callId)) : undefined),
      fingerprint: code,
    }),
    run: () => ({ text: CHANGES[action].result, commit: () => scheduler[action](automation) }),
  };
}
