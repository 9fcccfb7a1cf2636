import { onTestFinished } from 'vitest';
import { createDiscord } from '../../../src/channels/discord/channel.ts';
import { discord as settingsSchema } from '../../../src/config/schema/channels/discord.ts';
import { t } from '../../../src/i18n/text.ts';
import { FakeDiscord, OWNER } from '../../fakes/discord.ts';
import { eventually, silentLog } from '../../support/util.ts';

export const owner = { channel: 'discord', chat: OWNER };
export const text = (markdown, rest) => ({ kind: 'text', markdown, ...rest });
export const callsTo = (discord, pattern) => discord.calls.filter((call) => pattern.test(call));

/** The real channel, on a host that records what it is given. It does not connect until `run`. */
export function channelFor(discord, settings = {}, hostOverrides = {}) {
  const [events, health, warnings] = [[], [], []];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (state) => health.push(state),
    state: new Map(),
    menu: [{ name: 'new', summary: t('Start afresh', '开始新会话') }],
    log: Object.assign(silentLog.child({}), { warn: (...entry) => warnings.push(entry.at(-1)) }),
    ...hostOverrides,
  };
  const config = settingsSchema.parse({ token: discord.token, apiRoot: discord.url, allowFrom: OWNER, ...settings });
  const channel = createDiscord(config, host);
  const controller = new AbortController();
  let running;
  const stop = () => {
    controller.abort();
    return running;
  };
  onTestFinished(stop);
  const becomes = (state) => eventually(`health ${state}`, () => health.at(-1)?.state === state && health.at(-1));
  return {
    ...{ discord, channel, host, events, health, warnings, becomes, stop },
    /** Waits for the event at this position. */
    event: (index = 0) => eventually(`event ${index}`, () => events[index]),
    /** Resolves to the health that it reaches. */
    run(state = 'up') {
      running = channel.run(controller.signal);
      return becomes(state);
    },
  };
}

export async function connected(settings, hostOverrides) {
  const bot = channelFor(await FakeDiscord.start(), settings, hostOverrides);
  await bot.run();
  return bot;
}
