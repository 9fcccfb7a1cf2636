import { onTestFinished } from 'vitest';
import { createTelegram } from '../../../src/channels/telegram/channel.ts';
import { configSchema } from '../../../src/config/schema.ts';
import { t } from '../../../src/i18n/text.ts';
import { eventually, silentLog } from '../../support/util.ts';

export const address = (chat = 1001, thread) => ({ channel: 'telegram', chat: String(chat), thread });
export const text = (markdown, rest) => ({ kind: 'text', markdown, ...rest });
export const callsTo = (telegram, method) => telegram.calls.filter((call) => call.method === method);

/** The real channel, on a host that records what it is given. Nothing is polled until `run`. */
export function channelFor(telegram, settings = {}, hostOverrides = {}) {
  const events = [];
  const health = [];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (state) => health.push(state),
    release: () => {},
    state: new Map(),
    menu: [{ name: 'new', summary: t('Start afresh', '开始新会话') }],
    log: silentLog,
    ...hostOverrides,
  };
  const config = { channels: { telegram: { token: telegram.token, apiRoot: telegram.url, ...settings } } };
  const channel = createTelegram(configSchema.parse(config).channels.telegram, host);
  return {
    channel,
    host,
    events,
    health,
    /** Waits for the event at this position. */
    event: (index = 0) => eventually(`event ${index}`, () => events[index]),
    becomes: (state) => eventually(`health ${state}`, () => health.at(-1)?.state === state && health.at(-1)),
    /** Returns a function that stops the polling. */
    run() {
      const controller = new AbortController();
      const running = channel.run(controller.signal);
      const stop = () => {
        controller.abort();
        return running;
      };
      onTestFinished(stop);
      return stop;
    },
  };
}
