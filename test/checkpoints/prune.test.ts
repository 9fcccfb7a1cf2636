import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { KEPT_MS, pruneCheckpoints } from '../../src/checkpoints/prune.ts';
import { noteTime } from '../../src/store/clock.ts';
import { versionOf } from '../../src/tools/files/disk.ts';
import { eventually, sleep } from '../support/util.ts';
import { Rig } from './support.ts';

const HOUR = 3_600_000;
const age = (rig, turnId, ms) => rig.db.run('UPDATE checkpoints SET at = at - ? WHERE turn_id = ?', ms, turnId);
const tasksOf = (rig) => rig.checkpoints.log.ofSession(1).map(({ turnId }) => turnId);
const holds = (rig, text) => rig.checkpoints.contents.has(versionOf(Buffer.from(text)));
const prune = (rig, now = Date.now()) => pruneCheckpoints(rig.checkpoints, now);

test('a task goes after 14 days, with the contents that nothing else needs', async () => {
  const rig = Rig.start({ a: 'first', b: 'untouched' });
  await rig.command(1, 'printf second > a');
  await rig.command(2, 'printf third > a');
  age(rig, 1, KEPT_MS + HOUR);
  age(rig, 2, KEPT_MS - HOUR);
  await prune(rig);
  expect([tasksOf(rig), holds(rig, 'first'), holds(rig, 'untouched')]).toEqual([[2], false, true]);
  await rig.undo(2);
  expect(rig.read('a')).toBe('second');
});

test('a project that is no longer used leaves nothing, and is recorded afresh when it is used again', async () => {
  const rig = Rig.start({ a: 'kept' });
  await rig.command(1, 'touch b');
  rig.stop();
  await prune(rig.start(), Date.now() + KEPT_MS + HOUR);
  expect([holds(rig, 'kept'), rig.db.all('SELECT * FROM snapshot_files')]).toEqual([false, []]);
  await rig.command(2, 'rm a');
  await rig.undo(2);
  expect(rig.read('a')).toBe('kept');
});

test('passes that run during a call keep all that its task needs', async () => {
  const rig = Rig.start({ a: 'earlier call', b: 'in the snapshot', '../c': 'named by the call' });
  await rig.command(1, 'rm a');
  const work = async () => {
    rig.sh('rm b ../c');
    await Promise.all([1, 2].map(() => prune(rig, Date.now() + 2 * KEPT_MS)));
  };
  await rig.command(1, work, { paths: [rig.path('../c')] });
  expect(await rig.undo(1)).toEqual({ written: ['../c', 'a', 'b'] });
});

/** The third task takes the store past its limit. The first is days old. */
async function overfill(prepare = () => {}) {
  const rig = Rig.start({}, { maxBytes: 300_000 });
  prepare(rig);
  for (const turnId of [1, 2, 3]) {
    rig.write('a', randomBytes(110_000));
    await rig.tool(turnId, 'a', 'small');
    if (turnId === 1) age(rig, 1, 72 * HOUR);
  }
  return rig;
}

test('past the size limit the oldest task goes at once, without waiting for the daily pass', async () => {
  const rig = await overfill();
  await eventually('the store to shrink', () => rig.checkpoints.contents.bytes() < 300_000);
  expect(tasksOf(rig)).toEqual([3, 2]);
  expect(await rig.undo(2)).toEqual({ written: ['a'] });
});

test('but not while the clock is in doubt, when every task may look old', async () => {
  const rig = await overfill(({ db }) => noteTime(db, Date.now(), true));
  await sleep(100);
  expect(tasksOf(rig)).toEqual([3, 2, 1]);
});
