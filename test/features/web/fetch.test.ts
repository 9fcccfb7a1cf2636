// Names are resolved by the test. "Public" ones get a fake IP, and are reached only through a proxy that leads to the site.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { configSchema } from '../../../src/config/schema.ts';
import { webFetch } from '../../../src/features/web/tools.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { BOT_PAGE, redirect, served, startService, startSite } from '../../fakes/web.ts';
import { picture } from '../../journeys/kit.ts';
import { listen, scratchFolder } from '../../support/util.ts';
import { pdf } from '../../tools/files/documents.ts';

async function reader(pages, settings = {}) {
  const site = await startSite(pages);
  const proxy = await startProxy(site.url);
  const names = { 'site.test': ['198.18.0.9'], 'inside.test': ['127.0.0.1'] };
  const config = configSchema.parse({ fetch: settings });
  const tool = webFetch({
    config: () => config,
    env: () => ({ PATH: process.env.PATH, OBSCURA_ALLOW_PRIVATE_NETWORK: '1' }),
    matchingRules: () => [],
    network: {
      machine: () => ({ ports: new Set(), addresses: [] }),
      resolve: async (host) => names[host] ?? Promise.reject(Object.assign(new Error(), { code: 'ENOTFOUND' })),
      proxyFor: () => proxy.url,
    },
  });
  const get = (path, found = []) =>
    tool
      .plan({ url: new URL(path, 'http://site.test').href }, { found, allows: () => true })
      .run(new AbortController().signal);
  return { site, proxy, names, config, get };
}

const CHINESE = '今年的预算会议改在周五下午举行，请各部门提前准备材料。';

test('a page comes back as the Markdown of its content', async () => {
  const html = `<!doctype html><html><head><meta charset="gb2312"><title>通知</title></head><body><nav><a href="/">Menu</a></nav>
    <article><h2>时间</h2><p>${CHINESE.repeat(9)} <a href="../more">详情</a></p><script>track()</script></article></body></html>`;
  const { get } = await reader({
    '/': served('text/html', '<meta http-equiv="refresh" content="0; url=/old">'),
    '/old': redirect('/a/b'),
    '/a/b': [200, { 'content-type': 'text/html', 'content-encoding': 'gzip' }, gzipSync(iconv.encode(html, 'gbk'))],
    '/bare': served('text/html', '<title>T</title><p>Only <b>this</b>.'),
  });
  const { text } = await get('/');
  expect(text).toMatch(
    /^From http:\/\/site.test\/a\/b.*# 通知.*## 时间.*预算会议.*\[详情\]\(http:\/\/site.test\/more\)/s,
  );
  expect(text).not.toMatch(/Menu|track/);
  expect((await get('/bare')).text).toContain('Only **this**.');
});

test.each([
  ['text/plain; charset=GBK', 'gbk', CHINESE],
  ['text/plain', 'gbk', CHINESE],
  ['text/plain; charset=utf-8', 'gbk', CHINESE],
  ['text/plain; charset=ISO-8859-1', 'gbk', CHINESE],
  ['text/plain; charset=gbk', 'utf8', CHINESE],
  ['text/plain; charset=nonsense', 'utf8', CHINESE],
  ['text/plain; charset=gbk', 'utf16', CHINESE],
  ['text/plain; charset="Shift_JIS"', 'shift_jis', 'こんにちは'],
  ['text/plain; charset=ISO-8859-1', 'latin1', 'café crème'],
  ['application/xml', 'big5', '<?xml version="1.0" encoding="big5"?><a>預算會議</a>'],
  ['application/json', 'utf8', '{"html":"<body>"}'],
])('%s that is in %s', async (type, charset, text) => {
  const { get } = await reader({ '/': served(type, iconv.encode(text, charset)) });
  expect((await get('/')).text.split('\n\n')[1]).toBe(text);
});

test('a PDF is read, a picture is shown, and other files are named', async () => {
  const { get } = await reader({
    '/pdf': served('application/octet-stream', pdf(['预算会议'])),
    '/picture': served('image/jpeg', await picture('red')),
    '/zip': served('application/zip', Buffer.alloc(99)),
  });
  expect((await get('/pdf')).text).toContain('[Page 1 of 1]\n预算会议');
  expect((await get('/picture')).images).toHaveLength(1);
  expect(await get('/zip')).toEqual({ failed: true, text: expect.stringContaining('application/zip, 99 B') });
});

test('size, redirects and time are limited', async () => {
  const big = Buffer.alloc(2 * 1024 ** 2, 'a');
  const { get, config } = await reader(
    {
      '/big': served('text/plain', big),
      '/bomb': [200, { 'content-encoding': 'br' }, brotliCompressSync(big)],
      '/broken': [200, { 'content-encoding': 'gzip' }, 'not gzip'],
      '/loop': redirect('/loop'),
      '/file': redirect('file:///nothing'),
      '/stall': (response) => response.writeHead(200).write('a'),
      '/silent': () => {},
      '/deep': served('text/html', '<div><p>a'.repeat(50_000)),
    },
    { maxMb: 1 },
  );
  const fails = async (path, said) =>
    expect(await get(path)).toEqual({ failed: true, text: expect.stringMatching(said) });
  await fails('/big', 'larger than 1 MB');
  await fails('/bomb', 'larger than 1 MB');
  await fails('/broken', 'broke off');
  await fails('/loop', 'more than 10 times');
  await fails('/file', 'not a web address');
  await fails('http://nas.local/', 'ENOTFOUND');
  config.fetch.timeoutSeconds = 0.5;
  await fails('/stall', 'within 0.5 s');
  await fails('/silent', 'within 0.5 s');
  await fails('/deep', /0.5 s|too heavy/);
});

test('a proxy that never answers is given up on', async () => {
  const { get, proxy } = await reader({}, { timeoutSeconds: 0.1 });
  const mute = await listen(() => {});
  mute.server.on('connect', (_request, socket) => socket.on('error', () => {}).on('end', () => socket.destroy()));
  proxy.url = mute.url;
  expect((await get('/')).text).toContain('within 0.1 s');
});

test('it stops before a private step, and then connects to the address that was judged', async () => {
  const { get, site, names, proxy } = await reader({ '/secret': served('text/plain', 'Inside.') });
  const url = `http://inside.test:${site.port}/secret`;
  site.pages['/'] = redirect(url);
  const { needs } = await get('/');
  expect(needs).toEqual([{ kind: 'fetch', url, ledBy: 'public-page', reach: 'private', addresses: ['127.0.0.1'] }]);
  expect(site.seen).toEqual(['site.test/']);
  delete names['inside.test'];
  expect((await get('/', needs)).text).toContain('Inside.');
  expect(site.seen.at(-1)).toBe(`inside.test:${site.port}/secret`);
  expect(new Set(proxy.tunnels)).toEqual(new Set(['site.test:80']));
});

async function withFallbacks(pages) {
  const command = join(scratchFolder(), 'obscura');
  const strict =
    '[ "$1 $3 $5 $6 $7 $8 $9$OBSCURA_ALLOW_PRIVATE_NETWORK" = "--proxy fetch --dump markdown --quiet --timeout 30" ] || exit 2';
  const obscura = (script) => writeFileSync(command, `#!/bin/sh\n${strict}\n${script}\n`, { mode: 0o755 });
  const deepseek = await startService('deepseekFetch', { markdown: 'By DeepSeek' });
  const firecrawl = await startService('firecrawl', { markdown: 'By Firecrawl' });
  const settings = { obscura: { command }, deepseek: deepseek.section, firecrawl: firecrawl.section };
  return { ...(await reader(pages, settings)), obscura, deepseek, firecrawl };
}

test('the fallbacks take over in order, and each failure is told', async () => {
  const { get, obscura, deepseek, firecrawl } = await withFallbacks({
    '/$(a);b': [403, { 'content-type': 'text/html' }, BOT_PAGE],
    '/app': served('text/html', '<html><body><div id="app"></div><script>start()</script></body></html>'),
  });
  const read = async () => (await get('/$(a);b')).text;
  expect(await read()).toContain('By DeepSeek');
  obscura('echo "Rendered $4"');
  expect(await read()).toContain('Rendered http://site.test/$(a);b');
  expect((await get('/app')).text).toContain('Rendered');
  for (const [script, markdown] of [
    ['true', ''],
    ['echo Just a moment...', 'Verify you are human'],
  ]) {
    obscura(script);
    deepseek.markdown = markdown;
    expect(await read()).toContain('By Firecrawl');
  }
  obscura('echo Crashed >&2; exit 1');
  deepseek.fault = 402;
  for (const [state, said] of [
    [{ markdown: '' }, 'no text'],
    [{ markdown: 'Checking your browser' }, 'bot check'],
    [{ statusCode: 403 }, 'HTTP 403'],
    [{ fault: 500 }, 'Out of order'],
  ]) {
    Object.assign(firecrawl, state);
    expect(await read()).toMatch(
      new RegExp(`bot check.*Obscura failed too: Crashed.*Top it up.*Firecrawl.*${said}`, 's'),
    );
  }
});

test('no fallback hears of a private, unresolved or missing page', async () => {
  const { get, site, obscura, deepseek } = await withFallbacks({
    '/down': [503, {}, ''],
    '/out': redirect('http://site.test/down'),
  });
  obscura('echo Rendered');
  const inside = `http://inside.test:${site.port}/down`;
  const results = [
    await get(`${site.url}/down`),
    await get(`${site.url}/out`),
    await get(inside, (await get(inside)).needs),
    await get('http://unknown.test/down'),
    await get('/missing'),
  ];
  for (const result of results)
    expect(result).toEqual({ failed: true, text: expect.stringMatching(/HTTP (503|404)[^\n]*$/) });
  expect(deepseek.requests).toEqual([]);
});
