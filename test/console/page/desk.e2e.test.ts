// A day's work in the page: projects, changes, jobs, files, and finding, exporting and deleting a session.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { xlsxOf } from '../../documents/workbooks.ts';
import { call } from '../../fakes/anthropic.ts';
import { approved, create } from '../../features/automations/journey-support.ts';
import { bash, FULL_AUTO, picture } from '../../journeys/kit.ts';
import { openConsole, PHONE } from '../../support/console-page.ts';
import { World } from '../../support/gateway.ts';

test('a project is opened, a task is read and undone, a job is followed, and the session is exported and deleted', async () => {
  const world = await World.start(FULL_AUTO);
  world.write('../shop/cart.js', 'one\ntwo\n');
  const page = await openConsole(world);
  const confirm = (name) => page.getByRole('dialog').getByRole('button', { name }).click();
  await page.getByRole('button', { name: /^Mode:/ }).waitFor();
  await page.locator('.project-chip').press('Enter');
  const path = page.getByLabel('Path of a project');
  await path.fill('~/shpo');
  await path.press('Enter');
  await page.getByRole('status').getByText('There is no folder at').waitFor();
  expect(await path.inputValue()).toBe('~/shpo');
  await path.fill('~/shop');
  await path.press('Enter');
  await page.locator('.project-chip', { hasText: /shop.*Not trusted/ }).waitFor();
  await page.keyboard.press('Escape');
  await page.locator('.project-chip:focus').waitFor();

  const task = world.task(call('edit_file', { path: 'cart.js', old_text: 'two', new_text: 'zwei' }), 'Now in German.');
  await page.say(task.words);
  await page.button('Diff').click();
  await page.locator('.diffs .added[data-line="2"]', { hasText: '+zwei' }).waitFor();
  await page.button('Undo').dblclick();
  await page.locator('.changes').getByText('Undone').waitFor();
  expect(world.read('../shop/cart.js')).toBe('one\ntwo\n');

  const command = `echo begun; until [ -e ${world.path('go')} ]; do sleep 0.1; done; echo later; sleep 60`;
  const serving = world.task(call('run_bash', { command, background: true }));
  await page.say(serving.words);
  await page.sees(serving.answer);
  await page.visit('jobs');
  await page.locator('summary').press('Enter');
  await page.locator('pre', { hasText: 'begun' }).waitFor();
  world.write('go', '');
  await page.locator('pre', { hasText: 'later' }).waitFor();
  await page.button('Stop').click();
  await confirm('Stop');
  await page.sees(/^Stopped$/);

  await page.getByLabel('Search sessions').fill('german');
  await page.getByRole('link', { name: /Now in German/ }).click();
  const [file] = await Promise.all([page.waitForEvent('download'), page.button('Export as Markdown').click()]);
  expect(readFileSync(await file.path(), 'utf8')).toContain('Now in German.');
  await page.button('Delete this session').click();
  await confirm('Permanently delete');
  await page.sees(/Session .* is deleted/);
  await page.getByText('Nothing matches').waitFor();
});

test('a double click acts once, and times follow the clock, the year and the zone', async () => {
  const world = await World.start({ timezone: 'Asia/Shanghai' });
  const year = new Date().getUTCFullYear() + 2;
  for (const name of ['First', 'Second'])
    await approved(world, create({ name, at: `${year}-03-05T09:00`, reminder: 'Stand up' }));
  const page = await openConsole(world);
  const presses = [];
  page.on('request', (request) => request.url().endsWith('/press') && presses.push(request.postDataJSON().command));
  await page.visit('schedules');
  await page.sees(new RegExp(`Mar 5, ${year} 9:00\\sAM \\(Asia/Shanghai\\), Mar 5, ${year} 1:00\\sAM here`));
  await page.button('Pause').first().dblclick({ delay: 120 });
  await page.button('Resume').click({ trial: true });
  expect(presses).toEqual([expect.stringContaining('pause')]);
  expect(await page.locator('.rows strong').allInnerTexts()).toEqual(['First', 'Second']);

  await page.clock.install();
  await page.visit('cost');
  await page.reload();
  await page.sees('Last 7 days');
  await Promise.all([page.waitForRequest('**/api/cost'), page.clock.fastForward('01:01')]);
});

test('on a phone, 21 files leave Send in reach, and the drawer adds folders and lists every file', async () => {
  const world = await World.start({ approval: { consoleDeferSeconds: 60 } });
  world.write('../docs/a', '');
  const page = await openConsole(world, PHONE);
  await page.say(world.task(bash(`touch ${'long/'.repeat(400)}`)).words);
  await page.button('Approve').waitFor();
  const files = Array.from({ length: 21 }, (_, n) => ({
    name: `a rather long file name ${n}.txt`,
    mimeType: 'text/plain',
    buffer: Buffer.from(`${n}`),
  }));
  await page.locator('[type=file]').setInputFiles(files);
  await page.getByText('Not attached: a rather long file name 20.txt. A message takes at most 20').waitFor();
  await page.box.fill('line\n'.repeat(30));
  const send = await page.button('Send').boundingBox();
  expect(send.y + send.height).toBeLessThan(PHONE.viewport.height);

  await page.button('Dismiss').click();
  await page.button('Folders and files').click();
  await page.getByLabel('Path of a folder to add').fill('~/docs');
  await page.getByLabel('Read only').check();
  await page.button('Add').click();
  await page.sees('Added · read only');
  const own = await page.locator('.side-panel li', { hasText: 'own' }).locator('code').innerText();
  for (let n = 0; n < 101; n++) world.write(join(own.replace('~', world.root), `output/${n}/same.md`), `# Note ${n}`);
  const cells = ['cake', '4.41'].map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join('');
  world.write(join(own.replace('~', world.root), 'output/prices.xlsx'), xlsxOf({ 'name="A"': `<row>${cells}</row>` }));
  world.write(join(own.replace('~', world.root), 'output/red.jpg'), await picture('red'));
  await world.reply('/status');
  await page.button('Show more').click();
  await page.getByTitle('output/99/same.md').click();
  await page.getByRole('dialog').getByRole('heading', { name: 'Note 99' }).waitFor();
  await page.keyboard.press('Escape');
  await page.getByTitle('output/prices.xlsx').click();
  await page.getByRole('dialog').getByRole('cell', { name: '4.41' }).waitFor();
  await page.keyboard.press('Escape');
  await page.getByTitle('output/red.jpg').click();
  const shown = page.getByRole('dialog').getByRole('img', { name: 'red.jpg' });
  await expect.poll(() => shown.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
});
