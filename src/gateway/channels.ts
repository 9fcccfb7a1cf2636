// Keeps the configured channels running, each on its own, so that one's failure does not affect another.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Address, Channel, ChannelHost, Health } from '../channels/contract.ts';
import { type ChannelEntry, channelEntries } from '../channels/list.ts';
import type { ConsoleHost } from '../channels/web/channel.ts';
import { everyChannel } from '../config/schema/shared.ts';
import { sectionOf } from '../config/schema.ts';
import { textOf } from '../i18n/problem.ts';
import { pause } from '../system/pause.ts';
import type { Base } from './base.ts';

const RESTART_AFTER_MS = 5000;
const CLOSE_WITHIN_MS = 1000;

type Dependencies = Pick<Base, 'home' | 'config' | 'db' | 'log'> & Pick<ChannelHost, 'announce'>;

/** What the channels hand their events to. */
export interface ChannelWiring extends Pick<ChannelHost, 'receive' | 'release' | 'menu' | 'isCommand'> {
  console: ConsoleHost;
  /** Hides the secrets that a message may hold, also those that only a feature knows. */
  mask: Base['mask'];
}

interface ChannelEvents {
  /** The channel can send: it has been opened, or has come back. */
  ready: [name: string];
  healthChanged: [];
}

interface Running {
  connection: string;
  stop: AbortController;
  health: Health;
  channel?: Channel;
  stopped?: Promise<void>;
}

export class Channels extends EventEmitter<ChannelEvents> {
  readonly #running = new Map<string, Running>();

  constructor(private readonly deps: Dependencies) {
    super();
  }

  get(name: string): Channel | undefined {
    return this.#running.get(name)?.channel;
  }

  health(): Map<string, Health> {
    return new Map([...this.#running].map(([name, { health }]) => [name, health]));
  }

  /** A failure is ignored, since this is only a hint. */
  showTyping(address: Address): void {
    this.get(address.channel)
      ?.typing?.(address)
      .catch(() => {});
  }

  /** Starts, restarts and stops channels to match the config. Who is admitted is not a reason to reconnect. */
  sync(wiring: ChannelWiring): void {
    const entries = channelEntries(this.deps.config());
    for (const [name, running] of this.#running) {
      if (entries.has(name)) continue;
      running.stop.abort();
      this.#running.delete(name);
    }
    for (const [name, entry] of entries) {
      const settings = Object.entries(sectionOf(this.deps.config(), name) ?? {});
      const connection = JSON.stringify(settings.filter(([key]) => !(key in everyChannel)));
      const previous = this.#running.get(name);
      if (previous?.connection === connection) continue;
      previous?.stop.abort();
      const running: Running = { connection, stop: new AbortController(), health: { state: 'connecting' } };
      this.#running.set(name, running);
      running.stopped = this.#keepRunning(name, entry, wiring, running, previous);
    }
  }

  async close(): Promise<void> {
    for (const { stop } of this.#running.values()) stop.abort();
    await soon(Promise.all([...this.#running.values()].map(({ stopped }) => stopped)));
  }

  async #keepRunning(
    name: string,
    entry: ChannelEntry,
    wiring: ChannelWiring,
    running: Running,
    previous: Running | undefined,
  ): Promise<void> {
    const { signal } = running.stop;
    const host = this.#hostFor(name, wiring, running);
    if (previous) await soon(previous.stopped);
    while (!signal.aborted) {
      try {
        running.channel = await entry.open(host, wiring.console);
        if (signal.aborted) return;
        this.emit('ready', name);
        await running.channel.run(signal);
      } catch (error) {
        host.report({ state: 'down', reason: textOf(error) });
      }
      await pause(RESTART_AFTER_MS, signal);
    }
  }

  #hostFor(name: string, { receive, release, menu, isCommand, mask }: ChannelWiring, running: Running): ChannelHost {
    const { db, home, announce } = this.deps;
    const log = this.deps.log.child({ channel: name });
    const report = (health: Health): void => {
      if (running.stop.signal.aborted || JSON.stringify(health) === JSON.stringify(running.health)) return;
      running.health = health;
      this.emit('healthChanged');
      if (health.state === 'down') log.warn(`not receiving: ${health.reason.en}`);
      if (health.state !== 'up') return;
      log.info('receiving');
      this.emit('ready', name);
    };
    const state: ChannelHost['state'] = {
      get: (key) =>
        db.get<{ value: string }>('SELECT value FROM channel_state WHERE channel = ? AND key = ?', name, key)?.value,
      // What a channel stores can hold a secret that someone pasted.
      set: (key, value) =>
        void db.run(
          'INSERT OR REPLACE INTO channel_state (channel, key, value) VALUES (?, ?, ?)',
          name,
          key,
          mask(value),
        ),
    };
    return { receive, release, menu, isCommand, home, announce, log, report, state };
  }
}

/** Closing can hang on a dead link, and is then not waited for. */
function soon(closed: Promise<unknown> | undefined): Promise<unknown> {
  return Promise.race([closed, sleep(CLOSE_WITHIN_MS, undefined, { ref: false })]);
}
