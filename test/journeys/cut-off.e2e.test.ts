// A call that began and gave no result is never stored as failed, which would invite the model to repeat it.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { callStates } from '../support/stored.ts';
import { eventually } from '../support/util.ts';
import { bash, FULL_AUTO } from './kit.ts';

const SERVER = `echo $$ > ~/pid; exec "${process.execPath}" "${resolve('test/fakes/mcp-tools.mjs')}"`;
const PLUGIN = `import fs from 'node:fs';
  export const tools = [{ name: 'hang', description: 'A test', inputSchema: { type: 'object' }, run() {
    fs.writeFileSync(process.env.HOME + '/pid', String(process.pid));
    fs.appendFileSync(process.env.HOME + '/mcp.log', 'hang\\n');
    return new Promise(() => setInterval(() => {}, 1000));
  } }];`;

/** Each writes the id of its process to `pid`, and then "hang" to `mcp.log`. */
const HANGING = {
  'an MCP server': call('mcp__s__hang'),
  'a plugin': call('plugin__p__hang'),
  'a command': bash('echo $$ > ~/pid; echo hang >> ~/mcp.log; exec sleep 600'),
};

async function start(server = {}) {
  const mcpServers = { s: { command: 'sh', args: ['-c', SERVER], ...server } };
  const world = await World.create({ ...FULL_AUTO, mcpServers, plugins: { p: '~/p.mjs' } });
  world.write('../p.mjs', PLUGIN);
  await world.start();
  return world;
}

const begun = (world, word) => eventually('the call', () => world.read('../mcp.log')?.includes(word));

/** Writes the file `go`, which the call waits for, once the gateway has begun to stop. */
async function restartAndGo(world, signal) {
  const exited = world.kill(signal);
  await eventually('the stop to begin', () => !existsSync(join(world.home, 'sockets/control')));
  world.write('../go', '');
  await exited;
  await world.start();
}

async function expectUnknown(world, task) {
  await world.telegram.sees(task.answer);
  expect(callStates(world)).toEqual(['unknown']);
  expect(task.results.at(-1).text).toContain('Outcome unknown');
  expect(world.read('../mcp.log').match(/hang/g)).toHaveLength(1);
}

test('SIGTERM during an MCP call leaves its outcome unknown, and the chat is told', async () => {
  const world = await start();
  const task = world.ask(call('mcp__s__hang'));
  await begun(world, 'hang');
  await world.restart('SIGTERM');
  await expectUnknown(world, task);
  expect(world.count('Outcome unknown')).toBe(1);
});

test('an MCP call that ends soon after SIGTERM keeps its result', async () => {
  const world = await start();
  const task = world.ask(call('mcp__s__finish'));
  await begun(world, 'finish');
  await restartAndGo(world, 'SIGTERM');
  await world.telegram.sees(task.answer);
  expect(task.results.at(-1)).toEqual({ text: 'finished', failed: false });
});

test.each(Object.keys(HANGING))('%s that a signal reaches before the gateway', async (name) => {
  const world = await start();
  const task = world.ask(HANGING[name]);
  await begun(world, 'hang');
  process.kill(Number(world.read('../pid')), 'SIGTERM');
  await expectUnknown(world, task);
});

test('a command that answers the shutdown with an error of its own', async () => {
  const world = await start();
  const task = world.ask(bash('echo hang >> ~/mcp.log; until [ -e ~/go ]; do sleep 0.05; done; exit 1'));
  await begun(world, 'hang');
  await restartAndGo(world, 'SIGINT');
  await expectUnknown(world, task);
});

test('a timeout is unknown, a refusal is a failure, and five crashes in a row stop the turn', async () => {
  const world = await start({ timeout: 2 });
  await world.turn(call('mcp__s__hang'), call('mcp__s__refuse'));
  expect(callStates(world)).toEqual(['unknown', 'failed']);
  world.ask(...Array.from({ length: 6 }, () => call('mcp__s__crash')));
  await world.telegram.sees('failed 5 times in a row');
});
