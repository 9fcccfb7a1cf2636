// Someone changes the gateway's own files while it runs: its build, or its database.
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { call } from '../fakes/anthropic.ts';
import { Desk } from '../support/console.ts';
import { BIN, buildFolder, World } from '../support/gateway.ts';
import { integrityOf, sendsDue } from '../support/stored.ts';
import { eventually } from '../support/util.ts';
import { bash, FULL_AUTO } from './kit.ts';

const ROOT = resolve(BIN, '../../..');

async function status(world) {
  const run = world.spawn(['status']);
  return [await run.exited, run.output];
}

describe('the build', () => {
  const flowchart = call('draw_flowchart', { dot: 'digraph { a -> b }' });
  const entry = call('plugin__journal__add_entry', { text: 'Hello' });

  /** Removes the package and writes it anew, as npm does. Under another `name` it is another build. */
  function install(world, name = basename(buildFolder())) {
    const folder = join(world.root, 'lib/nodgate');
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(join(folder, 'dist/cli'), { recursive: true });
    for (const each of ['node_modules', 'config', 'package.json']) symlinkSync(join(ROOT, each), join(folder, each));
    cpSync(buildFolder(), join(folder, 'dist', name), { recursive: true });
    world.bin = join(folder, 'dist/cli/main.js');
    writeFileSync(world.bin, readFileSync(BIN, 'utf8').replaceAll(basename(buildFolder()), name));
  }

  async function start() {
    const world = await World.create({ ...FULL_AUTO, plugins: { journal: join(ROOT, 'config/plugins/journal.mjs') } });
    install(world);
    await world.start();
    await world.turn(entry);
    return world;
  }

  test('another one is never loaded, the owner is told once, and both kinds of status say to restart', async () => {
    const world = await start();
    const { url } = await Desk.at(world);
    install(world, 'build-next');
    await world.telegram.sees('Restart it');

    const { results } = await world.turn(flowchart, entry, bash('echo still here'));
    const texts = ['Restart it', 'Restart it', 'still here'].map((words) => expect.stringContaining(words));
    expect(results.slice(-3).map(({ text }) => text)).toEqual(texts);
    expect(await (await fetch(url)).text()).toContain('Restart it');
    expect(world.count('Restart it')).toBe(1);
    expect((await world.reply('/status')).text).toMatch(/🔴.*Restart it/);
    expect(await status(world)).toEqual([1, expect.stringMatching(/🔴 program.*Restart it/)]);

    await world.restart('SIGTERM');
    expect((await world.turn(flowchart)).results.at(-1).text).toContain('flowchart.png');
    expect((await status(world))[0]).toBe(0);
  });

  test('a console that is open is not given the page of another one', async () => {
    const world = await start();
    const desk = await Desk.at(world);
    await desk.get('overview');
    install(world, 'build-next');
    expect(await (await fetch(desk.url)).text()).toContain('Restart it');
    await desk.get('overview');
  });

  test('the same one alarms nobody, even if it was missing for a while', async () => {
    const world = await start();
    rmSync(resolve(world.bin, '../..'), { recursive: true });
    expect((await world.turn(flowchart)).results.at(-1).failed).toBe(true);
    install(world);
    const { results } = await world.turn(flowchart, entry);
    expect(results.slice(-2).map(({ failed }) => failed)).toEqual([false, false]);
    expect([(await status(world))[0], world.count('Restart')]).toEqual([0, 0]);
  });
});

describe('the database', () => {
  const remove = (world, ...ends) => {
    for (const end of ends) rmSync(join(world.home, `nodgate.db${end}`));
  };
  const rescued = (world) =>
    join(
      world.home,
      readdirSync(world.home).find((name) => name.startsWith('rescued-')),
    );

  /** A gateway with a card that waits. `finish` shows that the card has survived. */
  async function start() {
    const world = await World.start();
    const task = world.ask(bash('echo once >> ran'));
    const card = await world.card();
    const finish = async () => {
      world.telegram.press(card, 'Approve');
      await world.telegram.sees(task.answer);
      expect([world.read('ran'), integrityOf(world)]).toEqual(['once\n', 'ok']);
    };
    return { world, finish };
  }

  test.each([
    ['the file', ['']],
    ['the file and its log', ['', '-wal', '-shm']],
    ['its log', ['-wal', '-shm']],
  ])('%s is deleted: the owner is told, status fails, and not even kill -9 loses anything', async (_, ends) => {
    const { world, finish } = await start();
    remove(world, ...ends);
    await world.reply('/mode auto-edit');
    await world.telegram.sees('has written it again');
    expect(await status(world)).toEqual([1, expect.stringMatching(/🔴 storage.*was deleted/)]);
    expect(world.count('was deleted')).toBe(1);
    await world.restart();
    await finish();
    expect((await world.reply('/status')).text).toContain('auto-edit');
    expect((await status(world))[0]).toBe(0);
  });

  test('another takes its place: that one is left as it is, and ours goes on beside it', async () => {
    const { world, finish } = await start();
    const [path, other] = [join(world.home, 'nodgate.db'), join(world.root, 'other.db')];
    new Database(other).close();
    const bytes = readFileSync(other);
    renameSync(other, path);
    expect((await world.telegram.sees('deleted or replaced')).text).toContain(basename(rescued(world)));
    expect((await status(world))[0]).toBe(1);
    await eventually('the sends to be recorded', () => sendsDue({ home: rescued(world) }, 'telegram') === 0);
    await world.kill('SIGTERM');
    expect([readFileSync(path).equals(bytes), existsSync(`${path}-wal`)]).toEqual([true, false]);
    copyFileSync(join(rescued(world), 'nodgate.db'), path);
    await world.start();
    await finish();
  });

  test('the whole home is deleted: a copy is kept where no second gateway would open it', async () => {
    const { world } = await start();
    rmSync(world.home, { recursive: true });
    await world.telegram.sees('goes on with a full copy');
    expect([existsSync(join(world.home, 'nodgate.db')), integrityOf({ home: rescued(world) })]).toEqual([false, 'ok']);
  });

  test('the home is moved: the owner is told, and all is there in its new place', async () => {
    const { world, finish } = await start();
    const home = join(world.root, 'elsewhere');
    renameSync(world.home, home);
    await world.telegram.sees('was moved out of');
    world.home = home;
    world.env.NODGATE_HOME = home;
    expect(await status(world)).toEqual([1, expect.stringMatching(/🔴 storage.*was moved/)]);
    await world.restart('SIGTERM');
    await finish();
  });

  test('no copy can be saved: the owner is warned not to stop, and it is tried again', async () => {
    const { world, finish } = await start();
    const obstacle = join(world.home, 'nodgate.db.new');
    mkdirSync(obstacle);
    remove(world, '', '-wal', '-shm');
    await world.telegram.sees('Do not stop Nodgate');
    rmSync(obstacle, { recursive: true });
    world.telegram.say('/status');
    await eventually('the copy', () => world.count('has written it again'));
    await world.restart();
    await finish();
  });
});
