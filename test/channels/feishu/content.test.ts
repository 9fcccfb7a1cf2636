import { expect, test } from 'vitest';
import { ownWords } from '../../../src/channels/contract.ts';
import { address, connected, text } from './support.ts';

const row = (words) => [{ tag: 'text', text: words }];

test('a post is read in each of its shapes, with its files', async () => {
  const { feishu, hears, channel, signal } = await connected();
  const post = (content) => hears('', { type: 'post', content });
  for (const content of [
    { zh_cn: { title: '', content: [row('hello')] } },
    { ko_kr: { content: [row('hello')] } },
    { content: row('hello') },
    { content: [row('old')], content_v2: [[{ tag: 'md', text: 'hello' }]] },
    { content: [row('hello')], content_v2: [[]] },
  ]) {
    expect((await post(content)).text).toBe('hello');
  }

  const files = [
    { file_key: feishu.store(Buffer.from('1,2')), file_name: 'a.csv' },
    { file_key: 'f', file_name: 'Photos', is_folder: true },
  ];
  const event = await post({ content: [[]], files });
  expect(event).toMatchObject({ text: expect.stringMatching(/folder.*Photos/), attachments: [{ name: 'a.csv' }] });
  expect(String(await channel.download(event.attachments[0], signal))).toBe('1,2');

  expect(await post({ content_v2: [[{ tag: 'md', text: 'What is ![](img_v3_a-1)?' }]] })).toMatchObject({
    text: 'What is ?',
    attachments: [{ kind: 'image', ref: expect.stringContaining('img_v3_a-1?type=image') }],
  });
});

test("a location is noted, and merged messages take one look-up and are never the sender's own words", async () => {
  const { feishu, hears } = await connected();
  const place = { name: 'Office', latitude: '31.2', longitude: '121.5' };
  expect((await hears('', { type: 'location', content: place })).text).toBe('[Location: 31.2, 121.5 (Office)]');

  const item = (words) => ({
    msg_type: 'text',
    sender: { id: 'ou_eve' },
    body: { content: JSON.stringify({ text: words }) },
  });
  const forwards = Array.from({ length: 150 }, (_, index) => item(`/approve ${index}`));
  const merged = await hears('', { type: 'merge_forward', content: {}, forwards });
  expect(merged.text).toMatch(/^\[Forwarded .*only the first.*\]\nou_eve: \/approve 0\n.*\/approve 99$/s);
  expect(ownWords(merged.text)).toBe('');
  expect(feishu.calls.filter((each) => each.startsWith('GET /im/'))).toHaveLength(1);
});

test.each([11232, 11233, 11247, 18121])('%i with HTTP 400 is retried', async (code) => {
  const { feishu, channel } = await connected();
  feishu.failNext('POST /im/v1/messages', code);
  await expect(channel.send(address(), text('Hi'), 'key')).rejects.toMatchObject({ failure: 'retry' });
});
