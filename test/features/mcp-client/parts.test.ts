import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldOf, readAnswer } from '../../../src/features/mcp-client/elicitation/field.ts';
import { callbackIn, callbackUrl, createState, maskCallbacks } from '../../../src/features/mcp-client/oauth/address.ts';
import { isSafeEndpoint } from '../../../src/features/mcp-client/oauth/requests.ts';
import { withToken } from '../../../src/features/mcp-client/oauth/tokens.ts';
import { resultOf } from '../../../src/features/mcp-client/result.ts';
import { offersRoots, Roots } from '../../../src/features/mcp-client/roots.ts';
import { startMcpOAuth } from '../../fakes/mcp-oauth.ts';
import { scratchFolder } from '../../support/util.ts';

const seed = Number(process.env.SEED ?? 1);

test('a pasted address is read and masked, however a chat app or a person has wrapped it', () => {
  const wrappers = [
    (address) => address,
    (address) => `Here it is: ${address}.`,
    (address) => `登录好了${address}，继续`,
    (address) => `<${address}>`,
    (address) => `[${address}](${address})`,
    (address) => `"${address}"\n`,
    (address) => `\`${address}\``,
    (address) => `${address}#_=_`,
    (address) => address.replace('http://', ''),
    (address) => address.replace(/^.*\?/, ''),
    (address) => address.replaceAll('&', '&amp;'),
    (address) => address.replace(/[_&*]/g, '\\$&'),
  ];
  const codes = fc.stringMatching(/^[\w/+=.*~:-]{12,60}\w$/);
  fc.assert(
    fc.property(codes, fc.constantFrom(...wrappers), fc.boolean(), (code, wrap, isStateFirst) => {
      const state = createState();
      const query = new URLSearchParams(isStateFirst ? { state, code } : { code, state });
      const text = wrap(`${callbackUrl(4000)}?${query}`);
      expect(callbackIn(text)).toMatchObject({ code, state });
      expect(maskCallbacks(text)).not.toMatch(/code=|state=/);
      const stored = JSON.parse(maskCallbacks(JSON.stringify({ text, id: 1 })));
      expect(stored).toEqual({ text: expect.not.stringMatching(/code=|state=/), id: 1 });
    }),
    { seed, numRuns: 300 },
  );
});

test.each(['Why does http://localhost:3000/callback?code=abc&state=xyz fail?', 'Register /nodgate/callback there'])(
  '%s is an ordinary message',
  (text) => expect([callbackIn(text), maskCallbacks(text)]).toEqual([undefined, text]),
);

test.each([
  ['https://login.test', 'https://mcp.test', true],
  ['http://mcp.test', 'https://mcp.test', false],
  ['http://localhost:1', 'https://mcp.test', false],
  ['http://localhost:1', 'http://mcp.test', false],
  ['javascript:1', 'http://mcp.test', false],
  ['http://mcp.test:1', 'http://mcp.test', true],
  ['http://localhost:1', 'http://127.0.0.1:2', true],
])('the login address %s for %s is safe: %s', (target, server, isSafe) => {
  expect(isSafeEndpoint(new URL(target), new URL(server))).toBe(isSafe);
});

test('requests that are refused together share one refresh, and a late one makes none', async () => {
  const login = await startMcpOAuth();
  const { provider } = login;
  const client = { client_id: 'app' };
  provider.clientsStore.clients.set('app', client);
  provider.refreshTokens.set('first', 'read');
  const signIn = {
    grant: { registration: { issuer: login.issuer, client }, accessToken: 'old', refreshToken: 'first' },
    replaceGrant: (_, grant) => Object.assign(signIn, { grant }),
  };
  let release;
  const slow = new Promise((resolve) => {
    release = resolve;
  });
  const send = async (url, { headers }) => {
    if (url === 'slow') await slow;
    return new Response(null, { status: provider.tokens.has(headers.get('authorization').slice(7)) ? 200 : 401 });
  };
  const request = withToken(send, { ...login.config, headers: {} }, signIn);
  const late = request('slow');
  const together = await Promise.all(['a', 'b', 'c'].map((url) => request(url)));
  release();
  expect([...together, await late].map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect(provider.refreshes).toBe(1);
});

const CITIES = {
  type: 'string',
  oneOf: [
    { const: 'sz', title: '苏州' },
    { const: 'ny', title: 'New York' },
  ],
};
const SEVERAL = { type: 'array', maxItems: 2, items: { type: 'string', enum: ['a b', 'c', 'd'] } };

test.each([
  [{ type: 'integer' }, '１,２００', 1200],
  [{ type: 'integer' }, '1.5', undefined],
  [{ type: 'number', default: 3 }, '1,5', undefined],
  [{ type: 'number', minimum: 0 }, '-1', undefined],
  [{ type: 'boolean' }, '好的。', true],
  [{ type: 'boolean' }, 'N', false],
  [{ type: 'boolean' }, 'maybe', undefined],
  [{ type: 'string' }, '你好，Ａ', '你好，Ａ'],
  [{ type: 'string', maxLength: 2 }, 'abc', undefined],
  [{ type: 'string', format: 'date' }, '2027-02-30', undefined],
  [{ type: 'string', format: 'date-time' }, '2027-01-31T09:00:00+08:00', '2027-01-31T09:00:00+08:00'],
  [{ type: 'string', format: 'email' }, 'li＠example.com', 'li@example.com'],
  [CITIES, 'new york', 'ny'],
  [CITIES, '1', 'sz'],
  [CITIES, '3', undefined],
  [{ type: 'string', enum: ['2', '1'] }, '1', '1'],
  [{ type: 'string', enum: ['x', 'y'], enumNames: ['Same', 'Same'] }, 'Same (y)', 'y'],
  [SEVERAL, '1 3', ['a b', 'd']],
  [SEVERAL, 'a b、C', ['a b', 'c']],
  [SEVERAL, '1,2,3', undefined],
  [SEVERAL, '1,9', undefined],
])('for the field %j, the answer %s is %j', (schema, answer, value) => {
  expect(readAnswer(fieldOf('key', schema, true), answer)).toEqual(value);
});

test('roots are offered only where they change nothing that the config has fixed', () => {
  const folder = scratchFolder();
  const offers = (config) => offersRoots({ args: [], env: {}, ...config });
  const offered = [
    { args: ['-y', '@scope/server', 'bin'] },
    { url: 'http://localhost:1/mcp' },
    { args: [folder], roots: true },
  ];
  const withheld = [
    { url: 'https://mcp.test' },
    { args: [`--dir=${folder}`] },
    { args: ['-c', `serve "${folder}"`] },
    { args: ['.'], cwd: folder },
    { env: { ALLOWED: folder } },
    { roots: false },
  ];
  expect([offered.filter(offers), withheld.filter(offers)]).toEqual([offered, []]);
});

test('a call with another scope waits for its roots, and a read-only folder is no root', async () => {
  const told = [];
  const roots = new Roots(async () => void told.push(roots.list().map(({ name }) => name)));
  const enter = (path, signal = new AbortController().signal) =>
    roots.enter({ folder: scratchFolder(), scope: [{ path }, { path: '/shelf', readOnly: true }] }, signal);
  roots.list();
  const leave = await enter('/a');
  const second = enter('/b');
  await expect(enter('/c', AbortSignal.timeout(50))).rejects.toThrow('aborted');
  expect(told).toEqual([['a']]);
  leave();
  await second;
  expect(told).toEqual([['a'], ['b']]);
});

test('a copy of a binary part is left out, and the rest of structured content is kept', async () => {
  const blob = btoa('#!/bin/sh\n'.repeat(50));
  const structuredContent = { pages: 3, tags: [], file: blob };
  const content = [{ type: 'resource', resource: { uri: 'file:///run.sh', mimeType: 'text/x-sh', blob } }];
  const copy = { type: 'text', text: JSON.stringify(structuredContent) };
  for (const parts of [content, [...content, copy]]) {
    const { text } = await resultOf({ content: parts, structuredContent }, scratchFolder());
    expect(text).toMatch(/^.*\.bin\]\n\{"pages":3,"tags":\[\],"file":"\[the saved file\]"\}$/);
  }
});
