// Talking to the agent from the desk.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, userText } from '../../fakes/anthropic.ts';
import { bash, FULL_AUTO, held, picture } from '../../journeys/kit.ts';
import { openConsole } from '../../support/console-page.ts';
import { World } from '../../support/gateway.ts';
import { reservedPort } from '../../support/ports.ts';
import { scratchFolder } from '../../support/util.ts';

test('a model switch in chat moves the pill, and a pill set by keyboard shows in chat', async () => {
  const world = await World.start();
  await world.turn();
  const page = await openConsole(world);
  await page.getByRole('button', { name: /^Model: (?!.*haiku)/i }).waitFor();
  await world.reply('/model haiku');
  await page.getByRole('button', { name: /^Model: .*haiku/i }).waitFor();

  await page.box.focus();
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('menu', { name: 'Mode', exact: true }).waitFor();
  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.getByRole('button', { name: /^Mode: auto.edit/i }).waitFor();
  expect((await world.reply('/status')).text).toMatch(/auto.edit/i);
});

test('tool lines open to their output and diff, and a sent file downloads', async () => {
  const world = await World.start(FULL_AUTO);
  world.write('a.txt', 'one\ntwo\n');
  const page = await openConsole(world);
  const edit = call('edit_file', { path: 'a.txt', old_text: 'two', new_text: '二' });
  const task = world.task(bash('echo $((6 * 7))000; seq 2000'), edit, call('send_file', { path: 'a.txt' }));
  await page.say(task.words);
  await page.sees(task.answer);
  await page.log.getByRole('button', { name: 'echo' }).click();
  await page.sees('42000');
  await page.button('Show all of it').click();
  await page.sees('999 1000 1001');
  await page.log.getByRole('button', { name: 'edit_file' }).click();
  expect((await page.locator('.diff .added').last().innerText()).trim()).toBe('+二');
  await page.log.getByTitle('a.txt').click();
  await page.getByRole('dialog').getByText('one 二').waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), page.button('Download').click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual(['a.txt', 'one\n二\n']);
});

test('a reply shows while it is written, and Stop ends it', async () => {
  const world = await World.start();
  const page = await openConsole(world);
  world.model.intercept = () => 'stall';
  await page.say(world.task('Once upon a time').words);
  await page.locator('.streaming').getByText('Once upon').waitFor();
  await page.button('Stop').click();
  await page.button('Stop').waitFor({ state: 'detached' });
  await page.sees('Stopped');
});

test('files are attached by button, paste and drop, and can be taken off again', async () => {
  const world = await World.start();
  const page = await openConsole(world);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.button('Attach files').click()]);
  await chooser.setFiles({ name: 'red.jpg', mimeType: 'image/jpeg', buffer: await picture('red') });
  await page.box.evaluate((box) => {
    const holding = (name) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['text'], name));
      return transfer;
    };
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData: holding('粘贴.txt') }));
    for (const name of ['dropped.txt', 'oops.txt'])
      dispatchEvent(new DragEvent('drop', { dataTransfer: holding(name) }));
  });
  await page.button('Remove oops.txt').click();
  const task = world.task();
  await page.say(task.words);
  await page.sees(task.answer);
  const heard = userText(task.requests[0]);
  expect(['粘贴.txt', 'dropped.txt', 'oops.txt'].map((name) => heard.includes(name))).toEqual([true, true, false]);
  expect(JSON.stringify(task.requests[0].messages)).toContain('"type":"image"');
  await expect.poll(() => page.log.getByAltText('red.jpg').evaluate((image) => image.naturalWidth)).toBe(40);
});

test('Enter sends, but not with Shift, in an input method, or while it picks a command', async () => {
  const world = await World.start();
  await world.turn();
  const page = await openConsole(world);
  const said = [];
  page.on('request', (request) => request.url().endsWith('/say') && said.push(request.postDataJSON().text));
  await page.box.pressSequentially('/stat');
  await page.getByRole('option', { name: '/status', selected: true }).waitFor();
  await page.keyboard.press('Enter');
  expect(await page.box.inputValue()).toBe('/status ');

  await page.box.fill('one');
  await page.keyboard.press('Shift+Enter');
  const input = await page.context().newCDPSession(page);
  await input.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await input.send('Input.insertText', { text: '你好' });
  await page.keyboard.press('Enter');
  await page.log.getByText('你好').waitFor();
  expect(said).toEqual(['one\n你好']);
});

test('a draft outlasts a restart and a lost answer, and is said once', async () => {
  const world = await World.start({ channels: { web: { port: await reservedPort() } } });
  await world.turn();
  const page = await openConsole(world);
  const task = world.task();
  await page.box.fill(task.words);
  await world.kill();
  await page.getByRole('alert').getByText('away').waitFor();
  await page.box.press('Enter');
  await page.getByText('not answering').waitFor();
  await world.start();
  await page.getByRole('alert').waitFor({ state: 'detached' });

  await page.route('**/say', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.box.press('Enter');
  await page.sees(task.answer);
  await page.reload();
  expect(await page.box.inputValue()).toBe(task.words);
  await page.box.press('Enter');
  await expect.poll(() => page.box.inputValue()).toBe('');
  const last = world.task();
  await page.say(last.words);
  await page.sees(last.answer);
  expect(await page.log.getByText(task.words).count()).toBe(1);
});

test('sessions are searched and show their state, and a folder is removed after a question', async () => {
  const world = await World.start();
  const folder = scratchFolder();
  const step = held('Done.');
  world.model.script('Tidy the garden', step);
  await world.reply(`/folder add ${folder}`);
  world.telegram.say('Tidy the garden');
  const page = await openConsole(world);
  const sessions = page.getByRole('navigation', { name: 'Sessions' }).getByRole('link');
  await sessions.filter({ hasText: /Tidy the garden.*Telegram.*Working/ }).waitFor();
  step.release();
  await page.getByRole('link', { name: 'New session' }).click();
  await page.sees('What shall we work on?');
  await page.say('Plan a trip');
  await page.log.getByText('OK.').waitFor();
  await page.getByLabel('Search sessions').fill('GARDEN');
  await expect.poll(() => sessions.count()).toBe(1);
  await sessions.click();
  await page.sees('Done.');

  await page.button('Folders and files').click();
  await page.button(`Remove ${folder}`).click();
  await page.button('Remove').click();
  await page.button(`Remove ${folder}`).waitFor({ state: 'detached' });
  expect((await world.reply('/folder')).text).not.toContain(folder);
});

test('eight tabs all stay live, and each can act', async () => {
  const world = await World.start();
  await world.turn();
  const page = await openConsole(world);
  const tabs = [];
  for (let n = 0; n < 7; n++) {
    tabs.push(await page.context().newPage());
    await tabs[n].goto(page.url());
    await tabs[n].getByRole('log').waitFor();
  }
  const task = world.task();
  await page.say(task.words);
  for (const tab of tabs) await tab.getByText(task.answer).waitFor();
});
