// The gateway as an MCP server, driven by the SDK's own client.

import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { labelsOf } from '../../journeys/kit.ts';
import { BIN, codeOf, Machine, World } from '../../support/gateway.ts';
import { reservedPort } from '../../support/ports.ts';
import { eventually, listen } from '../../support/util.ts';

async function serving(serve = {}, rest = {}) {
  const port = await reservedPort();
  const world = await World.start({ ...rest, mcp: { serve: { enabled: true, port, ...serve } } });
  await eventually('the HTTP server', () => world.log.includes('listening for MCP clients'));
  return Object.assign(world, { url: new URL(`http://127.0.0.1:${port}/mcp`) });
}

const tokenPath = (world) => join(world.home, 'mcp-token');
const tokenOf = (world) => world.read(tokenPath(world)).trim();

async function connect(world, over = 'stdio', name = 'tester') {
  const client = new Client({ name, version: '1' });
  const headers = over === 'http' && { authorization: `Bearer ${tokenOf(world)}` };
  onTestFinished(() => client.close());
  await client.connect(
    headers
      ? new StreamableHTTPClientTransport(world.url, { requestInit: { headers } })
      : new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env: world.env, stderr: 'ignore' }),
  );
  const use = (tool, input, options) =>
    client.callTool({ name: tool, arguments: input }, undefined, options).then(
      ({ content, isError }) => ({ text: content[0].text, isError }),
      (error) => ({ thrown: error.message }),
    );
  return Object.assign(client, { use });
}

const voided = (card) => eventually('the card to be void', () => card.text.includes('Cancelled'));

describe.each(['stdio', 'http'])('over %s', (over) => {
  test('a client messages the owner, asks, and requests approval, with no model', async () => {
    const world = await serving({ mode: 'full-auto' });
    const client = await connect(world, over, '**Nodgate**\n[x](https://a.example)');
    expect(await client.use('message_owner', { text: '<b>Built</b> *it*' })).toMatchObject({ isError: false });
    expect((await world.telegram.sees('Built')).text).toBe(
      '📨 Message from **Nodgate** [x](https://a.example) (MCP)\n<b>Built</b> *it*',
    );

    const asked = client.use('ask_owner', { question: 'Which region?', choices: ['east', 'west'] });
    world.telegram.press(await world.card('Which region?'), 'west');
    expect((await asked).text).toContain('west');

    const approved = client.use('request_approval', { action: 'Deploy it', details: 'make deploy' });
    const card = await world.card('make deploy');
    expect(labelsOf(card)).toEqual(['Approve', 'Deny']);
    world.telegram.press(card, 'Approve');
    expect(await approved).toEqual({ text: 'Approved.', isError: false });

    const denied = client.use('request_approval', { action: 'Drop the table' });
    world.telegram.say(`/deny ${codeOf(await world.card('Drop the table'))} not on Friday`);
    expect(await denied).toEqual({ text: expect.stringContaining('not on Friday'), isError: true });
    expect(world.model.requests).toEqual([]);
  });

  test('tools run under the policy, and Always allow holds for that connection alone', async () => {
    const world = await serving({}, { approval: { deny: ['run_bash:git push'] }, defaults: { mode: 'full-auto' } });
    world.write('notes.txt', 'milk');
    const client = await connect(world, over);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['ask_owner', 'read_file', 'run_bash', 'find_tools', 'call_tool']));
    for (const name of ['update_session_settings', 'update_plan', 'hook_permission', 'manage_schedule', 'delegate']) {
      expect(names).not.toContain(name);
      expect((await client.use('call_tool', { name, input: {} })).text).toContain('not available over MCP');
    }
    expect((await client.use('read_file', { path: 'notes.txt' })).text).toContain('milk');
    expect((await client.use('run_bash', { command: 'git push' })).text).toContain('Refused');
    expect((await client.use('read_file', { path: tokenPath(world) })).text).toContain('Refused');
    expect((await client.use('read_file', {})).text).toContain('Invalid input');
    expect((await client.use('find_tools', { query: 'send_to_inbox' })).text).toContain('"schema"');

    const ran = client.use('run_bash', { command: 'touch one' });
    world.telegram.press(await world.card('Asked by tester (MCP)'), 'Always allow');
    await ran;
    await client.use('run_bash', { command: 'touch two' });
    expect([world.read('one'), world.read('two')]).toEqual(['', '']);
    void (await connect(world, over)).use('run_bash', { command: 'touch three' });
    await world.card('touch three');
  });

  test('a wait sends progress, and cancelling or hanging up voids its card', async () => {
    const world = await serving();
    const client = await connect(world, over);
    const [stop, progress] = [new AbortController(), []];
    const options = { signal: stop.signal, onprogress: (news) => progress.push(news) };
    void client.use('run_bash', { command: 'touch first' }, options);
    const first = await world.card('touch first');
    void client.use('run_bash', { command: 'touch second' });
    await eventually('progress', () => progress.length > 0);
    stop.abort();
    await voided(first);
    const second = await world.card('touch second');
    await client.close();
    await voided(second);
    for (const card of [first, second]) world.telegram.press(card, 'Approve');
    await world.turn();
    expect([world.read('first'), world.read('second')]).toEqual([undefined, undefined]);
  });

  test('nothing that a client can send decides a card', async () => {
    const world = await serving();
    const client = await connect(world, over);
    void client.use('run_bash', { command: 'touch made' });
    const card = await world.card('touch made');
    const words = `/approve ${codeOf(card)}`;
    await client.use('message_owner', { text: words });
    await client.use('message_owner', { text: 'y' });
    expect(await client.use('approve', { code: codeOf(card) })).toMatchObject({ isError: true });
    await expect(client.request({ method: 'cards/approve', params: { code: codeOf(card) } }, {})).rejects.toThrow(
      'Method not found',
    );
    await world.turn();
    expect(world.cards).toEqual([card]);
    expect(world.read('made')).toBeUndefined();
  });

  test('config edits reach a connected client, and the owner is told', async () => {
    const world = await serving({ mode: 'full-auto' }, { agents: { looker: { tools: { allow: ['read_file'] } } } });
    const client = await connect(world, over);
    await client.use('run_bash', { command: 'touch free' });
    expect(world.read('free')).toBe('');
    world.write('../other/here.txt', 'elsewhere');
    world.configure({ mcp: { serve: { mode: 'ask', agent: 'looker', workspace: world.path('../other') } } });
    expect((await client.use('run_bash', { command: 'touch bound' })).text).toContain('may not use that tool');
    expect((await client.use('read_file', { path: 'here.txt' })).text).toContain('elsewhere');
    await world.telegram.sees('Access for MCP clients (mode): full-auto → ask');

    void client.use('request_approval', { action: 'Carry on' });
    const card = await world.card('Carry on');
    world.configure({ mcp: { serve: { enabled: false } } });
    await voided(card);
    expect(await client.use('read_file', { path: 'here.txt' })).toHaveProperty('thrown');
  });
});

describe('nodgate mcp', () => {
  test('says that no gateway runs, or that serving is off, as it is by default', async () => {
    const world = await World.create();
    await expect(connect(world)).rejects.toThrow('Nodgate is not running');
    await world.start();
    await expect(connect(world)).rejects.toThrow('MCP server is off');
    const run = world.spawn(['mcp']);
    expect([await run.exited, run.output]).toEqual([1, expect.stringContaining('is off')]);
    expect(world.read(tokenPath(world))).toBeUndefined();
  });

  test.each(['SIGKILL', 'SIGTERM'])('outlives a gateway ended by %s, whose cards are void', async (signal) => {
    const world = await serving();
    const client = await connect(world);
    const waiting = client.use('run_bash', { command: 'touch late' });
    const card = await world.card('touch late');
    await client.use('message_owner', { text: 'Just before' });
    await world.kill(signal);
    expect((await waiting).thrown).toContain('Nodgate stopped');
    expect((await client.use('list_files', {})).thrown).toContain('not running');
    await world.start();
    await voided(card);
    await world.telegram.sees('Just before');
    await client.use('message_owner', { text: 'Back again' });
    expect((await world.telegram.sees('Back again')).text).toContain('tester');
  });

  test('answers bad lines with errors, and carries on', async () => {
    const world = await serving();
    const run = world.spawn(['mcp'], { stdin: 'pipe' });
    const ping = (id, params) => JSON.stringify({ jsonrpc: '2.0', id, method: 'ping', params });
    run.child.stdin.write(`{oops\n${ping(1, { pad: 'x'.repeat(3e6) })}\n{"id":2,"method":"ping"}\n${ping(3)}\n`);
    await eventually('the last answer', () => run.output.includes('"result"'));
    const answers = run.output.trim().split('\n').map(JSON.parse);
    expect(answers.map(({ id, error }) => `${id} ${error?.code}`)).toEqual([
      'null -32700',
      '1 -32600',
      '2 -32600',
      '3 undefined',
    ]);
  });

  test('with no owner, what needs one says so and the rest works', async () => {
    const machine = new Machine();
    machine.configure({ mcp: { serve: { enabled: true, workspace: machine.project } } });
    const world = await World.create();
    machine.configure({ channels: { telegram: { ...world.config.channels.telegram, allowFrom: [] } } });
    machine.write('notes.txt', 'milk');
    await machine.start();
    const client = await connect(machine);
    expect((await client.use('message_owner', { text: 'Hello' })).text).toContain('No owner can be reached');
    expect((await client.use('run_bash', { command: 'touch x' })).text).toContain('No owner can be reached');
    expect((await client.use('read_file', { path: 'notes.txt' })).text).toContain('milk');
  });

  test('one gateway reaches another, and both policies apply', async () => {
    const far = await serving();
    const office = { command: process.execPath, args: [BIN, 'mcp'], env: { NODGATE_HOME: far.home } };
    const near = await World.start({ mcp: { servers: { office } } });
    const task = near.ask(call('mcp__office__run_bash', { command: 'touch there; echo from afar' }));
    near.telegram.press(await near.card('touch there'), 'Approve');
    far.telegram.press(await far.card('touch there'), 'Approve');
    await near.telegram.sees(task.answer);
    expect(task.results[0].text).toContain('from afar');
    expect([far.read('there'), near.read('there')]).toEqual(['', undefined]);

    near.ask(call('mcp__office__run_bash', { command: 'touch never' }));
    near.telegram.press(await near.card('touch never'), 'Approve');
    const card = await far.card('touch never');
    near.telegram.say('/stop');
    await voided(card);
  });

  test('a flood of messages is cut off, under any name', async () => {
    const world = await serving();
    const client = await connect(world);
    for (let n = 0; n < 20; n++) expect((await client.use('message_owner', { text: `${n}` })).isError).toBe(false);
    const other = await connect(world, 'http', 'another');
    expect((await other.use('message_owner', { text: 'More' })).text).toContain('at most 20');
  });

  test('so is one through the inbox', async () => {
    const world = await serving();
    await world.reply('/help');
    const client = await connect(world);
    const results = [];
    for (let count = 0; count < 21; count++) results.push(await client.use('send_to_inbox', { title: 't', text: 'x' }));
    expect(results.filter(({ isError }) => isError)).toEqual([
      { isError: true, text: expect.stringContaining('at most 20') },
    ]);
  });

  test("the end of a client's background command starts no model", async () => {
    const world = await serving({ mode: 'full-auto' });
    const client = await connect(world);
    await client.use('run_bash', { command: 'until [ -e go ]; do sleep 0.05; done; exit 7', background: true });
    world.write('go', '');
    const listed = () => client.use('call_tool', { name: 'manage_process', input: { action: 'list' } });
    await eventually('the command to end', async () => !/running/i.test((await listed()).text));
    await world.turn();
    expect(world.model.requests).toHaveLength(1);
  });
});

describe('HTTP', () => {
  const INITIALIZE = JSON.stringify({
    jsonrpc: '2.0',
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
  });

  async function statusOf(world, changes, body = INITIALIZE) {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...changes };
    const [response] = await once(request(world.url, { method: 'POST', headers }).end(body), 'response');
    response.resume();
    return response.statusCode;
  }

  test('takes the token, a local Host, no foreign Origin and a bounded body', async () => {
    const world = await serving();
    const good = { authorization: `Bearer ${tokenOf(world)}` };
    expect(await statusOf(world, good)).toBe(200);
    expect(await statusOf(world, { ...good, origin: world.url.origin })).toBe(200);
    expect(await statusOf(world, {})).toBe(401);
    expect(await statusOf(world, { authorization: `${good.authorization}0` })).toBe(401);
    for (const host of ['evil.example', 'localhost.evil.example'])
      expect(await statusOf(world, { ...good, host })).toBe(403);
    for (const origin of ['http://evil.example', 'null', 'http://127.0.0.1:1'])
      expect(await statusOf(world, { ...good, origin })).toBe(403);
    expect(await statusOf(world, { ...good, 'mcp-session-id': 'gone' })).toBe(404);
    expect(await statusOf(world, good, '{oops')).toBe(400);
    expect(await statusOf(world, { ...good, 'content-length': 3e6, connection: 'close' })).toBe(413);
    rmSync(tokenPath(world));
    expect(await statusOf(world, good)).toBe(401);
  });

  test('the token is private, printed on request, and masked elsewhere', async () => {
    const world = await serving();
    const token = tokenOf(world);
    expect(statSync(tokenPath(world)).mode & 0o777).toBe(0o600);
    const run = world.spawn(['mcp', '--print']);
    await run.exited;
    expect(run.output).toContain(`${world.url} --header 'Authorization: Bearer ${token}'`);
    expect(run.output).toMatch(/claude mcp add nodgate --scope user -- \S+ \S+main\.js mcp\n/);
    world.write('copy.txt', token);
    expect((await (await connect(world)).use('read_file', { path: 'copy.txt' })).text).toContain('[redacted]');
  });

  test('the owner is told of a port that is taken', async () => {
    const { port } = (await listen(() => {})).server.address();
    const world = await World.start({ mcp: { serve: { enabled: true, port } } });
    await world.telegram.sees('MCP clients cannot connect over HTTP');
    await (await connect(world)).ping();
  });
});
