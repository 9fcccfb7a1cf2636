// Each whole channel is sent spoilt copies of its platform's frames. One that it choked on would come again after every reconnection.
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import WebSocket from 'ws';
import { z } from 'zod';
import { createDingtalk } from '../../src/channels/dingtalk/channel.ts';
import { createDiscord } from '../../src/channels/discord/channel.ts';
import { createFeishu } from '../../src/channels/feishu/channel.ts';
import { createOnebot } from '../../src/channels/onebot/channel.ts';
import { createQq } from '../../src/channels/qq/channel.ts';
import { createSlack } from '../../src/channels/slack/channel.ts';
import { createTelegram } from '../../src/channels/telegram/channel.ts';
import { createWechat } from '../../src/channels/wechat/channel.ts';
import { createWecom } from '../../src/channels/wecom/channel.ts';
import { configSchema } from '../../src/config/schema.ts';
import { FakeDingtalk } from '../fakes/dingtalk.ts';
import { FakeDiscord } from '../fakes/discord.ts';
import { FakeFeishu } from '../fakes/feishu.ts';
import { FakeOnebot } from '../fakes/onebot.ts';
import { FakeQq, GROUP } from '../fakes/qq.ts';
import { FakeSlack, ROOM } from '../fakes/slack.ts';
import { FakeTelegram } from '../fakes/telegram.ts';
import { FakeWechat } from '../fakes/wechat.ts';
import { FakeWecom } from '../fakes/wecom.ts';
import { eventually, scratchFolder, silentLog } from '../support/util.ts';
import { spoilings, spoilt } from './spoil.ts';
import { FakeWechat as FakePuppet, installWechaty, KIND, skipWithoutWechaty } from './wechat/wechaty-support.ts';

const file = { name: 'a.txt', data: Buffer.from('a') };
const COMMAND = '/approve a2aa';

const attachments = z.array(z.object({ kind: z.string(), name: z.string(), ref: z.string() }));
const base = z.object({
  id: z.string(),
  address: z.object({ chat: z.string(), thread: z.string().optional() }),
  direct: z.boolean(),
  sender: z.object({ id: z.string(), name: z.string() }),
});
const wellFormed = z.discriminatedUnion('kind', [
  base.extend({ kind: z.literal('press'), command: z.string(), ref: z.string() }),
  base.extend({
    ...{ kind: z.literal('message'), text: z.string(), attachments, moment: z.object({ time: z.number() }) },
    quote: z.object({ text: z.string(), attachments }).optional(),
  }),
]);

/** Runs `act`, and returns each frame that it made `carrier[method]` send, with a way to send another like it. */
async function overheard([carrier, method, read = (frame) => frame, write = read], act) {
  const spy = vi.spyOn(carrier, method);
  await act();
  const frames = spy.mock.calls.map(([frame], at) => ({ frame, from: spy.mock.contexts[at] }));
  spy.mockRestore();
  // Only the channel's own end of a WebSocket has an address.
  return frames
    .filter(({ from }) => !(from instanceof WebSocket && from.url))
    .map(({ frame, from }) => ({ frame: read(frame), send: (other) => from[method](write(other)) }));
}

const socket = () => [WebSocket.prototype, 'send', JSON.parse, JSON.stringify];

/** `wire` is where the fake's frames leave it. `act` writes in a group, sends a file and presses a button, where one can. */
const PLATFORMS = {
  telegram: {
    ...{ Fake: FakeTelegram, create: createTelegram, wire: (fake) => [fake.updates, 'push'] },
    config: ({ token, url }) => ({ token, apiRoot: url }),
    act: (fake) => {
      const first = fake.say('Hello', { chat: -500, mention: true });
      fake.say('Look', { document: file, replyTo: first });
      const message = fake.records.get(first).wire;
      fake.updates.push({ callback_query: { id: '1', from: message.from, message, data: COMMAND } });
    },
  },
  discord: {
    ...{ Fake: FakeDiscord, create: createDiscord, wire: socket },
    config: ({ token, url }) => ({ token, apiRoot: url }),
    act: (fake) => {
      fake.say(`<@${fake.bot.id}> Hello`, { channel: fake.room() });
      fake.press(fake.say('Look', { file }), COMMAND);
      fake.command('think', 'high');
    },
  },
  slack: {
    ...{ Fake: FakeSlack, create: createSlack, wire: socket },
    act: (fake) => {
      fake.say(`<@${fake.botId}> Hello`, { channel: ROOM });
      fake.press(fake.say('Look', { file }), COMMAND);
      fake.command('think high');
    },
  },
  feishu: {
    ...{ Fake: FakeFeishu, create: createFeishu, wire: (fake) => [fake.socket, 'push'] },
    act: (fake) => {
      fake.say('', { file, replyTo: fake.say('Hello', { chat: 'oc_team', mention: true }) });
      fake.press(
        { id: 'om_1', chat: 'ou_owner', everyButton: [{ label: 'Yes', value: { command: COMMAND, direct: true } }] },
        'Yes',
      );
    },
  },
  dingtalk: {
    ...{ Fake: FakeDingtalk, create: createDingtalk, wire: socket },
    act: async (fake) => {
      await fake.say('Hello', { group: 'cidTeam' });
      await fake.say('', { file });
      await fake.tap({ outTrackId: 'direct-1', buttons: [{ label: 'Yes', presses: COMMAND }] }, /Yes/);
    },
  },
  wecom: {
    ...{ Fake: FakeWecom, create: createWecom, wire: socket },
    config: ({ botId, secret, url }) => ({ botId, secret, apiRoot: url }),
    act: (fake) => {
      fake.say('@Nod Hello', { group: 'wrTeam', quote: { msgtype: 'text', text: { content: 'Earlier' } } });
      fake.say('', { file });
      fake.press({ chat: 'owner', card: { task_id: 'card', button_list: [{ text: 'Yes', key: COMMAND }] } }, /Yes/);
    },
  },
  qq: {
    ...{ Fake: FakeQq, create: createQq, wire: socket },
    act: (fake) => {
      fake.say('Hello', { group: GROUP });
      fake.say('Look', { attachments: [fake.attach(file)] });
      fake.press({ chat: GROUP, buttons: [{ label: 'Yes', data: COMMAND }] }, /Yes/);
    },
  },
  onebot: {
    ...{ Fake: FakeOnebot, create: createOnebot, wire: socket },
    config: (fake) => fake.config(3001),
    act: (fake) => {
      fake.say('Hello', { group: 777, mention: true });
      fake.say([fake.attach('file', file.data, { file: file.name })]);
    },
  },
  wechat: {
    ...{ Fake: FakeWechat, create: createWechat, wire: (fake) => [fake, 'deliver'] },
    act: (fake) => {
      fake.say('Hello');
      fake.say('', { file });
    },
  },
};

async function expectToOutlastSpoiltFrames(name, { Fake, create, config = (fake) => fake.config, wire, act }, home) {
  const fake = await Fake.start();
  const [events, health, stop] = [[], [], new AbortController()];
  const host = {
    ...{ home, state: new Map(), menu: [], log: silentLog, release: () => {}, isCommand: () => false },
    receive: async (batch) => void events.push(...batch),
    report: (each) => health.push(each),
  };
  const channel = await create(configSchema.parse({ channels: { [name]: config(fake) } }).channels[name], host);
  const running = channel.run(stop.signal);
  onTestFinished(async () => {
    stop.abort();
    await running;
    // It answers with the ids that it was given, which the fake never issued.
    fake.takeRefusals?.() ?? fake.refusals.splice(0);
  });
  await eventually('the connection', () => health.at(-1)?.state === 'up');
  const hears = async (words) => {
    const since = health.length;
    const losses = () => health.slice(since).filter(({ state }) => state !== 'up');
    await fake.say(words);
    await eventually(words, () => events.some(({ text }) => text === words) || losses().length > 0);
    expect(losses()).toEqual([]);
  };

  const frames = await overheard(wire(fake), () => act(fake));
  await hears('Before');
  const before = events.splice(0).map(({ kind }) => kind);
  for (const [at, changes] of fc.sample(spoilings, 600).entries()) {
    const { frame, send } = frames[at % frames.length];
    send(spoilt(frame, changes));
  }
  await hears('After');
  expect(events.filter((event) => !wellFormed.safeParse(event).success)).toEqual([]);
  // Or the frames would be too spoilt to reach the code that reads them.
  expect(new Set(events.filter(({ text }) => text !== 'After').map(({ kind }) => kind))).toEqual(new Set(before));
}

test.each(Object.entries(PLATFORMS))('%s stays connected, and passes on only whole events', (name, platform) =>
  expectToOutlastSpoiltFrames(name, platform),
);

describe('wechaty', () => {
  skipWithoutWechaty();

  test('stays connected, and passes on only whole events', async () => {
    const home = scratchFolder();
    await installWechaty(home);
    const puppet = {
      ...{ Fake: FakePuppet, create: createWechat },
      // wechaty's mock itself throws at an unknown id, so only the content is spoilt.
      wire: (fake) => {
        fake.content = (fields) => fake.say('', fields);
        return [fake, 'content'];
      },
      act: (fake) => {
        fake.content({ type: KIND.text, text: 'Hello', timestamp: Date.now() });
        fake.content({ type: KIND.file, text: '<msg/>', filename: file.name, timestamp: Date.now() });
      },
    };
    await expectToOutlastSpoiltFrames('wechat', puppet, home);
  });
});
