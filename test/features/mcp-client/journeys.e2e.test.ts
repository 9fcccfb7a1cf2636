// The journeys of journeys.test.ts that need a real process or a system program.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startMcpOAuth, visit } from '../../fakes/mcp-oauth.ts';
import { labelsOf } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { reservedPort } from '../../support/ports.ts';
import { isAlive } from '../../support/processes.ts';
import { eventually } from '../../support/util.ts';
import { FAKE, filesHolding, find, linkIn, matching, start, textsOf, use } from './journey-support.ts';

const DIE_AT_COMMIT = new URL('../../crash-matrix/die-at-commit.mjs', import.meta.url);

test('it starts on first use, dies with its children on kill -9, and its card then runs once', async () => {
  const world = await start(World, { s: FAKE });
  await world.turn(find('list_connectors'));
  expect(world.read('../mcp.log')).toBeUndefined();
  const pids = textsOf(await world.turn(use('fork')))
    .at(-1)
    .split(',');
  expect(pids.map(isAlive)).toEqual([true, true]);
  await world.reply('/mode ask');
  const task = world.ask(use('say', { word: 'once' }));
  const card = await world.card('"word": "once"');
  await world.restart();
  await eventually('the server and its child to end', () => !pids.some(isAlive));
  world.telegram.press(card, labelsOf(card)[0]);
  world.telegram.press(card, labelsOf(card)[0]);
  await world.telegram.sees(task.answer);
  expect(world.read('../mcp.log')).toBe('started\nfork\nstarted\nsay\n');
  expect(await world.kill('SIGTERM')).toBe(0);
});

test("the SDK's example server with OAuth: kills before the paste and in a form, and a backup without tokens", async () => {
  const [MCP_PORT, MCP_AUTH_PORT] = [await reservedPort(), await reservedPort()];
  const program = 'node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js';
  const server = spawn(process.execPath, [program, '--oauth', '--oauth-strict'], { env: { MCP_PORT, MCP_AUTH_PORT } });
  onTestFinished(() => void server.kill('SIGKILL'));
  let printed = '';
  server.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  const world = await start(World, { s: { url: `http://localhost:${MCP_PORT}/mcp` } });
  await eventually('both servers to listen', () => printed.split('listening').length > 2);

  const address = await visit(linkIn(await world.reply('/mcp login s')));
  await world.restart();
  expect((await world.reply(address)).text).toContain('Signed in to s');
  await world.restart();
  const task = world.ask(use('greet', { name: 'Li' }), use('collect-user-info', { infoType: 'feedback' }));
  await world.card('Rating');
  world.telegram.say('5');
  world.telegram.press(await world.card('Comments'), 'Skip');
  world.telegram.press(await world.card('recommend'), '1. Yes');
  await world.telegram.sees(task.answer);
  expect(textsOf(task)).toEqual(matching(/Hello, Li/, /"rating": 5,\s+"recommend": true/));

  const cut = world.ask(use('collect-user-info', { infoType: 'feedback' }));
  const left = await world.card('Rating');
  await world.restart();
  await world.telegram.sees(cut.answer);
  expect(textsOf(cut).at(-1)).toContain('Outcome unknown');
  await eventually('the card to be void', () => left.text.includes('Cancelled'));

  const { accessToken } = JSON.parse(world.read(join(world.home, 'mcp-sign-ins.json'))).s.grant;
  expect(await world.spawn(['backup', join(world.home, 'copy.sqlar')]).exited).toBe(0);
  expect(filesHolding(world, accessToken, new URL(address).searchParams.get('code'))).toEqual(['mcp-sign-ins.json']);
});

/** Starts the gateway. The function that is returned runs `act`, kills it at the next commit of a message, and starts another. */
async function toDieAtNextMessage(world, side) {
  const only = encodeURIComponent('INSERT INTO outbox');
  world.env.NODE_OPTIONS = `--import=${DIE_AT_COMMIT}?commit=1&side=${side}&from=SIGUSR2&only=${only}`;
  await world.start();
  return async (act) => {
    await world.sendsRecorded();
    process.kill(world.pid, 'SIGUSR2');
    await eventually('the count to begin', () => world.log.includes('COUNTING'));
    act();
    await eventually('the kill', () => world.log.includes('DIED AT COMMIT'));
    await world.kill();
    await world.start();
  };
}

test.for(['before', 'after'])('a kill just %s the outcome of a sign-in is stored: it is told once', async (side) => {
  const fake = await startMcpOAuth();
  const world = await World.create({ mcp: { servers: { s: fake.config } } });
  const killedIn = await toDieAtNextMessage(world, side);
  const address = await visit(linkIn(await world.reply('/mcp login s')));
  await killedIn(() => world.telegram.say(address));
  await world.telegram.sees('Signed in to s');
  expect((await world.reply('/mcp')).text).toMatch(/✅ \d+ tools · signed in/);
  expect([world.count('Signed in to s'), fake.provider.issued.length]).toEqual([1, 2]);
});

test('a command whose reply a kill cuts off is reported, once', async () => {
  const fake = await startMcpOAuth();
  const world = await World.create({ mcp: { servers: { s: fake.config } } });
  const killedIn = await toDieAtNextMessage(world, 'before');
  await killedIn(() => world.telegram.say('/mcp login s'));
  await world.telegram.sees('restarted before it could answer your command');
  expect((await world.reply('/mcp login s')).text).toContain('Sign in to s');
  await world.restart();
  await world.turn();
  expect(world.count('restarted before')).toBe(1);
});

test('a paste is not lost if the gateway is killed before it has the tokens', async () => {
  const fake = await startMcpOAuth();
  const world = await start(World, { s: fake.config });
  const address = await visit(linkIn(await world.reply('/mcp login s')));
  await new Promise((resolve) => {
    fake.onToken = resolve;
    world.telegram.say(address);
  });
  await world.kill();
  fake.onToken = undefined;
  await world.start();
  await world.telegram.sees('Signed in to s');
  expect(textsOf(await world.turn(use('say')))).toEqual(['{}']);
});
