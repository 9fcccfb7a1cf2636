// `manage_schedule`.
import type { Core } from '../../gateway/core.ts';
import { type Text, t } from '../../i18n/text.ts';
import { type CallContext, defineTool, type Effect, type Plan, type Tool } from '../../tools/contract.ts';
import { type Automation, type AutomationSpec, type Automations, type ChatScope, isStoredAs } from './automations.ts';
import { callTime } from './call-time.ts';
import { changePreview, previewOf } from './cards.ts';
import type { Runs } from './runs.ts';
import type { Scheduler } from './scheduler.ts';
import { type SpecDependencies, setsTrigger, specFrom } from './spec.ts';
import type { Statuses } from './status.ts';
import { createToken, TOKEN_MESSAGE } from './tokens.ts';
import { type ScheduleInput, scheduleInput } from './tool-input.ts';
import { nextTime } from './trigger.ts';
import { detailsOf, nextRunText, runText, type ScheduleAction, tokenNotice } from './views.ts';
import { webhookUrl } from './webhook-listener.ts';

const MAX_LISTED = 50;
const WATCH_SAVED =
  'It takes its first look now, and tells the chat by itself if that fails. Do not check it yourself.';
const WATCH_SANDBOXED =
  'Its command can only read its folder, and reach the http addresses that it spells out. For more, update it with full_access.';

const CHANGES: Record<ScheduleAction, { title: Text; result: string }> = {
  run: { title: t('Run a schedule now', '立即运行定时任务'), result: 'Started. It reports to its chat by itself.' },
  pause: { title: t('Pause a schedule', '暂停定时任务'), result: 'Paused.' },
  resume: { title: t('Resume a schedule', '恢复定时任务'), result: 'Resumed.' },
  delete: { title: t('Delete a schedule', '删除定时任务'), result: 'Deleted.' },
};

interface Dependencies extends SpecDependencies, Pick<Core, 'outbox'> {
  automations: Automations;
  runs: Runs;
  scheduler: Scheduler;
  statuses: Statuses;
}

export function manageSchedule(deps: Dependencies): Tool {
  return defineTool({
    name: 'manage_schedule',
    description:
      'Set up, list, update, pause, resume, delete or run reminders, unattended agent tasks and watches. To create, give one of at, cron, every or webhook, and a reminder, a task or a watch. A watch checks a URL or a command at no cost and speaks only on a change, so prefer it to a task for monitoring. To update, give only what changes. Results come to this chat.',
    keywords:
      'schedule cron remind reminder timer later daily nightly weekly every recurring automation webhook watch monitor uptime alert down reschedule 定时 提醒 每天 每晚 每周 闹钟 计划 自动化 监控 监测 盯着 告警 宕机',
    input: scheduleInput,
    covers: t('any change to reminders, or pausing or deleting of a task', '设置或更改提醒、暂停或删除定时任务'),
    barredFrom: ['automation', 'child'],
    plan: (input, context) => {
      if (context.audience === 'guest') throw new Error('Schedules are for owners, and a guest has spoken here.');
      if (input.action === 'create') return planSave(deps, input, context);
      if (input.action === 'list') return planList(deps, scopeOf(context));
      if (!input.name) throw new Error(`To ${input.action} one, give its code as name. The action list shows them.`);
      const automation = deps.automations.find(input.name, scopeOf(context));
      if (input.action === 'update') return planSave(deps, input, context, automation);
      return planChange(deps, input.action, automation, context);
    },
  });
}

function scopeOf({ address, audience }: CallContext): ChatScope {
  return { chat: address, direct: audience === 'private' };
}

/** What it takes to store this automation or set it going. */
function judge(
  { watches }: Dependencies,
  spec: AutomationSpec,
  context: CallContext,
): { effects: Effect[]; warnings: Text[] } {
  const watching = spec.watch && watches.judge(spec.watch, context);
  const own: Effect[] = spec.job.kind === 'task' ? [{ kind: 'automate' }] : watching ? [] : [{ kind: 'save' }];
  return { effects: [...own, ...(watching?.effects ?? [])], warnings: watching?.warnings ?? [] };
}

function titleOf({ watch, job }: AutomationSpec, isUpdate: boolean): Text {
  if (isUpdate) return watch ? t('Change a watch', '修改监控') : t('Change a schedule', '修改定时任务');
  if (watch) return t('Set up a watch', '设置监控');
  return job.kind === 'task' ? t('Set up an automatic task', '设置自动任务') : t('Set a reminder', '设置提醒');
}

function specOf({ name, address, zone, job, trigger, watch }: Automation): AutomationSpec {
  return { name, address, zone, job, trigger, ...(watch && { watch }) };
}

function assertChanges(old: Automation, spec: AutomationSpec, input: ScheduleInput): void {
  if (old.state === 'finished' && !setsTrigger(input))
    throw new Error('Its time has passed. Give it a new one as well.');
  // A watch is looked up again, in case its name has come to lead to a private address.
  if (!input.watch && isStoredAs(spec, specOf(old)))
    throw new Error('That changes nothing. Give the inputs that should change.');
}

/** Creates an automation, or updates `old`. */
function planSave(deps: Dependencies, input: ScheduleInput, context: CallContext, old?: Automation): Plan {
  const { config, outbox, automations, scheduler, watches, db } = deps;
  const spec = specFrom(deps, input, context, old);
  if (old) assertChanges(old, spec, input);
  const { name, trigger, zone, watch } = spec;
  const { effects, warnings } = judge(deps, spec, context);
  const staysPaused = old?.state === 'paused' && !input.at;
  const nextAfter = (time: number): number | undefined =>
    watch || staysPaused ? undefined : nextTime(trigger, zone, time);
  return {
    title: titleOf(spec, !!old),
    subject: name,
    effects,
    atomic: true,
    preview: () => {
      const nextAt = nextAfter(callTime(db, context.callId));
      if (!old) return previewOf(spec, nextAt, warnings);
      return { ...changePreview(old, spec, nextAt, warnings), fingerprint: old.code };
    },
    run: async (signal) => {
      const needs = watch ? await watches.unseenEffects(watch, signal) : [];
      if (needs.length > 0) return { text: '', needs };
      const code = old?.code ?? automations.freshCode();
      const nextAt = nextAfter(Date.now());
      const secret = trigger.kind === 'webhook' && !old?.tokenHash ? createToken() : undefined;
      const sentences = [
        old ? `Updated ${code}.` : `Saved as ${code}.`,
        staysPaused ? 'It is still paused.' : watch && WATCH_SAVED,
        watch && 'command' in watch && watch.access === 'sandbox' && WATCH_SANDBOXED,
        nextAt !== undefined && nextRunText(nextAt, zone).en,
        secret && 'The owner was sent its URL and token.',
      ];
      return {
        text: sentences.filter(Boolean).join(' '),
        commit: () => {
          if (old) scheduler.update(old.id, spec, secret?.hash);
          else scheduler.create(code, spec, secret?.hash);
          if (!secret) return;
          const message = tokenNotice(name, webhookUrl(config(), code), secret.token);
          outbox.send(context.address, message, { key: TOKEN_MESSAGE });
        },
      };
    },
  };
}

function planList({ automations, runs, statuses }: Dependencies, scope: ChatScope): Plan {
  const entry = (automation: Automation): string => {
    const [last] = runs.latest(automation.id);
    const latest = last ? runText(last, automation).en : 'none';
    return `${detailsOf(automation, statuses.of(automation)).en}\nLast ${automation.watch ? 'event' : 'run'}: ${latest}`;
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
  const { name, code, trigger, zone, job, watch } = automation;
  const starts = action === 'run' || action === 'resume';
  if (starts && job.kind === 'task') permissions.assertWithin(job.charter, sessions.byId(context.sessionId));
  scheduler.assertPossible(action, automation);
  const nextAt = (): number | undefined =>
    action === 'resume' && !watch ? nextTime(trigger, zone, callTime(db, context.callId)) : undefined;
  return {
    title: CHANGES[action].title,
    subject: name,
    effects: starts ? judge(deps, automation, context).effects : [{ kind: 'save' }],
    atomic: true,
    preview: () => ({ ...previewOf(automation, nextAt()), fingerprint: code }),
    run: () => ({ text: CHANGES[action].result, commit: () => scheduler[action](automation) }),
  };
}
