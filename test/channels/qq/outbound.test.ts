import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { FakeQq, GROUP, OWNER } from '../../fakes/qq.ts';
import { eventually } from '../../support/util.ts';
import { connected, direct, group, restarted, text } from './support.ts';

const buttons = [[{ label: 'Approve', command: '/approve k3fa' }]];
const failure = (sending) => sending.then(() => 'sent').catch((error) => error.failure);
const once = (qq, fault) => {
  const faults = [fault];
  qq.intercept = () => faults.pop();
};

describe('the send quota', () => {
  test('counts replies across a restart, tries one active message, and then holds without asking', async () => {
    const first = await connected();
    const { qq } = first;
    const event = qq.say('hi', { group: GROUP });
    await first.eventFor(event);
    for (const key of 'abc') await first.channel.send(group, text(key), key);
    const { channel, eventFor } = await restarted(first);
    qq.socket.dispatch(event);
    await eventFor(event);
    expect(channel.limits(group).sendsLeft).toBe(2);

    for (const key of 'de') await channel.send(group, text(key), key);
    expect(channel.limits(group)).toMatchObject({ sendsLeft: 0, pace: { sends: 20 } });
    expect(await failure(channel.send(group, text('f'), 'f'))).toBe('hold');
    expect(await failure(channel.send(group, { kind: 'file', name: 'f', data: randomBytes(1) }, 'f'))).toBe('hold');
    expect(qq.refusals.splice(0)).toEqual(['active messages are off']);
    expect(qq.callsTo('upload_prepare')).toEqual([]);

    const press = qq.press({ chat: GROUP, buttons: [{ label: 'Go', data: '/go' }] }, /Go/);
    await eventFor(press);
    await channel.send(group, text('f'), 'f');
    expect(qq.messages.at(-1).body).toMatchObject({ event_id: press.id, msg_seq: 7 });
  });

  test('trusts a refusal over its own count, and learns that active messages work', async () => {
    const { qq, channel, hears } = await connected();
    await hears('hi');
    expect(channel.limits(direct).sendsLeft).toBe(4);
    qq.expireReplies();
    for (const key of 'ab') await channel.send(direct, text(key), key);
    expect(qq.refusals.splice(0)).toEqual(['an expired id']);
    expect(qq.messages.map(({ by }) => by)).toEqual([undefined, undefined]);
    expect(channel.limits(direct).sendsLeft).toBe(Number.POSITIVE_INFINITY);
  });

  test('follows the switch for active messages, and releases what was held', async () => {
    const { qq, channel, hears, released } = await connected();
    qq.switchActive(OWNER, false);
    qq.switchActive(GROUP, true);
    await eventually('the release', () => released.length);
    expect(released).toEqual([group]);
    expect(await failure(channel.send(group, text('a'), 'a'))).toBe('sent');
    expect(await failure(channel.send(direct, text('b'), 'b'))).toBe('hold');
    await hears('hi');
    expect(await failure(channel.send(direct, text('b'), 'b'))).toBe('sent');
  });

  test("judges a message's age by QQ's clock", async () => {
    const qq = await FakeQq.start();
    qq.aheadMs = -3_600_000;
    const { channel, hears } = await connected({}, qq);
    await hears('replayed late', { group: GROUP, ageMs: 360_000 });
    expect(channel.limits(group).sendsLeft).toBe(0);
    await hears('fresh', { group: GROUP });
    expect(channel.limits(group).sendsLeft).toBe(5);
  });

  test('spends old replies on remarks and the newest on answers, and stays small', async () => {
    const { qq, channel, hears, host } = await connected();
    const [old, newest] = [await hears('one'), await hears('two')];
    await channel.send(direct, text('remark', { silent: true }), 'a');
    await channel.send(direct, text('answer'), 'b');
    expect(qq.messages.map(({ body }) => body.msg_id)).toEqual([old.id, newest.id]);

    for (let count = 0; count < 100; count++) qq.say('more');
    await hears('last');
    expect([...host.state.values()].join().length).toBeLessThan(1500);
  });
});

describe('a retry', () => {
  test('arrives once after a lost answer, a rate limit and a restart', async () => {
    const first = await connected();
    const { qq } = first;
    await first.hears('hi');
    for (const fault of ['lose', { status: 429, body: {} }]) {
      once(qq, fault);
      expect(await failure(first.channel.send(direct, text('a'), 'a'))).toBe('retry');
    }
    const { channel } = await restarted(first);
    const receipt = await channel.send(direct, text('a'), 'a');
    expect(await channel.send(direct, text('a'), 'a')).toEqual(receipt);

    expect(qq.callsTo('messages').map(({ body }) => body.msg_seq)).toEqual([1, 1, 1]);
    expect([qq.messages.length, channel.limits(direct).sendsLeft]).toEqual([1, 3]);
  });

  test('is needed when a first try is called a repeat, which is no proof of delivery', async () => {
    const { qq, channel, hears } = await connected();
    await hears('hi');
    once(qq, { status: 400, body: { code: 40054005 } });
    expect(await failure(channel.send(direct, text('a'), 'a'))).toBe('retry');
    await channel.send(direct, text('a'), 'a');
    expect(qq.messages.map(({ body }) => body.msg_seq)).toEqual([2]);
  });

  test('with a new token is made at once', async () => {
    const { qq, channel } = await connected();
    qq.expireToken();
    await channel.send(direct, text('a'), 'a');
    expect([qq.messages.length, qq.callsTo('getAppAccessToken').length]).toEqual([1, 2]);
  });
});

test.each([
  [200, { code: 40034006 }, 'permanent'],
  [500, { code: 1, err_code: 40054002 }, 'permanent'],
  [400, { code: 99, message: 'new' }, 'permanent'],
  [500, { code: 99, message: 'new' }, undefined],
  [200, { err_code: 50055001 }, 'retry'],
  [400, { code: 22009 }, 'retry'],
  [502, 'Bad Gateway', 'retry'],
  [200, {}, 'retry'],
  [401, { code: 11298 }, 'sign-in'],
  [400, { code: 40034011 }, 'format'],
])('HTTP %i with %j fails as %s', async (status, body, expected) => {
  const { qq, channel } = await connected();
  once(qq, { status, body });
  expect(await failure(channel.send(direct, text('a'), 'a'))).toBe(expected);
});

test('refused Markdown is remembered, and takes the buttons with it', async () => {
  const first = await connected();
  const { qq } = first;
  qq.refuses.markdown = true;
  expect(await failure(first.channel.send(direct, text('**a**', { buttons }), 'a'))).toBe('format');
  const { channel } = await restarted(first);
  expect(channel.limits(direct).buttons).toBe(false);
  expect(await failure(channel.send(direct, text('**a**', { buttons, unformatted: true }), 'a'))).toBe('format');
  await channel.send(direct, text('**b** `<@all>`'), 'b');
  expect(qq.messages[0].body).toEqual({ msg_type: 0, content: 'b <\u200b@all>' });
  expect(qq.refusals.splice(0)).toEqual(['Markdown is not allowed']);
});

test('links are altered only after a refusal, with a note and a stand-in that the text does not hold', async () => {
  const { qq, channel } = await connected();
  const words = 'Run `./1.sh ∙ v1.2` from example.com.';
  await channel.send(direct, text(words), 'a');
  qq.refuses.links = true;
  await channel.send(direct, text(words, { buttons: [[{ label: 'a.sh', command: '/pick 1' }]] }), 'b');
  const [asWritten, altered] = qq.messages;
  expect(asWritten.text).toBe('Run ./1.sh ∙ v1.2 from example.com.');
  expect(altered.text).toMatch(/^Run \.\/1⋅sh ∙ v1\.2 from example⋅com\..*each "⋅" above is really "\."$/s);
  expect(qq.refusals.splice(0)).toEqual(['URLs are not allowed']);
});

test.each([0, 1])('a file goes up in parts numbered from %i, and a refused picture goes as a file', async (first) => {
  const { qq, channel, hears } = await connected();
  qq.uploads.firstIndex = first;
  await hears('hi', { group: GROUP });
  const picture = { kind: 'file', name: '图.png', data: randomBytes(2500), image: true };
  await channel.send(group, picture, 'a');
  qq.uploads.refusesImages = true;
  await channel.send(group, picture, 'b');
  const { name, data } = picture;
  expect(qq.messages.map(({ file }) => file)).toEqual([true, false].map((image) => ({ name, data, image })));
  expect(qq.refusals.splice(0)).toEqual(['unsupported image']);
});

test('a file is not uploaded to an address that is not QQ’s', async () => {
  const { qq, channel } = await connected();
  const other = await FakeQq.start();
  qq.namedRoot = other.url;
  expect(await failure(channel.send(direct, { kind: 'file', name: 'a', data: randomBytes(1) }, 'a'))).toBe('permanent');
  expect(other.calls).toEqual([]);
});
