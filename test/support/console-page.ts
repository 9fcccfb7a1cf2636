// The console in a real headless Chromium.
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeEach, expect, onTestFinished } from 'vitest';
import { accessAt } from '../../src/channels/web/access.ts';
import { findProgram } from '../../src/system/programs.ts';
import { needs } from './programs.ts';
import { eventually } from './util.ts';

const CHROMIUM = findProgram(['chromium', 'google-chrome'], process.env);

export const PHONE = { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true };
export const PAGES = ['health', 'cost', 'audit', 'jobs', 'schedules', 'memories', 'skills', 'agents'];

let browser;

beforeEach(async (context) => {
  needs(context, CHROMIUM, 'Chromium');
  browser ??= await chromium.launch({
    executablePath: CHROMIUM,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-quic',
      '--no-proxy-server',
      // No name leads anywhere, but for one that stands for a site whose DNS points at this machine.
      '--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
});

afterAll(() => browser?.close());

export async function blankPage(options = {}) {
  const context = await browser.newContext({
    locale: 'en-US',
    timezoneId: 'UTC',
    viewport: { width: 1280, height: 800 },
    ...options,
  });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(15_000);
  return context.newPage();
}

/** `token` is what the printed address ends in. */
export async function consoleOf(world) {
  const address = await eventually('the console', () => world.read(join(world.home, 'console-address')));
  return { origin: new URL(address.trim()).origin, token: accessAt(world.home, address.trim()).pass };
}

/** The test fails at its end if the page threw, broke its content policy, or asked anything of another origin. */
export async function openConsole(world, options) {
  const { origin, token } = await consoleOf(world);
  const page = await blankPage(options);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (request) => new URL(request.url()).origin !== origin && faults.push(request.url()));
  onTestFinished(() => expect(faults, 'faults of the page').toEqual([]));
  await page.goto(`${origin}/#token=${token}`);
  const box = page.getByRole('textbox', { name: /^(Message|消息)$/ });
  await box.waitFor();
  return Object.assign(page, {
    box,
    tray: page.locator('.tray'),
    log: page.getByRole('log'),
    button: (name) => page.getByRole('button', { name, exact: true }),
    sees: (text) => page.getByRole('main').getByText(text).first().waitFor(),
    async say(text) {
      await box.fill(text);
      await page.getByRole('button', { name: /^(Send|发送)$/ }).click();
      await eventually('the box to be cleared', async () => (await box.inputValue()) === '');
    },
    async visit(name) {
      await page.goto(`${origin}/#/${name}`);
      await page.locator(`a[href="#/${name}"][aria-current]`).waitFor({ state: 'attached' });
      await page.locator('.page[aria-busy=false], .conversation').waitFor();
    },
  });
}
