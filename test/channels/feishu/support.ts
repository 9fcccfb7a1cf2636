import { onTestFinished } from 'vitest';
import { createFeishu } from '../../../src/channels/feishu/channel.ts';
import { feishu as schema } from '../../../src/config/schema/channels/feishu.ts';
import { FakeFeishu, OWNER } from '../../fakes/feishu.ts';
import { eventually, silentLog } from '../../support/util.ts';

export const address = (chat = OWNER, thread) => ({ channel: 'feishu', chat, thread });
export const text = (markdown, rest) => ({ kind: 'text', markdown, ...rest });
export const acked = (delivery) => eventually('an acknowledgement', () => delivery.ack && delivery);

/** The real channel, on a host that records what it is given. Nothing is connected until `run`. */
export function channelFor(feishu, settings = {}, hostOverrides = {}) {
  const events = [];
  const health = [];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (state) => health.push(state),
    state: new Map(),
    menu: [],
    log: silentLog,
    ...hostOverrides,
  };
  const channel = createFeishu(schema.parse({ ...feishu.config, ...settings }), host);
  const stop = new AbortController();
  return {
    channel,
    host,
    events,
    health,
    signal: stop.signal,
    /** Says something, and returns what the core was given for it, if anything. */
    async hears(...said) {
      const { id, delivery } = feishu.say(...said);
      await acked(delivery);
      return events.find((event) => event.id === id);
    },
    becomes: (state) => eventually(`health ${state}`, () => health.at(-1)?.state === state && health.at(-1)),
    /** Returns a function that disconnects. */
    run() {
      const running = channel.run(stop.signal);
      const end = () => {
        stop.abort();
        return running;
      };
      onTestFinished(end);
      return end;
    },
  };
}

export async function connected(hostOverrides) {
  const feishu = await FakeFeishu.start();
  const made = channelFor(feishu, {}, hostOverrides);
  made.run();
  await made.becomes('up');
  return { feishu, ...made };
}

/** The fake as the contract suite uses it. */
export async function startPlatform() {
  const feishu = await FakeFeishu.start();
  const who = ({ stranger } = {}) => ({ from: stranger ? 'ou_stranger' : OWNER });
  return {
    feishu,
    channel: 'feishu',
    config: feishu.config,
    connections: () => feishu.socket.clients.size,
    say: (words, options) => feishu.say(words, { ...who(options), file: options?.file }),
    sayUnreadable: () => feishu.say('', { type: 'hologram', content: {} }),
    repeat: (message) => feishu.redeliver(message),
    messages: () => feishu.messages.filter(({ chat }) => chat === OWNER),
    approve: (card, options) => feishu.press(card, /Approve|批准/, who(options)),
    drop: () => feishu.socket.drop(),
  };
}
