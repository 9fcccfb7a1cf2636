import { pino } from 'pino';
import { onTestFinished, vi } from 'vitest';
import { createOnebot } from '../../../src/channels/onebot/channel.ts';
import { onebot } from '../../../src/config/schema/channels/onebot.ts';
import { FakeOnebot } from '../../fakes/onebot.ts';
import { eventually } from '../../support/util.ts';

export const [OWNER, STRANGER, GROUP] = [3001, 4002, 777];

export const address = (chat = OWNER) => ({ channel: 'onebot', chat: String(chat) });

/** Runs the real channel on a host that records what it is given. */
export function run(qq, settings = {}, state = new Map()) {
  const [events, health, logged] = [[], [], []];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (each) => health.push(each),
    state,
    log: pino({}, { write: (line) => logged.push(JSON.parse(line).msg) }),
  };
  const channel = createOnebot(onebot.parse({ url: qq.url, token: qq.token, ...settings }), host);
  const controller = new AbortController();
  const running = channel.run(controller.signal);
  const stop = () => {
    controller.abort();
    return running;
  };
  onTestFinished(stop);
  return {
    qq,
    channel,
    events,
    health,
    logged,
    state,
    stop,
    /** Waits for the event at this position. */
    event: (index = 0) => eventually(`event ${index}`, () => events[index]),
    becomes: (state) => eventually(`health ${state}`, () => health.at(-1)?.state === state && health.at(-1)),
    send: (markdown, chat) => channel.send(address(chat), { kind: 'text', markdown }, 'key'),
    download: ({ attachments }) => channel.download(attachments[0], controller.signal),
  };
}

export async function connected() {
  const running = run(await FakeOnebot.start());
  await running.becomes('up');
  return running;
}

/** Deadlines and heartbeats then pass only when the test says so. Sockets and `eventually` go on as usual. */
export function stopTheClock() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
}

/** Keeps the answers to an action back until the returned function is called. */
export function holdBack(qq, held) {
  let release;
  const released = new Promise((resolve) => {
    release = () => resolve();
  });
  qq.intercept = (action, params) => (held(action, params) ? released : undefined);
  return release;
}
