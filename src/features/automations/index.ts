// Reminders, scheduled tasks and webhooks.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { tellOwners } from '../../gateway/people.ts';
import { Automations } from './automations.ts';
import { schedulesCommand } from './command.ts';
import { Launcher } from './launcher.ts';
import { manageSchedule } from './manage-schedule.ts';
import { PermissionBuilder } from './permissions.ts';
import { Runs } from './runs.ts';
import { Scheduler } from './scheduler.ts';
import { maskTokens, OLD_TOKEN_MESSAGES } from './tokens.ts';
import { WebhookListener } from './webhook-listener.ts';

export function automations(core: Core): Feature {
  const { db } = core;
  const stored = { ...core, automations: new Automations(db), runs: new Runs(db) };
  const scheduler = new Scheduler({ ...stored, launcher: new Launcher(core) });
  const listener = new WebhookListener({ ...stored, scheduler, tellOwner: (text) => tellOwners(core, text) });
  scheduler.on('webhooksChanged', () => listener.sync());
  const tool = manageSchedule({ ...stored, scheduler, permissions: new PermissionBuilder(core) });
  return {
    tools: [tool],
    commands: [schedulesCommand({ ...stored, scheduler })],
    pages: {
      schedules: async (query) => (await import('./page.ts')).schedulesPage(stored, query),
    },
    services: { automationsUsing: (agent) => stored.automations.countUsing(agent) },
    maskIncoming: maskTokens,
    sweeps: [OLD_TOKEN_MESSAGES],
    onTurnReported: (report) => scheduler.report(report),
    onUndelivered: (messageId, reason) => stored.runs.messageFailed(messageId, reason),
    start: () => {
      scheduler.arm();
      listener.sync();
    },
    onConfigChanged: () => listener.sync(),
    onClockSetBack: (ms) => scheduler.clockSetBack(ms),
    close: () => listener.close(),
  };
}
