import { onTestFinished, vi } from 'vitest';
import { createWecom } from '../../../src/channels/wecom/channel.ts';
import { wecom as schema } from '../../../src/config/schema/channels/wecom.ts';
import { FakeWecom } from '../../fakes/wecom.ts';
import { eventually, silentLog } from '../../support/util.ts';

export const OWNER = { channel: 'wecom', chat: 'owner' };
export const text = (markdown, rest) => ({ kind: 'text', markdown, ...rest });

/** Runs the real channel on a host that records what it is given. */
export function run(wecom, settings = {}, state = new Map()) {
  const events = [];
  const health = [];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (each) => health.push(each),
    state,
    log: silentLog,
  };
  const config = schema.parse({ botId: wecom.botId, secret: wecom.secret, apiRoot: wecom.url, ...settings });
  const channel = createWecom(config, host);
  const controller = new AbortController();
  const running = channel.run(controller.signal);
  const stop = async () => {
    controller.abort();
    await running;
  };
  onTestFinished(stop);
  /** The next event after `act`. */
  const eventOf = (act) => {
    const index = events.length;
    act();
    return eventually('an event', () => events[index]);
  };
  return {
    channel,
    events,
    health,
    stop,
    eventOf,
    hear: (words, rest) => eventOf(() => wecom.say(words, rest)),
    becomes: (wanted) => eventually(`health ${wanted}`, () => health.at(-1)?.state === wanted && health.at(-1)),
    async restart() {
      await stop();
      await eventually('the connection to go', () => !wecom.socket);
      const next = run(wecom, settings, state);
      await next.becomes('up');
      return next;
    },
  };
}

export async function connected() {
  const wecom = await FakeWecom.start();
  const bot = run(wecom);
  await bot.becomes('up');
  return { wecom, ...bot };
}

/** Stops the clock, and returns a way to move it on in steps, between which the sockets are served. */
export function stopClock() {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  return async (ms) => {
    for (let left = ms; left > 0; left -= 2000) {
      vi.advanceTimersByTime(Math.min(left, 2000));
      for (let turns = 0; turns < 5; turns++) await new Promise(setImmediate);
    }
  };
}
