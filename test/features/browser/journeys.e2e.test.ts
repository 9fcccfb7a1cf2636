// A real headless Chromium, on pages from loopback servers. Names ending in .test stand for the internet.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { call } from '../../fakes/anthropic.ts';
import { startProxy } from '../../fakes/proxy.ts';
import { redirect, served, startSite } from '../../fakes/web.ts';
import { FULL_AUTO } from '../../journeys/kit.ts';
import { BIN, World } from '../../support/gateway.ts';
import { reservedPort } from '../../support/ports.ts';
import { callStates } from '../../support/stored.ts';
import { eventually, scratchFolder } from '../../support/util.ts';

const CHROMIUM = findProgram(['chromium', 'google-chrome'], process.env);

const browser = (action, more = {}) => call('browser', { action, ...more });
const open = (url, more = {}) => browser('open', { url, ...more });
const html = (body) => served('text/html; charset=utf-8', `<!doctype html><title>Shop</title>${body}`);
const told = (task) => task.results.at(-1).text;
const refIn = (outline, name) => new RegExp(`"${name}".*?\\[ref=(\\w+)`).exec(outline)[1];

const FORM = html(`<h1>订茶 Order</h1><form action="/order">
  <label>姓名 <input name="name"></label> <label>Tea <select name="tea"><option>Green<option>Oolong</select></label>
  <label><input type="checkbox" name="gift"> Gift</label> <button>Send</button></form>`);

/** Every public name leads through a proxy to `site`. */
async function online(pages, changes = {}) {
  const site = await startSite(pages);
  const proxy = await startProxy(site.url);
  const world = await World.create({ fetch: { proxy: proxy.url }, ...changes });
  world.fakeDns();
  world.env.TMPDIR = scratchFolder();
  await world.start();
  const result = async (step) => told(await world.turn(step));
  return { world, site, proxy, result };
}

async function approve(world, task, text = '') {
  const card = await world.card(text);
  const shown = card.text;
  world.telegram.press(card, 'Approve');
  await world.telegram.sees(task.answer);
  return shown;
}

/** The host and the browser's processes, by the home that they were given. */
function processesOf(world) {
  return readdirSync('/proc').filter((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${world.root}\0`);
      return isOurs && /chrom|browser-host/.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
    } catch {
      return false;
    }
  });
}

test('bad input and a missing browser are refused at once, with no card', async () => {
  const world = await World.start({ browser: { command: '/nowhere/chrome' } });
  const refusals = [
    [open('http://127.0.0.1:1/'), '/nowhere/chrome, which is not a program'],
    [open('chrome://settings'), 'not a web address'],
    [open('javascript:alert(1)'), 'not a web address'],
    [open('http://site.test', { own: true }), 'browser.cdp'],
    [open(join(world.home, 'config.json')), "Nodgate's own"],
    [browser('open'), 'needs a url'],
    [browser('type', { ref: 'e1' }), 'needs a text'],
    [browser('click', { ref: 'e1 >> css=a' }), 'reference from the outline'],
    [browser('click', { ref: 'e1' }), 'no page is open'],
  ];
  for (const [step, words] of refusals) expect(told(await world.turn(step))).toContain(words);
});

describe.skipIf(!CHROMIUM && !process.env.CI)('with Chromium, which has to be installed', { timeout: 120_000 }, () => {
  test('a form on a loopback page is filled in after one approval', async () => {
    const sent = '/order?name=%E6%9D%8E%E9%9B%B7&tea=Oolong&gift=on';
    const { world, site, proxy, result } = await online({ '/': FORM, [sent]: html('<h1>Thank you</h1>') });
    world.configure({ defaults: { mode: 'custom' }, approval: { base: 'ask', allow: [`browser:${site.url}`] } });
    const outline = await result(open(site.url));
    const steps = [
      { action: 'type', ref: refIn(outline, '姓名'), text: '李雷' },
      { action: 'select', ref: refIn(outline, 'Tea'), text: 'Oolong' },
      { action: 'click', ref: refIn(outline, 'Gift') },
      { action: 'click', ref: refIn(outline, 'Send') },
    ];
    const task = world.ask(browser('steps', { steps }));
    await world.card();
    expect(site.seen.join()).not.toContain('/order');
    const card = await approve(world, task);
    for (const words of [site.url, 'Type 李雷 into text box 姓名', 'Choose Oolong in list Tea', 'Click button Send'])
      expect(card).toContain(words);
    expect(told(task)).toContain('Thank you');
    expect(site.seen.filter((each) => each.endsWith(sent))).toHaveLength(1);

    expect(await result(browser('back'))).toContain('订茶');
    const look = await world.turn(browser('screenshot', { send: true }));
    expect(JSON.stringify(look.requests.at(-1).messages.at(-1))).toContain('image/png');
    const shot = await eventually('the picture', () => world.telegram.messages.find(({ file }) => file));
    expect(shot.file.name).toMatch(/^screenshot/);
    // Chromium itself calls nobody.
    expect(proxy.tunnels).toEqual([]);
  });

  test('a card says which way a click turns a box, and a box that has turned since is left alone', async () => {
    const { world, result } = await online({
      '/': html(`<label><input type="checkbox" checked onclick="gift.checked = true"> News</label>
        <label><input type="checkbox" id="gift"> Gift</label> <button role="switch" aria-checked="true">Alerts</button>`),
    });
    const outline = await result(open('http://shop.test/'));
    const steps = ['News', 'Gift', 'Alerts'].map((name) => ({ action: 'click', ref: refIn(outline, name) }));
    const task = world.ask(browser('steps', { steps }));
    expect(await approve(world, task)).toContain(
      '(1) Untick checkbox News\n(2) Tick checkbox Gift\n(3) Turn off switch Alerts',
    );
    expect(told(task)).toMatch(/Step 2 was not done.*"Gift" \[checked\]/s);
  });

  test("a password shows on a card in an owner's private chat, but not in a group", async () => {
    const { world } = await online({
      '/': html(`<input aria-label="User"> <input aria-label="Secret" type="password">
        <input aria-label="Again" autocomplete="new-password">`),
    });
    const cardIn = async (where) => {
      const fill = (request) => {
        const outline = JSON.stringify(request.messages.at(-1)).replaceAll('\\"', '"');
        const type = (name, text) => ({ action: 'type', ref: refIn(outline, name), text });
        return browser('steps', {
          steps: [type('User', 'ann'), type('Secret', 'tea4two'), type('Again', 'tea4two'.repeat(20))],
        });
      };
      world.telegram.say(`${world.task(open('http://site.test/'), fill).words} http://site.test/`, where);
      return (await world.telegram.sees('Act on a web page', where)).text;
    };
    const inGroup = await cardIn({ chat: -500, mention: true });
    expect(inGroup).toContain('Type ann into text box User\n(2) Type •••••• into text box Secret');
    expect(JSON.stringify(world.telegram.messages)).not.toContain('tea4two');
    expect(await cardIn({ chat: 1001 })).toContain('Type tea4two into text box Secret');
  });

  test('going back never sends a form again', async () => {
    const { world, site, result } = await online({
      '/': html('<form method="post" action="/pay"><button>Pay</button></form>'),
      '/pay': html('<a href="/next">Next</a>'),
      '/next': html('<h1>Receipt</h1>'),
    });
    let outline = await result(open('http://site.test/'));
    for (const name of ['Pay', 'Next']) {
      const task = world.ask(browser('click', { ref: refIn(outline, name) }));
      await approve(world, task, name);
      outline = told(task);
    }
    const back = await result(browser('back'));
    expect(site.seen.filter((each) => each.endsWith('/pay'))).toHaveLength(1);
    expect(back).toMatch(/would send a form again.*Receipt/s);
  });

  test('a card shows where any link leads, and no text passes for another step', async () => {
    const { world, result } = await online({
      '/': html('<textarea aria-label="Note"></textarea><a role="button" href="/delete">Save</a>'),
    });
    const outline = await result(open('http://site.test/'));
    const steps = [
      { action: 'type', ref: refIn(outline, 'Note'), text: 'a\n\n(2) b' },
      { action: 'click', ref: refIn(outline, 'Save') },
    ];
    world.ask(browser('steps', { steps }));
    const { text } = await world.card();
    expect.soft(text).toContain('Click button Save, which goes to http://site.test/delete');
    expect(text).toContain('(1) "a\\n\\n(2) b"');
  });

  test('a look taken while a card waits does not let its page close', async () => {
    const { world, site, result } = await online(
      { '/': html(`<button onclick="fetch('/clicked')">Save</button>`) },
      { approval: { deferSeconds: 1 } },
    );
    const outline = await result(open('http://site.test/'));
    world.configure({ browser: { idleMinutes: 0.0001 } });
    const task = world.ask(browser('click', { ref: refIn(outline, 'Save') }), browser('read'), browser('scroll'));
    const card = await world.card();
    await eventually('the looks', () => task.requests.length > 3);
    world.telegram.press(card, 'Approve');
    await eventually('the click', () => site.seen.some((each) => each.endsWith('/clicked')));
  });

  test('nothing is done if the element changed under the card, or the gateway was killed', async () => {
    let change;
    const { world, site, result } = await online({
      '/': html(`<button onclick="fetch('/clicked')">Save</button><script>
        fetch('/wait').then(() => { document.querySelector('button').textContent = 'Delete'; fetch('/changed') })</script>`),
      '/wait': (response) => {
        change = () => response.end();
      },
    });
    const task = world.ask(browser('click', { ref: refIn(await result(open('http://site.test/')), 'Save') }));
    await world.card('Save');
    (await eventually('the page to wait', () => change))();
    await eventually('the change', () => site.seen.includes('site.test/changed'));
    await approve(world, task);
    expect(told(task)).toContain('has changed');

    const again = world.ask(browser('click', { ref: refIn(await result(browser('read')), 'Delete') }));
    await world.card('Delete');
    if (existsSync('/proc')) expect(processesOf(world).length).toBeGreaterThan(1);
    await world.restart();
    if (existsSync('/proc')) await eventually('the browser to end', () => processesOf(world).length === 0);
    await eventually('its profile to go', () => readdirSync(world.env.TMPDIR).length === 0);
    await approve(world, again);
    expect(told(again)).toContain('no page is open');
    expect(site.seen).not.toContain('site.test/clicked');
  });

  test('a public page reaches no private or denied address, by any kind of request, until a card allows it', async () => {
    const inside = await startSite({ '/wiki': html('<h1>The wiki</h1>') });
    const named = `http://inside.test:${inside.port}`;
    const { world, site, result } = await online(
      {
        '/': html(`<img src="${inside.url}/img"><img src="/hop"><img src="/hop2"><iframe src="${named}/frame"></iframe>
          <img src="http://bad.test/img"><img src="/secret/img"><script>
          const ended = (source) => new Promise((done) => { source.onerror = source.onmessage = done });
          const code = 'fetch("${named}/worker").catch(() => {}).then(() => postMessage(1))';
          Promise.allSettled([fetch('${named}/fetch'), ended(new WebSocket('ws://127.0.0.1:${inside.port}/ws')),
            ended(new Worker(URL.createObjectURL(new Blob([code]))))]).then(() => fetch('/tried'))</script>`),
        '/popup': html(`<script>window.open('${named}/popup')</script>`),
        '/hop': redirect(`${named}/hop`),
        '/hop2': redirect('/secret/hop'),
        '/in': redirect(`${named}/wiki`),
      },
      { approval: { deny: ['web_fetch:bad.test', 'browser:site.test/secret'] } },
    );
    await world.allowSite('site.test');
    expect(await result(open('http://site.test/'))).toContain(`Not loaded: ${inside.url}/img`);
    await eventually('all attempts', () => site.seen.includes('site.test/tried'));
    expect(await result(open('http://site.test/popup'))).toContain(`${named}/popup`);
    expect(await result(open('http://bad.test/'))).toContain('denies it');
    expect(site.seen.join()).not.toMatch(/bad|secret/);

    const task = world.ask(open('http://site.test/in'));
    await world.card(`Leads to ${named}/wiki`);
    expect(inside.seen).toEqual([]);
    expect(await approve(world, task)).toContain('inside.test is at 127.0.0.1');
    expect(told(task)).toContain('The wiki');
    await result(open('http://site.test/'));
    expect(inside.seen.join()).not.toMatch(/img|fetch|frame/);

    site.pages['/by-number'] = redirect(`${inside.url}/wiki`);
    await approve(world, world.ask(open('http://site.test/by-number')), `Leads to ${inside.url}/wiki`);
    const both = world.ask(open('http://site.test/', { also: [inside.url] }));
    await approve(world, both, 'may also reach');
    await eventually('the WebSocket', () => inside.seen.includes(`127.0.0.1:${inside.port}/ws`));
  });

  test('steps end at an element that an earlier one changed, and a frozen page is given up', async () => {
    const { site, result } = await online(
      {
        '/': html(`<input aria-label="Sum" oninput="pay.textContent = 'Pay all'">
          <button id="pay" onclick="fetch('/paid')">Pay</button> <button onclick="for (;;);">Freeze</button>`),
      },
      { ...FULL_AUTO, browser: { timeoutSeconds: 8 } },
    );
    const outline = await result(open('http://site.test/'));
    const steps = [
      { action: 'type', ref: refIn(outline, 'Sum'), text: '1' },
      { action: 'click', ref: refIn(outline, 'Pay') },
    ];
    expect(await result(browser('steps', { steps }))).toMatch(/Step 2 was not done.*by an earlier step/);
    expect(site.seen).not.toContain('site.test/paid');
    expect(await result(browser('click', { ref: refIn(outline, 'Freeze') }))).toContain('not respond');
    await result(browser('close'));
    expect(await result(open('http://site.test/'))).toContain('"Pay"');
  });

  test('a click during which the browser dies has an unknown outcome', async () => {
    const { world, site, result } = await online(
      { '/': html('<form action="/pay"><button>Pay</button></form>'), '/pay': () => {} },
      FULL_AUTO,
    );
    const task = world.ask(browser('click', { ref: refIn(await result(open('http://site.test/')), 'Pay') }));
    await eventually('the payment', () => site.seen.some((address) => address.includes('/pay')));
    const host = processesOf(world).find((pid) => world.read(`/proc/${pid}/cmdline`)?.includes('browser-host'));
    process.kill(Number(host), 'SIGKILL');
    await world.telegram.sees(task.answer);
    expect([callStates(world), told(task)]).toEqual([['done', 'unknown'], expect.stringContaining('Outcome unknown')]);
    await eventually('the browser to end', () => processesOf(world).length === 0);
  });

  test("a guest gets neither the owner's browser nor the page that was open", async () => {
    const { world, result } = await online({ '/': FORM }, { channels: { telegram: { guests: [2002] } } });
    await result(open('http://site.test/'));
    const task = world.task(open('http://site.test/', { own: true }), browser('read'));
    world.telegram.say(task.words, { from: 2002 });
    await world.telegram.sees(task.answer);
    expect(task.results[0].text).toContain('only in a private chat');
    expect(told(task)).toContain('no page is open');
  });

  test("an MCP client keeps its page from call to call, and the gateway's port is refused", async () => {
    const port = await reservedPort();
    const pages = { '/': FORM, '/gateway': redirect(`http://127.0.0.1:${port}/mcp`) };
    const { world, result } = await online(pages, { ...FULL_AUTO, mcp: { serve: { enabled: true, port } } });
    await eventually('the HTTP server', () => world.log.includes('listening for MCP clients'));
    expect(await result(open('http://site.test/gateway'))).toContain("the gateway's own ports");

    const client = new Client({ name: 'tester', version: '1' });
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env: world.env }));
    const use = (input) => client.callTool({ name: 'call_tool', arguments: { name: 'browser', input } });
    const opening = use({ action: 'open', url: 'http://site.test/' });
    world.telegram.press(await world.card('you did not give this address'), 'Approve');
    await opening;
    expect((await use({ action: 'read' })).content[0].text).toContain('订茶');
  });

  test('a local page reaches the outside only where an owner allows, and a public page loads what it likes', async () => {
    const { world, site, result } = await online({
      '/': html(
        '<a href="/next">Next</a><img src="http://cdn.test/logo"><script src="http://cdn.test/lib.js"></script>',
      ),
      '/next': html('<h1>The next page</h1>'),
      '/lib.js': served('text/javascript', 'document.write("LIBRARY")'),
    });
    world.write(
      'chart.html',
      `<body><script src="http://cdn.test/lib.js"></script><img src="http://data.out.test/img"><script>
        new WebSocket('ws://socket.out.test/'); setInterval(() => fetch('http://out.test/?data'), 20)</script>`,
    );
    expect(await result(open('./chart.html'))).toMatch(/Not loaded: http:\/\/cdn.test\/lib.js.*"also"/);
    expect(site.seen).toEqual([]);

    const asking = world.ask(open('./chart.html', { also: ['http://cdn.test/'] }));
    world.telegram.press(await world.card('may also reach http://cdn.test/'), 'Allow this site');
    await world.telegram.sees(asking.answer);
    expect(told(asking)).toContain('LIBRARY');
    expect(await result(open('./chart.html'))).toContain('LIBRARY');

    await world.reply('/rules remove cdn.test');
    const task = world.model.script(
      'See http://site.test/',
      open('http://site.test/'),
      open('http://site.test/next'),
      'Seen.',
    );
    world.telegram.say(task.words);
    await world.telegram.sees('Seen.');
    expect(told(task)).toContain('The next page');
    expect(site.seen).toContain('cdn.test/logo');
    expect(site.seen.join() + world.log).not.toContain('out.test');
  });

  test('a file loads only what is in scope', async () => {
    const { world, result } = await online({});
    world.write('../outside.js', 'document.write("OUTSIDE")');
    world.write('near.js', 'document.write("NEAR")');
    symlinkSync(world.path('../outside.js'), world.path('link.js'));
    world.write(
      'a.html',
      '<body><script src="near.js"></script><script src="link.js"></script><iframe src="../outside.js">',
    );
    const outline = await result(open('./a.html'));
    expect(outline).toContain('NEAR');
    expect(outline).toContain('out of scope');
    expect(outline).not.toContain('OUTSIDE');
  });

  test('dialogs, downloads and new tabs do not hang it, and it closes when idle', async () => {
    const { world, result } = await online(
      {
        '/': html(`<script>alert('Hello')</script><a href="/file">File</a> <a href="/two" target="_blank">Two</a>
          <button onclick="document.title = confirm('Sure?') ? 'Yes' : 'No'">Ask</button>`),
        '/two': html('<h1>Second</h1>'),
        '/file': [200, { 'content-disposition': 'attachment; filename=a.zip' }, 'zip'],
      },
      FULL_AUTO,
    );
    const outline = await result(open('http://site.test/'));
    const click = (name, more) => result(browser('click', { ref: refIn(outline, name), ...more }));
    expect(outline).toContain('closed: "Hello"');
    expect(await click('Ask')).toMatch(/^"No"/);
    expect(await click('Ask', { accept: true })).toMatch(/^"Yes"/);
    expect(await click('File')).toContain('Not downloaded');
    expect(await click('Two')).toContain('Second');
    expect(await result(browser('back'))).toContain('"Ask"');
    world.configure({ browser: { idleMinutes: 0.001 } });
    await result(browser('scroll'));
    if (existsSync('/proc')) await eventually('the browser to end', () => processesOf(world).length === 0);
  });

  test("the owner's browser asks for each site, brings its logins, and keeps its own tabs and port", async () => {
    const { world, site, result } = await online({
      '/login': [200, { 'set-cookie': 'who=owner', 'content-type': 'text/html' }, '<img src="/in">'],
      '/me': (response) => response.end(`Cookie: ${response.req.headers.cookie}`),
      '/away': redirect('http://other.test/me'),
    });
    const profile = scratchFolder();
    const flags = ['--headless', '--disable-background-networking', '--disable-component-update', '--no-first-run'];
    flags.push('--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--password-store=basic');
    if (process.getuid() === 0) flags.push('--no-sandbox');
    const own = spawn(
      CHROMIUM,
      [...flags, '--remote-debugging-port=0', `--user-data-dir=${profile}`, `${site.url}/login`],
      {
        stdio: 'ignore',
        detached: true,
      },
    );
    onTestFinished(() => process.kill(-own.pid, 'SIGKILL') && once(own, 'exit'));
    await eventually('the login', () => site.seen.some((each) => each.endsWith('/in')));
    const cdp = `http://127.0.0.1:${readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n')[0]}`;
    world.configure({ browser: { cdp } });

    const task = world.ask(open(`${site.url}/me`, { own: true }));
    await approve(world, task, 'logged in as you');
    expect(told(task)).toContain('who=owner');
    const away = world.ask(open('http://site.test/away', { own: true }));
    await approve(world, away, 'site.test/away');
    expect(told(away)).not.toContain('Cookie');
    const look = world.ask(browser('read'));
    await approve(world, look, 'other.test/me');
    expect(told(look)).toContain('Cookie');
    expect(await result(open(`${cdp}/json`))).toMatch(/refused/i);

    await result(browser('close'));
    const tabs = async () => (await (await fetch(`${cdp}/json`)).json()).filter(({ type }) => type === 'page');
    await eventually('our tab to close', async () => (await tabs()).length === 1);
    expect((await tabs())[0].url).toBe(`${site.url}/login`);
  });
});
