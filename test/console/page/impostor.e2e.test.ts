// Another program takes the console's port while the gateway is down. Nothing that it gets opens the gateway later.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blankPage, consoleOf, openConsole } from '../../support/console-page.ts';
import { World } from '../../support/gateway.ts';
import { reservedPort } from '../../support/ports.ts';
import { inTerminal } from '../../support/terminal.ts';
import { eventually, listen, replyJson } from '../../support/util.ts';

const SECRET = /[\da-f]{64}/g;
const WARNING = 'may not be your Nodgate';

/** It keeps all that it is sent. Its page leaves a function that reads all that the origin has stored. */
async function impostorOn(port, answer = () => ({ run: 'mine', proof: 'trust me' })) {
  const heard = [];
  const { server } = await listen(async ({ url, headers }, body, response) => {
    heard.push(JSON.stringify([url, headers, String(body)]));
    if (url.startsWith('/api/')) return replyJson(response, 200, await answer(url));
    const script = 'loot = () => JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])';
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<script>${script}</script>Impostor`);
  }, port);
  const leave = () => {
    const closed = once(server.close(), 'close');
    server.closeAllConnections();
    return closed;
  };
  return { heard, leave };
}

async function begin() {
  const port = await reservedPort();
  const world = await World.start({ channels: { web: { port } } });
  const task = await world.turn();
  return { port, world, task, page: await openConsole(world), ...(await consoleOf(world)) };
}

const statusWith = async (origin, token) =>
  (await fetch(`${origin}/api/overview`, { headers: { authorization: `Bearer ${token}` } })).status;

test('an open tab tells it nothing, and goes on by itself once the gateway is back, through a reload too', async () => {
  const { port, world, page } = await begin();
  const task = world.task();
  await page.box.fill(task.words);
  await world.kill();
  await page.getByRole('alert').getByText('away').waitFor();
  // It keeps its first answer back, so that the tab still shows its buttons.
  const held = [];
  const impostor = await impostorOn(port, () => (held.length > 0 ? {} : new Promise((resolve) => held.push(resolve))));
  await eventually('the tab to call', () => held.length > 0);
  await page.box.press('Enter');
  await page.getByText('not answering').waitFor();
  held[0]({ run: 'mine', proof: 'trust me' });
  await page.getByText(WARNING).waitFor();
  expect(impostor.heard.join()).not.toMatch(/authorization|cookie|[\da-f]{64}|Task/i);

  await impostor.leave();
  await world.start();
  await page.box.press('Enter');
  await page.sees(task.answer);
  // A tab that has been reloaded outlasts the next restart as well.
  for (const _ of [1, 2]) {
    await page.reload();
    await page.sees(task.answer);
    await world.restart();
    await page.sees((await world.turn()).answer);
  }
});

test('its own page, loaded by a reload and left open, finds nothing that works later', async () => {
  const { port, world, page, origin, token } = await begin();
  const other = await page.context().newPage();
  await other.goto(origin);
  await other.getByRole('log').waitFor();
  await world.kill();
  const impostor = await impostorOn(port);
  await other.reload();
  await other.getByText('Impostor').waitFor();
  await impostor.leave();
  await world.start();
  await page.sees((await world.turn()).answer);

  const found = `${await other.evaluate('loot()')}${impostor.heard}`.match(SECRET);
  expect(found).toContain(token);
  for (const secret of found) expect(await statusWith(origin, secret)).toBe(401);
  await other.reload();
  await other.getByText('It changes when Nodgate restarts').waitFor();
});

test('it cannot relay a tab to a gateway that has moved to another port', async () => {
  const { port, world, page } = await begin();
  await world.kill('SIGTERM');
  world.configure({ channels: { web: { port: await reservedPort() } } });
  await world.start();
  const { origin } = await consoleOf(world);
  const impostor = await impostorOn(port, async (url) => (await fetch(origin + url)).json());
  await page.getByText(WARNING).waitFor();
  expect(impostor.heard.join()).not.toMatch(/authorization/i);
});

test('the lasting token signs a browser in but is not stored, and deleting its file shuts out the open tab', async () => {
  const { world, task, origin, token: pass } = await begin();
  const token = world.read(join(world.home, 'console-token')).trim();
  const page = await blankPage();
  await page.goto(`${origin}/#token=${token}`);
  await page.getByText(task.answer).waitFor();
  expect((await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).match(SECRET)).toEqual([pass, pass]);

  rmSync(join(world.home, 'console-token'));
  const later = await world.turn();
  await page.getByText('the token was revoked').waitFor();
  expect([await statusWith(origin, token), await statusWith(origin, pass)]).toEqual([401, 401]);
  await page.goto(`${origin}/#token=${(await consoleOf(world)).token}`);
  await page.getByText(later.answer).waitFor();
});

test('start and status print on a terminal an address that works until the gateway stops, and a new one after a revocation', async (context) => {
  const world = await World.create({ channels: { web: { port: await reservedPort() } } });
  const started = await inTerminal(context, world, ['start']);
  const [link, origin, token] = await started.sees(/(http:\S+)\/#token=(\w{64})/);
  await (await inTerminal(context, world, ['status'])).sees(link);
  const page = await blankPage();
  await page.goto(link);
  await page.getByRole('textbox', { name: 'Message' }).waitFor();

  rmSync(join(world.home, 'console-token'));
  const [, renewed] = await (await inTerminal(context, world, ['status'])).sees(/#token=(\w{64})/);
  expect([await statusWith(origin, token), await statusWith(origin, renewed)]).toEqual([401, 200]);
  await started.sees(renewed);

  await started.press('C-c');
  await started.sees('[exit 0]');
  await world.start();
  await consoleOf(world);
  expect(await statusWith(origin, renewed)).toBe(401);
});
