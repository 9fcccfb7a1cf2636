// Wires the parts together, starts them in order, and stops them in order.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentParts, assembleAgent } from '../agent/assemble.ts';
import { Cards } from '../approval/cards.ts';
import { Gate } from '../approval/gate.ts';
import type { Address, Channel, Health } from '../channels/contract.ts';
import { type ChannelEntry, channelEntries } from '../channels/list.ts';
import { allCommands } from '../commands/list.ts';
import { withoutTokens } from '../features/automations/tokens.ts';
import { FEATURES } from '../features/list.ts';
import { hearing } from '../features/voice/hearing.ts';
import type { Text } from '../i18n/text.ts';
import { Delivery } from '../outbox/delivery.ts';
import { ROBOTS } from '../outbox/robots.ts';
import { FileSender } from '../tools/chat/file-sender.ts';
import { Journal } from '../tools/files/journal.ts';
import { BackgroundProcesses } from '../tools/shell/background.ts';
import { commandEnvironment } from '../tools/shell/environment.ts';
import type { Base } from './base.ts';
import { BuildWatch } from './build-watch.ts';
import { Channels } from './channels.ts';
import { watchClock } from './clock-watch.ts';
import { consoleHost } from './console.ts';
import { serveControl } from './control.ts';
import { DatabaseRescue } from './database-rescue.ts';
import type { Connector, Feature } from './feature.ts';
import { Admission } from './intake/admission.ts';
import { Inbox } from './intake/inbox.ts';
import { Replies } from './intake/replies.ts';
import { Router } from './intake/router.ts';
import { Throttle } from './intake/throttle.ts';
import { Notices } from './notices.ts';
import { ownersCommand } from './owners-command.ts';
import { People } from './people.ts';
import { statusOf } from './status.ts';
import { StorageWatch } from './storage-watch.ts';
import { SystemMessages } from './system-messages.ts';
import { builtInTools } from './tools.ts';

const FLUSH_WITHIN_MS = 2000;

export interface Gateway {
  /** Whatever is unfinished carries on after the next start. */
  stop(): Promise<void>;
}

interface Surroundings {
  env: NodeJS.ProcessEnv;
  /** Shows a line to the person at this machine. `secret` takes its place on a terminal, or if it soon `expires`. */
  announce(text: Text, secret?: Text, how?: { expires: boolean }): void;
}

export async function startGateway(base: Base, { env: ownEnv, announce }: Surroundings): Promise<Gateway> {
  const { home, store, config, db, log, chats, outbox } = base;
  const env = (): NodeJS.ProcessEnv => store.secrets.scrub(ownEnv);
  const served = consoleHost(base, () => ({ ...parts, commands, connectors, features }));
  const entries = (): Map<string, ChannelEntry> => channelEntries(config(), served);
  const channel = (name: string): Channel | undefined => channels.get(name);
  const health = (): Map<string, Health> => channels.health();
  const release = (address: Address): boolean => delivery.release(address);

  // Going out
  const notices = new Notices(base);
  const delivery = new Delivery({
    ...base,
    carrierFor: (address) => notices.robotAt(address) ?? channel(address.channel),
    isBusy: (address) => agentParts.turns.at(address).some(({ state }) => state === 'running'),
    onHeld: (address) => systemMessages.held(address),
    onFailed: (message, reason) => {
      for (const feature of features) feature.onUndelivered?.(message.id, reason);
      systemMessages.undelivered(message, reason);
    },
  });

  // Working
  const people = new People(db, config, chats, entries);
  const cards = new Cards({ ...base, chatWithOwner: (near) => people.chatWithOwner(near) });
  const gate = new Gate({
    ...base,
    gatewayHome: home,
    userHome: homedir(),
    env: (folder) => commandEnvironment(env(), folder),
  });
  const journal = new Journal(db);
  const files = new FileSender(db, outbox, {
    has: (path) => gate.secrets.has(path),
    mask: (text) => gate.secrets.mask(base.mask(text)),
  });
  const background = new BackgroundProcesses(db, (ended) => systemMessages.processEnded(ended));
  const workshop = { ...base, people, cards, gate, journal, files, background };
  const connectors = (): Connector[] => [
    ...[...health()].map(([name, state]) => ({ kind: 'channel', name, health: state })),
    ...features.flatMap((feature) => feature.connectors?.() ?? []),
  ];
  const features: Feature[] = FEATURES.map((make) => make({ ...workshop, env, connectors, built: () => agentParts }));
  const agentParts: AgentParts = assembleAgent({
    ...workshop,
    tools: [...builtInTools({ ...workshop, env }), ...features.flatMap(({ tools }) => tools)],
    sources: () => features.flatMap((feature) => feature.sources?.() ?? []),
    watchers: features.flatMap(({ watcher }) => watcher ?? []),
    contextProviders: features.flatMap(({ inform }) => inform ?? []),
    sessionsRoot: join(homedir(), 'Nodgate', 'Sessions'),
    typing: (address) =>
      void channel(address.channel)
        ?.typing?.(address)
        .catch(() => {}),
    onReport: (report) => {
      notices.report(report);
      for (const feature of features) feature.onReport?.(report);
    },
  });
  const parts = { ...workshop, ...agentParts, channel, release };
  const systemMessages = new SystemMessages(parts);
  const storage = new StorageWatch({ ...parts, announce });
  const rescue = new DatabaseRescue({ ...parts, announce });
  const build = new BuildWatch({ ...parts, announce });
  // Both also watch the files, but a system can run out of watches.
  const checkOwnFiles = (): void => {
    rescue.check();
    build.check();
  };

  // Coming in
  const admission = new Admission({ ...parts, announce });
  const commands = allCommands({ ...parts, health }, [
    ...features.flatMap((feature) => feature.commands ?? []),
    ownersCommand(people),
  ]);
  const mask = (text: string): string => withoutTokens(base.mask(text));
  const inbox = new Inbox({
    ...base,
    mask,
    throttle: new Throttle(parts),
    router: new Router({
      ...parts,
      admission,
      commands,
      replies: new Replies(parts),
      hear: hearing({ config, env, mask }),
    }),
  });
  const channels: Channels = new Channels({
    ...parts,
    entries,
    announce,
    menu: commands.flatMap(({ name, summary }) => (summary ? [{ name, summary }] : [])),
    receive: (events) => {
      checkOwnFiles();
      return inbox.receive(events);
    },
    onHealth: served.changed,
    onReady: (name) => {
      delivery.releaseChannel(name);
      inbox.resume(name);
      // Not sooner: loading an SDK would delay the channels' first connection.
      if ([...health().values()].every(({ state }) => state !== 'connecting')) agentParts.models.warmUp();
    },
  });

  db.onWrite = served.changed;
  agentParts.progress.onDraft = served.changed;
  watchClock({
    ...parts,
    onSetBack: (ms) => {
      for (const feature of features) feature.clockSetBack?.(ms);
    },
  });
  journal.recover();
  background.recover();
  agentParts.agent.recover();
  storage.start();
  channels.sync();
  for (const feature of features) feature.start?.();
  delivery.releaseChannel(ROBOTS);
  admission.offerPairing();
  store.watch({
    broken: (problem) => systemMessages.configBroken(problem),
    changed: (next, previous) => {
      log.level = next.logLevel;
      agentParts.models.warmUp();
      channels.sync();
      delivery.releaseChannel(ROBOTS);
      admission.offerPairing();
      for (const feature of features) feature.configChanged?.();
      systemMessages.configChanged(next, previous);
      served.changed();
    },
  });
  const control = await serveControl(home, (request) => {
    store.refresh();
    checkOwnFiles();
    if (request.op === 'status') return { lines: [], exitCode: 0, status: statusOf({ ...parts, connectors }) };
    return request.op === 'pair'
      ? { lines: [admission.pairing.issue()], exitCode: 0 }
      : notices.post(request.text, request.target, delivery);
  });

  return {
    stop: async () => {
      control.close();
      store.close();
      inbox.close();
      storage.close();
      build.close();
      for (const feature of features) feature.close?.();
      await agentParts.agent.close();
      for (const feature of features) feature.disconnect?.();
      background.close();
      await Promise.race([delivery.idle(), sleep(FLUSH_WITHIN_MS, undefined, { ref: false })]);
      delivery.close();
      await channels.close();
      rescue.close();
      base.close();
    },
  };
}
