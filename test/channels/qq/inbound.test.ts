import { expect, test } from 'vitest';
import { MAX_DOWNLOAD_BYTES } from '../../../src/channels/kit/request.ts';
import { FakeQq, GROUP, OWNER, OWNER_IN_GROUP } from '../../fakes/qq.ts';
import { connected, direct, group, text } from './support.ts';

const { signal } = new AbortController();

test('a person has one id in private and another in a group, and a press lands in the same chat as a message', async () => {
  const { qq, channel, hears, eventFor } = await connected();
  const places = [
    [{}, { address: direct, direct: true, sender: { id: OWNER } }],
    [{ group: GROUP }, { address: group, direct: false, sender: { id: OWNER_IN_GROUP } }],
  ];
  for (const [where, origin] of places) {
    const said = await hears('hello', where);
    expect(said).toMatchObject({ ...origin, text: 'hello', addressed: true });
    const receipt = await channel.send(
      origin.address,
      text('Go?', { buttons: [[{ label: 'Go', command: '/go' }]] }),
      'k',
    );
    expect(receipt.moment.time).toBeGreaterThan(said.moment.time);

    const press = await eventFor(qq.press(qq.messages.at(-1), /Go/));
    expect(press).toMatchObject({ ...origin, kind: 'press', command: '/go' });
    expect(await channel.acknowledge(press, { toast: origin.direct ? undefined : 'Too late.' })).toBe(false);
  }
  expect(qq.acks).toEqual([0, 1]);
});

test('where the bot sees every message, only a mention, a command or a quote of its own is for it', async () => {
  const { qq, channel, hears } = await connected();
  const all = (words, more) => hears(words, { group: GROUP, t: 'GROUP_MESSAGE_CREATE', ...more });
  const quoting = (ref) => ({ message_scene: { ext: ['msg_idx=REFIDX_z==', `ref_msg_idx=${ref}`] } });
  expect((await all('chatter')).addressed).toBe(false);
  expect((await all('/help <@X>', { mentions: [{ id: 'X' }] })).addressed).toBe(false);
  expect(channel.limits(group).sendsLeft).toBe(0);

  const mentions = [{ id: 'BOT', is_you: true }, { id: 'X' }];
  expect(await all('<@BOT> ask <@X>', { mentions })).toMatchObject({ addressed: true, text: 'ask <@X>' });
  expect((await all('/status')).addressed).toBe(true);
  await channel.send(group, text('Mine.'), 'k');
  expect((await all('y', quoting(qq.messages[0].ref_idx))).addressed).toBe(true);
  expect((await all('y', quoting('REFIDX_other=='))).addressed).toBe(false);
});

test('quotes bring their text and files, and a transcript is marked as voice', async () => {
  const { qq, channel, hears } = await connected();
  const photo = qq.attach({ name: 'a.png', data: Buffer.from('png') }, 'image/png');
  const { quote } = await hears('this', {
    message_type: 103,
    msg_elements: [{ content: 'old', attachments: [photo] }],
  });
  expect(quote).toMatchObject({ text: 'old', attachments: [{ kind: 'image', name: 'a.png' }] });
  expect(String(await channel.download(quote.attachments[0], signal))).toBe('png');

  const voice = { content_type: 'voice', url: 'silk', voice_wav_url: `//${photo.url}` };
  const heard = await hears('', { attachments: [{ ...voice, asr_refer_text: '同意' }] });
  expect(heard).toMatchObject({ text: '[Voice] 同意', attachments: [] });
  const [unheard] = (await hears('', { attachments: [voice] })).attachments;
  expect([unheard.kind, String(await channel.download(unheard, signal))]).toEqual(['voice', 'png']);
});

test('an oversized file is refused, and a foreign address is not fetched', async () => {
  const { qq, channel, hears } = await connected();
  const other = await FakeQq.start();
  const big = qq.attach({ name: 'big', data: Buffer.alloc(MAX_DOWNLOAD_BYTES + 1) });
  const { attachments } = await hears('', { attachments: [big, other.attach({ name: 'x', data: Buffer.from('x') })] });
  await expect(channel.download(attachments[0], signal)).rejects.toThrow(/over the limit of 50 MB/);
  await expect(channel.download(attachments[1], signal)).rejects.toThrow(/not one of QQ's/);
  expect(other.calls).toEqual([]);
});
