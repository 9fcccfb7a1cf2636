// The host process, which runs Playwright. It is separate so that its memory is freed when no page is open.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, type BrowserContext, chromium } from 'playwright-core';
import type { BrowserSource, GatewayApi, HostApi } from '../protocol.ts';
import { RpcChannel } from '../rpc.ts';
import { reasonOf } from './elements.ts';
import { Tabs } from './tabs.ts';

const FLAGS = [
  '--disable-background-networking',
  // Even so, Autofill describes every form to Google. We cannot use --disable-features, because Playwright sets it.
  '--autofill-server-url=data:,',
  // Nothing may bypass the proxy, so the browser makes no DNS lookups and uses no UDP.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--no-proxy-server',
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];

/** Shutdown must be quick: whatever still runs two seconds after SIGTERM is killed. */
const SHUTDOWN_TIMEOUT_MS = 700;

const tempFolder = mkdtempSync(join(tmpdir(), 'browser-'));
const browsers = new Map<string, Promise<Browser>>();
const sessions = new Map<string, Tabs>();

async function launch(program: string): Promise<Browser> {
  try {
    // Chromium refuses to start as root with its sandbox on.
    return await chromium.launch({
      executablePath: program,
      chromiumSandbox: process.getuid?.() !== 0,
      args: FLAGS,
      handleSIGTERM: false,
    });
  } catch (error) {
    const cause = /sandboxing failed|No usable sandbox/i.test(String(error))
      ? 'This system does not let it use its sandbox. The owner can install Chrome or Chromium as a system package'
      : `${reasonOf(error)}. The owner can set browser.command to Chromium, Chrome or Edge`;
    throw new Error(`${program} did not start. ${cause}.`);
  }
}

async function attach(cdp: string): Promise<Browser> {
  const browser = await chromium.connectOverCDP(cdp, { noDefaults: true, timeout: 15_000 }).catch((error: unknown) => {
    const advice = 'The owner has to start it with --remote-debugging-port.';
    throw new Error(`No browser answers at browser.cdp (${reasonOf(error)}). ${advice}`);
  });
  // With no listener, Playwright would dismiss the dialogs in the person's own tabs.
  browser.contexts()[0]?.on('dialog', () => {});
  return browser;
}

function browserFor(source: BrowserSource): Promise<Browser> {
  const key = JSON.stringify(source);
  const known = browsers.get(key);
  if (known) return known;
  const started = 'cdp' in source ? attach(source.cdp) : launch(source.program);
  const forget = (): void => void browsers.delete(key);
  browsers.set(key, started);
  started.then((browser) => browser.on('disconnected', forget), forget);
  return started;
}

/** Only a context of our own can be given a proxy, so the person's logins are copied into one. */
async function copyLogins(browser: Browser, context: BrowserContext): Promise<void> {
  const cookies = (await browser.contexts()[0]?.cookies()) ?? [];
  // One cookie that is no longer valid fails the whole batch.
  await context.addCookies(cookies).catch(() => Promise.allSettled(cookies.map((one) => context.addCookies([one]))));
}

function tabsOf(id: string): Tabs {
  const tabs = sessions.get(id);
  if (!tabs) throw new Error('The browser has closed. Open the page again.');
  return tabs;
}

const host: HostApi = {
  async begin({ id, source, proxy, timeoutMs }) {
    const browser = await browserFor(source);
    const context = await browser.newContext({
      // Chromium would otherwise reach this computer directly.
      proxy: { server: proxy, bypass: '<-loopback>' },
      viewport: { width: 1280, height: 800 },
      acceptDownloads: false,
      serviceWorkers: 'block',
    });
    context.setDefaultTimeout(timeoutMs);
    context.on('close', () => sessions.delete(id) && rpc.call('lost', { id }));
    if ('cdp' in source) await copyLogins(browser, context);
    const tabs = new Tabs(context, (url) => rpc.call('mayLoad', { id, url }));
    await tabs.start();
    sessions.set(id, tabs);
  },
  move: ({ id, move }) => tabsOf(id).act(move),
  describe: ({ id, refs }) => tabsOf(id).describe(refs),
  end: async ({ id }) => sessions.get(id)?.close(),
};

async function shutDown(): Promise<void> {
  // For the owner's own browser, this closes only our contexts. The browser keeps running.
  const closing = [...browsers.values()].map(async (browser) => (await browser).close());
  await Promise.race([Promise.allSettled(closing), sleep(SHUTDOWN_TIMEOUT_MS)]);
  // This runs after Playwright's own exit handler, which kills a browser that is still running.
  process.on('exit', () => rmSync(tempFolder, { recursive: true, force: true, maxRetries: 3 }));
  process.exit(0);
}

// The profile and all other temporary files go in one folder, which is removed on exit.
process.env.TMPDIR = tempFolder;
const rpc = new RpcChannel<GatewayApi>(process.stdin, process.stdout, host);
process.stdout.on('error', () => {});
process.stdin.on('close', shutDown);
process.on('SIGTERM', shutDown);
