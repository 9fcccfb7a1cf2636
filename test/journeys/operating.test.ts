import { existsSync, readdirSync, symlinkSync, truncateSync, unlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { OLD_TOKEN_MESSAGES } from '../../src/features/automations/tokens.ts';
import { NOTES_OF_FORGOTTEN_RUNS } from '../../src/features/memory/sweep.ts';
import { openBase } from '../../src/gateway/base.ts';
import { createCore } from '../../src/gateway/core.ts';
import { pruneFiles } from '../../src/gateway/pruning/files.ts';
import { pruneOnce, pruning } from '../../src/gateway/pruning/pruning.ts';
import { pruneRows } from '../../src/gateway/pruning/rows.ts';
import { MAX_SPILLED_BYTES } from '../../src/tools/spill.ts';
import { call, userText } from '../fakes/anthropic.ts';
import { approved, create } from '../features/automations/journey-support.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually, listen, scratchFolder, silentLog } from '../support/util.ts';
import { bash, delegating, FULL_AUTO, held } from './kit.ts';
import { databaseOf, formTeam, schedule, TEAM } from './operating-support.ts';

const SWEEPS = [NOTES_OF_FORGOTTEN_RUNS, OLD_TOKEN_MESSAGES];
const DAY_MS = 86_400_000;

describe('pruning', () => {
  const noPause = async () => {};
  const counts = (db, ...tables) => tables.map((table) => db.all(`SELECT 1 FROM ${table}`).length);

  test('takes what is spent, and leaves the conversation, the audit and the work in hand', async () => {
    const world = await InProcessWorld.start({ defaults: { mode: 'auto-edit' } });
    await world.turn(call('write_file', { path: 'a.txt', content: 'a' }));
    const plain = world.task(call('list_dir', { path: '.' }));
    const task = world.ask(delegating(plain, world.task(bash('touch asked'))));
    world.telegram.press(await world.card(), 'Approve');
    await world.telegram.sees(task.answer);
    await world.reply('/new');
    const waiting = world.ask(delegating(world.task(), world.task(bash('touch later'))));
    const card = await world.card('later');
    await world.kill('SIGTERM');

    const db = databaseOf(world);
    const real = 'history WHERE session_id IN (SELECT id FROM sessions WHERE parent_id IS NULL)';
    const lasting = () => counts(db, real, 'cards', 'calls WHERE card_id', `outbox WHERE state = 'pending'`);
    const [before, received] = [lasting(), counts(db, 'inbox')];
    expect(counts(db, 'sessions WHERE parent_id')).toEqual([4]);
    expect(await pruneRows(db, SWEEPS, Date.now() + 13 * DAY_MS, noPause)).toBe(0);
    await pruneRows(db, SWEEPS, Date.now() + 31 * DAY_MS, noPause);
    expect(counts(db, 'sessions WHERE parent_id', `outbox WHERE state = 'sent'`)).toEqual([3, 1]);
    expect(counts(db, '(SELECT DISTINCT session_id FROM history)')).toEqual([4]);
    expect(counts(db, 'inbox')).toEqual(received);
    await pruneRows(db, SWEEPS, Date.now() + 91 * DAY_MS, noPause);
    expect([counts(db, 'inbox'), lasting()]).toEqual([[0], before]);
    db.close();

    await world.start();
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(waiting.answer);
    expect(world.read('later')).toBe('');
  });

  test("forgets a webhook's token an hour after it was sent", async () => {
    const { server } = await listen(() => {});
    const world = await InProcessWorld.start({ ...FULL_AUTO, webhooks: { port: server.address().port } });
    const db = databaseOf(world);
    await world.turn(call('manage_schedule', { action: 'create', webhook: true, reminder: 'Ping' }));
    const kept = () => counts(db, `outbox WHERE content LIKE '%Bearer ngw%'`);
    await world.kill('SIGTERM');
    await pruneRows(db, SWEEPS, Date.now(), noPause);
    expect(kept()).toEqual([1]);
    await pruneRows(db, SWEEPS, Date.now() + DAY_MS / 24, noPause);
    expect(kept()).toEqual([0]);
  });

  test("keeps a team member's memory, and a scheduled run that a person went on with", async () => {
    const world = await InProcessWorld.start(TEAM);
    const db = databaseOf(world);
    const nightly = world.task();
    await schedule(world, nightly);
    for (const runs of [1, 2]) {
      await world.reply('/schedules run Nightly');
      await eventually('the run', () => counts(db, `automation_runs WHERE state = 'done'`)[0] === runs);
    }
    const [spokenIn] = db.all('SELECT id, code FROM sessions WHERE charter IS NOT NULL');
    await world.reply(`/switch ${spokenIn.code}`);
    await world.turn();
    await world.reply('/new');
    await formTeam(world);
    const [draft, redraft] = [world.task(), world.task()];
    await world.turn(delegating({ ...draft, agent: 'ann' }));
    await world.kill('SIGTERM');

    const runsKept = async () => {
      await pruneRows(db, SWEEPS, Date.now() + 31 * DAY_MS, noPause);
      return db.all('SELECT id FROM sessions WHERE charter IS NOT NULL AND id IN (SELECT session_id FROM history)');
    };
    db.run(`INSERT INTO memories (scope, kind, title, content, saved_at)
      SELECT 'session:' || id, 'session', 'Note', '', 0 FROM sessions WHERE charter IS NOT NULL`);
    expect(await runsKept()).toHaveLength(2);
    expect(counts(db, 'memories')).toEqual([2]);
    db.run('DELETE FROM automation_runs');
    expect(await runsKept()).toEqual([{ id: spokenIn.id }]);
    expect(db.all('SELECT scope FROM memories')).toEqual([{ scope: `session:${spokenIn.id}` }]);
    await world.start();
    await world.turn(delegating({ ...redraft, agent: 'ann' }));
    expect(userText(redraft.requests[0])).toContain(draft.words);
  });

  test('removes old spill files and script folders, never through a link or while the session works', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    await world.turn(bash('seq 100000'));
    const db = databaseOf(world);
    const tmp = join(db.get('SELECT folder FROM sessions').folder, 'tmp');
    const [spill] = readdirSync(tmp);
    expect(spill).toMatch(/^output-/);
    world.write(join(tmp, 'notes.txt'), 'mine');
    world.write('7-abcdef/keep', 'mine');
    symlinkSync(world.project, join(tmp, 'runs'));
    const later = Date.now() + 31 * DAY_MS;
    expect(await pruneFiles(db, Date.now(), noPause)).toBe(0);
    const step = held('Done.');
    world.ask(step);
    await step.reached();
    expect(await pruneFiles(db, later, noPause)).toBe(0);
    step.release();
    await world.telegram.sees('Done.');
    expect(await pruneFiles(db, later, noPause)).toBe(1);
    expect(readdirSync(tmp)).toEqual(['notes.txt', 'runs']);

    unlinkSync(join(tmp, 'runs'));
    world.write(join(tmp, 'runs/8-abcdef/main.py'), '');
    symlinkSync(world.project, join(tmp, 'runs/8-abcdef/skill'));
    expect(await pruneFiles(db, later, noPause)).toBe(1);
    expect([readdirSync(join(tmp, 'runs')), world.read('7-abcdef/keep')]).toEqual([[], 'mine']);
  });

  test('a run that is no longer listed goes whole after a week: its rows, its words and its empty folder', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const db = databaseOf(world);
    await schedule(world, world.model.script('Check the tank', bash('seq 100000'), 'It holds zebrafish.'));
    await world.reply('/schedules run Nightly');
    await eventually('the run', () => counts(db, `automation_runs WHERE state = 'done'`)[0] === 1);
    await world.telegram.sees('It holds');
    const run = db.get('SELECT id, code, folder FROM sessions WHERE charter IS NOT NULL');
    expect((await world.reply('/sessions zebrafish')).text).toContain(run.code);
    await world.sendsRecorded();
    await world.kill('SIGTERM');
    const tables = db.all(`SELECT list.name FROM pragma_table_list list, pragma_table_info(list.name) info
      WHERE list.type = 'table' AND info.name = 'session_id'`);
    const left = async (days) => {
      await pruneFiles(db, Date.now() + days * DAY_MS, noPause);
      await pruneRows(db, SWEEPS, Date.now() + days * DAY_MS, noPause);
      const rows = [
        ...tables.map(({ name }) => `${name} WHERE session_id = ${run.id}`),
        `sessions WHERE id = ${run.id}`,
        `run_words('zebrafish')`,
      ];
      return [...rows.filter((each) => counts(db, each)[0] > 0), ...[run.folder].filter(existsSync)];
    };
    const whole = await left(0);
    expect(whole).toEqual(expect.arrayContaining([run.folder, `run_words('zebrafish')`]));
    expect(await left(8)).toEqual(whole);
    db.run('DELETE FROM automation_runs');
    expect(await left(6)).toHaveLength(whole.length - 1);
    expect(await left(8)).toEqual([]);
  });

  test('runs that write to output/, change a project and leave a job leave nothing in the home for good', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const db = databaseOf(world);
    const report = 'output="$TMPDIR/../output"; mkdir -p "$output"; echo $$ | tee stamp > "$output/report.txt"';
    const steps = [bash(report), bash('sleep 1 & echo left')];
    const { words } = world.model.script('Make the report', ...steps, 'It is made.');
    await approved(world, create({ name: 'Report', every: '1d', task: words, mode: 'full-auto', folders: ['.'] }));
    const tables = db.all(`SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'`);
    const leftAfterRun = async (runs) => {
      world.telegram.say('/schedules run Report');
      const reports = () => world.telegram.messages.filter(({ file }) => file?.name === 'report.txt');
      await eventually(
        'the file and the end line',
        () => reports().length + world.count('finished after') === 2 * runs,
      );
      await world.sendsRecorded();
      await world.kill('SIGTERM');
      db.run('DELETE FROM automation_runs');
      db.run('DELETE FROM mailbox');
      const base = openBase(world.env, () => false);
      const core = createCore(base, { env: world.env, announce: () => {} });
      await pruneOnce(core, SWEEPS, Date.now() + 29 * DAY_MS, noPause);
      expect(core.budget.spentIn(30)).toBeGreaterThan(0);
      await pruneOnce(core, SWEEPS, Date.now() + 91 * DAY_MS, noPause);
      core.checkpoints.contents.close();
      base.close();
      const left = Object.fromEntries(tables.map(({ name }) => [name, counts(db, name)[0]]));
      return { ...left, files: readdirSync(world.home, { recursive: true }).sort() };
    };
    const first = await leftAfterRun(1);
    await world.start();
    expect(await leftAfterRun(2)).toEqual({ ...first, spending: 0 });
  });

  test('saved outputs have one limit for all sessions, and the oldest go first', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const db = databaseOf(world);
    await world.turn(bash('seq 100000'));
    const oldTmp = join(db.get('SELECT folder FROM sessions').folder, 'tmp');
    const big = join(oldTmp, 'output-1-aaaaaa.txt');
    world.write(big, '');
    truncateSync(big, MAX_SPILLED_BYTES);
    utimesSync(big, new Date(Date.now() - DAY_MS), new Date(Date.now() - DAY_MS));
    await world.reply('/new');
    // With no daily pass: a task that saves much has the total looked at.
    await world.turn(bash('truncate -s 40M "$TMPDIR/output-2-bbbbbb.txt"'));
    await eventually('the oldest output to go', () => !existsSync(big));
    expect(readdirSync(oldTmp)).toHaveLength(1);
  });

  test('begins well after the start, goes in batches, and ends with the gateway', async () => {
    const home = scratchFolder();
    const db = databaseOf({ home });
    for (let at = 0; at < 1000; at++) db.run('INSERT INTO strangers VALUES (?, 1)', `p${at}`);
    const asked = [];
    const alarms = { set: (_key, at, ring) => asked.push({ at, ring }), cancel: () => asked.splice(0) };
    const feature = pruning({ home, db, alarms, log: silentLog }, []);
    feature.start();
    expect(asked[0].at).toBeGreaterThan(Date.now() + 60_000);
    for (const left of [800, 600]) {
      asked.shift().ring();
      await eventually('the next pause', () => asked.length > 0);
      expect(counts(db, 'strangers')).toEqual([left]);
    }
    feature.close();
    expect(asked).toEqual([]);
  });
});
