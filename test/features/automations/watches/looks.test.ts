// Looks at servers on loopback. A public site is one that the test's own proxy serves.
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { changedLines, excerpt, testContent } from '../../../../src/features/automations/watches/content.ts';
import { lookAtUrl } from '../../../../src/features/automations/watches/look-at-url.ts';
import { OnlineCheck } from '../../../../src/features/automations/watches/online.ts';
import { reservedPort } from '../../../support/ports.ts';
import { listen } from '../../../support/util.ts';

const machine = (addresses = ['127.0.0.1'], ports = []) => ({ addresses, ports: new Set(ports) });

async function look(url, watch = {}, { proxy, ports, isRuled = () => false } = {}) {
  const network = {
    machine: () => machine(undefined, ports),
    proxyFor: () => proxy,
    resolve: async (host) => {
      if (host === 'inside.test') return ['127.0.0.1'];
      throw Object.assign(new Error(), { code: 'ENOTFOUND' });
    },
  };
  const whole = { url, isPrivate: url.includes('127.0.0.1'), ...watch };
  const found = await lookAtUrl(whole, { network, assertAllowed() {}, isRuled }, new AbortController().signal);
  const tested = await testContent(found, whole);
  return { ...tested, status: tested.status.en };
}

/** Answers each path with its `[status, headers, body]`, and records what was asked for. */
async function site(pages) {
  const asked = [];
  const { url, server } = await listen(({ url: path, headers }, _body, response) => {
    asked.push(headers.host + path);
    const [status, head, body] = pages[path];
    response.writeHead(status, head).end(body);
  });
  server.on('connect', ({ url: target }, socket) => {
    if (target.startsWith('far.')) return socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(server.address().port, '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  return { url, asked, port: server.address().port };
}

test('only a failure that no server answered may be this computer being offline', async () => {
  const { url } = await site({ '/': [503, {}, 'The database is gone'] });
  expect(await look(url)).toEqual({ isGood: false, status: 'HTTP 503', text: 'The database is gone' });
  const refused = await look(`http://127.0.0.1:${await reservedPort()}/`);
  expect(refused).toEqual({ isGood: false, status: 'the connection was refused', text: '' });
  expect(await look('http://shop.test/')).toMatchObject({ status: 'its name was not found', needs: 'internet' });
  expect(await look('http://nas.lan/', { isPrivate: true })).toMatchObject({ needs: 'network' });
  expect(await look('http://far.test/', {}, { proxy: url })).toMatchObject({ status: 'HTTP 502', needs: 'internet' });
});

test('a redirect is followed only within a public site', async () => {
  const other = await site({});
  const { url, asked } = await site({
    '/www': [301, { location: 'http://www.shop.test/end' }],
    '/end': [200, {}, 'Open'],
    '/away': [302, { location: 'http://other.test/end' }],
    '/in': [302, { location: other.url }],
    '/login': [302, { location: '/end' }],
    '/loop': [302, { location: '/loop' }],
  });
  const viaProxy = (path, more) => look(`http://shop.test${path}`, { contains: 'open' }, { proxy: url, ...more });
  expect(await viaProxy('/www')).toMatchObject({ isGood: true });
  expect((await viaProxy('/loop')).status).toContain('loop');
  asked.length = 0;
  for (const refused of [viaProxy('/away'), viaProxy('/in'), viaProxy('/www', { isRuled: () => true })])
    expect(await refused).toMatchObject({ isGood: false, status: expect.stringContaining('card did not cover') });
  expect(await look(`${url}/in`)).toMatchObject({ isGood: true, status: 'HTTP 302' });
  expect(await look(`${url}/login`, { changes: true })).toMatchObject({ isGood: false });
  expect([other.asked, asked.filter((path) => path.endsWith('/end'))]).toEqual([[], []]);
});

test('a name that has come to lead to a private address, or to the gateway, is not connected to', async () => {
  const { url, port, asked } = await site({ '/': [200, {}] });
  expect((await look(`http://inside.test:${port}/`)).status).toContain('private address');
  expect((await look(url, {}, { ports: [port] })).status).toContain('Nodgate itself');
  expect(asked).toEqual([]);
  expect(await look(`http://inside.test:${port}/`, { isPrivate: true })).toMatchObject({ isGood: true });
});

test('a page is compared by its visible words, in its own encoding, up to the limit', async () => {
  const html = { 'content-type': 'text/html' };
  const page = (nonce) => `<script>t="In stock",n=${nonce}</script><p id=${nonce}>Sold\n <b>out</b> &amp; gone</p>`;
  const { url } = await site({
    '/1': [200, html, page(1)],
    '/2': [200, html, page(2)],
    '/gbk': [200, { 'content-type': 'text/html; charset=gbk' }, Buffer.from('d3d0bbf5', 'hex')],
    '/big': [200, {}, Buffer.alloc(6 << 20)],
  });
  const [first, second] = [await look(`${url}/1`, { changes: true }), await look(`${url}/2`, { changes: true })];
  expect(first).toEqual({ ...second, text: 'Sold out & gone' });
  expect((await look(`${url}/1`, { appears: 'In stock' })).mark).toBe('absent');
  expect((await look(`${url}/1`, { appears: 'SOLD  OUT' })).mark).toBe('present');
  expect((await look(`${url}/gbk`, { appears: '有货' })).mark).toBe('present');
  expect((await look(`${url}/1`, { contains: 'Ready' })).status).toBe('“Ready” is missing');
  expect((await look(`${url}/big`, { changes: true })).status).toContain('over 5 MB');
  expect((await look(`${url}/big`)).isGood).toBe(true);
});

test('a text is found wherever it lies in a long page', async () => {
  for (const before of [31_995, 63_999, 70_000]) {
    const text = `${'x'.repeat(before)}In\nstock${'x'.repeat(5000)}`;
    expect((await testContent({ isGood: true, text }, { appears: 'in stock' })).mark).toBe('present');
  }
});

test('what is shown is masked before it is cut', () => {
  const mask = (text) => text.replaceAll('hunter2-secret', '***');
  expect(excerpt('key hunter2-secret and more', 'start', 10, mask)).toBe('key *** a…');
  expect(excerpt('and the key hunter2-secret', 'end', 8, mask)).toBe('…key ***');
  expect(changedLines('a\nb\nc', 'c\nd\na')).toBe('+ d\n- b');
});

test('this computer is online if any outside host that the owner set up answers', async () => {
  const asked = [];
  const has = (needed, urls, { answers = [], addresses = ['192.168.1.2'], isConnected = true } = {}) =>
    new OnlineCheck({
      machine: () => machine(addresses),
      witnesses: () => urls.map((url) => ({ url })),
      ask: async ({ url }) => {
        asked.push(url);
        if (!answers.includes(url)) throw new Error('No answer');
      },
      isChatAppConnected: () => isConnected,
    }).has(needed);
  const [local, a, b] = ['http://localhost:11434', 'https://a.test', 'https://b.test'];
  expect(await has('internet', [a, b], { answers: [b] })).toBe(true);
  expect(await has('internet', [local, a], { answers: [local] })).toBe(false);
  expect(await has('internet', [local])).toBe(true);
  expect(await has('internet', [local], { isConnected: false })).toBe(false);
  expect(await has('network', [a])).toBe(true);
  expect(await has('network', [a], { addresses: ['127.0.0.1', '::1', 'fe80::1'] })).toBe(false);
  expect(asked).toEqual([a, b, a]);
});
