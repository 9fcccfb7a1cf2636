// The journeys of journeys.test.ts that need a real process or a system program.
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../fakes/anthropic.ts';
import { labelsOf } from '../../journeys/kit.ts';
import { World } from '../../support/gateway.ts';
import { eventually } from '../../support/util.ts';
import { act, PLIANT, source, textsOf, withPlugins } from './journey-support.ts';

const EXAMPLE = resolve('config/plugins/journal.mjs');
const entry = (text) => call('plugin__journal__add_entry', { text });

test('the example is added live, found, checked and shown whole, and its card outlives kill -9', async () => {
  const world = await World.start({ defaults: { mode: 'auto-edit' } });
  world.configure({ plugins: { journal: EXAMPLE } });
  await world.telegram.sees('Plugin added: journal');
  expect((await world.reply('/rules test plugin__journal__add_entry')).text).toMatch(/would ask: it is not built in/);
  const task = world.ask(call('find_tools', { query: '日记' }), entry(7), entry('Shipped *it*'));
  const card = await world.card('add_entry');
  for (const part of ['Plugin journal: add_entry', 'JOURNAL.md', '"text": "Shipped *it*"'])
    expect(card.text).toContain(part);
  await world.restart();
  world.telegram.press(card, labelsOf(card)[0]);
  await world.telegram.sees(task.answer);
  expect(textsOf(task).join('\n')).toMatch(/"name":"plugin__journal__add_entry".*Invalid input.*Added to JOURNAL/s);
  expect(world.read('JOURNAL.md')).toMatch(/^- [\d-]+ Shipped \*it\*\n$/);

  await world.reply('/mode full-auto');
  world.configure({ plugins: { journal: undefined } });
  await world.telegram.sees('Plugin removed');
  expect(textsOf(await world.turn(entry('More')))[0]).toContain('There is no tool');
});

test('a card whose plugin no longer loads says so when it is approved', async () => {
  const world = await withPlugins(World, { p: PLIANT }, {});
  world.ask(act());
  const card = await world.card('act');
  world.write(join(world.root, 'p/index.mjs'), 'throw new Error("broken")');
  await world.restart();
  world.telegram.press(card, labelsOf(card)[0]);
  await eventually('the card to say why', () => card.text.includes('the tool is not available'));
});

test('a stop ends the wait for a plugin that spins while loading or running, and so does its timeout', async () => {
  const spin = (name) => `fs.writeFileSync(process.env.HOME + '/${name}', 'x'); for (;;);`;
  const world = await withPlugins(World, {
    load: source({}, spin('loading')),
    run: source({ go: `run() { ${spin('running')} }` }),
  });
  for (const [plugin, sign] of Object.entries({ load: '../loading', run: '../running' })) {
    world.ask(call(`plugin__${plugin}__go`));
    await eventually(sign, () => world.read(sign));
    await world.reply('/stop');
    await world.turn();
  }
  world.configure({ plugins: { run: { path: '~/run', timeoutSeconds: 1 } } });
  await eventually('the edit', () => world.log.includes('config was reloaded'));
  expect(textsOf(await world.turn(call('plugin__run__go'))).at(-1)).toContain('timed out');
  expect(await world.kill('SIGTERM')).toBe(0);
});
