import fc from 'fast-check';
import { expect, test } from 'vitest';
import { autoRunPaths } from '../../src/config/auto-run-paths.ts';
import { securityChanges } from '../../src/config/changes.ts';
import { mcpServersOf, slugOf } from '../../src/config/schema/mcp.ts';
import { scratchFolder } from '../support/util.ts';
import { loaded, open, refusal } from './support.ts';

const one = (s) => ({ mcpServers: { s } });

test('servers load from all three places, and a timeout in either unit', () => {
  const config = loaded({
    mcpServers: { 'github.com/a/b': { command: 'x', timeout: 30_000, env: { PORT: 1 } }, off: { disabled: true } },
    mcp: { servers: { a: { serverUrl: 'https://a.test/mcp/', timeout: 30 } }, mcpServers: { 地图: { command: 'x' } } },
  });
  expect(mcpServersOf(config)).toMatchObject([
    { id: 'a', url: 'https://a.test/mcp/', timeoutMs: 30_000 },
    { id: expect.stringMatching(/^[\da-f]{6}$/), timeoutMs: 120_000 },
    { id: 'github-com-a-b', timeoutMs: 30_000, env: { PORT: '1' } },
  ]);
});

test("any name becomes one that cannot be mistaken for another server's prefix", () => {
  const names = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'a_-. *') }));
  fc.assert(
    fc.property(names, (name) => /^[a-z\d]+([_-][a-z\d]+)*$/i.test(slugOf(name))),
    { seed: Number(process.env.SEED ?? 1) },
  );
});

test.each([
  [one({}), /either "command"/],
  [one({ command: 'x', url: 'https://a.test' }), /either "command"/],
  [one({ url: 'https://a.test', headers: { A: '密钥' } }), /headers.A is not valid.*ASCII/],
  [{ mcp: { servers: { 'a b': { command: 'x' } } }, mcpServers: { 'a.b': { command: 'x' } } }, /Rename one/],
])('%j is refused with advice', (config, advice) => {
  expect(refusal(config).en).toMatch(advice);
});

test("an app's secret for OAuth is masked, and its id is not", () => {
  const { store } = open(
    one({ url: 'https://a.test', oauth: { clientId: 'public-name', clientSecret: 'hidden-word' } }),
  );
  expect(store.secrets.mask('public-name hidden-word')).toBe('public-name [redacted]');
});

test('secrets are masked wherever a server is given them, and ordinary words are not', () => {
  const args = ['--api-key', 'first-one', '--token=second-one', 'postgres://me:third-one@db/x', '--header'];
  const { store } = open({
    mcpServers: {
      a: {
        command: 'x',
        args: [...args, 'Authorization: Bearer fourth-one', '--no-auth', '--read-only', '/srv/files'],
      },
      b: { url: 'https://b.test/s/a1b2c3d4e5f6a7b8c9/mcp', headers: { 'X-Id': 'fifth-one', Accept: 'text/plain' } },
    },
  });
  const secrets = ['first-one', 'second-one', 'third-one', 'fourth-one', 'fifth-one', 'a1b2c3d4e5f6a7b8c9'];
  expect(secrets.map((secret) => store.secrets.mask(secret))).toEqual(secrets.map(() => '[redacted]'));
  const ordinary = '--read-only /srv/files text/plain';
  expect(store.secrets.mask(ordinary)).toBe(ordinary);
  const told = securityChanges(loaded({}), store.current).map(({ en }) => en);
  expect(told).toEqual([expect.stringContaining('a → x --api-key [redacted]'), 'MCP server added: b → b.test']);
});

test('its code runs later, but not the folders that it only works on', () => {
  const [code, data] = [scratchFolder(), scratchFolder()];
  const named = (server) => autoRunPaths(loaded(one(server))).filter((path) => path.includes('nodgate-'));
  expect(named({ command: 'uv', args: [`--directory=${code}`, 'run', 'main.py', data] })).toEqual([code]);
  expect(named({ command: `${code}/my server`, args: [data] })).toEqual([`${code}/my server`]);
  expect(named({ command: 'sh', args: ['-c', `exec ${code}/go ${data}`] })).toEqual([`${code}/go`]);
  expect(named({ command: 'node', args: ['main.js'], cwd: code })).toEqual([code]);
});
