// The pages beside the conversation, and how all of them fit a phone and a keyboard.

import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { approved, create } from '../../features/automations/journey-support.ts';
import { bash, FULL_AUTO } from '../../journeys/kit.ts';
import { openConsole, PAGES, PHONE } from '../../support/console-page.ts';
import { OWNER, World } from '../../support/gateway.ts';

const remember = (title, content) => call('save_memory', { title, content, kind: 'semantic' });
const remind = (name) => call('manage_schedule', { action: 'create', name, every: '2h', reminder: 'Stand up' });

test('health, cost and audit show what happened', async () => {
  const world = await World.start();
  const task = world.ask({ blocks: [bash('touch made')], usage: { input_tokens: 0, output_tokens: 50_000 } });
  world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(task.answer);
  const page = await openConsole(world);
  await page.visit('audit');
  await page
    .getByRole('listitem')
    .filter({ hasText: /touch made.*Approved.*User 1001 · Telegram/ })
    .waitFor();
  await page.getByLabel('Search decisions').fill('something else');
  await page.sees('Nothing matches');

  await page.visit('cost');
  const chart = page.getByRole('slider', { name: 'Cost by day' });
  await chart.press('ArrowLeft');
  await page.sees('2 requests');
  expect(await chart.getAttribute('aria-valuetext')).toMatch(/: \$0\.5\d$/);
  await chart.press('ArrowLeft');
  await page.sees('No model was used');

  await page.visit('health');
  await page
    .getByRole('listitem')
    .filter({ hasText: /Telegram.*Connected/ })
    .waitFor();
  await page.sees('Everything has been delivered');
  world.ask(() => {
    world.telegram.blocked.add(OWNER);
    return 'Too late.';
  });
  await page.sees(/\d (held|failed)/);
});

test('schedules, memories and skills are deleted only after a question', async () => {
  const world = await World.start(FULL_AUTO);
  world.write(
    `../Nodgate/Skills/deploy/SKILL.md`,
    '---\nname: deploy\ndescription: Publishing the blog\n---\n**Push**',
  );
  await world.turn(remember('Tea', 'Likes oolong'), remind('Stretch'));
  const page = await openConsole(world);
  const confirm = () => page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await page.visit('memories');
  await page.button('Delete Tea').click();
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await world.reply('/memory')).text).toContain('Tea');
  await page.button('Delete Tea').click();
  await confirm();
  await page.sees('Nothing is remembered yet');

  await page.visit('schedules');
  await page.button('Pause').click();
  await page.sees(/^Paused$/);
  await page.button('Delete').click();
  await confirm();
  await page.sees('Nothing is scheduled');
  await approved(world, create({ every: '1h', watch: { command: 'false' } }));
  await page.sees(/every 1 h · 🔴 failing since/);
  await page.sees('Needs attention');
  expect(await page.getByText('No run is due').count()).toBe(0);

  await page.visit('skills');
  await page.getByLabel('Search skills').fill('blog');
  await expect.poll(() => page.locator('.rows > li').count()).toBe(1);
  await page.locator('summary').click();
  await page.locator('.markdown strong', { hasText: 'Push' }).waitFor();
  await page.button('Delete deploy').click();
  await confirm();
  await page.button('Delete deploy').waitFor({ state: 'detached' });
  expect((await world.reply('/skills')).text).not.toContain('deploy');
});

test('an agent made with the checklist has just those tools', async () => {
  const world = await World.start(FULL_AUTO);
  world.write('a.txt', 'the text');
  const page = await openConsole(world);
  await page.visit('agents');
  await page.button('New agent').click();
  await page.getByLabel('Name', { exact: true }).fill('reader');
  await page.getByLabel('What it is for').fill('Reading');
  await page.getByLabel('Instructions').fill('You only read.');
  await page.getByLabel('All tools').uncheck();
  await page.getByLabel('read_file').check();
  await page.button('Save').click();
  await page.button('Edit reader').waitFor();

  await world.reply('/agent reader');
  const task = await world.turn([call('read_file', { path: 'a.txt' }), call('copy_file', { from: 'a.txt', to: 'b' })]);
  expect(task.results.map(({ failed }) => failed)).toEqual([false, true]);
  await page.button('Delete reader').click();
  await page.button('Delete').click();
  await page.button('Edit reader').waitFor({ state: 'detached' });
});

test('on a phone, in Chinese, nothing is wider than the screen and a long command is whole', async () => {
  const world = await World.start();
  const long = 'x'.repeat(150);
  world.model.script(long, `${long}\n\n\`\`\`\n${long}\n\`\`\`\n\n| a | b |\n|-|-|\n| ${long} | 2 |`);
  await world.reply(long);
  const command = `touch ${long} ${'y/'.repeat(600)}sting`;
  world.ask(bash(command));
  await world.card();
  const page = await openConsole(world, { ...PHONE, locale: 'zh-CN' });
  const tooWide = () =>
    page
      .locator('html, main, header, .scroller, .dock, .composer, .tray-cards, pre')
      .evaluateAll((boxes) =>
        boxes
          .filter((box) => box.scrollWidth > Math.min(390, box.clientWidth))
          .map((box) => box.outerHTML.slice(0, 60)),
      );
  await page.log.getByRole('table').waitFor();
  const shown = await page.tray
    .locator('pre')
    .evaluate((pre) => [pre.textContent, pre.scrollHeight - pre.clientHeight]);
  expect(shown).toEqual([command, 0]);
  expect(await tooWide()).toEqual([]);
  // No card can be decided while the folders lie over its command.
  await page.button('文件夹和文件').click();
  await page.button('批准').waitFor({ state: 'hidden' });
  await page.button('文件夹和文件').click();
  await page.button('拒绝').click();
  for (const name of PAGES) {
    await page.button('菜单').click();
    await page.locator(`a[href="#/${name}"]`).click();
    await page.locator(`a[href="#/${name}"][aria-current]`).waitFor({ state: 'attached' });
    await page.locator('.page[aria-busy=false]').waitFor();
    expect(await page.getByRole('heading', { level: 1 }).innerText()).toMatch(/^\p{Script=Han}+$/u);
    expect(await tooWide(), name).toEqual([]);
  }
});

test('the keyboard stays out of what the open drawer covers, and goes back to the menu button', async () => {
  const world = await World.start();
  world.ask(bash('touch made'));
  await world.card();
  const page = await openConsole(world, PHONE);
  await page.button('Approve').waitFor();
  const menu = page.button('Menu');
  await menu.press('Enter');
  await page.locator('.sidebar :focus').waitFor();

  const stops = await page.locator('a, button, input, textarea').count();
  const covered = () => page.locator(':focus:not(.sidebar *)').allInnerTexts();
  for (const key of ['Shift+Tab', ...Array(stops).fill('Tab')]) {
    await page.keyboard.press(key);
    expect(await covered()).toEqual([]);
  }
  await page.keyboard.press('Escape');
  await menu.and(page.locator(':focus')).waitFor();

  // A wide screen has no drawer to close.
  await menu.press('Enter');
  await page.locator('.sidebar :focus').waitFor();
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.button('Deny').click();
  await page.tray.waitFor({ state: 'detached' });
});

test('the keyboard reaches every control with a name and a ring, and theme and language are remembered', async () => {
  const world = await World.start();
  world.ask(bash('touch made'));
  await world.card();
  const page = await openConsole(world, { colorScheme: 'dark' });
  await page.getByRole('button', { name: /^Mode:/ }).waitFor();
  await page.button('Skip to the content').focus();
  const stops = [];
  while (!stops.at(-1)?.name.startsWith('Stop') && stops.length < 50) {
    await page.keyboard.press('Tab');
    stops.push(
      await page.locator(':focus').evaluate((control) => ({
        name: control.ariaLabel ?? control.textContent,
        // A text box shows the focus on its frame.
        ring: control.matches('input, textarea') || getComputedStyle(control).outlineStyle === 'solid',
      })),
    );
  }
  expect(stops.filter(({ name, ring }) => !name || !ring)).toEqual([]);
  expect(stops.map(({ name }) => name)).toEqual(expect.arrayContaining(['Audit', 'Approve', 'Message', 'Stop']));

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).not.toBe('rgb(255, 255, 255)');
  await page.getByRole('button', { name: /^Theme/ }).press('Enter');
  await page.button('中文').press('Enter');
  await page.button('批准').waitFor();
  await page.reload();
  await page.button('批准').waitFor();
  expect(await background()).toBe('rgb(255, 255, 255)');
});
