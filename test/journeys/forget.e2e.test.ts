import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { databaseOf, restoreHome } from '../fixtures/home.ts';
import { World } from '../support/gateway.ts';
import { reservedPort } from '../support/ports.ts';
import { integrityOf, rowsOf } from '../support/stored.ts';
import { eventually } from '../support/util.ts';
import { filesHolding, forget, sessionTitled } from './forget-support.ts';
import { FULL_AUTO, joinChat } from './kit.ts';

test('sessions that the first release stored are found, and are erased from its free pages and its copy', async () => {
  const { world, saved, setTime } = await restoreHome('test/fixtures/format-1', () => []);
  world.configure({ webhooks: { port: await reservedPort() } });
  setTime(saved.stoppedAt + 60_000);
  // Also what the old build had deleted by then, which it did not overwrite.
  const old = new Sqlite(databaseOf(world));
  old.prepare(`INSERT INTO inbox VALUES (NULL, 'x', 'x', 'x', ?, 0)`).run('Move the launch '.repeat(20_000));
  old.exec(`DELETE FROM inbox WHERE channel = 'x'`).close();
  expect(readFileSync(databaseOf(world), 'latin1').split('Move the launch').length).toBeGreaterThan(10_000);
  await world.start();
  // Or an answer to a task that the home had in flight would pass for the reply to a command.
  const inFlight = `SELECT 1 FROM turns WHERE state = 'running' UNION SELECT 1 FROM inbox WHERE event IS NOT NULL`;
  await eventually('the old tasks to end', () => rowsOf(world, inFlight).length === 0);
  await world.sendsRecorded();

  const { code } = sessionTitled(world, 'Move the launch');
  expect((await world.reply('/sessions mail.txt')).text).toContain(code);
  expect((await world.reply('/sessions payroll')).text).toContain('🔎');
  const { question } = await forget(world, code);
  expect(question.text).toContain('nodgate.db.v1.bak');
  const words = ['Move the launch', 'Count the files', 'There are three', 'Ship on', 'It moved', 'mail.txt'];
  expect(filesHolding(world.home, ...words)).toEqual([]);

  await forget(world, sessionTitled(world, 'Remember these').code);
  expect(filesHolding(world.home, 'Remember these', 'Plan my week')).toEqual([]);
  const { text: memories } = await world.reply('/memory');
  expect(['green tea', 'train fares'].map((each) => memories.includes(each))).toEqual([true, false]);
  expect(integrityOf(world)).toBe('ok');
});

test('a kill at any stage only delays the end, which is reported once', async () => {
  const world = await World.start(FULL_AUTO);
  const stages = {
    'at once': (id) => `SELECT 1 FROM sessions WHERE id = ${id} AND forgotten`,
    'half of the history': (id) => `SELECT 1 WHERE (SELECT count(*) FROM history WHERE session_id = ${id}) < 1500`,
    'all rows': (id) => `SELECT 1 FROM turns WHERE session_id = ${id} AND title = ''`,
  };
  for (const [stage, reached] of Object.entries(stages)) {
    world.model.script('About zebrafish', call('write_file', { path: 'a.txt', content: `zebrafish ${stage}` }), stage);
    world.telegram.say('About zebrafish');
    await world.telegram.sees(stage);
    const { id, code } = sessionTitled(world, 'zebrafish');
    const sqlite = new Sqlite(databaseOf(world));
    sqlite.exec(`PRAGMA secure_delete = ON; WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 500)
      INSERT INTO history (session_id, turn_id, role, mail_from, created_at, blocks)
      SELECT session_id, turn_id, role, mail_from, created_at, blocks FROM n, history WHERE session_id = ${id}`);
    // An open read keeps the log from being emptied, so the erasing cannot end before the kill.
    sqlite.exec('BEGIN; SELECT count(*) FROM history');
    const question = await world.reply('/forget');
    world.telegram.press(question, `Delete ${code}`);
    await eventually(stage, () => rowsOf(world, reached(id))[0]);
    if (stage === 'all rows') await world.telegram.sees('not fully erased yet');
    await world.kill();
    expect(rowsOf(world, 'SELECT id FROM forgettings')).toEqual([{ id }]);
    sqlite.close();

    await world.start();
    await world.telegram.sees(`${code} is deleted`);
    expect(filesHolding(world.home, 'zebrafish'), stage).toEqual([]);
    expect([integrityOf(world), world.count(`${code} is deleted`)]).toEqual(['ok', 1]);
  }
});

test("the terminal's copies of a session's files and of its export go too", async () => {
  const world = await World.start(FULL_AUTO);
  world.write('notes.txt', 'zebrafish');
  world.model.script('About zebrafish', call('send_file', { path: 'notes.txt' }), 'Sent.');
  const terminal = await joinChat(world);
  await terminal.type('About zebrafish', 'Sent.');
  await terminal.type('/export', '.md');
  expect(filesHolding(join(world.home, 'downloads'), 'zebrafish')).toHaveLength(2);
  const [confirm] = /\/forget \w+ confirm-\d+/.exec(await terminal.type('/forget', 'confirm-'));
  await terminal.type(confirm, 'is deleted');
  expect([filesHolding(world.home, 'zebrafish'), existsSync(world.path('notes.txt'))]).toEqual([[], true]);
});
