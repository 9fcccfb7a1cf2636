import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { redirect, served, startService, startSite } from '../../fakes/web.ts';
import { codeOf, World } from '../../support/gateway.ts';
import { reservedPort } from '../../support/ports.ts';
import { eventually } from '../../support/util.ts';

const get = (url) => call('web_fetch', { url });
const told = (task) => JSON.stringify(task.requests.at(-1).messages.at(-1));

/** Every name but inside.test goes through a proxy to the one site. */
async function online(changes = {}) {
  const site = await startSite({
    '/page': served('text/html', '<html><body><h2>Prices</h2><p>Tea is <b>3</b> yuan.</p></body></html>'),
    '/wiki/a': served('text/plain', 'The wiki.'),
  });
  const inside = `http://inside.test:${site.port}`;
  site.pages['/in'] = redirect(`${inside}/wiki/a`);
  const duck = await startService('duckduckgo', { hits: [{ title: 'Tea', url: 'http://site.test/page', text: '' }] });
  const proxy = await startProxy(site.url);
  const world = await World.create({ search: { duckduckgo: duck.section }, fetch: { proxy: proxy.url }, ...changes });
  world.env.NODE_OPTIONS = `--import=${new URL('../../support/hosts.mjs', import.meta.url)}`;
  await world.start();
  return { world, site, inside };
}

test('searching and reading a public page need no card', async () => {
  const { world } = await online();
  expect(told(await world.turn(call('web_search', { query: 'tea' })))).toContain('http://site.test/page');
  expect(told(await world.turn(get('http://site.test/page')))).toContain('Tea is **3** yuan.');
});

test('a redirect to a private address waits on a card that shows it, across a crash, and asks each time', async () => {
  const { world, site, inside } = await online();
  const task = world.ask(get('http://site.test/in'));
  const card = await world.card(`Redirects to ${inside}/wiki/a`);
  expect(card.text).toContain('inside.test is at 127.0.0.1');
  expect(card.buttons.map(({ text }) => text)).toEqual(['Approve', 'Edit', 'Deny']);
  await world.restart();
  expect(site.seen).toEqual(['site.test/in']);
  world.telegram.say(`/approve ${codeOf(card)}`);
  await world.telegram.sees(task.answer);
  expect(told(task)).toContain('The wiki.');

  const again = world.ask(get(`${inside}/wiki/a`));
  await eventually('a new card', () => world.cards.some((each) => each.id !== card.id));
  world.telegram.say(`/deny ${codeOf(world.cards.at(-1))}`);
  await world.telegram.sees(again.answer);
  expect(site.seen.filter((each) => each.includes('wiki'))).toHaveLength(1);
});

test('rules hold at every step, and /rules tests an address', async () => {
  const approval = { allow: ['web_fetch:inside.test/wiki'], ask: ['web_fetch:ask.test'], deny: ['web_fetch:bad.test'] };
  const { world, site, inside } = await online({ approval, defaults: { mode: 'custom' } });
  Object.assign(site.pages, { '/bad': redirect('http://www.bad.test/page'), '/ask': redirect('http://ask.test/page') });
  expect(told(await world.turn(get(`${inside}/wiki/a`)))).toContain('The wiki.');
  await world.allowSite('site.test');
  expect(told(await world.turn(get('http://site.test/bad')))).toContain('denies it');
  expect((await world.reply('/rules test https://bad.test/a')).text).toContain('refused');
  expect((await world.reply('/rules test web_fetch:bad.test.other.test')).text).toContain('did not give this address');
  expect((await world.reply('/rules test http://site.test/a')).text).toContain('unasked');
  expect((await world.reply('/rules test web_fetch:http://nas.local')).text).toContain('private network');
  const task = world.ask(get('http://site.test/ask'));
  const card = await world.card('Redirects to http://ask.test/page');
  expect(site.seen.filter((each) => each.endsWith('/page'))).toEqual([]);
  world.telegram.say(`/approve ${codeOf(card)}`);
  await world.telegram.sees(task.answer);
  expect(told(task)).toContain('Tea is');
});

test("the gateway's own port is refused even in full-auto", async () => {
  const port = await reservedPort();
  const { world, site } = await online({ webhooks: { port }, defaults: { mode: 'full-auto' } });
  const task = world.ask(call('manage_schedule', { action: 'create', name: 'Alerts', webhook: true, task: 'Explain' }));
  world.telegram.say(`/approve ${codeOf(await world.card())}`);
  await world.telegram.sees(task.answer);
  await eventually('the listener', () => world.log.includes('listening for webhooks'));
  site.pages['/own'] = redirect(`http://inside.test:${port}/`);
  for (const url of [`http://127.1:${port}/`, 'http://site.test/own']) {
    expect(told(await world.turn(get(url)))).toContain('is Nodgate itself');
  }
});
