// The journeys of operating.test.ts that need a real process or a system program.
import { chmodSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { call } from '../fakes/anthropic.ts';
import { Machine, World } from '../support/gateway.ts';
import { eventually } from '../support/util.ts';
import { bash, delegating, FULL_AUTO, held } from './kit.ts';
import { databaseOf, formTeam, schedule, TEAM } from './operating-support.ts';

const refusal = (words) => ({ code: 1, output: expect.stringContaining(words) });

async function run(machine, ...args) {
  const command = machine.spawn(args);
  return { code: await command.exited, output: command.output };
}

describe('status', () => {
  test('tells a stopped, a well and a suspended gateway apart, with the same keys', async () => {
    const world = await World.create();
    const stopped = await run(world, 'status', '--json');
    expect([stopped.code, JSON.parse(stopped.output).state]).toEqual([3, 'stopped']);
    await world.start();
    world.ask(bash('touch x'));
    await world.card();
    const well = await run(world, 'status', '--json');
    const report = JSON.parse(well.output);
    expect(report).toMatchObject({ state: 'ok', openCards: 1, heldMessages: 0, turns: { running: 0, waiting: 1 } });
    expect(report.connectors).toContainEqual({ kind: 'channel', name: 'telegram', state: 'up', reason: null });
    expect(report.todayUsd).toBeGreaterThan(0);
    expect([well.code, Object.keys(report)]).toEqual([0, Object.keys(JSON.parse(stopped.output))]);

    world.write(join(world.home, 'console-address'), 'http://127.0.0.1:1/\n');
    world.write(join(world.home, 'console-token'), 'the-console-token\n');
    const { output } = await run(world, 'status');
    expect(output).toContain('Console: http://127.0.0.1:1/ (to sign in');
    expect(output + (await run(world, 'status', '--json')).output).not.toContain('the-console-token');
    process.kill(report.pid, 'SIGSTOP');
    expect(await run(world, 'status')).toEqual({ code: 2, output: expect.stringContaining('does not answer') });
  });

  test('names a channel that is down, and a config that keeps the gateway from starting', async () => {
    const world = await World.start({ channels: { telegram: { token: `123456:${'wrong'.repeat(7)}` } } });
    await eventually('the fault', async () => (await run(world, 'status')).code === 1);
    expect((await run(world, 'status')).output).toContain('channel telegram: down');
    await world.kill();
    world.configure({ langauge: 'en' });
    expect(await run(world, 'status')).toEqual({ code: 3, output: expect.stringContaining('langauge') });
  });
});

describe('backup and restore', () => {
  test('bring back history, settings and skills, and nothing that was done since is done again', async () => {
    const world = await World.start();
    const skill = join(world.root, 'Nodgate/Skills/tea/SKILL.md');
    world.write(skill, 'old');
    world.write(join(world.home, '.env'), 'A=1\n');
    const early = await world.turn();
    const task = world.ask(bash('echo once >> log'));
    const card = await world.card();
    expect((await run(world, 'backup', 'b.sqlar')).output).toContain('config.json, .env, skills (1)');
    expect(statSync(join(world.root, 'b.sqlar')).mode & 0o777).toBe(0o600);
    world.telegram.press(card, 'Approve');
    await world.telegram.sees(task.answer);
    const late = await world.turn();
    world.write(skill, 'new');
    world.write(join(world.home, '.env'), 'A=2\n');
    expect(await run(world, 'restore', 'b.sqlar')).toEqual(refusal('Stop it first'));

    await world.kill();
    const { output } = await run(world, 'restore', 'b.sqlar');
    const [, kept] = /kept in (.+)\.$/m.exec(output);
    expect(
      [skill, join(kept, 'skills/tea/SKILL.md'), join(world.home, '.env'), join(kept, '.env')].map((path) =>
        world.read(path),
      ),
    ).toEqual(['old', 'new', 'A=1\n', 'A=2\n']);
    expect(databaseOf({ home: kept }).all('SELECT 1 FROM turns')).toHaveLength(3);
    await world.start();
    world.telegram.press(card, 'Approve');
    world.telegram.redeliver(late.message);
    const heard = JSON.stringify((await world.turn()).requests[0]);
    expect([early.answer, 'may or may not have run', late.words].map((words) => heard.includes(words))).toEqual([
      true,
      true,
      false,
    ]);
    expect([world.read('log'), world.count(task.answer), world.count(late.answer)]).toEqual(['once\n', 1, 1]);
  });

  test('on an empty home, an approved call, an unsent reply and a schedule that fell due all stay undone', async () => {
    const world = await World.start();
    const early = await world.turn();
    world.ask(bash('echo again >> log'));
    await world.card();
    await world.kill();
    const db = databaseOf(world);
    db.run(`UPDATE calls SET state = 'approved'`);
    db.run(`UPDATE turns SET state = 'running' WHERE state = 'sleeping'`);
    db.run(`UPDATE outbox SET state = 'pending', receipt = NULL`);
    db.run(`INSERT INTO automations (code, name, address, trigger, zone, job, state, due_at)
      SELECT 'abcd', 'once', address, '{"kind":"once","at":1}', 'UTC', '{"text":"Pay\\nrent"}', 'active', 1 FROM chats`);
    await run(world, 'backup', 'b.sqlar');

    world.home = world.env.NODGATE_HOME = join(world.root, 'other');
    expect((await run(world, 'restore', 'b.sqlar')).output).toMatch(
      /\(1\) are called off.*1970-01-01 00:00 {2}once: Pay rent/s,
    );
    await world.start();
    await world.turn();
    expect([world.read('log'), world.count(early.answer)]).toEqual([undefined, 1]);
    expect(databaseOf(world).all('SELECT 1 FROM automation_runs')).toEqual([]);
  });

  test('hooks come back and can run, and what else lies in the home is named', async () => {
    const world = await World.start();
    await world.kill();
    // A program that signs in with the console's token would miss it on another machine.
    for (const name of ['hooks/check.sh', 'hooks/big.log', 'console-token', 'notes.txt'])
      world.write(join(world.home, name), name);
    chmodSync(join(world.home, 'hooks/check.sh'), 0o755);
    truncateSync(join(world.home, 'hooks/big.log'), 51 * 1024 * 1024);
    const { output } = await run(world, 'backup', '.nodgate/b.sqlar');
    expect(output).toMatch(
      /config.json, hooks\/, skills.*over 50 MB: \S+big.log\nLeft out, from \S+: console-token, notes.txt\n/s,
    );

    world.home = world.env.NODGATE_HOME = join(world.root, 'other');
    world.write(join(world.home, 'hooks/newer.sh'), '');
    await run(world, 'restore', '.nodgate/b.sqlar');
    expect(readdirSync(join(world.home, 'hooks'))).toEqual(['check.sh', 'newer.sh']);
    expect(statSync(join(world.home, 'hooks/check.sh')).mode & 0o100).toBe(0o100);
  });

  test.each(['.nodgate', 'new-machine'])(
    'an old Delete button does not reach what is saved after a restore to %s',
    async (home) => {
      const world = await World.start(FULL_AUTO);
      const remember = (title) =>
        world.turn(call('save_memory', { title, content: `Likes ${title}`, kind: 'semantic' }));
      await run(world, 'backup', 'b.sqlar');
      await remember('tea');
      const list = await world.reply('/memory');
      await world.kill();
      world.home = world.env.NODGATE_HOME = join(world.root, home);
      await run(world, 'restore', 'b.sqlar');
      await world.start();
      await remember('coffee');
      const press = world.telegram.press(list, 'Delete 1');
      await eventually('the press to be answered', () => press.answered);
      expect(databaseOf(world).all('SELECT title FROM memories')).toEqual([{ title: 'coffee' }]);
    },
  );

  test("a reminder that fell due, a scheduled run and a team member's work are not taken up again", async () => {
    const world = await World.start(TEAM);
    const event = (title, start) => call('manage_calendar', { action: 'add', title, start, remind: [0] });
    await world.turn(event('Past', '2098-01-01T09:00'), event('Ahead', '2099-01-01T09:00'));
    const [ofRun, ofMember] = [held(bash('echo run >> log')), held(bash('echo member >> log'))];
    await schedule(world, world.task(ofRun));
    await world.reply('/schedules run Nightly');
    await ofRun.reached();
    await formTeam(world);
    world.ask(delegating({ ...world.task(ofMember), agent: 'ann' }));
    await ofMember.reached();
    await world.kill();
    const db = databaseOf(world);
    db.run(
      `UPDATE calendar_events SET ics = replace(ics, '2098', '2020'), reminded_to = 1, remind_at = 2 WHERE id = 1`,
    );
    db.close();
    await run(world, 'backup', 'b.sqlar');
    const { output } = await run(world, 'restore', 'b.sqlar');
    expect(output).toMatch(/\(2\) are called off.*are skipped.* {2}Past\n/s);
    expect(output).not.toContain('Ahead');

    ofRun.release();
    ofMember.release();
    await world.start();
    const restored = databaseOf(world);
    await eventually('the calendar', () => restored.all('SELECT 1 FROM calendar_events WHERE remind_at').length === 1);
    await world.turn(delegating({ ...world.task(bash('echo new >> log')), agent: 'ann' }));
    expect([world.read('log'), world.count('⏰ Reminder')]).toEqual(['new\n', 0]);
    expect(restored.all('SELECT state FROM automation_runs')).toEqual([{ state: 'stopped' }]);
  });

  test('refuse to overwrite, and refuse a file that is damaged or reaches outside', async () => {
    expect(await run(new Machine(), 'backup', 'b')).toEqual(refusal('nothing to back up'));
    const world = await World.start();
    const file = join(world.root, 'b');
    world.write(file, 'mine');
    expect(await run(world, 'backup', 'b')).toEqual(refusal('--force'));
    expect(await run(world, 'restore', 'b')).toEqual(refusal('not a Nodgate backup'));
    expect(world.read(file)).toBe('mine');
    expect(await run(world, 'backup', 'no/b')).toEqual(refusal('ENOENT'));
    expect(await run(world, 'backup', '--force', '.nodgate/nodgate.db')).toEqual(refusal('own files'));
    expect((await run(world, 'backup', '--force', 'b')).code).toBe(0);
    await world.kill();
    world.write(join(world.root, 'cut'), readFileSync(file).subarray(0, 50_000));
    expect(await run(world, 'restore', 'cut')).toEqual(refusal('damaged'));
    const archive = new Database(file);
    archive.run(`UPDATE sqlar SET name = 'skills/../../escaped'`);
    archive.close();
    expect(await run(world, 'restore', 'b')).toEqual(refusal('does not belong'));
    expect(readdirSync(world.home).filter((name) => name.includes('restor'))).toEqual([]);
  });

  test.each([
    ['empty', ''],
    ['no database', 'x'.repeat(4096)],
  ])('a database that is %s is named as the cause, and the last backup stays', async (_, content) => {
    const machine = new Machine();
    machine.write(join(machine.home, 'nodgate.db'), content);
    machine.write(join(machine.root, 'b'), 'the last');
    expect(await run(machine, 'backup', '--force', 'b')).toEqual(refusal('nodgate.db is damaged'));
    expect(machine.read(join(machine.root, 'b'))).toBe('the last');
  });
});
