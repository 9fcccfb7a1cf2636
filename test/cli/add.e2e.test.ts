import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADDONS } from '../../src/config/schema/addons.ts';
import { pathWithNpm } from '../addons/npm.ts';
import { Machine } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';

const add = (machine, args, npm, env) => machine.spawn(['add', ...args], { env: { PATH: pathWithNpm(npm), ...env } });

test('it states the risk, installs the pinned packages and the puppet, and says how to turn it on', async () => {
  const machine = new Machine();
  const run = add(machine, ['wechaty', '@acme/puppet@1.2.3'], 'echo "npm $* from $npm_config_registry"', {
    npm_config_registry: 'http://127.0.0.1:9',
  });

  expect(await run.exited).toBe(0);
  expect(run.output).toMatch(/can be banned.*npm install .* @acme\/puppet@1\.2\.3 from http:\/\/127\.0\.0\.1:9/s);
  expect(run.output).toContain('"backend": "wechaty", "puppet": "@acme/puppet"');
  const manifest = JSON.parse(machine.read(join(machine.home, 'addons/wechaty/package.json')));
  expect(manifest.dependencies).toEqual(ADDONS.wechaty.packages);
});

test("a failure shows npm's words and the next step, in the person's language", async () => {
  const run = add(new Machine(), ['wechaty'], 'echo "npm error ETIMEDOUT" >&2; exit 1', { LANG: 'zh_CN.UTF-8' });
  expect(await run.exited).toBe(1);
  expect(run.output).toMatch(/封禁.*ETIMEDOUT.*请设置镜像/s);
});

test('Ctrl-C stops npm and leaves nothing behind', async () => {
  const machine = new Machine();
  const run = add(machine, ['wechaty'], 'echo fetching; sleep 600');
  await eventually('npm to begin', () => run.output.includes('fetching'));
  run.child.kill('SIGINT');

  expect(await run.exited).toBe(1);
  expect(readdirSync(join(machine.home, 'addons'))).toEqual([]);
});

test.each([
  [[], 'nodgate add wechaty [puppet package]'],
  [['constructor'], 'There is no add-on "constructor"'],
  [['wechaty', 'one', 'two'], 'too many arguments'],
  [['wechaty', '../puppet'], 'is not the name of an npm package'],
  [['wechaty', '--', '--global'], 'is not the name of an npm package'],
])('add %j is refused before anything is installed', async (args, advice) => {
  const machine = new Machine();
  const run = add(machine, args, 'exit 0');
  expect(await run.exited).toBe(1);
  expect(run.output).toContain(advice);
  expect(existsSync(join(machine.home, 'addons'))).toBe(false);
});
