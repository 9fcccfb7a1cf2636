// The core: every part that is always there. It is built before any feature, and starts nothing.

import { homedir } from 'node:os';
import { type AgentParts, assembleAgent } from '../agent/assemble.ts';
import { Cards } from '../approval/cards.ts';
import { Gate } from '../approval/gate.ts';
import { LiveCards } from '../approval/live-cards.ts';
import { TrustedProjects } from '../approval/trust.ts';
import { Checkpoints } from '../checkpoints/checkpoints.ts';
import type { Text } from '../i18n/text.ts';
import { SandboxProbe } from '../sandbox/probe.ts';
import { ProjectSandboxes } from '../sandbox/project-sandboxes.ts';
import { RunningSandboxes } from '../sandbox/running.ts';
import { projectOf } from '../system/project.ts';
import { FileSender } from '../tools/chat/file-sender.ts';
import { Journal } from '../tools/files/journal.ts';
import { type Confine, confinement } from '../tools/shell/confinement.ts';
import { commandEnvironment, ownersEnvironment } from '../tools/shell/environment.ts';
import { Jobs } from '../tools/shell/jobs.ts';
import type { Base } from './base.ts';
import { Channels } from './channels.ts';
import { Connectors } from './connectors.ts';
import type { FeatureServices } from './feature.ts';
import { reportJob } from './job-reports.ts';
import { People } from './people.ts';
import { SystemMessages } from './system-messages.ts';

/** What the gateway needs from the process that runs it. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** Shows a line to the person at this machine. `secret` takes its place on a terminal, or if it soon `expires`. */
  announce(text: Text, secret?: Text, how?: { expires: boolean }): void;
  /** Connects the channels and stores what arrives, but leaves every message, task and automation for the next start. */
  standby?: boolean;
}

/** A part that is handed this says with `Pick` what it uses. */
export interface Core extends Base, AgentParts, Pick<Host, 'announce'> {
  /** The gateway's environment, without its secrets. */
  env(): NodeJS.ProcessEnv;
  people: People;
  channels: Channels;
  connectors: Connectors;
  systemMessages: SystemMessages;
  liveCards: LiveCards;
  journal: Journal;
  jobs: Jobs;
  /** Wraps a command in the sandbox, if the config asks for that. */
  confine: Confine;
  sandboxes: ProjectSandboxes;
  /** Filled as the features register, so read it when a service is needed. */
  services: Partial<FeatureServices>;
}

export function createCore(base: Base, host: Host): Core {
  const { home, store, config, db, chats, outbox } = base;
  const { announce } = host;
  const env = (): NodeJS.ProcessEnv => store.secrets.scrub(host.env);
  const people = new People(db, config, chats);
  const channels = new Channels({ ...base, announce });
  const cards = new Cards({ ...base, chatWithOwner: (near) => people.chatWithOwner(near) });
  const liveCards = new LiveCards(db, cards);
  const ownersEnv = (): NodeJS.ProcessEnv => ownersEnvironment(env());
  const trust = new TrustedProjects(db);
  const probe = new SandboxProbe(ownersEnv);
  const runningSandboxes = new RunningSandboxes();
  const gate = new Gate({
    ...base,
    trust,
    sandboxWorks: () => probe.works(),
    sandboxIsBusy: () => runningSandboxes.commands.size > 0,
    gatewayHome: home,
    userHome: homedir(),
    env: (folder) => commandEnvironment(env(), folder),
  });
  const maskAll = (text: string): string => gate.secrets.mask(base.mask(text));
  const files = new FileSender(db, outbox, { has: (path) => gate.secrets.has(path), mask: maskAll });
  const checkpoints = new Checkpoints({ ...base, gate, env: ownersEnv });
  const agent = assembleAgent({ ...base, cards, gate, files, trust, probe, runningSandboxes, checkpoints });
  const systemMessages = new SystemMessages({ ...agent, people });
  const jobs = new Jobs({
    ...base,
    maskIn: async (folder) => {
      // After a restart, no call may have looked there yet.
      if (folder) await gate.secrets.refresh([projectOf(folder)], env(), new AbortController().signal);
      return maskAll;
    },
    onEnd: (job) => reportJob(agent, job),
    onError: (error) => base.log.warn({ err: error }, "a job's end is left for the next start"),
  });
  return {
    ...base,
    ...agent,
    ...{ env, announce, people, channels, systemMessages, liveCards },
    connectors: new Connectors({ ...agent, channels }),
    journal: new Journal(db),
    jobs,
    confine: confinement({ isOn: () => config().sandbox.commands, privatePaths: () => gate.privatePaths(), env }),
    sandboxes: new ProjectSandboxes({ ...base, ...agent, liveCards, env: ownersEnv }),
    services: {},
  };
}
