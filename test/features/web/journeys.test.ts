import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { redirect } from '../../fakes/web.ts';
import { codeOf } from '../../support/gateway.ts';
import { InProcessWorld } from '../../support/in-process.ts';
import { reservedPort } from '../../support/ports.ts';
import { eventually } from '../../support/util.ts';
import { get, online, told } from './journey-support.ts';

test('searching and reading a public page need no card', async () => {
  const { world } = await online(InProcessWorld);
  expect(told(await world.turn(call('web_search', { query: 'tea' })))).toContain('http://site.test/page');
  expect(told(await world.turn(get('http://site.test/page')))).toContain('Tea is **3** yuan.');
});

test('rules hold at every step, and /rules tests an address', async () => {
  const approval = { allow: ['web_fetch:inside.test/wiki'], ask: ['web_fetch:ask.test'], deny: ['web_fetch:bad.test'] };
  const { world, site, inside } = await online(InProcessWorld, { approval, defaults: { mode: 'custom' } });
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
  const { world, site } = await online(InProcessWorld, { webhooks: { port }, defaults: { mode: 'full-auto' } });
  const task = world.ask(call('manage_schedule', { action: 'create', name: 'Alerts', webhook: true, task: 'Explain' }));
  world.telegram.say(`/approve ${codeOf(await world.card())}`);
  await world.telegram.sees(task.answer);
  await eventually('the listener', () => world.log.includes('listening for webhooks'));
  site.pages['/own'] = redirect(`http://inside.test:${port}/`);
  for (const url of [`http://127.1:${port}/`, 'http://site.test/own']) {
    expect(told(await world.turn(get(url)))).toContain('is Nodgate itself');
  }
});
