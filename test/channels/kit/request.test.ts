import { expect, test } from 'vitest';
import { TimedOut } from '../../../src/channels/kit/errors.ts';
import { download, isOwnAddress, request } from '../../../src/channels/kit/request.ts';
import { verbatim } from '../../../src/i18n/text.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { listen, replyJson } from '../../support/util.ts';

const route = { name: verbatim('Chat'), proxy: undefined };
const caught = (asking) => asking.catch((error) => error);

test('any status is an answer, and JSON goes both ways, also through a proxy', async () => {
  const { url } = await listen(({ method, headers }, body, response) =>
    replyJson(response, 418, [method, headers['content-type'], JSON.parse(body)]),
  );
  const proxy = await startProxy(url);
  for (const way of [route, { ...route, proxy: proxy.url }]) {
    const answer = await request(way, url, { json: { a: '中' } });
    expect([answer.status, answer.json()]).toEqual([418, ['POST', 'application/json', { a: '中' }]]);
  }
  expect(proxy.tunnels).toHaveLength(1);
});

test('failures use the vocabulary of sends, and never hold the address', async () => {
  const { url } = await listen(({ url: path }, _body, response) => {
    if (path === '/secret') response.destroy();
    else response.write(path === '/endless' ? 'x'.repeat(100) : 'x');
  });
  const cut = await caught(request(route, `${url}/secret`));
  expect([cut.failure, cut.message.includes('secret')]).toEqual(['retry', false]);
  expect(await caught(request(route, `${url}/stalls`, { deadlineMs: 50 }))).toBeInstanceOf(TimedOut);
  expect((await caught(request(route, `${url}/endless`, { maxBytes: 10 }))).failure).toBe('permanent');
  expect(await caught(request(route, url, { signal: AbortSignal.abort() }))).not.toBeInstanceOf(TimedOut);
  const socks = await caught(request({ ...route, proxy: url.replace('http', 'socks5') }, url));
  expect([socks.failure, socks.message]).toEqual(['sign-in', expect.stringMatching(/Give an HTTP proxy/)]);
});

test.each([
  ['https://files.chat.example/a', true],
  ['wss://chat.example/a', true],
  ['ws://127.0.0.1:81/a', true],
  ['https://relay.example/a', true],
  ['http://relay.example/a', false],
  ['ftp://127.0.0.1:81/a', false],
  ['http://127.0.0.1:82/a', false],
  ['http://chat.example/a', false],
  ['https://notchat.example/a', false],
  ['https://chat.example@other.example/a', false],
  ['chat.example', false],
])('whether %s is the platform’s own: %s', (address, own) => {
  expect(isOwnAddress(address, ['chat.example'], [undefined, 'http://127.0.0.1:81', 'https://relay.example'])).toBe(
    own,
  );
});

test('a download follows redirects only to the platform’s own addresses, and not for ever', async () => {
  const asked = [];
  const other = await listen((incoming, _body, response) => response.end(String(asked.push(incoming.url))));
  const redirects = { '/near': '/200', '/far': other.url, '/loop': '/loop' };
  const { url } = await listen(({ url: path }, _body, response) => {
    const location = redirects[path];
    response.writeHead(location ? 302 : Number(path.slice(1)), location ? { location } : {}).end('data');
  });
  const get = (path) => download(route, url + path, (address) => isOwnAddress(address, [], [url]), {});
  expect(String((await get('/near')).body)).toBe('data');
  const failures = await Promise.all(['/far', '/loop', '/404', '/503'].map((path) => caught(get(path))));
  expect(failures.map(({ failure }) => failure)).toEqual(['permanent', 'permanent', 'permanent', 'retry']);
  expect(asked).toEqual([]);
});

test("a relay's name and password in the address are sent as basic authentication", async () => {
  const { url } = await listen(({ headers }, _body, response) => response.end(headers.authorization));
  const answer = await request(route, url.replace('//', '//me:p%40ss@'));
  expect(String(answer.body)).toBe(`Basic ${btoa('me:p@ss')}`);
});
