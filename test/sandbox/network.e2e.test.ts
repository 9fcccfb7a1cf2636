// The network of a sandboxed command. Every server is the test's own: a made-up name reaches it through a fake upstream
// proxy, or through the fake DNS.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { startProxy } from '../fakes/proxy.ts';
import { disguised, localServer } from '../journeys/trust-support.ts';
import { Desk } from '../support/console.ts';
import { isOpen, reservedPort } from '../support/ports.ts';
import { isRunning } from '../support/processes.ts';
import { eventually, sleep } from '../support/util.ts';
import { command, SandboxWorld, USERS } from './world.ts';

const HELLO = 'hello from outside';
const curl = (url) => `curl -sS ${url}`;
const hashOf = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A world in which every public name leads to `server`. */
async function withInternet(context, { config, user } = {}) {
  const server = await localServer();
  const proxy = await startProxy(server.url);
  const world = await SandboxWorld.trusted(context, { user, config: { fetch: { proxy: proxy.url }, ...config } });
  return { world, server, proxy };
}

/** Runs a line whose card names `site`, and returns what the model is told. */
async function answering(world, line, site, label) {
  const task = world.ask(command(line));
  await world.answer(site, label);
  return (await world.finished(task))[0].text;
}

async function trustAnotherProject(world) {
  world.write('../other/a.txt', '');
  world.handOver();
  await world.reply('/project ~/other');
  await world.trust();
}

test('a connection waits for its card, with no lookup, no timeout and no second run', async (context) => {
  const { world, server, proxy } = await withInternet(context);
  const task = world.ask(command(`echo ran >> runs; ${curl('http://shop.test/a')}`, { timeout_seconds: 2 }));
  expect((await world.card('shop.test')).text).toMatch(/To shop\.test, for:\s+echo ran.*new to this project/s);
  // The command's timeout must pass while the card is open.
  await sleep(2200);
  expect([world.log.includes('lookup shop.test'), proxy.tunnels]).toEqual([false, []]);
  await world.answer('shop.test', 'Approve');
  expect((await world.finished(task))[0].text).toBe(`${HELLO}\n[Exit code 0.]`);
  expect([world.read('runs'), server.requests, proxy.tunnels]).toEqual(['ran\n', ['/a'], ['shop.test:80']]);
  expect(world.log).toContain('lookup shop.test');
});

test('Approve covers one command, and Allow this site one site of one project', async (context) => {
  const { world, server } = await withInternet(context);
  const twice = `${curl('http://shop.test/')} && ${curl('--proxytunnel http://shop.test/')}`;
  expect(await answering(world, twice, 'shop.test', 'Approve')).toContain(HELLO + HELLO);
  expect(await answering(world, twice, 'shop.test', 'Deny')).toContain('shop.test: the person denied it');
  expect(server.requests).toHaveLength(2);
  await answering(world, twice, 'shop.test', 'Allow this site');
  expect(await world.run(twice)).toContain(HELLO + HELLO);

  for (const site of ['www.shop.test', 'shop.test:8080']) await answering(world, curl(`http://${site}/`), site, 'Deny');
  await trustAnotherProject(world);
  await answering(world, twice, 'shop.test', 'Deny');
  expect(server.requests).toHaveLength(6);
});

test("deny rules and the gateway's own ports are refused with no card, and a private address asks again", async (context) => {
  const config = { approval: { deny: ['web_fetch:bad.test'] } };
  const { world, server, proxy } = await withInternet(context, { config });
  const { url } = await Desk.at(world);
  const { port } = new URL(url);
  expect(await world.run(disguised(curl('http://bad.test/')))).toContain('the rule web_fetch:bad.test denies it');
  expect(world.log).not.toContain('lookup bad.test');
  for (const line of [curl(url), curl(`--noproxy '' ${url}`), curl(`http://localhost:${port}/`)]) {
    const result = await world.run(disguised(line));
    expect(result).toContain("one of the gateway's own ports");
    expect(result).not.toMatch(/<html/i);
  }
  expect(await answering(world, curl(`http://inside.test:${port}/`), 'inside.test', 'Approve')).toContain('own ports');

  const task = world.ask(command(curl(`http://inside.test:${server.port}/`)));
  await world.answer(`To inside.test:${server.port}`, 'Allow this site');
  expect(await world.answer(`To 127.0.0.1:${server.port}`, 'Deny')).toContain('a program on this computer');
  await world.finished(task);
  expect([server.requests, proxy.tunnels]).toEqual([[], []]);
});

test('/stop and a restart void the card, and the connection is never made', async (context) => {
  const { world, server } = await withInternet(context);
  for (const end of [() => world.telegram.say('/stop'), () => world.restart()]) {
    const url = `http://shop.test/${world.pid}`;
    world.ask(command(`echo ran >> runs; ${curl(url)}`));
    const card = structuredClone(await world.card('shop.test'));
    await end();
    await eventually('the card to close', () => world.cards.length === 0);
    await eventually('the command to end', () => !isRunning(url));
    await world.reply(card.buttons.find(({ text }) => text === 'Allow this site').callback_data);
    expect((await world.reply('/trust list')).text).not.toContain('shop.test');
  }
  expect([world.read('runs'), server.requests]).toEqual(['ran\nran\n', []]);
});

test.for(USERS)('as %s, a card names the command that connects, beside a background job', async (user, context) => {
  const { world, server } = await withInternet(context, { user });
  const later = await localServer();
  const job = `: job; until [ -e go ]; do sleep 0.05; done; ${curl(later.url)}; ${curl('http://job.test/')}; sleep 600`;
  await world.run(job, { background: true });
  const task = world.ask(command(`: front; ${curl(server.url)}; touch go; until [ -e end ]; do sleep 0.05; done`));
  expect(await world.answer(`To 127.0.0.1:${server.port}`, 'Approve')).toContain(': front');
  expect(await world.answer(`To 127.0.0.1:${later.port}`, 'Approve')).toContain(': job');
  expect(await world.answer('To job.test', 'Deny')).toContain(': job');
  world.write('end', '');
  expect((await world.finished(task))[0].text).toBe(`${HELLO}\n[Exit code 0.]`);
  expect(later.requests).toEqual(['/']);
});

/** It speaks first, and sends all that it was sent only after the client has closed its half. */
function echoAtEnd(socket) {
  const chunks = [];
  socket.on('error', () => {}).write('ready\n');
  socket.on('data', (chunk) => chunks.push(chunk));
  socket.on('end', () => socket.end(Buffer.concat(chunks)));
}

const SERVER = `require('net').createServer({ allowHalfOpen: true }, ${echoAtEnd}).listen(process.argv[2], 'localhost');`;
const CLIENT = `const socket = require('net').connect(process.argv[2], 'localhost');
socket.once('data', () => {
  let size = 0;
  socket.on('data', (chunk) => (size += chunk.length)).on('end', () => console.log('echoed', size));
  socket.end(Buffer.alloc(8e6));
});`;

test.for(USERS)(
  'as %s, a background server answers its project and this machine, until it ends',
  async (user, context) => {
    const world = await SandboxWorld.trusted(context, { user, files: { 'server.js': SERVER, 'client.js': CLIENT } });
    const port = await reservedPort();
    await world.run(`node server.js ${port}`, { background: true });
    await eventually('the port to open', () => isOpen(port));
    expect(await world.run(`node client.js ${port}`)).toContain('echoed 8000000');

    const greeted = async () => {
      const socket = connect(port, '127.0.0.1');
      await once(socket, 'readable');
      return socket;
    };
    const bodies = [8e6, 0, ...Array(20).fill(100)].map((size) => randomBytes(size));
    const echoes = await Promise.all(bodies.map(async (body) => buffer((await greeted()).end(body))));
    expect(echoes.map(hashOf)).toEqual(bodies.map((body) => hashOf(Buffer.concat([Buffer.from('ready\n'), body]))));
    // This client does not wait for the server, so its data and its end arrive before the way in is ready.
    expect(String(await buffer(connect(port, '127.0.0.1').end('early')))).toBe('ready\nearly');

    world.write('../other/client.js', CLIENT);
    await trustAnotherProject(world);
    expect(await answering(world, `node client.js ${port}`, `127.0.0.1:${port}`, 'Deny')).not.toContain('echoed');
    expect(await answering(world, `node client.js ${port}`, `127.0.0.1:${port}`, 'Approve')).toContain(
      'echoed 8000000',
    );

    await world.finished(world.ask(call('call_tool', { name: 'manage_process', input: { action: 'stop', id: 1 } })));
    const mine = createServer();
    onTestFinished(() => void mine.close());
    await once(mine.listen(port, '127.0.0.1'), 'listening');
  },
);
