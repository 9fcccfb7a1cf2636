// Only an owner signs in, in a private chat, and neither the pasted address nor a token is kept where others can read it.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start as onWeChat } from '../../channels/wechat/journey-support.ts';
import { call } from '../../fakes/anthropic.ts';
import { startMcpHttp } from '../../fakes/mcp-http.ts';
import { startMcpOAuth, visit } from '../../fakes/mcp-oauth.ts';
import { FULL_AUTO, labelsOf } from '../../journeys/kit.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { reservedPort } from '../../support/ports.ts';
import { eventually } from '../../support/util.ts';
import { FAKE, filesHolding, find, linkIn, matching, start, textsOf, use } from './journey-support.ts';

const STORE = 'mcp-sign-ins.json';

const codeIn = (address) => new URL(address).searchParams.get('code');
const said = async (world, text, options?) => (await world.reply(text, options)).text;
const lastResult = async (world, ...steps) => textsOf(await world.turn(...steps)).at(-1);

async function signIn(world) {
  const address = await visit(linkIn(await world.reply('/mcp login s')));
  expect(await said(world, address)).toContain('Signed in to s');
}

test('from a phone: one tap and one paste, and no paste or token reaches the model or a store', async () => {
  const fake = await startMcpOAuth();
  const world = await InProcessWorld.start({
    ...FULL_AUTO,
    logLevel: 'debug',
    channels: { telegram: { guests: [2002] } },
    mcpServers: { s: { ...fake.config, headers: { 'X-Team': 'only-for-mcp' } } },
  });
  expect(await lastResult(world, find('say'))).toContain('/mcp login s');
  world.telegram.press(await world.telegram.sees('needs you to sign in'), 'Sign in');
  const offer = await world.telegram.sees('copy its address');
  const link = linkIn(offer);
  // Neither another attempt to connect nor a second tap ends the link.
  await world.turn(use('say'));
  expect(linkIn(await world.reply('/mcp login'))).toBe(link);
  expect(world.count('needs you to sign in')).toBe(1);

  const [address, unused] = [await visit(link), await visit(link)];
  const [guest, group] = [{ from: 2002 }, { chat: -5, mention: true }];
  expect(await said(world, '/mcp login s', guest)).toContain('Only an owner');
  expect(await said(world, '/mcp login s', group)).toContain('private chat');
  expect(await said(world, address, guest)).toContain('Only an owner');
  expect(await said(world, address, group)).toContain('in a private chat');
  const overheard = world.telegram.say(address, { chat: -5 });
  await world.reply(address, { from: 3003 });
  expect(await said(world, link)).toContain('no sign-in code');
  for (const state of ['', 'state=wrong', `state=nodgate${'0'.repeat(32)}`])
    expect(await said(world, unused.replace(/state=\w+/, state))).toContain('No sign-in is waiting');
  expect(fake.provider.issued).toEqual([]);

  world.telegram.say(`Done: ${address}。Now list my tickets`, { replyTo: offer });
  await world.telegram.sees('If the rest was for the agent');
  await world.telegram.sees('Signed in to s');
  expect(await said(world, unused)).toContain('No sign-in is waiting');
  const quoting = world.task();
  world.telegram.say(quoting.words, { ...group, replyTo: overheard });
  await world.telegram.sees(quoting.answer);
  expect(filesHolding(world, ...fake.provider.issued)).toEqual([STORE]);
  world.write('token.txt', fake.provider.issued.join(' '));
  const echo = call('read_file', { path: 'token.txt' });
  expect(textsOf(await world.turn(use('say', { a: 1 }), echo)).slice(-2)).toEqual(
    matching(/^\{"a":1\}$/, /\[redacted\] \[redacted\]/),
  );

  const codes = [codeIn(address), codeIn(unused)];
  const seen = JSON.stringify([world.model.requests, world.telegram.messages]);
  for (const secret of [...codes, ...fake.provider.issued]) expect(seen).not.toContain(secret);
  expect(filesHolding(world, ...codes)).toEqual([]);
  expect(statSync(join(world.home, STORE)).mode & 0o077).toBe(0);
  expect(await lastResult(world, call('read_file', { path: join(world.home, STORE) }))).toContain('Refused');
  expect(JSON.stringify(fake.loginHeaders)).not.toContain('only-for-mcp');

  const list = await world.reply('/mcp');
  expect([list.text, ...labelsOf(list)]).toEqual(matching(/s ✅ \d+ tools · signed in/, /again/, /Sign out/));
  world.telegram.press(list, 'Sign out: s');
  expect((await world.telegram.sees('Signed out')).text).toBe('Signed out of s.');
  expect([fake.provider.refreshTokens.size, world.read(join(world.home, STORE))]).toEqual([0, '{}']);
  expect(await said(world, '/mcp')).toContain('needs a sign-in');
});

test('a token is refreshed, is kept through an outage, and asks again when it has ended', async () => {
  const fake = await startMcpOAuth();
  const { provider } = fake;
  const world = await start(InProcessWorld, { s: fake.config });
  await signIn(world);
  await world.turn(use('say'));

  provider.tokens.clear();
  expect(await lastResult(world, use('say'))).toBe('{}');
  expect(provider.refreshes).toBe(1);

  provider.tokens.clear();
  fake.onToken = (response) => response.status(500).end('Down');
  expect(await lastResult(world, use('say'))).toMatch(/did not run this.*could not be refreshed(?!.*Outcome unknown)/s);
  fake.onToken = undefined;
  provider.expiresIn = 0.001;
  await world.restart('SIGTERM');
  expect(await lastResult(world, use('say'))).toBe('{}');
  // The server would still take the last token, so only its stated life can have caused these.
  expect(provider.refreshes).toBeGreaterThan(2);
  expect(world.count('needs you to sign in')).toBe(0);

  provider.refreshTokens.clear();
  fake.notes.length = 0;
  expect(await lastResult(world, use('say'))).toMatch(/did not run this.*\/mcp login s/);
  await world.telegram.sees('needs you to sign in');
  expect(fake.notes).toEqual([]);
});

test('at the desk it finishes by itself, also after a restart, and a call can ask for more scope', async () => {
  const fake = await startMcpOAuth();
  const world = await start(InProcessWorld, { s: { url: `${fake.origin}/sse`, type: 'sse' } });
  const address = await visit(linkIn(await world.reply('/mcp login s')));
  await world.restart('SIGTERM');
  expect(await said(world, '/mcp')).toContain('waiting for you');
  expect((await fetch(address.replace(/state=\w+/, 'state=wrong'))).status).toBe(404);
  expect(await (await fetch(address)).text()).toContain('Signed in.');
  await world.telegram.sees('Signed in to s');
  await expect(fetch(address)).rejects.toThrow('fetch failed');

  expect(textsOf(await world.turn(use('admin'), use('say')))).toEqual(matching(/needs a sign-in/, /^\{\}$/));
  const link = linkIn(await world.reply('/mcp login s'));
  expect(new URL(link).searchParams.get('scope')).toBe('read admin');
  await world.reply(await visit(link));
  expect(await lastResult(world, use('admin'))).toBe('ran admin');
});

test('a sign-in that fails says why, and one that met an outage takes the same address again', async () => {
  const fake = await startMcpOAuth();
  const world = await start(InProcessWorld, { s: fake.config });
  const next = async () => visit(linkIn(await world.reply('/mcp login s')));
  expect(await said(world, (await next()).replace(/code=[\w-]+/, 'error=access_denied'))).toContain('was denied');
  expect(await said(world, `${await next()}&iss=other`)).toContain('another login server');

  const late = await next();
  const stored = JSON.parse(world.read(join(world.home, STORE)));
  await world.kill('SIGTERM');
  stored.s.pending.expiresAt = Date.now();
  world.write(join(world.home, STORE), JSON.stringify(stored));
  await world.start();
  expect(await said(world, late)).toContain('No sign-in is waiting');
  expect(fake.provider.issued).toEqual([]);

  const address = await next();
  fake.onToken = (response) => response.status(503).end(`Cannot look up ${codeIn(address)}`);
  const failure = await said(world, address);
  expect(failure).toMatch(/503.*Send the address again/s);
  expect(failure).not.toContain(codeIn(address));
  fake.onToken = undefined;
  expect(await said(world, address)).toContain('Signed in');

  // A token is for one address, and goes with its server.
  const other = await startMcpOAuth();
  other.provider.tokens = fake.provider.tokens;
  world.configure({ mcp: { servers: { s: other.config } } });
  await world.telegram.sees('MCP server added');
  expect(await lastResult(world, use('say'))).toContain('needs a sign-in');
  world.configure({ mcp: { servers: { s: undefined } } });
  await eventually('the tokens to go', () => filesHolding(world, ...fake.provider.issued).length === 0);
});

test('servers that sign in in other ways, or not at all', async () => {
  const [closed, foreign, keyed, plain] = await Promise.all([
    startMcpOAuth({ registration: false }),
    startMcpOAuth(),
    startMcpOAuth(),
    startMcpHttp(),
  ]);
  foreign.resource = keyed.config.url;
  const callbackPort = await reservedPort();
  const redirect_uris = [`http://localhost:${callbackPort}/nodgate/callback`];
  closed.provider.clientsStore.clients.set('app', { client_id: 'app', client_secret: 'app-secret', redirect_uris });
  const world = await start(InProcessWorld, {
    s: { ...closed.config, oauth: { clientId: 'app', clientSecret: 'app-secret', callbackPort, scopes: ['admin'] } },
    closed: closed.config,
    foreign: foreign.config,
    keyed: { url: `${keyed.config.url}/a1b2c3d4e5f6a7b8c9` },
    plain: { url: plain.config.url },
    token: plain.config,
    local: FAKE,
  });
  await signIn(world);
  expect(await lastResult(world, use('admin'))).toBe('ran admin');
  const answers = { closed: 'oauth.clientId', foreign: 'another address', plain: 'no sign-in with OAuth' };
  for (const [name, advice] of Object.entries({ ...answers, token: 'has no sign-in', local: 'has no', '': 'Name one' }))
    expect(await said(world, `/mcp login ${name}`)).toContain(advice);

  const offer = await world.reply('/mcp login keyed');
  expect(offer.text).toContain('holds a secret');
  expect(await (await fetch(linkIn(offer))).text()).toContain('Signed in.');
});

test('on WeChat, which has no buttons and whose messages are kept for quotes', async () => {
  const fake = await startMcpOAuth();
  const { wechat, machine, sees } = await onWeChat(InProcessWorld, { mcpServers: { s: fake.config } });
  wechat.say('/mcp 登录');
  const address = await visit(linkIn(await sees('/authorize')));
  wechat.say(address);
  await sees('✅');
  expect(fake.provider.issued).toHaveLength(2);
  expect(filesHolding(machine, codeIn(address))).toEqual([]);
});
