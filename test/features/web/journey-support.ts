import { call } from '../../fakes/anthropic.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { redirect, served, startService, startSite } from '../../fakes/web.ts';

export const get = (url) => call('web_fetch', { url });
export const told = (task) => JSON.stringify(task.requests.at(-1).messages.at(-1));

/** Every name but inside.test goes through a proxy to the one site. */
export async function online(World, changes = {}) {
  const site = await startSite({
    '/page': served('text/html', '<html><body><h2>Prices</h2><p>Tea is <b>3</b> yuan.</p></body></html>'),
    '/wiki/a': served('text/plain', 'The wiki.'),
  });
  const inside = `http://inside.test:${site.port}`;
  site.pages['/in'] = redirect(`${inside}/wiki/a`);
  const duck = await startService('duckduckgo', { hits: [{ title: 'Tea', url: 'http://site.test/page', text: '' }] });
  const proxy = await startProxy(site.url);
  const world = await World.create({ search: { duckduckgo: duck.section }, fetch: { proxy: proxy.url }, ...changes });
  world.fakeDns();
  await world.start();
  return { world, site, inside };
}
