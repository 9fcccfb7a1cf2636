import { expect } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { startProxy } from '../fakes/proxy.ts';
import { redirect, served, startService, startSite } from '../fakes/web.ts';
import { labelsOf } from './kit.ts';

export const get = (url) => call('web_fetch', { url });
export const READ = call('read_file', { path: 'notes.txt' });
export const numbered = (count) => Array.from({ length: count }, (_, at) => `/part/${at}`);

/** Every name but inside.test goes through a proxy to the one site. */
export async function online(World, changes = {}) {
  const links = numbered(12).map((path) => `[Part](${path})`);
  const site = await startSite({
    '/': served('text/plain', 'The front page.'),
    '/index': served('text/markdown', links.join('\n')),
    '/moved': redirect('http://elsewhere.test/'),
    ...Object.fromEntries(numbered(12).map((path) => [path, served('text/plain', 'A part.')])),
  });
  const hits = ['/index', '/moved'].map((path) => ({ title: 'Tea', url: `http://site.test${path}`, text: '' }));
  const duck = await startService('duckduckgo', { hits });
  const proxy = await startProxy(site.url);
  const world = await World.create({ search: { duckduckgo: duck.section }, fetch: { proxy: proxy.url }, ...changes });
  world.fakeDns();
  world.write('notes.txt', 'Marmalade. See http://in-file.test/\n');
  await world.start();
  const say = (words, steps, options) => {
    const answer = `Done ${world.telegram.messages.length}.`;
    const task = Object.assign(world.model.script(words, ...steps, answer), { answer });
    world.telegram.say(words, options);
    return task;
  };
  /** The task asks about this address, and neither a lookup nor a request has been made for it. */
  const denied = async (task, url) => {
    const card = await world.card(url);
    const shown = { text: card.text, labels: labelsOf(card) };
    expect(site.seen).not.toContain(url.slice('http://'.length));
    world.telegram.press(card, 'Deny');
    await world.telegram.sees(task.answer);
    return shown;
  };
  return { world, site, say, denied };
}
