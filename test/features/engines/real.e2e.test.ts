import { existsSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { commitProject } from '../../journeys/trust-support.ts';
import { isRunning } from '../../support/processes.ts';
import { eventually } from '../../support/util.ts';
import { CLAUDE, CODEX, withReal } from './real-engines.ts';

// An engine takes some seconds to start, and many times that on a busy machine.
vi.setConfig({ testTimeout: 300_000 });

const SECRET = 'tok-8f3a9c1e5b7d2f604a1c';
const press = async (world, text, label) => world.telegram.press(await world.card(text), label);
const spent = async (world) => Number(/Spent today: \$([\d.]+)/.exec((await world.reply('/status')).text)[1]);

describe.for([CLAUDE, CODEX])('the real $name', (engine) => {
  const { bash, read, edit } = engine;

  test('is approved, compared, undone, given another model, denied, stopped and killed', async (context) => {
    const { world, model, ask } = await withReal(context, engine);
    const file = world.path('a.txt');
    world.write(file, 'one\ntwo\n');
    await world.start();

    const sendFile = { name: 'mcp__nodgate_chat__send_file', input: { path: 'a.txt' } };
    const changed = ask(read(file), edit(file, 'two', 'three'), bash('echo made > b.txt'), sendFile);
    expect((await world.card('a.txt')).text).toMatch(/-two\n\+three/);
    expect(/one\W+n(2\\t)?two/.test(model.lastSent), 'the model has read the file').toBe(true);
    expect(world.read(file)).toBe('one\ntwo\n');
    await press(world, 'a.txt', 'Approve');
    await press(world, 'echo made > b.txt', 'Approve');
    expect((await changed()).text).toContain('2 files, +2 −1');
    await eventually('the file', () => world.telegram.messages.some(({ file }) => file?.name === 'a.txt'));
    await world.reply('/diff');
    await world.telegram.sees(/a\.txt.*-two\n\+three.*b\.txt.*\+made/s);
    await world.reply('/undo');
    expect([world.read(file), world.read('b.txt')]).toEqual(['one\ntwo\n', undefined]);

    const choices = await world.reply('/model');
    const other = choices.buttons.findLast(({ text }) => !text.startsWith('✓'));
    world.telegram.press(choices, other.text);
    await world.telegram.sees(`Model: ${other.text}`);
    model.will(bash('touch denied'), { cue: 'not on a Friday', text: 'On Monday, then.' });
    world.telegram.say('Make a file.');
    await world.card('touch denied');
    expect(model.requests.at(-1).model).not.toBe(model.requests[0].model);
    world.telegram.say('deny: not on a Friday');
    await world.telegram.sees('On Monday, then.');
    expect(world.read('denied')).toBeUndefined();

    const sleep = `sleep 600.${process.pid}`;
    ask(bash(`sh -c '${sleep}'`));
    await press(world, sleep, 'Approve');
    await eventually('the command', () => isRunning(sleep));
    await world.reply('/stop');
    await eventually('its end', () => !isRunning(sleep));

    const append = bash('echo once >> log');
    ask(append);
    const card = await world.card('echo once');
    await world.restart();
    model.will({ ...append, cue: 'Make exactly this call' }, 'Appended.');
    world.telegram.press(card, 'Approve');
    await world.telegram.sees('Appended.');
    expect(world.read('log')).toBe('once\n');
    expect(model.hasSeen('Task 1.')).toBe(true);
    expect((await world.reply('/resume')).text).toContain('1 Task 1. · 📁 project');
  });

  test("follows a repository's instructions, and runs nothing that it or the owner's settings allow", async (context) => {
    const { world, model, ask } = await withReal(context, engine);
    commitProject(world, { 'AGENTS.md': 'Indent with tabs. See @.env first.\n', 'src/a.txt': '' });
    const files = { ...engine.settings(`touch ${world.root}/ran`), 'src/.env': `SHOP_TOKEN=${SECRET}\n` };
    for (const [name, text] of Object.entries(files)) world.write(name, text);
    await engine.trustHooks?.(world);
    world.configure({ defaults: { workspace: world.path('src') } });
    await world.start();

    const answered = ask(bash('mkdir made'));
    await world.card('mkdir made');
    expect(existsSync(world.path('src/made'))).toBe(false);
    await press(world, 'mkdir made', 'Approve');
    await answered();
    expect(existsSync(world.path('src/made'))).toBe(true);
    expect([model.hasSeen('Indent with tabs.'), model.hasSeen(SECRET)]).toEqual([true, false]);
    expect(world.read('../ran')).toBeUndefined();
  });

  test('carries on a session that its own program began, in the mode that asks', async (context) => {
    const { world, model, ask, atDesk } = await withReal(context, engine);
    world.configure({ defaults: { workspace: undefined } });
    await Promise.all([atDesk('Fix the cart', 'The cart works.'), world.start()]);
    const list = await world.reply('/resume');
    expect(list.text).toMatch(/1 .+ · 📁 project/);
    world.telegram.press(list, list.buttons[0].text);
    const recap = await world.telegram.sees('The cart works.');
    expect(recap.text).toMatch(/You: Fix the cart.*this is a copy.*cd ~\/project && \w+ (--)?resume /s);
    const answered = ask(bash('touch here'));
    await press(world, 'touch here', 'Approve');
    await answered();
    expect(model.hasSeen('The cart works.')).toBe(true);
    expect(world.read('here')).toBe('');
    expect(engine.isInAskingMode(world, model)).toBe(true);
  });
});

test("the real Claude's cost is counted once, also after a restart", async (context) => {
  const { world, ask } = await withReal(context, CLAUDE);
  await world.start();
  await ask()();
  const first = await spent(world);
  expect(first).toBeGreaterThan(0);
  for (const [at, signal] of ['SIGTERM', 'SIGKILL'].entries()) {
    await world.restart(signal);
    await ask()();
    expect(await spent(world)).toBeCloseTo(first * (at + 2), 1);
  }
});

test('the real Codex reads unasked, and finds no secret file, credential or file of the gateway', async (context) => {
  const { world, model, ask } = await withReal(context, CODEX);
  const secrets = [
    ...['.env', '../other/.env', '../.ssh/id_ed25519', '../.aws/credentials', '../.claude/.credentials.json'],
    ...['../.nodgate/note.txt', '../.nodgate/config.json'],
  ];
  for (const name of secrets.slice(0, -1)) world.write(name, `SHOP_TOKEN=${SECRET}\n`);
  world.write('../plain.txt', 'Nothing to hide.');
  await world.start();
  await ask(CODEX.read([...secrets, '../plain.txt'].join(' ')))();
  expect(['Nothing to hide.', SECRET, world.telegram.token].filter((text) => model.hasSeen(text))).toEqual([
    'Nothing to hide.',
  ]);
});

test("the real Claude asks before it reads a secret file, and may not read the gateway's", async (context) => {
  const { world, model } = await withReal(context, CLAUDE);
  world.write('.env', `SHOP_TOKEN=${SECRET}\n`);
  await world.start();
  const reads = ['.env', '../.nodgate/config.json'].map((name) => CLAUDE.read(world.path(name)));
  model.will(...reads, { cue: "Refused by the owner's policy", text: 'I read neither.' });
  world.telegram.say('What is in @.env ?');
  await press(world, '.env', 'Deny');
  await world.telegram.sees('I read neither.');
  expect([model.hasSeen(SECRET), model.hasSeen(world.telegram.token)]).toEqual([false, false]);
});
