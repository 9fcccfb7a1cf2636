import type { Feature, Parts } from '../../gateway/feature.ts';
import { tellOwners } from '../../gateway/people.ts';
import { Automations } from './automations.ts';
import { schedulesCommand } from './command.ts';
import { Launcher } from './launcher.ts';
import { madeAt } from './made-at.ts';
import { PermissionBuilder } from './permissions.ts';
import { Runs } from './runs.ts';
import { Scheduler } from './scheduler.ts';
import { manageSchedule } from './tool.ts';
import { Listener } from './webhook-listener.ts';

export function automations(parts: Parts): Feature {
  const { db, config, people, gate, built } = parts;
  const stored = { ...parts, automations: new Automations(db), runs: new Runs(db) };
  const scheduler = new Scheduler({
    ...stored,
    launcher: new Launcher({
      ...parts,
      agent: () => built().agent,
      hasAgent: (name) => built().agents.get(name) !== undefined,
      hasOwner: (chat) => people.hasOwner(chat),
    }),
    chatWithOwner: (near) => people.chatWithOwner(near),
    onWebhooksChanged: () => listener.sync(),
  });
  const listener: Listener = new Listener({
    ...stored,
    scheduler,
    tellOwner: (text) => tellOwners(parts, text),
  });
  const tool = manageSchedule({
    ...stored,
    scheduler,
    charters: new PermissionBuilder({
      config,
      agents: () => built().agents,
      settings: () => built().settings,
      isProtected: (path) => gate.isProtected(path),
    }),
    session: (id) => built().sessions.byId(id),
    madeAt: (callId) => madeAt(db, callId),
  });
  return {
    tools: [tool],
    commands: [schedulesCommand({ ...stored, scheduler })],
    pages: {
      schedules: async (query) => (await import('./page.ts')).schedulesPage(stored, query),
    },
    onReport: (report) => scheduler.report(report),
    onUndelivered: (messageId, reason) => stored.runs.messageFailed(messageId, reason),
    start: () => {
      scheduler.arm();
      listener.sync();
    },
    configChanged: () => listener.sync(),
    clockSetBack: (ms) => scheduler.clockSetBack(ms),
    close: () => listener.close(),
  };
}
