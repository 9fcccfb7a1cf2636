import { onTestFinished } from 'vitest';
import { createWechat } from '../../../src/channels/wechat/channel.ts';
import { wechat as schema } from '../../../src/config/schema/channels/wechat.ts';
import { ANN, BOB, FakeWechat } from '../../fakes/wechat.ts';
import { eventually } from '../../support/util.ts';

export const TO_ANN = { channel: 'wechat', chat: ANN };

/** The fake as `onPlatform` wants it. */
export async function startPlatform() {
  const wechat = await FakeWechat.start();
  return {
    wechat,
    channel: 'wechat',
    config: wechat.config,
    connections: () => wechat.polls.size,
    say: (text, { stranger, file } = {}) => wechat.say(text, { from: stranger ? BOB : ANN, file }),
    sayUnreadable: () => wechat.say('', { item: { type: 99, hologram_item: {} } }),
    repeat: (message) => wechat.deliver(message),
    messages: () => wechat.messages.filter(({ to }) => to === ANN),
    drop: () => wechat.drop(),
  };
}

/** The real channel, running, on a host that records what it is given. */
export async function runChannel(wechat, settings = {}, hostOverrides = {}) {
  const [events, health, warnings] = [[], [], []];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (state) => health.push(state),
    state: new Map(),
    log: { warn: (_details, message) => warnings.push(message) },
    ...hostOverrides,
  };
  const channel = await createWechat(schema.parse({ ...wechat.config, ...settings }), host);
  const controller = new AbortController();
  const running = channel.run(controller.signal);
  const stop = () => {
    controller.abort();
    return running;
  };
  onTestFinished(stop);
  const eventFor = ({ message_id }) => eventually('the event', () => events.find(({ id }) => id === message_id));
  return {
    ...{ channel, host, events, health, warnings, stop, eventFor },
    /** Ann writes. Resolves to the event. */
    hear: (text, options) => eventFor(wechat.say(text, options)),
    send: (markdown) => channel.send(TO_ANN, { kind: 'text', markdown }, 'same-key'),
    left: () => channel.limits(TO_ANN).sendsLeft,
    becomes: (state) => eventually(`health ${state}`, () => health.at(-1)?.state === state && health.at(-1)),
  };
}

export async function start(settings, hostOverrides) {
  const wechat = await FakeWechat.start();
  return { wechat, ...(await runChannel(wechat, settings, hostOverrides)) };
}
