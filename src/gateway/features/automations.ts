import { Automations } from '../../automations/automations.ts';
import { Charters } from '../../automations/charter.ts';
import { Launcher } from '../../automations/launcher.ts';
import { Listener } from '../../automations/listener.ts';
import { madeAt } from '../../automations/made-at.ts';
import { Runs } from '../../automations/runs.ts';
import { Scheduler } from '../../automations/scheduler.ts';
import { manageSchedule } from '../../automations/tool.ts';
import { schedulesCommand } from '../../commands/schedules.ts';
import { tellOwners } from '../people.ts';
import type { Feature, Parts } from './contract.ts';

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
    charters: new Charters({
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
      schedules: async (query) => (await import('../../console/views/schedules.ts')).schedulesPage(stored, query),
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
