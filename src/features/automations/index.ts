// Reminders, scheduled tasks, webhooks and watches.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { tellOwners } from '../../gateway/people.ts';
import { proxyFor } from '../../system/http.ts';
import { realNetwork } from '../../system/route.ts';
import { Automations } from './automations.ts';
import { ChatNotes } from './chat-notes.ts';
import { schedulesCommand } from './command.ts';
import { Launcher } from './launcher.ts';
import { manageSchedule } from './manage-schedule.ts';
import { runIsWaiting } from './outages.ts';
import { PermissionBuilder } from './permissions.ts';
import { RunQueue } from './run-queue.ts';
import { Runs } from './runs.ts';
import { Scheduler } from './scheduler.ts';
import { Statuses } from './status.ts';
import { maskTokens, OLD_TOKEN_MESSAGES } from './tokens.ts';
import { WatchBuilder } from './watches/builder.ts';
import { WatchStates } from './watches/states.ts';
import { Watcher } from './watches/watcher.ts';
import { WebhookListener } from './webhook-listener.ts';

export function automations(core: Core): Feature {
  const { db, ports, config } = core;
  const stored = {
    ...core,
    automations: new Automations(db),
    runs: new Runs(db),
    states: new WatchStates(db),
    notes: new ChatNotes(core),
    permissions: new PermissionBuilder(core),
    network: realNetwork(ports, (url) => proxyFor(url.href, config().fetch.proxy)),
  };
  const launcher = new Launcher(stored);
  const queue = new RunQueue({ ...stored, launcher });
  const scheduler = new Scheduler({ ...stored, queue });
  const parts = { ...stored, launcher, queue, scheduler, statuses: new Statuses(stored) };
  const listener = new WebhookListener({ ...parts, tellOwner: (text) => tellOwners(core, text) });
  const watcher = new Watcher(parts);
  queue.on('stuck', (automation, why) => scheduler.suspend(automation, why));
  scheduler.on('webhooksChanged', () => listener.sync());
  scheduler.on('watchChanged', (id, keepsState) => watcher.changed(id, keepsState));
  scheduler.on('lookAsked', (id) => watcher.lookNow(id));
  return {
    tools: [manageSchedule({ ...parts, watches: new WatchBuilder(stored) })],
    commands: [schedulesCommand(parts)],
    pages: {
      schedules: async (query) => (await import('./page.ts')).schedulesPage(parts, query),
    },
    services: { automationsUsing: (agent) => stored.automations.countUsing(agent) },
    maskIncoming: maskTokens,
    sweeps: [OLD_TOKEN_MESSAGES],
    onTurnReported: (report) => queue.report(report),
    onTurnWaiting: (wait) => runIsWaiting(parts, wait),
    onForget: ({ id }) => stored.runs.eraseWordsOf(id),
    onUndelivered: (messageId, reason) => stored.runs.messageFailed(messageId, reason),
    start: () => {
      scheduler.arm();
      watcher.start();
      listener.sync();
    },
    onConfigChanged: () => listener.sync(),
    onClockSetBack: (ms) => scheduler.clockSetBack(ms),
    close: () => {
      watcher.close();
      listener.close();
    },
  };
}
