// The tray and the phone show the same cards.
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { bash } from '../../journeys/kit.ts';
import { openConsole } from '../../support/console-page.ts';
import { World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';

const OWNERS = { channels: { telegram: { allowFrom: [1001, 1002, 1003] } } };

/** A card of each owner's session, the oldest first. */
async function cardsFor(world, ...names) {
  for (const [at, name] of names.entries()) {
    world.telegram.say(world.task(bash(`touch ${name}`)).words, { from: 1001 + at });
    await world.card(`touch ${name}`);
  }
}

test('a card is decided in the tray while Telegram shows it, and the other way round', async () => {
  const world = await World.start();
  const task = world.ask(bash('touch one'), bash('touch two'));
  const first = await world.card('touch one');
  const page = await openConsole(world);
  await expect.poll(() => page.title()).toMatch(/^\(1\) /);
  await page.button('Approve').click();
  const second = await world.card('touch two');
  await eventually('the first card to close', () => first.buttons.length === 0);
  expect(first.text).toContain('Approved');

  await page.tray.getByText('touch two').waitFor();
  world.telegram.press(second, 'Deny');
  await page.tray.waitFor({ state: 'detached' });
  await page.sees(task.answer);
  expect([world.read('one'), world.read('two')]).toEqual(['', undefined]);
  await expect.poll(() => page.title()).not.toContain('(');
});

test('the oldest is open, any other can be decided, and the tray folds and follows to other pages', async () => {
  const world = await World.start(OWNERS);
  await cardsFor(world, 'a1', 'b2', 'c3');
  const page = await openConsole(world);
  expect(await page.getByRole('article').locator('pre').allInnerTexts()).toEqual(['touch a1']);
  await page.tray.getByRole('button', { name: 'touch c3' }).click();
  await page.button('Approve').click();
  await eventually('the third to run', () => world.read('c3') === '');
  await page.getByRole('button', { name: '2 Waiting for you' }).click();
  await page.getByRole('article').waitFor({ state: 'detached' });

  await page.visit('cost');
  await page.getByRole('button', { name: '2 Waiting for you' }).click();
  await page.button('Approve').click();
  await eventually('the first to run', () => world.read('a1') === '');
  expect(world.read('b2')).toBeUndefined();
});

test('a card that takes the place of another takes neither its click nor its Enter', async () => {
  const world = await World.start(OWNERS);
  await cardsFor(world, 'a1', 'b2');
  const page = await openConsole(world);
  const presses = [];
  page.on('request', (request) => request.url().endsWith('/press') && presses.push(request.postDataJSON().command));
  await page.button('Approve').click({ trial: true });
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.button('Approve').press('Enter');
  await page.getByRole('article').getByText('touch b2').waitFor();
  await page.keyboard.press('Enter');
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe('ARTICLE');
  await page.button('Approve').click({ force: true });

  await page.clock.resume();
  await page.button('Approve').click({ trial: true });
  await page.button('Approve').evaluate((button) => button.dispatchEvent(new MouseEvent('click', { detail: 2 })));
  await page.button('Deny').click();
  await page.tray.waitFor({ state: 'detached' });
  expect(presses.map((command) => command.split(' ')[0])).toEqual(['/approve', '/deny']);
  expect(world.read('b2')).toBeUndefined();
});

test('an edit outlasts new data and a reload, and a denial carries its reason', async () => {
  const world = await World.start(OWNERS);
  const task = world.ask(bash('touch wrong'), bash('touch never'));
  await world.card();
  const page = await openConsole(world);
  await page.button('Edit').click();
  const field = page.getByLabel('Your version');
  expect(await field.inputValue()).toBe('touch wrong');
  await field.fill('touch right\ntouch 对');
  world.telegram.say('Hello from elsewhere', { from: 1002 });
  await page.getByRole('link', { name: 'Hello from elsewhere' }).waitFor();
  await page.reload();
  expect(await field.inputValue()).toBe('touch right\ntouch 对');
  await page.button('Use my version').click();
  await page.getByRole('article').locator('pre', { hasText: 'touch right' }).waitFor();
  await page.button('Approve').click();

  await page.getByRole('article').getByText('touch never').waitFor();
  await page.button('Deny with a reason').click();
  await page.keyboard.type('Not on Fridays');
  await page.button('Deny').click();
  await page.sees(task.answer);
  expect(['wrong', 'right', '对', 'never'].map((name) => world.read(name))).toEqual([undefined, '', '', undefined]);
  expect(task.results.at(-1).text).toContain('Not on Fridays');
});

test('questions are answered, and a plan is sent back and then approved', async () => {
  const world = await World.start({ approval: { consoleDeferSeconds: 60 } });
  const ask = (question) => call('ask_user', { question, choices: ['Red', '蓝色'] });
  const propose = (plan) => call('propose_plan', { plan });
  const task = world.task(ask('Which door?'), ask('Which wall?'), propose('1. Paint **all**'), propose('1. Paint one'));
  const page = await openConsole(world);
  await page.say(`/plan ${task.words}`);
  await page.tray.getByText('Which door?').waitFor();
  await page.button('2. 蓝色').click();
  await page.tray.getByText('Which wall?').waitFor();
  await page.getByLabel('Your own answer').fill('2');
  await page.button('Answer').click();

  await page.tray.locator('li strong', { hasText: 'all' }).waitFor();
  await page.button('Ask for changes').click();
  await page.keyboard.type('Too much');
  await page.button('Send back').click();
  await page.tray.getByText('Paint one').waitFor();
  await page.button('Edit').click();
  await page.getByLabel('Your version').fill('x'.repeat(8001));
  await page.button('Use my version').click();
  await page.getByRole('status').getByText('the most is 8000').waitFor();
  expect(await page.getByLabel('Your version').inputValue()).toHaveLength(8001);
  await page.button('Cancel').click();
  await page.button('Approve and start').click();
  await page.sees(task.answer);
  expect(task.results.map(({ text }) => text).join('\n')).toMatch(/蓝色.*answered: 2\n.*Too much.*plan mode is off/s);
  expect(await page.log.innerText()).toMatch(
    /Which door.*蓝色.*Which wall.*Sent back.*Paint all.*Too much.*Approved.*Paint one/s,
  );
});

test("an edited card's successor stays in front, a new card notifies, and unsent words are given back", async () => {
  const world = await World.start(OWNERS);
  await cardsFor(world, 'a1', 'b2');
  const page = await openConsole(world, { permissions: ['notifications'] });
  await page.tray.getByRole('button', { name: 'touch b2' }).click();
  await page.evaluate(() => {
    window.opened = new Set();
    new MutationObserver(() => opened.add(document.querySelector('article pre')?.textContent)).observe(document.body, {
      subtree: true,
      childList: true,
    });
  });
  await page.button('Edit').click();
  await page.getByLabel('Your version').fill('touch mine');
  await page.button('Use my version').click();
  await page.getByRole('article').locator('pre', { hasText: 'touch mine' }).waitFor();
  expect(await page.evaluate(() => [...opened])).not.toContain('touch a1');
  await page.button('Approve').click();
  await eventually('the edited command to run', () => world.read('mine') === '');

  await page.getByRole('article').getByText('touch a1').waitFor();
  await page.button('Deny with a reason').click();
  await page.keyboard.type('Half a thought');
  world.telegram.press(await world.card('touch a1'), 'Deny');
  await page.getByRole('status').getByText('Half a thought').waitFor();

  await page.evaluate(() => {
    window.raised = [];
    document.hasFocus = () => false;
    window.Notification = class extends Notification {
      constructor(...given) {
        super(...given);
        raised.push(this.title);
      }
    };
  });
  await page.button('Notifications of cards: off').click();
  await page.button('Notifications of cards: on').waitFor();
  world.telegram.say(world.task(bash('touch c3')).words, { from: 1003 });
  await expect.poll(() => page.evaluate(() => raised)).toEqual(['Nodgate · Run a command']);
});
