import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { agentVia, fetchVia, networkReason, proxyFor } from '../../src/system/http.ts';
import { listen } from '../support/util.ts';

const [OWN, SECURE, PLAIN] = ['http://own.test:1', 'http://secure.test:2', 'http://plain.test:3'];
const env = { HTTPS_PROXY: SECURE, http_proxy: PLAIN };

test.each([
  ['https://api.test', OWN, env, OWN],
  ['https://api.test', undefined, env, SECURE],
  ['wss://api.test', undefined, env, SECURE],
  ['http://api.test', undefined, env, PLAIN],
  ['https://api.test', undefined, { ALL_PROXY: 'all.test:4' }, 'http://all.test:4'],
  ['https://api.test', undefined, {}, undefined],
  ['http://localhost:11434', undefined, env, undefined],
  ['http://[::1]:11434', undefined, env, undefined],
  ['http://127.0.0.1:11434', OWN, env, OWN],
  ['https://a.api.test', OWN, { NO_PROXY: 'x.test, .API.test' }, undefined],
  ['https://api.test', OWN, { no_proxy: '*' }, undefined],
  ['https://api.test', OWN, { NO_PROXY: 'api.test:443' }, undefined],
  ['https://api.test', OWN, { NO_PROXY: 'api.test:8443' }, OWN],
  ['https://myapi.test', OWN, { NO_PROXY: 'api.test' }, OWN],
])('%s with %s and %j uses %s', (address, configured, variables, expected) => {
  expect(proxyFor(address, configured, variables)).toBe(expected);
});

test('a SOCKS proxy is refused without showing its password', () => {
  expect(() => proxyFor('https://api.test', undefined, { ALL_PROXY: 'socks5://me:pw@p.test' })).toThrow(
    /^The socks5:\/\/ proxy cannot be used/,
  );
});

/** A site, and a proxy that tunnels only to it and only for one login. */
async function siteBehindProxy() {
  const site = await listen((_, body, response) => response.end(`got ${body}`));
  const proxy = await listen((_, __, response) => response.writeHead(405).end());
  const { host, port } = new URL(site.url);
  const tunnels = [];
  proxy.server.on('connect', (request, client) => {
    const isWelcome = request.url === host && request.headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}`;
    if (!isWelcome) return client.end('HTTP/1.1 407 Who\r\n\r\n');
    const upstream = connect(Number(port), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    tunnels.push(client);
    for (const socket of [client, upstream]) socket.on('error', () => socket.destroy());
    client.pipe(upstream).pipe(client);
  });
  onTestFinished(() => {
    for (const tunnel of tunnels) tunnel.destroy();
  });
  return { site: site.url, proxy: proxy.url.replace('//', '//me:p%40ss@'), tunnels };
}

test('fetch goes through the proxy only when given one', async () => {
  const { site, proxy, tunnels } = await siteBehindProxy();
  const post = async (via) => text((await (await fetchVia(via))(site, { method: 'POST', body: 'hi' })).body);
  expect([await post(undefined), tunnels.length]).toEqual(['got hi', 0]);
  expect([await post(proxy), tunnels.length]).toEqual(['got hi', 1]);
});

test('node:http goes through the proxy too', async () => {
  const { site, proxy, tunnels } = await siteBehindProxy();
  const [response] = await once(get(site, { agent: await agentVia(proxy) }), 'response');
  expect([await text(response), tunnels.length]).toEqual(['got ', 1]);
});

test('a failure is named by its innermost code, not by its address', async () => {
  const { url } = await listen((request) => request.socket.resetAndDestroy());
  expect(networkReason(await fetch(`${url}/secret`).catch((error) => error))).toBe('ECONNRESET');
  expect(networkReason(new Error('outer', { cause: new Error('inner') }))).toBe('inner');
});
