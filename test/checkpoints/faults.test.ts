// Kills, full disks and damage, at chosen steps.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { sleep } from '../support/util.ts';
import { asOrdinaryUser, Rig } from './support.ts';

/** `before(name, args)` runs before each call that changes the disk, and may throw. */
const disk = vi.hoisted(() => ({ before: undefined, isFull: false }));
vi.mock('node:fs', async (original) => {
  const real = await original();
  const watched = 'writeFileSync renameSync mkdirSync rmdirSync unlinkSync symlinkSync fchmodSync fsyncSync'.split(' ');
  const watch =
    (name) =>
    (...args) => {
      disk.before?.(name, args);
      return real[name](...args);
    };
  return {
    ...real,
    ...Object.fromEntries(watched.map((name) => [name, watch(name)])),
    statfsSync: (path) => ({ ...real.statfsSync(path), ...(disk.isFull && { bavail: 1 }) }),
  };
});
beforeEach(() => void Object.assign(disk, { before: undefined, isFull: false }));

/** Kills the rig before its nth step on the disk. Resolves to false if the request needed fewer. */
async function killAt(rig, step, direction) {
  const { undoer } = rig.checkpoints;
  let count = 0;
  disk.before = () => {
    if (++count < step) return;
    rig.stop();
    throw new Error('killed');
  };
  rig.request(1, direction);
  await undoer.idle();
  disk.before = undefined;
  return count >= step;
}

describe('a kill', () => {
  test('at any step of an undo or a redo is made good at the next start, and reported once', async () => {
    const rig = Rig.start({ edited: 'old', 'private/a': 'a', swapped: 'file', 'linked/b': 'b' });
    rig.sh('chmod 750 private');
    const trees = { undo: rig.tree() };
    await rig.command(
      1,
      'echo new > edited; rm -r private swapped linked; mkdir swapped; echo c > swapped/c; ln -s swapped linked',
    );
    trees.redo = rig.tree();
    let kills = 0;
    for (let step = 1, last = -1; kills > last; step++) {
      last = kills;
      for (const direction of ['undo', 'redo']) {
        rig.reports.length = 0;
        if (await killAt(rig, step, direction)) {
          kills++;
          expect(Object.keys(await rig.start().result()), `${direction} ${step}`).toEqual(['written', 'removed']);
        }
        expect([rig.tree(), rig.reports.length], `${direction} ${step}`).toEqual([trees[direction], 1]);
      }
    }
    expect(kills).toBeGreaterThan(30);
  });

  test('in an undo leaves no temporary file, even if a person then edits the file that was being written', async () => {
    const rig = Rig.start({ a: 'old' });
    await rig.tool(1, 'a', 'new');
    await killAt(rig, 2, 'undo');
    expect(Object.keys(rig.tree())).toHaveLength(2);
    rig.write('a', 'mine');
    expect(await rig.start().result()).toEqual({ changedSince: ['a'] });
    expect([Object.keys(rig.tree()), rig.read('a')]).toEqual([['a'], 'mine']);
  });

  test("in an undo does not make its writes the work of another task's command", async () => {
    const rig = Rig.start({ a: 'old', b: 'old' });
    await rig.command(1, 'echo new | tee a b');
    await rig.command(2, () => killAt(rig, 5, 'undo'));
    expect([rig.read('a'), rig.read('b')]).toEqual(['old', 'new\n']);
    await rig.start().result();
    expect([rig.read('b'), rig.checkpoints.log.changesOf(2)]).toEqual(['old', []]);
  });

  test('in a command keeps what a person edits or moves while the gateway is down out of the task', async () => {
    const rig = Rig.start({ 'src/a': 'old', 'docs/deep/thesis': 'mine', notes: 'old' });
    await sleep(50);
    await rig.command(1, async () => {
      rig.write('src/a', 'new');
      await sleep(30);
      // As if its last sign of life had run out.
      rig.db.run('UPDATE recordings SET alive_until = ?', Date.now());
      rig.stop();
    });
    await sleep(30);
    rig.sh('mv docs papers; echo mine > notes');
    expect(await rig.start().undo(1)).toEqual({ written: ['src/a'], unsure: expect.arrayContaining(['notes']) });
    expect(['src/a', 'papers/deep/thesis', 'notes'].map((name) => rig.read(name))).toEqual(['old', 'mine', 'mine\n']);
  });
});

describe('an undo', () => {
  test('keeps what a person saves while it is under way', async () => {
    const rig = Rig.start({ edited: 'old', deleted: 'old' });
    await rig.command(1, 'echo new | tee edited made made-too; rm deleted');
    disk.before = () => {
      disk.before = undefined;
      for (const name of ['edited', 'deleted', 'made']) rig.write(name, 'mine');
    };
    expect(await rig.undo(1)).toEqual({ removed: ['made-too'], changedSince: ['deleted', 'edited', 'made'] });
    expect(['edited', 'deleted', 'made'].map((name) => rig.read(name))).toEqual(['mine', 'mine', 'mine']);
  });

  test('on a full disk leaves each file whole, and can be tried again', async () => {
    const rig = Rig.start({ a: 'old' });
    const earlier = rig.tree();
    await rig.command(1, 'echo new | tee a b');
    disk.before = (name) => {
      if (name === 'writeFileSync') throw Object.assign(new Error('full'), { code: 'ENOSPC' });
    };
    expect(await rig.undo(1)).toEqual({ removed: ['b'], failed: ['a'] });
    expect([Object.keys(rig.tree()), rig.read('a')]).toEqual([['a'], 'new\n']);
    disk.before = undefined;
    await rig.undo(1);
    expect(rig.tree()).toEqual(earlier);
  });

  test('opens a folder that the task made read-only, and reports one that a person did', async () => {
    await asOrdinaryUser();
    const rig = Rig.start({ 'locked/a': 'old', 'mine/b': 'old' });
    const earlier = rig.tree();
    await rig.command(1, () => {
      for (const name of ['locked/a', 'mine/b', 'made/c']) rig.write(name, 'new');
      for (const name of ['locked', 'made']) fs.chmodSync(rig.path(name), 0o555);
    });
    const { mode } = fs.statSync(rig.path('mine'));
    fs.chmodSync(rig.path('mine'), 0o555);
    expect(await rig.undo(1)).toEqual({ written: ['locked/a'], removed: ['made/c'], failed: ['mine/b'] });
    fs.chmodSync(rig.path('mine'), mode);
    await rig.undo(1);
    expect(rig.tree()).toEqual(earlier);
  });

  test('leaves a file or link that a person has put in the place of a folder', async () => {
    const rig = Rig.start({ 'one/a': 'old', 'two/a': 'old', '../elsewhere/b': 'b' });
    await rig.command(1, 'rm one/a two/a');
    rig.sh('rmdir one two; echo mine > one; ln -s ../elsewhere two');
    expect(await rig.undo(1)).toEqual({ changedSince: ['one/a', 'two/a'] });
    expect([rig.read('one'), rig.read('../elsewhere/a')]).toEqual(['mine\n', undefined]);
  });
});

describe('the store of contents', () => {
  const fileOf = (rig) => join(rig.home, 'checkpoints.db');

  test('on a nearly full disk: what it cannot hold is read-only or reported, and is held once there is room', async () => {
    const rig = Rig.start({ a: 'old', b: 'kept' });
    disk.isFull = true;
    expect(await rig.readOnly()).toEqual(['a', 'b']);
    await rig.tool(2, 'a', 'new');
    expect(rig.summary(2)).toMatch(/disk is full.*cannot be undone: `a`/);
    expect([await rig.undo(2), rig.read('a')]).toEqual([{ notHeld: ['a'] }, 'new']);

    disk.isFull = false;
    await rig.command(3, 'rm b');
    expect([await rig.undo(3), rig.read('b')]).toEqual([{ written: ['b'] }, 'kept']);
  });

  test('that cannot be opened stops an unasked command, and an approved one says that it cannot be undone', async () => {
    const rig = Rig.start({ a: 'old' });
    fs.mkdirSync(fileOf(rig));
    expect(await rig.command(1, 'rm a', { sandboxed: true })).toMatchObject({ failed: true });
    expect(rig.read('a')).toBe('old');
    await rig.command(2, 'rm a');
    expect([rig.read('a'), rig.summary(2)]).toEqual([undefined, expect.stringContaining('No checkpoint could be')]);
  });

  test.each([
    ['all its pages', 0],
    ['its tables', 8192],
  ])('is set aside if %s are damaged, and the next task can be undone', async (_, start) => {
    const rig = Rig.start({ a: 'old', b: 'kept' });
    await rig.command(1, 'echo new > a');
    rig.stop();
    fs.writeFileSync(fileOf(rig), fs.readFileSync(fileOf(rig)).fill(0xff, start));
    await rig.start().command(2, 'rm b', { sandboxed: true });
    expect([await rig.undo(2), await rig.undo(1)]).toEqual([{ written: ['b'] }, { notHeld: ['a'] }]);
    expect([rig.read('a'), rig.read('b'), fs.existsSync(`${fileOf(rig)}.damaged`)]).toEqual(['new\n', 'kept', true]);
  });

  test('never gives back content that has been damaged', async () => {
    const rig = Rig.start({ a: 'the old words' });
    await rig.tool(1, 'a', 'new');
    rig.stop();
    fs.writeFileSync(fileOf(rig), fs.readFileSync(fileOf(rig), 'latin1').replace('old words', 'bad bytes'), 'latin1');
    expect([await rig.start().undo(1), rig.read('a')]).toEqual([{ notHeld: ['a'] }, 'new']);
  });

  test('is not needed to take back a move', async () => {
    const rig = Rig.start({ a: 'first', z: 'second' });
    const earlier = rig.tree();
    await rig.command(1, 'mv a b');
    await rig.command(1, 'mv z y');
    rig.stop();
    fs.rmSync(fileOf(rig));
    await rig.start().undo(1);
    expect(rig.tree()).toEqual(earlier);
  });
});
