import { onTestFinished } from 'vitest';
import { createSlack } from '../../../src/channels/slack/channel.ts';
import { isCommand } from '../../../src/commands/parse.ts';
import { slack as settingsSchema } from '../../../src/config/schema/channels/slack.ts';
import { FakeSlack, OWNER, STRANGER } from '../../fakes/slack.ts';
import { eventually, silentLog } from '../../support/util.ts';

const COMMANDS = ['approve', 'diff', 'help', 'stop'].map((name) => ({ name }));

/** The real channel, on a host that records what it is given. */
export async function connected(hostOverrides = {}, prepare = () => {}) {
  const slack = await FakeSlack.start();
  prepare(slack);
  const [events, health, stop] = [[], [], new AbortController()];
  const host = {
    receive: async (batch) => void events.push(...batch),
    report: (state) => health.push(state),
    isCommand: (text) => isCommand(text, COMMANDS),
    state: new Map(),
    log: silentLog,
    ...hostOverrides,
  };
  const create = () => createSlack(settingsSchema.parse(slack.config), host);
  const channel = create();
  const running = channel.run(stop.signal);
  onTestFinished(() => stop.abort() ?? running);
  await eventually('the connection', () => health.at(-1)?.state === 'up');
  /** The events since the last call, once all that was sent has been acknowledged. */
  const heard = async () => (await slack.allAcknowledged()) && events.splice(0);
  return { slack, channel, create, health, heard };
}

export async function startPlatform() {
  const slack = await FakeSlack.start();
  const firstButton = new Map();
  const from = (stranger) => (stranger ? STRANGER : OWNER);
  return {
    slack,
    channel: 'slack',
    config: slack.config,
    connections: () => slack.socket.sockets.size,
    say: (text, { stranger, file } = {}) => slack.say(text.replace(/^\//, '!'), { from: from(stranger), file }),
    sayUnreadable: () => slack.say('', { subtype: 'huddle_thread' }),
    repeat: (message) => slack.deliver(message),
    messages: () => slack.messages.filter(({ channel }) => channel === slack.dmWith(OWNER)),
    approve: (card, { stranger } = {}) => {
      // An app that has not seen the edit yet still shows the buttons.
      if (!firstButton.has(card)) firstButton.set(card, card.buttons[0].value);
      return slack.press(card, firstButton.get(card), { from: from(stranger) });
    },
    drop: () => slack.socket.drop(),
  };
}
