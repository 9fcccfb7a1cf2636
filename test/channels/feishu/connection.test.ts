import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FrameAssembler, pingFrame, readFrame } from '../../../src/channels/feishu/frame.ts';
import { FakeFeishu } from '../../fakes/feishu.ts';
import { encodeFrame } from '../../fakes/feishu-socket.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { eventually } from '../../support/util.ts';
import { acked, address, channelFor, connected, text } from './support.ts';

const APPROVE = [[{ label: 'Approve', command: '/approve k3' }]];

test('a ping has every required field, even those that are zero', () => {
  expect(pingFrame(7).toString('hex')).toBe('08001000180720002a0c0a0474797065120470696e67');
});

test('pieces are joined in order, wherever they were cut and however they arrive', () => {
  const cutUp = fc.array(fc.uint8Array({ maxLength: 300 }), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(cutUp, fc.nat(), (cuts, shift) => {
      const pieces = new FrameAssembler();
      const results = cuts.map((_, index) => {
        const seq = (index + shift) % cuts.length;
        return pieces.add(readFrame(encodeFrame(1n, 1n, { message_id: 'a', sum: cuts.length, seq }, cuts[seq])));
      });
      expect(results.pop()).toEqual(Buffer.concat(cuts));
      expect(results.filter(Boolean)).toEqual([]);
    }),
  );
});

test('an event is acknowledged only once it is stored, and is asked for again if it could not be', async () => {
  const stores = [];
  const { feishu } = await connected({ receive: () => new Promise((...ends) => stores.push(ends)) });
  const [first, second] = [feishu.say('one').delivery, feishu.say('two').delivery];
  await eventually('the first to be handed over', () => stores[0]);
  await acked(feishu.socket.push({ header: { event_id: 'x', event_type: 'im.chat.updated_v1' }, event: {} }));
  expect([first.ack, stores.length]).toEqual([undefined, 1]);
  stores[0][1](new Error('disk full'));
  (await eventually('the second', () => stores[1]))[0]();
  expect([(await acked(first)).ack, (await acked(second)).ack]).toEqual([500, 200]);
});

test('malformed frames and events are logged, and the same link goes on to a split event', async () => {
  const log = { warn: vi.fn() };
  const { feishu, hears } = await connected({ log });
  feishu.socket.sendRaw(Buffer.from([0x42, 0x7f, 1]));
  feishu.socket.sendRaw('hello');
  feishu.socket.sendRaw(encodeFrame(1n, 1n, { type: 'event', sum: 2, seq: 5 }, '{}'));
  await acked(feishu.redeliver({ event: { message: 5 } }));
  expect((await hears('汉字'.repeat(500), { pieces: 7 })).text).toBe('汉字'.repeat(500));
  expect(log.warn).toHaveBeenCalledTimes(4);
  expect(feishu.socket.opened).toBe(1);
});

test('a quiet link is kept, and a silent one is reported and replaced without losing a message', async () => {
  const feishu = await FakeFeishu.start();
  feishu.socket.pingSeconds = 0.2;
  const { run, health, hears } = channelFor(feishu);
  run();
  await eventually('several pings', () => feishu.socket.pings > 4);
  expect(feishu.socket.opened).toBe(1);
  feishu.socket.dead = new Set(feishu.socket.clients);
  expect((await hears('anyone?')).text).toBe('anyone?');
  expect(health.find(({ state }) => state === 'down').reason.en).toContain('gone silent');
  expect(feishu.socket.opened).toBe(2);
});

test('wrong credentials are named as such, and the secret is not', async () => {
  const feishu = await FakeFeishu.start();
  const { run, becomes, health, channel } = channelFor(feishu, { secret: 'wrong-secret' });
  run();
  expect((await becomes('down')).reason.en).toContain('Check "appId" and "secret"');
  await expect(channel.send(address(), text('hi'), 'k')).rejects.toMatchObject({ failure: 'sign-in' });
  expect(JSON.stringify(health)).not.toMatch(/wrong-secret|"up"/);
  expect(feishu.refusals.splice(0)).toEqual([10014, 10014]);
});

test('a second process on the same app is reported until it has gone', async () => {
  const feishu = await FakeFeishu.start();
  feishu.socket.pingSeconds = 0.2;
  const [first, second] = [channelFor(feishu), channelFor(feishu)];
  const stopFirst = first.run();
  await first.becomes('up');
  second.run();
  expect((await second.becomes('down')).reason.en).toContain('Another program is connected');
  expect((await second.hears('still heard')).text).toBe('still heard');
  await stopFirst();
  await second.becomes('up');
  expect(feishu.socket.opened).toBe(2);
});

test("a connection address that is not the platform's own is not opened", async () => {
  const [feishu, other] = [await FakeFeishu.start(), await FakeFeishu.start()];
  feishu.socket.endpoint = () => other.socket.endpoint(new URL(other.url).host);
  const { run, becomes } = channelFor(feishu);
  run();
  expect((await becomes('down')).reason.en).toContain("not one of Feishu's");
  expect(other.socket.opened).toBe(0);
});

test('the socket, uploads and downloads all go through the proxy', async () => {
  vi.stubEnv('no_proxy', '');
  vi.stubEnv('NO_PROXY', '');
  onTestFinished(() => vi.unstubAllEnvs());
  const [feishu, decoy] = [await FakeFeishu.start(), await FakeFeishu.start()];
  const proxy = await startProxy(feishu.url);
  const { run, hears, channel, signal } = channelFor(feishu, { apiRoot: decoy.url, proxy: proxy.url });
  run();
  const data = Buffer.from('a,b');
  const { attachments } = await hears('', { file: { name: 'a.csv', data } });
  expect(await channel.download(attachments[0], signal)).toEqual(data);
  await channel.send(address(), { kind: 'file', name: 'a.csv', data, image: false }, 'k');
  expect(feishu.messages[0].file).toEqual({ name: 'a.csv', data });
  expect(decoy.calls).toEqual([]);
});

test('a press is answered in its acknowledgement, and in time even if the core says nothing', async () => {
  const { feishu, channel, events } = await connected();
  await channel.send(address(), text('Run it?', { buttons: APPROVE }), 'k');
  const [card] = feishu.messages;
  const [answered, ignored] = [feishu.press(card, 'Approve'), feishu.press(card, 'Approve')];
  await eventually('both presses', () => events[1]);
  expect(events[0]).toMatchObject({ command: '/approve k3', address: address(), direct: true, messageId: card.id });
  expect(await channel.acknowledge(events[0], { toast: 'Done', shows: text('Approved') })).toBe(true);
  expect((await acked(answered)).result.toast.content).toBe('Done');
  expect(card).toMatchObject({ text: 'Approved', buttons: [] });

  expect(await acked(ignored)).toMatchObject({ ack: 200, result: undefined });
  expect(await channel.acknowledge(events[1], { toast: 'Too late' })).toBe(false);
});
