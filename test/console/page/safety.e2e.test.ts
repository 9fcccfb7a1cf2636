// What a model or a tool writes is only shown, and only the owner's own page gets in.
import { expect, test } from 'vitest';
import { bash, FULL_AUTO } from '../../journeys/kit.ts';
import { blankPage, consoleOf, openConsole } from '../../support/console-page.ts';
import { World } from '../../support/gateway.ts';
import { listen } from '../../support/util.ts';

const SCRIPT = '<script>window.ran = 1</script><img src=x onerror="window.ran = 1">';

test('script in a message, a reply or tool output does not run, even with the content policy off', async () => {
  const world = await World.start(FULL_AUTO);
  const { url } = await listen((_request, _body, response) => response.end());
  world.write('page.html', SCRIPT);
  const reply = `${SCRIPT}\n\nInline <b onclick="window.ran = 1">bold</b> [bad](javascript:window.ran=1) [local](/api/x)
    [good](${url}/docs) ![pixel](${url}/pixel.png) **The end**`;
  world.model.script('Show', bash('cat page.html'), reply);
  const page = await openConsole(world, { bypassCSP: true });
  await page.say(`Show ${SCRIPT}`);
  await page.log.locator('.reply:not(.streaming) strong', { hasText: 'The end' }).waitFor();
  await page.log.getByRole('button', { name: 'cat page.html' }).click();
  await expect.poll(() => page.log.getByText(SCRIPT).count()).toBe(3);
  expect(await page.locator('body :is(script, img, b)').count()).toBe(0);
  expect(await page.log.locator('a').evaluateAll((links) => links.map(({ href, rel }) => `${href} ${rel}`))).toEqual([
    `${url}/docs noopener noreferrer`,
    `${url}/pixel.png noopener noreferrer`,
  ]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

test('without the right token it says how to get in, and the right one leaves the address bar', async () => {
  const world = await World.start();
  const task = await world.turn();
  const { origin, token } = await consoleOf(world);
  const page = await blankPage();
  await page.goto(origin);
  await page.getByText('nodgate status').waitFor();
  await page.goto(`${origin}/#token=wrong`);
  await page.getByText('not the right one').waitFor();
  expect(await page.content()).not.toContain(task.words);
  await page.goto(`${origin}/#token=${token}`);
  await page.getByText(task.answer).waitFor();
  expect(page.url()).not.toContain(token);
  await page.reload();
  await page.getByText(task.answer).waitFor();
});

test('another Host or Origin is refused, even with the token', async () => {
  const world = await World.start();
  const { origin, token } = await consoleOf(world);
  const page = await blankPage();
  const rebound = await page.goto(`${origin.replace('127.0.0.1', 'rebound.test')}/#token=${token}`);
  expect(rebound.status()).toBe(403);

  const { url } = await listen((_request, _body, response) => response.end('Another site'));
  await page.goto(url);
  const request = { address: `${origin}/api/overview`, headers: { authorization: `Bearer ${token}` } };
  const asking = page.evaluate(({ address, headers }) => fetch(address, { headers }), request);
  await expect(asking).rejects.toThrow('Failed to fetch');
  // The browser hides why, so the same request shows that the gateway itself refuses.
  const statusFrom = async (from) =>
    (await fetch(request.address, { headers: { ...request.headers, origin: from } })).status;
  expect([await statusFrom(url), await statusFrom(origin)]).toEqual([403, 200]);
});
