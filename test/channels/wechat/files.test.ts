import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { MAX_DOWNLOAD_BYTES } from '../../../src/channels/kit/request.ts';
import { hostsOf } from '../../../src/channels/wechat/ilink/hosts.ts';
import { wechat as schema } from '../../../src/config/schema/channels/wechat.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { FakeWechat } from '../../fakes/wechat.ts';
import { listen } from '../../support/util.ts';
import { runChannel, start, TO_ANN } from './support.ts';

const data = randomBytes(48);
const file = (image = false) => ({ kind: 'file', name: '报告.pdf', data, image });

async function fetched({ channel, hear }, image_item) {
  const { attachments } = await hear('', { item: { type: 2, image_item } });
  return channel.download(attachments[0], new AbortController().signal);
}

test.each([false, true])('files go both ways under every form of key (whole addresses: %s)', async (fullUrls) => {
  const running = await start();
  const { wechat, channel, left } = running;
  wechat.files.fullUrls = fullUrls;
  for (const keyAs of ['hex', 'raw', 'none']) {
    expect(await fetched(running, { media: wechat.files.put(data, keyAs) })).toEqual(data);
  }
  const { aes_key, ...media } = wechat.files.put(data);
  expect(
    await fetched(running, { media: { ...media, aes_key: btoa('another key here') }, aeskey: atob(aes_key) }),
  ).toEqual(data);

  await channel.send(TO_ANN, file(), 'a');
  await channel.send(TO_ANN, file(true), 'b');
  expect(wechat.messages.map((each) => each.file)).toEqual([
    { name: '报告.pdf', data, image: false },
    { data, image: true },
  ]);
  expect(left()).toBe(8);
});

test('a file that is oversized, garbled or at a foreign address is refused, and the channel goes on', async () => {
  let visits = 0;
  const foreign = await listen((_request, _body, response) => response.end(String(++visits)));
  const running = await start();
  const { wechat, channel } = running;
  const refused = (work, reason) =>
    expect(work).rejects.toMatchObject({ failure: 'permanent', message: expect.stringMatching(reason) });
  await refused(fetched(running, { media: wechat.files.put(Buffer.alloc(MAX_DOWNLOAD_BYTES + 1), 'none') }), /50 MB/);
  await refused(fetched(running, { media: wechat.files.put(data), aeskey: 'abcd' }), /decrypted/);
  await refused(fetched(running, { media: { full_url: foreign.url } }), /not one of WeChat's/);
  wechat.intercept = (method) => (method === 'getuploadurl' ? { upload_full_url: foreign.url } : undefined);
  await refused(channel.send(TO_ANN, file(), 'a'), /not one of WeChat's/);

  expect(visits).toBe(0);
  expect(await fetched(running, { media: wechat.files.put(data) })).toEqual(data);
});

test('an upload is tried three times, or once if it is turned down, and a failed one costs no send', async () => {
  const { wechat, channel, hear, left } = await start();
  await hear('Send it.');
  wechat.files.failures = [403, 500, 500, 500, 500, 500];
  for (const remaining of [5, 2]) {
    await expect(channel.send(TO_ANN, file(), 'a')).rejects.toMatchObject({ failure: 'permanent' });
    expect(wechat.files.failures).toHaveLength(remaining);
  }
  await channel.send(TO_ANN, file(), 'a');
  expect(left()).toBe(9);
});

test('polls, sends and files all go through the proxy', async () => {
  const wechat = await FakeWechat.start();
  const proxy = await startProxy(wechat.url);
  // The proxy tunnels to the fake whatever is asked for, and these two answer nothing useful.
  const nowhere = async () => (await listen((_request, _body, response) => response.writeHead(404).end())).url;
  const [apiRoot, cdn] = [await nowhere(), await nowhere()];
  const running = await runChannel(wechat, { apiRoot, cdnRoot: `${cdn}/c2c`, proxy: proxy.url });

  expect(await fetched(running, { media: wechat.files.put(data) })).toEqual(data);
  await running.channel.send(TO_ANN, file(), 'a');
  expect(wechat.messages[0].file.data).toEqual(data);
});

test("the file store follows apiRoot, unless that is one of Tencent's hosts", () => {
  const cdnOf = (settings) => hostsOf(schema.parse(settings)).cdn;
  expect(cdnOf({ apiRoot: 'https://relay.test' })).toBe('https://relay.test/c2c');
  expect(cdnOf({ apiRoot: 'https://ilinkai2.weixin.qq.com' })).toBe(cdnOf({}));
  expect(cdnOf({})).toBe('https://novac2c.cdn.weixin.qq.com/c2c');
});
