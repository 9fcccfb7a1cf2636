import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConfigDocument } from '../../../src/config/document.ts';
import { withSetting } from '../../../src/config/edit.ts';
import { load } from '../../../src/config/load.ts';
import { hidden } from '../../../src/console/settings/hiding.ts';
import { keysAtRisk } from '../../../src/console/settings/key-guard.ts';

const VARIABLES = new Map(
  Object.entries({ ANTHROPIC_API_KEY: 'from-the-env', SPARE_KEY: 'spare-key-1', FOLDER: '/srv' }),
);
const [OLD, NEW] = ['https://old.test', 'https://new.test'];
const CONFIG = JSON.stringify({
  providers: { deepseek: { apiKey: 'k1', baseUrl: OLD, proxy: OLD }, kimi: { apiKey: 'k2' } },
  channels: { qq: { appId: '1', secret: 'k3' }, onebot: { token: 'k4' } },
  notify: { targets: { feishu: { url: `${OLD}/hook`, secret: 'k5' } } },
  search: { tavily: { apiKey: 'k6' } },
  vision: { service: { baseUrl: 'https://me:k7@old.test' } },
  mcpServers: {
    far: { url: OLD, headers: { 'X-Key': 'k8' }, oauth: { clientSecret: 'k9' } },
    near: { command: 'db', args: ['--host', 'old'], env: { PGHOST: 'old', PGPASSWORD: 'k10', API_KEY: 'k11' } },
  },
});

function atRisk(path, value, typed = []) {
  const [before, after] = [CONFIG, withSetting(CONFIG, path.split('.'), value)].map((text) =>
    load(new ConfigDocument(text), VARIABLES),
  );
  const found = keysAtRisk({ before, after, typed, borrowedKeys: () => [], mask: (text) => text });
  return [...new Set(found.map((finding) => finding.path.at(-1)))];
}

test.each([
  ['providers.deepseek.baseUrl', NEW, ['apiKey']],
  ['providers.deepseek.baseUrl', `${OLD}/another-tenant`, ['apiKey']],
  ['providers.deepseek.baseUrl', undefined, ['apiKey']],
  ['providers.deepseek.proxy', NEW, ['apiKey']],
  ['providers.kimi.preset', 'glm', ['apiKey']],
  ['providers.anthropic.baseUrl', NEW, ['apiKey']],
  ['providers.glm.apiKey', '${ANTHROPIC_API_KEY}', ['apiKey']],
  ['providers.glm', { apiKey: '${SPARE_KEY}', baseUrl: NEW }, ['apiKey']],
  ['providers.deepseek.apiKey', '${SPARE_KEY}', ['apiKey']],
  ['providers.ollama.baseUrl', `${NEW}/\${SPARE_KEY}`, ['baseUrl']],
  ['defaults.model', '${SPARE_KEY}', ['model']],
  ['channels.qq.tokenRoot', NEW, ['secret']],
  ['channels.onebot.url', 'ws://new.test', ['token']],
  ['notify.targets.feishu.proxy', NEW, ['url', 'secret']],
  ['search.proxy', NEW, ['apiKey']],
  ['vision.proxy', NEW, ['baseUrl']],
  ['mcpServers.far.url', NEW, ['X-Key', 'clientSecret']],
  ['mcpServers.near.command', 'other', ['PGPASSWORD', 'API_KEY']],
  ['mcpServers.near.args', ['--host', 'new'], ['PGPASSWORD', 'API_KEY']],
  ['mcpServers.near.env.PGHOST', 'new', ['PGPASSWORD', 'API_KEY']],
])('setting %s to %j needs %j again', (path, value, expected) => {
  expect(atRisk(path, value)).toEqual(expected);
});

test.each([
  ['providers.deepseek.baseUrl', NEW, ['k1']],
  ['providers.deepseek.proxy', undefined, []],
  ['providers.deepseek.stallSeconds', 5, []],
  ['providers.deepseek', undefined, []],
  ['providers.glm.apiKey', '${SPARE_KEY}', []],
  ['defaults.workspace', '${FOLDER}', []],
  ['channels.qq.allowFrom', ['1'], []],
  ['mcpServers.near.env.API_KEY', 'k12', ['k12']],
  ['mcpServers.near.disabled', true, []],
])('setting %s to %j is free once %j is typed', (path, value, typed) => {
  expect(atRisk(path, value, typed)).toEqual([]);
});

test('a secret of any length is hidden wherever a setting can hold one, and a reference is shown', () => {
  const server = ['mcp', 'servers', 's'];
  const property = fc.property(fc.stringMatching(/^Z[A-Za-z\d_~.-]{0,30}$/), (secret) => {
    const shown = [
      hidden(`https://me:${secret}@a.test/v1`, ['providers', 'p', 'baseUrl']),
      hidden(`https://me:p@${secret}@a.test`, ['providers', 'p', 'baseUrl']),
      hidden(`me:${secret}@a.test:80`, ['search', 'proxy']),
      hidden(`https://${secret}@a.test/mcp?sig=${secret}&${secret}#${secret}`, [...server, 'url']),
      hidden(`Bearer ${secret}`, [...server, 'headers', 'X-Any']),
      hidden(secret, [...server, 'env', 'ANY']),
      hidden(secret, ['engines', 'e', 'env', 'ANY']),
      hidden(secret, [...server, 'args', 1], '--password'),
      hidden(`--api-key=${secret}`, ['engines', 'e', 'args', 0]),
      hidden(`Authorization: Bearer ${secret}`, [...server, 'args', 1], '--header'),
      hidden(`postgres://me:${secret}@db/app`, [...server, 'args', 0]),
    ];
    expect(shown.join('\n')).not.toContain('Z');
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1) });
  expect(hidden('Bearer ${TOKEN}', [...server, 'headers', 'Authorization'])).toBe('Bearer ${TOKEN}');
  expect(hidden('@scope/server', [...server, 'args', 1], '-y')).toBe('@scope/server');
});
