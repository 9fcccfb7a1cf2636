import { onTestFinished } from 'vitest';
import { createQq } from '../../../src/channels/qq/channel.ts';
import { qq as schema } from '../../../src/config/schema/channels/qq.ts';
import { FakeQq, GROUP, OWNER, STRANGER } from '../../fakes/qq.ts';
import { eventually, silentLog } from '../../support/util.ts';

export const direct = { channel: 'qq', chat: OWNER };
export const group = { channel: 'qq', chat: GROUP };
export const text = (markdown, rest) => ({ kind: 'text', markdown, ...rest });
export const typingMarks = (qq) => qq.calls.filter(({ body }) => body?.msg_type === 6);

/** The fake as a person uses it, in a private chat or in the group. */
export function platformOf(qq, chat = OWNER) {
  return {
    channel: 'qq',
    config: qq.config,
    connections: () => qq.socket.connections,
    say: (words, { stranger, file } = {}) =>
      qq.say(words, {
        group: chat === GROUP ? GROUP : undefined,
        from: stranger ? STRANGER : undefined,
        attachments: file && [qq.attach(file)],
      }),
    sayUnreadable: () => qq.say('', { message_type: 999 }),
    repeat: (event) => qq.socket.dispatch(event),
    messages: () => qq.messages.filter((message) => message.chat === chat),
    approve: (card, { stranger } = {}) => qq.press(card, /Approve|批准/, stranger ? STRANGER : undefined),
    drop: () => qq.socket.drop(),
  };
}

/** The real channel, running on a host that records what it is given. */
export function running(qq, settings = {}, hostOverrides = {}) {
  const [events, health, released, warnings] = [[], [], [], []];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (state) => health.push(state),
    release: (address) => released.push(address),
    state: new Map(),
    menu: [],
    log: Object.assign(Object.create(silentLog), { warn: (...line) => warnings.push(line.at(-1)) }),
    ...hostOverrides,
  };
  const channel = createQq(schema.parse({ ...qq.config, ...settings }), host);
  const controller = new AbortController();
  const run = channel.run(controller.signal);
  const stop = () => {
    controller.abort();
    return run;
  };
  onTestFinished(stop);
  const eventFor = ({ d }) => eventually('the event', () => events.find(({ id }) => id.endsWith(d.id)));
  return {
    ...{ qq, channel, host, events, health, released, warnings, stop, eventFor },
    becomes: (state) => eventually(`health ${state}`, () => health.at(-1)?.state === state && health.at(-1)),
    hears: (words, options) => eventFor(qq.say(words, options)),
  };
}

export async function connected(settings, qq, hostOverrides) {
  const bot = running(qq ?? (await FakeQq.start()), settings, hostOverrides);
  await bot.becomes('up');
  return bot;
}

/** The same channel in a new process. */
export async function restarted({ qq, stop, host }) {
  await stop();
  return connected({}, qq, { state: host.state });
}
