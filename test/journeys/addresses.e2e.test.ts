// The journeys of addresses.test.ts that need a real process or a system program.
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { World } from '../support/gateway.ts';
import { get, numbered, online, READ } from './addresses-support.ts';

test('once a file has been read a made-up address asks, and Allow this site lasts until /rules removes it', async () => {
  const { world, site, denied } = await online(World);
  await world.turn(get('http://guess.test/'));
  expect(site.seen).toEqual(['guess.test/']);

  const long = `http://marmalade.out.test/${'x'.repeat(400)}?q=end`;
  const { text, labels } = await denied(world.ask(READ, get(long)), long);
  expect(text).toContain('you did not give this address');
  expect(labels).toEqual(['Approve', 'Edit', 'Deny', 'Allow this site']);
  expect(world.log).toContain('lookup guess.test');
  expect(world.log).not.toContain('lookup marmalade');

  const allowing = world.ask(get('http://www.out.test/a'));
  world.telegram.press(await world.card(), 'Allow this site');
  await world.telegram.sees(allowing.answer);
  await world.restart();
  await world.reply('/new');
  await world.turn(READ, get('http://out.test/b'));
  expect(site.seen.slice(1)).toEqual(['www.out.test/a', 'out.test/b']);
  await denied(world.ask(get('http://sub.out.test/')), 'http://sub.out.test/');

  expect((await world.reply('/rules')).text).toMatch(/Allowed sites.*\nout\.test/);
  expect((await world.reply('/rules remove https://out.test/')).text).toContain('Removed');
  await denied(world.ask(get('http://out.test/c')), 'http://out.test/c');
});

test('research takes no tap: the search, its results, their redirects and a few links a turn', async () => {
  const { world, site, denied } = await online(World);
  const parts = numbered(9).map((path) => get(`http://site.test${path}`));
  const results = [get('http://site.test/moved'), get('http://site.test/index')];
  const task = world.ask(call('web_search', { query: 'tea' }), results, parts.slice(0, 3), parts.slice(3));
  expect((await denied(task, 'http://site.test/part/8')).text).toContain('already followed 8 links');
  expect(site.seen.filter((each) => each.includes('/part/'))).toHaveLength(8);
  expect(site.seen).toContain('elsewhere.test/');

  await world.restart();
  await world.turn(parts[8]);
  await denied(world.ask(get('http://site.test/part/9?q=tea')), 'http://site.test/part/9?q=tea');
});
