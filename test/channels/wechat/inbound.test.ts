import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseKeepingIds } from '../../../src/channels/wechat/ilink/wire.ts';
import { ANN, BOB, FakeWechat } from '../../fakes/wechat.ts';
import { eventually } from '../../support/util.ts';
import { runChannel, start } from './support.ts';

const quoting = (ref_msg) => ({ item: { type: 1, text_item: { text: 'This one.' }, ref_msg } });

describe('messages', () => {
  test('a message keeps its 64-bit id and its time', async () => {
    const { hear } = await start();
    expect(await hear('你好', { at: 1_790_000_000_000 })).toMatchObject({
      id: '7497484083968569737',
      address: { channel: 'wechat', chat: ANN },
      sender: { id: ANN },
      direct: true,
      text: '你好',
      moment: { time: 1_790_000_000_000 },
    });
  });

  test('big ids survive parsing, and nothing else changes', () => {
    const bigId = fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n - 1n });
    const safe = fc.jsonValue().filter((value) => !/(?<![\d.])\d{16}/.test(JSON.stringify(value)));
    fc.assert(
      fc.property(bigId, fc.string(), safe, (id, words, other) => {
        const text = `${words}\\":${id},`;
        const rest = JSON.stringify({ text, other });
        expect(parseKeepingIds(`{"id":${id},${rest.slice(1)}`)).toEqual({ id: String(id), ...JSON.parse(rest) });
      }),
    );
  });

  test('a transcript is marked as one, and a voice without it is a file', async () => {
    const { wechat, hear } = await start();
    const media = wechat.files.put(Buffer.from('SILK'));
    const voice = (text) => hear('', { item: { type: 3, voice_item: { media, text } } });
    expect(await voice('同意')).toMatchObject({ text: '[Voice] 同意', attachments: [] });
    expect(await voice()).toMatchObject({ text: '', attachments: [{ kind: 'voice', name: 'voice.silk' }] });
  });

  test("a quote by id alone finds either side's words after a restart, but never another chat's", async () => {
    const { wechat, host, hear, send, stop } = await start();
    const photo = await hear('', { item: { type: 2, image_item: { media: wechat.files.put(Buffer.from('x')) } } });
    const { messageId } = await send('**Done.**');
    await stop();
    const again = await runChannel(wechat, {}, { state: host.state });
    const quote = async (reference, from) => (await again.hear('', { ...quoting(reference), from })).quote;

    expect(await quote({ svr_id: messageId })).toEqual({ text: 'Done.', attachments: [] });
    expect((await quote({ message_item: { msg_id: photo.id } })).attachments).toEqual(photo.attachments);
    expect((await quote({ message_item: { type: 1, text_item: { text: 'Given.' } } })).text).toBe('Given.');
    expect((await quote({ svr_id: '5', title: 'A title' })).text).toBe('A title');
    expect((await quote({ svr_id: messageId }, BOB)).text).toMatch(/not available/);
  });

  test('what is kept between restarts stops growing', async () => {
    const { wechat, host, hear } = await start();
    const storedAfter = async (count) => {
      for (let index = 0; index < count; index++) wechat.say('Hello.', { from: `p${1000 + index}@im.wechat` });
      await hear('Last.');
      return JSON.stringify([...host.state]).length;
    };
    const full = await storedAfter(220);
    expect(await storedAfter(440)).toBeLessThan(full * 1.05);
  });

  test("malformed messages are logged, the bot's own and a group's are ignored, and the rest arrive", async () => {
    const { wechat, hear, events, warnings } = await start();
    for (const junk of [null, 7, {}, { from_user_id: ANN, item_list: 'x' }]) wechat.deliver(junk);
    wechat.say('Echo.', { extra: { message_type: 2 } });
    wechat.say('In a group.', { extra: { group_id: '1@chatroom' } });
    wechat.say('', { item: { type: 99 } });
    wechat.deliver({ from_user_id: ANN, item_list: [{ text_item: { text: 'Bare.' } }] });
    await hear('Last.');
    expect(events.map(({ text }) => text)).toEqual([expect.stringMatching(/cannot be read/), 'Bare.', 'Last.']);
    expect(warnings).toHaveLength(4);
  });
});

describe('the poll', () => {
  test('the cursor moves only once messages are stored, and outlives empty polls and a restart', async () => {
    const wechat = await FakeWechat.start();
    const offered = [];
    const receive = async ([{ text }]) => {
      if (offered.push(text) === 1) throw new Error('disk full');
    };
    wechat.holdMs = 20;
    wechat.say('One.');
    const first = await runChannel(wechat, {}, { receive });
    await eventually('two empty polls', () => wechat.callsTo('getupdates').length >= 4);
    await first.stop();
    expect(offered).toEqual(['One.', 'One.']);
    expect(first.health).toContainEqual({ state: 'down', reason: { en: 'disk full', zh: 'disk full' } });

    const second = await runChannel(wechat, {}, { state: first.host.state });
    await second.hear('Two.');
    expect(second.events).toHaveLength(1);
    expect(wechat.callsTo('msg/notifystop')).toHaveLength(1);
  });

  test('a quiet link is up, and is left alone', async () => {
    const { wechat, becomes, health } = await start();
    await becomes('up');
    expect(health.map(({ state }) => state)).toEqual(['connecting', 'up']);
    expect(wechat.callsTo('getupdates')).toHaveLength(1);
  });

  test('polls that hang show as down while sends work, and the link comes back', async () => {
    const { wechat, hear, send, becomes } = await start();
    await eventually('a poll', () => wechat.polls.size);
    wechat.holdMs = 20;
    wechat.intercept = (method) => (method === 'getupdates' ? 'hang' : undefined);
    await hear('Hello.');
    expect((await becomes('down')).reason.en).toMatch(/did not answer/);
    await send('Still here.');
    wechat.intercept = () => undefined;
    await becomes('up');
  });

  test.each([
    [502, /HTTP 502/],
    [{ ret: -1, errmsg: 'busy' }, /-1 busy/],
    [['a login page'], /did not come from WeChat/],
  ])('an answer of %j is reported', async (answer, reason) => {
    const wechat = await FakeWechat.start();
    wechat.intercept = () => answer;
    const { becomes } = await runChannel(wechat);
    expect((await becomes('down')).reason.en).toMatch(reason);
  });

  test('a dead login holds sends, says to scan again after a few polls, and is still tried', async () => {
    const { wechat, hear, send, becomes, health } = await start();
    await hear('Hello.');
    const { token } = wechat;
    wechat.revoke();
    expect((await becomes('down')).reason.en).toContain('Reconnecting');
    await expect(send('Hi.')).rejects.toMatchObject({ failure: 'sign-in' });
    await eventually('the advice', () => /nodgate login wechat.*scan again/.test(health.at(-1).reason.en));
    expect(wechat.callsTo('sendmessage')).toEqual([]);
    wechat.token = token;
    await hear('Back.');
    await becomes('up');
    await send('Hi.');
  });

  test('with no token it says how to log in, and calls nobody', async () => {
    const { wechat, send, becomes } = await start({ token: undefined, botId: undefined });
    expect((await becomes('down')).reason.en).toMatch(/not logged in.*nodgate login wechat/);
    await expect(send('Hi.')).rejects.toMatchObject({ failure: 'sign-in' });
    expect(wechat.calls).toEqual([]);
  });
});
