// Makes an automation from a tool's input. For an update, what the input leaves out stays as it is.
import type { AutomationPermissions } from '../../agent/sessions/session.ts';
import { timezone } from '../../config/fields.ts';
import type { Core } from '../../gateway/core.ts';
import { clipped } from '../../i18n/format.ts';
import { zoneName } from '../../system/calendar.ts';
import type { CallContext } from '../../tools/contract.ts';
import type { AutomationSpec, Job } from './automations.ts';
import { callTime } from './call-time.ts';
import type { PermissionBuilder } from './permissions.ts';
import type { ScheduleInput } from './tool-input.ts';
import { MIN_WATCH_INTERVAL_MS, type Trigger, triggerFrom } from './trigger.ts';
import type { WatchBuilder } from './watches/builder.ts';
import { targetOf } from './watches/views.ts';

export interface SpecDependencies extends Pick<Core, 'config' | 'sessions' | 'db'> {
  permissions: PermissionBuilder;
  watches: WatchBuilder;
}

function permissionsFrom(
  { permissions, sessions }: SpecDependencies,
  input: ScheduleInput,
  context: CallContext,
  old: AutomationPermissions | undefined,
): AutomationPermissions {
  const session = sessions.byId(context.sessionId);
  if (!old) return permissions.build(input, session, context.cwd);
  const { commands, folders, mode, agent, full_access } = input;
  if ([commands, folders, mode, agent, full_access].every((given) => given === undefined)) {
    permissions.assertWithin(old, session);
    return old;
  }
  const oldFolders = old.folders.map(({ path, readOnly }) => ({ path, read_only: readOnly }));
  const merged = {
    commands: commands ?? old.commands,
    folders: folders ?? [...(old.workspace ? [old.workspace] : []), ...oldFolders],
    mode: mode ?? old.mode,
    agent: agent ?? old.agent,
    full_access: full_access ?? old.access === 'full',
  };
  return permissions.build(merged, session, context.cwd);
}

function jobFrom(deps: SpecDependencies, input: ScheduleInput, context: CallContext, isWatch: boolean, old?: Job): Job {
  const keeps = (kind: Job['kind']): string | undefined => (old?.kind === kind ? old.text : undefined);
  const task = input.task ?? (input.reminder ? undefined : keeps('task'));
  const reminder = input.reminder ?? (input.task || isWatch ? undefined : keeps('reminder'));
  if (isWatch && reminder) throw new Error('A watch words its own alerts. Leave out reminder.');
  if (task && !reminder) {
    const charter = permissionsFrom(deps, input, context, old?.kind === 'task' ? old.charter : undefined);
    return { kind: 'task', text: task, charter };
  }
  if (isWatch) return { kind: 'alert', text: '' };
  if (reminder && !task) return { kind: 'reminder', text: reminder };
  throw new Error('Give either reminder or task, or a watch.');
}

export function setsTrigger({ at, cron, every, webhook }: ScheduleInput): boolean {
  return !!(at || cron || every || webhook);
}

function assertFits(trigger: Trigger, isWatch: boolean, input: ScheduleInput, { audience }: CallContext): void {
  if (isWatch && trigger.kind !== 'interval' && trigger.kind !== 'cron')
    throw new Error('A watch repeats. Give every, such as "1m".');
  if (input.webhook && audience !== 'private')
    throw new Error("A webhook's token is a secret. Ask the owner to set it up in a private chat.");
}

/** Times count from when the call was made, so that its card still matches when it is approved. Throws for the model. */
export function specFrom(
  deps: SpecDependencies,
  input: ScheduleInput,
  context: CallContext,
  old?: AutomationSpec,
): AutomationSpec {
  const zone = timezone.safeParse(input.timezone || old?.zone || zoneName(deps.config().timezone)).data;
  if (!zone) throw new Error(`"${input.timezone}" is no time zone. Name one such as Asia/Shanghai.`);
  const watch = deps.watches.build(input, context, old?.watch);
  const job = jobFrom(deps, input, context, !!watch, old?.job);
  const trigger =
    old && !setsTrigger(input)
      ? old.trigger
      : triggerFrom(input, zone, callTime(deps.db, context.callId), watch && MIN_WATCH_INTERVAL_MS);
  assertFits(trigger, !!watch, input, context);
  const usualName = (spec: Pick<AutomationSpec, 'watch' | 'job'>): string =>
    clipped(spec.watch ? targetOf(spec.watch).replace(/^https?:\/\/|\/$/g, '') : spec.job.text, 40).replace(
      /\s+/g,
      ' ',
    );
  // A name that was only the start of the old text would now mislead.
  const chosen = old ? input.new_name || (old.name !== usualName(old) && old.name) : input.name;
  const name = (chosen || usualName({ watch, job })).replace(/\s+/g, ' ');
  return { name, address: old?.address ?? context.address, zone, job, trigger, ...(watch && { watch }) };
}
