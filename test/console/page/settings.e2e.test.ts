import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FakeWechat } from '../../fakes/wechat.ts';
import { blankPage, consoleOf, openConsole, PHONE } from '../../support/console-page.ts';
import { World } from '../../support/gateway.ts';
import { needsSandbox } from '../../support/programs.ts';
import { eventually } from '../../support/util.ts';

const configOf = (world) => JSON.parse(world.read(join(world.home, 'config.json')));

/** Tabs to a control, as a person without a mouse would. */
async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 80; presses++) {
    if (await locator.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press('Tab');
  }
  throw new Error(`Tab does not reach ${locator}`);
}

test('with nothing configured, the keyboard alone leads from the guide to a reply on the phone', async () => {
  const world = await World.start({ providers: undefined, channels: undefined });
  const [{ origin, token }, page] = [await consoleOf(world), await blankPage()];
  await page.goto(`${origin}/#token=${token}`);
  const press = async (locator) => {
    await tabTo(page, locator);
    await page.keyboard.press('Enter');
  };
  const type = async (label, text) => {
    await tabTo(page, page.getByLabel(label, { exact: true }));
    await page.keyboard.insertText(text);
  };
  const done = (steps) =>
    eventually(`${steps} steps`, async () => (await page.getByRole('img', { name: 'Done' }).count()) === steps);

  await press(page.getByRole('button', { name: 'Claude' }));
  await type('API key', world.model.apiKey);
  await press(page.getByText('More settings'));
  await type('API address', world.model.url);
  await page.keyboard.press('Enter');
  await done(1);
  await page.getByText('The key works').waitFor();

  await press(page.getByRole('button', { name: 'Telegram' }));
  await type('Bot token', world.telegram.token);
  await press(page.getByRole('region', { name: 'Telegram' }).getByText('More settings'));
  const address = page.getByRole('region', { name: 'Telegram' }).getByLabel('API address');
  await tabTo(page, address);
  await page.keyboard.insertText(world.telegram.url);
  await page.keyboard.press('Enter');
  await world.reply(await page.getByText(/^\/pair \d+$/).textContent());
  await done(3);
  await world.turn();
  await done(4);
  const stored = await page.evaluate(() =>
    JSON.stringify([localStorage, sessionStorage, [...document.querySelectorAll('input')].map(({ value }) => value)]),
  );
  for (const secret of [world.model.apiKey, world.telegram.token]) expect(stored).not.toContain(secret);
});

test('what is typed outlasts a refusal, another page and a change in the file, and every page fits a phone', async () => {
  const world = await World.start();
  const page = await openConsole(world, PHONE);
  const go = async (name) => {
    await page.goto(`${new URL(page.url()).origin}/#/settings/${name}`);
    await page.locator('.settings-group').first().waitFor();
  };
  const day = page.getByLabel('One day (US$)');
  await go('spending');
  await day.fill('-1');
  await page.button('Save').click();
  await page.sees('Give more than 0');
  await day.fill('5');
  await go('sandbox');
  await go('spending');
  world.configure({ limits: { dayUsd: 8, turnUsd: 3 } });
  await page.sees('The file now has');
  expect([await day.inputValue(), await page.getByLabel('One task (US$)').inputValue()]).toEqual(['5', '3']);
  await page.button('Keep mine').click();
  await page.button('Save').click();
  await page.sees('Saved.');
  expect(configOf(world).limits).toEqual({ dayUsd: 5, turnUsd: 3 });

  await page.visit('settings');
  for (const href of await page.locator('.settings-index a').evaluateAll((links) => links.map(({ hash }) => hash))) {
    await go(href.split('/').at(-1));
    expect(await page.locator('.scroller').evaluate((box) => box.scrollWidth - box.clientWidth), href).toBe(0);
    const edges = await page
      .locator('.settings-group > *')
      .evaluateAll((parts) => parts.flatMap((part) => [part.offsetTop, part.offsetTop + part.offsetHeight]));
    expect(edges, `${href}: no part lies over another`).toEqual(edges.toSorted((a, b) => a - b));
  }
});

test('a QR code is shown and signs in, and a project that is trusted in the settings shows so in a session', async (context) => {
  needsSandbox(context);
  const [world, wechat] = [await World.start(), await FakeWechat.start()];
  world.write('a.txt', '');
  const page = await openConsole(world);
  const session = page.url();
  await page.visit('settings');
  await page.getByRole('link', { name: 'Chat apps' }).click();
  await page.button('WeChat').click();
  const panel = page.getByRole('region', { name: 'WeChat' });
  await panel.getByText('More settings').click();
  await panel.getByLabel('API address').fill(wechat.url);
  wechat.login.steps = ['scaned_need_verifycode', 'confirmed'];
  await page.button('Sign in by QR code').click();
  await panel.getByRole('img', { name: 'QR code' }).waitFor();
  await panel.getByRole('textbox').fill(wechat.login.pin);
  await page.keyboard.press('Enter');
  await page.sees('You are an owner');

  await page.visit('settings');
  await page.getByRole('link', { name: 'Sandbox' }).click();
  await page.button('Test the sandbox').click();
  await page.sees('The sandbox works');
  await page.visit('settings');
  await page.getByRole('link', { name: 'Approvals' }).click();
  await page.getByLabel("A project's folder").fill('~/project');
  await page.keyboard.press('Enter');
  await page.sees('~/project is trusted');
  await page.goto(session);
  await page.locator('.project-chip', { hasText: 'Trusted' }).click();
  await page.button('Stop trusting').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Stop trusting' }).click();
  await page.locator('.project-chip', { hasText: 'Not trusted' }).waitFor();
});
