// Builds the core, lets the features register, and then starts and stops everything in order.

import { setTimeout as sleep } from 'node:timers/promises';
import { commandsContext } from '../commands/context.ts';
import { allCommands } from '../commands/list.ts';
import { isCommand } from '../commands/parse.ts';
import { Delivery } from '../outbox/delivery.ts';
import { ROBOTS } from '../outbox/robots.ts';
import type { Base } from './base.ts';
import { BuildWatch } from './build-watch.ts';
import { reportChanges } from './change-reports.ts';
import type { ChannelWiring } from './channels.ts';
import { watchClock } from './clock-watch.ts';
import { consoleHost } from './console.ts';
import { serveControl } from './control.ts';
import { type Core, createCore, type Host } from './core.ts';
import { DatabaseRescue } from './database-rescue.ts';
import type { Feature } from './feature.ts';
import { createIntake } from './intake/intake.ts';
import { LiveChecks } from './live-check/server.ts';
import { Notices } from './notices.ts';
import { ownersCommand } from './owners-command.ts';
import { type FeatureFactory, registerFeatures } from './register.ts';
import { statusOf } from './status.ts';
import { StorageWatch } from './storage-watch.ts';

const FLUSH_WITHIN_MS = 2000;

export interface Gateway {
  /** Whatever is unfinished carries on after the next start. */
  stop(): Promise<void>;
}

function createDelivery(core: Core, notices: Notices, features: Feature[]): Delivery {
  const { channels, turns, systemMessages } = core;
  return new Delivery({
    ...core,
    carrierFor: (address) => notices.robotAt(address) ?? channels.get(address.channel),
    isBusy: (address) => turns.at(address).some(({ state }) => state === 'running'),
    onHeld: (address) => systemMessages.held(address),
    onFailed: (message, reason) => {
      for (const feature of features) feature.onUndelivered?.(message.id, reason);
      systemMessages.undelivered(message, reason);
    },
  });
}

export async function startGateway(base: Base, factories: FeatureFactory[], host: Host): Promise<Gateway> {
  // Build
  const core = createCore(base, host);
  const { home, store, log, events, channels, models, agent, journal, checkpoints, sandboxes, jobs, systemMessages } =
    core;
  const notices = new Notices(core);
  events.on('turnReported', (report) => notices.report(report));
  reportChanges(core);
  const features = registerFeatures(core, factories);
  const commands = allCommands(core, [
    ...features.flatMap((feature) => feature.commands ?? []),
    ownersCommand(core.people),
  ]);
  core.contextProviders.push(commandsContext(commands));
  const delivery = createDelivery(core, notices, features);
  const { inbox, admission, replies, mask } = createIntake({ ...core, commands, delivery }, features);
  const webConsole = consoleHost({ ...core, commands, features, pairing: admission.pairing });
  const storage = new StorageWatch(core);
  const rescue = new DatabaseRescue(core);
  const build = new BuildWatch(core);
  const liveChecks = new LiveChecks(core);

  // Connect
  // Both also watch the files, but a system can run out of watches.
  const checkOwnFiles = (): void => {
    rescue.check();
    build.check();
  };
  const wiring: ChannelWiring = {
    console: webConsole,
    mask,
    menu: commands.flatMap(({ name, summary }) => (summary ? [{ name, summary }] : [])),
    isCommand: (text) => isCommand(text, commands),
    release: (address) => delivery.release(address),
    receive: (inbound) => {
      checkOwnFiles();
      return inbox.receive(liveChecks.intercept(inbound));
    },
  };
  events.on('typing', (address) => channels.showTyping(address));
  channels.on('ready', (name) => {
    delivery.releaseChannel(name);
    inbox.resume(name);
    // Not sooner: loading an SDK would delay the channels' first connection.
    if ([...channels.health().values()].every(({ state }) => state !== 'connecting')) models.warmUp();
  });

  // Start
  if (host.standby) {
    inbox.close();
    agent.standBy();
  }
  const activeFeatures = host.standby ? [] : features;
  watchClock(core, (ms) => {
    for (const feature of activeFeatures) feature.onClockSetBack?.(ms);
  });
  journal.recover();
  core.liveCards.recover();
  const earlierJobs = jobs.recover();
  checkpoints.start(earlierJobs);
  await sandboxes.resume(earlierJobs);
  agent.recover();
  replies.reportCutOff();
  storage.start();
  channels.sync(wiring);
  for (const feature of activeFeatures) feature.start?.();
  delivery.releaseChannel(ROBOTS);
  admission.offerPairing();
  store.watch({
    broken: (problem) => systemMessages.configBroken(problem),
    changed: (next, previous) => {
      log.level = next.logLevel;
      models.warmUp();
      channels.sync(wiring);
      delivery.releaseChannel(ROBOTS);
      admission.offerPairing();
      for (const feature of activeFeatures) feature.onConfigChanged?.();
      systemMessages.configChanged(next, previous);
      webConsole.changed();
    },
  });
  const liveCheckSocket = await liveChecks.serve();
  const control = await serveControl(home, (request) => {
    store.refresh();
    checkOwnFiles();
    if (request.op === 'status') return { lines: [], exitCode: 0, status: statusOf(core) };
    return request.op === 'pair'
      ? { lines: [admission.issueCode()], exitCode: 0 }
      : notices.post(request.text, request.target, delivery);
  });

  return {
    stop: async () => {
      control.close();
      liveCheckSocket.close();
      store.close();
      inbox.close();
      storage.close();
      build.close();
      for (const feature of features) feature.close?.();
      await agent.close();
      for (const feature of features) feature.disconnect?.();
      checkpoints.close();
      jobs.close();
      sandboxes.close();
      await Promise.race([delivery.idle(), sleep(FLUSH_WITHIN_MS, undefined, { ref: false })]);
      delivery.close();
      await channels.close();
      rescue.close();
      base.close();
    },
  };
}
