import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ANN, FakeWechat } from '../../fakes/wechat.ts';
import { eventually } from '../../support/util.ts';
import { runChannel, start, TO_ANN } from './support.ts';

const HOLD = { failure: 'hold' };
const DAY_MS = 24 * 3_600_000;

function onSend(wechat, ...answers) {
  wechat.intercept = (method) => (method === 'sendmessage' ? answers.shift() : undefined);
}

describe('the send quota', () => {
  test('a message earns ten sends, which a restart keeps and a replay does not refill', async () => {
    const { wechat, host, send, left, eventFor, stop } = await start();
    await expect(send('First.')).rejects.toMatchObject(HOLD);
    const message = wechat.say('Hello.');
    await eventFor(message);
    for (let sends = 0; sends < 9; sends++) await send('Hi.');
    expect(left()).toBe(1);
    await stop();

    const again = await runChannel(wechat, {}, { state: host.state });
    await again.send('Last.');
    await again.eventFor(wechat.deliver(message));
    await expect(again.send('Too many.')).rejects.toMatchObject(HOLD);
    expect(wechat.callsTo('sendmessage')).toHaveLength(10);

    const next = wechat.say('More.', { at: wechat.now + 1 });
    await again.eventFor(next);
    expect(again.left()).toBe(10);
    await again.send('Again.');
    expect(wechat.callsTo('sendmessage').at(-1).msg.context_token).toBe(next.context_token);
  });

  test("nothing is left after 24 hours, or for another bot's token", async () => {
    const { wechat, host, hear, left } = await start({ sendsPerMessage: 4 });
    await hear('Yesterday.', { at: wechat.now - DAY_MS });
    expect(left()).toBe(0);
    await hear('Almost yesterday.', { at: wechat.now - DAY_MS + 600_000 });
    expect(left()).toBe(4);
    expect((await runChannel(wechat, { botId: 'new@im.bot' }, { state: host.state })).left()).toBe(0);
  });

  test('what was sent while a message was on its way counts against that message', async () => {
    const { wechat, hear, send, left } = await start();
    await hear('One.', { at: wechat.now - 9000 });
    await send('Hi.');
    await hear('Two.', { at: wechat.now - 5000 });
    expect(left()).toBe(9);
  });

  test.each([{ ret: -2 }, { ret: 0, errcode: -2, errmsg: 'prepare failed' }])(
    '%j holds everything until the person writes',
    async (answer) => {
      const { wechat, hear, send, left } = await start();
      await hear('Hello.');
      onSend(wechat, answer);
      await expect(send('One.')).rejects.toMatchObject(HOLD);
      await expect(send('One.')).rejects.toMatchObject(HOLD);
      expect([left(), wechat.callsTo('sendmessage').length]).toEqual([0, 1]);
      await hear('Well?');
      await send('One.');
    },
  );

  test('a lost answer is retried under a new client id, and counts as a send', async () => {
    const { wechat, hear, send, left } = await start();
    await hear('Hello.');
    onSend(wechat, 'lose');
    await expect(send('One.')).rejects.toMatchObject({ failure: 'retry' });
    while (left() > 0) await send('One.');
    expect(wechat.messages).toHaveLength(10);
  });

  test('an outage costs one send however long it lasts, and never the last', async () => {
    const { wechat, hear, send, left } = await start({ sendsPerMessage: 4 });
    const fail = async () => {
      onSend(wechat, 503, 503, 429);
      for (let tries = 0; tries < 3; tries++) await expect(send('Hi.')).rejects.toMatchObject({ failure: 'retry' });
    };
    await hear('Hello.');
    await send('Hi.');
    await fail();
    await send('Hi.');
    expect(left()).toBe(1);
    await fail();
    expect(left()).toBe(1);
  });
});

describe('a send', () => {
  test.each([
    [{ ret: -3, errmsg: 'bad argument' }, 'permanent', /-3 bad argument/],
    [{ errcode: -14 }, 'retry', /timed out/],
  ])('that is answered with %j is not reported as sent', async (answer, failure, reason) => {
    const { wechat, hear, send, health } = await start();
    await hear('Hello.');
    onSend(wechat, answer);
    await expect(send('Hi.')).rejects.toMatchObject({ failure, message: expect.stringMatching(reason) });
    expect(health.at(-1).state).toBe('up');
  });

  test.each([600_000, -600_000])("is dated by Tencent's clock when that is %i ms ahead", async (skewMs) => {
    const { wechat, hear, send } = await start();
    wechat.skewMs = skewMs;
    const early = await hear('y');
    const card = await send('A card.');
    const late = await hear('y', { at: wechat.now + 60_000 });
    expect(early.moment.time).toBeLessThanOrEqual(card.moment.time);
    expect(late.moment.time).toBeGreaterThan(card.moment.time);
  });

  test('is paced by default, and names the configured version', async () => {
    const { wechat, channel, hear } = await start({ sendGapSeconds: undefined, channelVersion: '3.0.1' });
    await hear('Hello.');
    expect(channel.limits(TO_ANN)).toMatchObject({ pace: { sends: 1, perMs: 1000 }, buttons: false });
    expect(wechat.callsTo('getupdates')[0].base_info.channel_version).toMatch(/^3\.0\.1\/nodgate-/);
  });
});

test('typing waits for a first message, uses one ticket, costs no send, and ends by itself', async () => {
  const wechat = await FakeWechat.start();
  const { channel, hear, left } = await runChannel(wechat);
  await channel.typing(TO_ANN);
  await hear('Hello.');
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  await channel.typing(TO_ANN);
  await channel.typing(TO_ANN);
  const [fiveSecondsPass] = timers.mock.calls.findLast(([, ms]) => ms === 5000);
  fiveSecondsPass();
  await eventually('typing to end', () => wechat.callsTo('sendtyping').length === 3);

  expect(wechat.callsTo('getconfig')).toMatchObject([{ ilink_user_id: ANN }]);
  expect(wechat.callsTo('sendtyping').map(({ status }) => status)).toEqual([1, 1, 2]);
  expect(left()).toBe(10);
});
