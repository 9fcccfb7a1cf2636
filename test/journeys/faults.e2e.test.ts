// The machine lets the gateway down: its disk, its database, its clock.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { findProgram } from '../../src/system/programs.ts';
import { call } from '../fakes/anthropic.ts';
import { movableClock } from '../support/clock.ts';
import { BIN, Machine, World } from '../support/gateway.ts';
import { needs, needsSandbox } from '../support/programs.ts';
import { eventually } from '../support/util.ts';
import { bash, held } from './kit.ts';

const DAY = 86_400_000;

const databaseOf = (world) => join(world.home, 'nodgate.db');

function connect(world) {
  const sqlite = new Sqlite(databaseOf(world), { timeout: 20_000 });
  onTestFinished(() => void sqlite.close());
  return sqlite;
}

/** A send that cannot be recorded is made again, so tests that count sends begin with none in flight. */
function settled(sqlite) {
  const pending = sqlite.prepare(`SELECT 1 FROM outbox WHERE state = 'pending'`);
  return eventually('the outbox to empty', () => !pending.get());
}

async function status(world) {
  const run = world.spawn(['status']);
  return [await run.exited, run.output];
}

/** Arguments for `bwrap` that put the home on a small disk in memory, which only `script` sees. `"$0" "$1"` is nodgate. */
function onSmallDisk({ home }, script, megabytes = 8, folder = home) {
  const disk = ['--size', String(megabytes * 1024 * 1024), '--perms', '0700', '--tmpfs', folder];
  return ['--die-with-parent', '--dev-bind', '/', '/', ...disk, 'sh', '-c', script, process.execPath, BIN];
}

/** Returns a function that runs a command in the gateway's home. */
async function startOnSmallDisk(world, ...disk) {
  renameSync(join(world.home, 'config.json'), join(world.root, 'config.json'));
  const script = 'cp config.json .nodgate/; exec 3<&0; (cd .nodgate && sh <&3) & exec "$0" "$1" start </dev/null';
  const child = spawn('bwrap', onSmallDisk(world, script, ...disk), { cwd: world.root, env: world.env });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.stdin.end();
    child.kill('SIGKILL');
    await exited;
  });
  let output = '';
  child.stdout.on('data', (text) => {
    output += text;
  });
  child.stderr.resume();
  return (command) => {
    output = '';
    child.stdin.write(`${command}; echo done\n`);
    return eventually(command, () => output.includes('done'));
  };
}

test('on a full disk the owner is told, nothing is acknowledged, and work goes on once there is room', async (context) => {
  needsSandbox(context);
  needs(context, findProgram(['bwrap'], process.env), 'bubblewrap');
  const world = await World.create();
  const shell = await startOnSmallDisk(world);
  const step = held('Half done.');
  const begun = world.model.script('Begin.', step);
  world.telegram.say(begun.words);
  await step.reached();

  await shell('head -c 9000000 /dev/zero > ballast');
  step.release();
  const waiting = world.task();
  const message = world.telegram.say(waiting.words, { chat: -500, mention: true });
  expect((await world.telegram.sees('is full')).text).toContain('Free some space');
  expect([world.telegram.confirmed(message), world.count('Half done.')]).toEqual([false, 0]);

  await shell('rm ballast');
  await world.telegram.sees('can store things again');
  await world.telegram.sees('Half done.');
  await world.telegram.sees(waiting.answer);
  expect([world.count('is full'), world.count('hit an error')]).toEqual([1, 0]);
});

test('a script is ended before it fills the disk, and what it wrote is freed', async (context) => {
  needsSandbox(context);
  needs(context, findProgram(['bwrap'], process.env), 'bubblewrap');
  const world = await World.create();
  const shell = await startOnSmallDisk(world, 200, join(world.root, 'Nodgate'));
  const script = (code) => call('run_script', { language: 'bash', code });
  const { results } = await world.turn(
    script('for n in $(seq 150); do head -c 1000000 /dev/zero > out/$n; sleep 0.01; done; sleep 600'),
    script('head -c 300000000 /dev/zero > big; df -m --output=avail . | tail -1'),
    script('head -c 70000000 /dev/zero > out/big; df -m --output=avail . | tail -1'),
  );
  for (const { text } of results.slice(0, 2)) expect(text).toContain('the disk was about to fill');
  expect(results[1].text).not.toContain('No space left');
  expect(results[2].text).toMatch(/^ *13\d\n.*a copy would fill the disk/s);

  await shell('head -c 60000000 /dev/zero > ../Nodgate/ballast');
  expect((await world.turn(script('echo ran'))).results[0].text).toContain('no script can run');
});

test('a start on a full disk says so, be it the first or a later one, and the data is there once there is room', async (context) => {
  needsSandbox(context);
  needs(context, findProgram(['bwrap'], process.env), 'bubblewrap');
  const machine = new Machine();
  mkdirSync(machine.home);
  const script = `cd .nodgate
    full() { cat /dev/zero > ballast; "$0" "$1" start; echo "exit $?"; rm ballast; }
    full "$1"; echo 'Remember me' | "$0" "$1" chat >/dev/null; before=$(cksum nodgate.db)
    full "$1"; [ "$before" = "$(cksum nodgate.db)" ] && echo untouched
    echo /sessions | "$0" "$1" chat`;
  const { stdout } = await promisify(execFile)('bwrap', onSmallDisk(machine, `exec 2>&1 </dev/null; ${script}`), {
    cwd: machine.root,
    env: machine.env,
  });
  expect(stdout).toMatch(/(is full.*Free some space.*exit 1\n.*){2}untouched.*Remember me/s);
});

test('backup and restore name a home or a file that is the cause, and do not blame the destination', async (context) => {
  needsSandbox(context);
  needs(context, findProgram(['bwrap'], process.env), 'bubblewrap');
  const machine = new Machine();
  machine.configure({});
  chmodSync(machine.home, 0o700);
  new Database(databaseOf(machine)).close();
  expect(await machine.spawn(['backup', 'good']).exited).toBe(0);
  // Without its capabilities, even root is held to a file's permissions.
  const refusal = (mounts, ...args) => {
    const jail = ['--cap-drop', 'ALL', '--dev-bind', '/', '/', ...mounts, process.execPath, BIN, ...args];
    return promisify(execFile)('bwrap', jail, { cwd: machine.root, env: machine.env }).catch(
      ({ stdout, stderr }) => stdout + stderr,
    );
  };
  const readOnly = ['--ro-bind', machine.home, machine.home];
  expect(await refusal(readOnly, 'backup', 'b')).toMatch(/\.nodgate is on a read-only disk.*NODGATE_HOME/s);
  expect(await refusal(readOnly, 'restore', 'good')).toMatch(/read-only disk.*Nothing was restored/s);
  const advice = await refusal(readOnly, 'doctor');
  expect(advice).toContain('read-only disk');
  expect(advice).not.toMatch(/chown|start afresh/);
  for (const [path, mode, cause] of [
    [machine.home, 0o500, /may not write to \S+\.nodgate/],
    [machine.home, 0, /may not write to \S+\.nodgate/],
    [join(machine.home, 'config.json'), 0, /config\.json cannot be read/],
  ]) {
    chmodSync(path, mode);
    const said = await refusal([], 'backup', 'b');
    chmodSync(path, 0o700);
    expect(said).toMatch(cause);
  }
  expect(machine.read('../b')).toBeUndefined();
});

test('a start while another program holds the lock says so, and succeeds once it is gone', async () => {
  const world = await World.create();
  new Database(databaseOf(world)).close();
  const other = connect(world).exec('BEGIN IMMEDIATE');
  const task = world.ask();
  const run = world.spawn(['start']);
  expect([await run.exited, run.output]).toEqual([1, expect.stringMatching(/has locked.*Close that program/)]);

  other.exec('ROLLBACK');
  await world.start();
  await world.telegram.sees(task.answer);
});

test('while another program holds the lock the owner is told, and a press is acted on once it is gone', async () => {
  const world = await World.start();
  const task = world.ask(bash('echo once >> ran'));
  const card = await world.card();
  const other = connect(world);
  await settled(other);
  other.exec('BEGIN IMMEDIATE');
  world.telegram.press(card, 'Approve');
  expect((await world.telegram.sees('has locked')).text).toContain('Close that program');
  expect(world.read('ran')).toBeUndefined();
  expect(await status(world)).toEqual([1, expect.stringMatching(/🔴 storage.*has locked/)]);

  other.exec('ROLLBACK');
  await world.telegram.sees(task.answer);
  await world.telegram.sees('can store things again');
  expect([world.read('ran'), world.count('has locked')]).toEqual(['once\n', 1]);
  expect((await status(world))[1]).not.toContain('storage');
});

test.each([
  ['with a bad header', (bytes) => bytes.fill('x', 0, 100), /is damaged.*nodgate restore/],
  ['that is cut short', (bytes) => bytes.subarray(0, 20_000), /is damaged.*nodgate restore/],
  ['that lacks its last bytes', (bytes) => bytes.subarray(0, -100), /is damaged.*nodgate restore/],
  ['that is empty', (bytes) => bytes.subarray(0, 0), /is damaged \(the file is empty.*nodgate restore.*afresh/],
  ['from a newer version', (bytes) => bytes.fill(1, 62, 64), /newer Nodgate.*Upgrade/],
])('a database %s is refused, and keeps every byte', async (_, spoil, message) => {
  const world = await World.create();
  new Database(databaseOf(world)).close();
  const spoilt = spoil(readFileSync(databaseOf(world)));
  writeFileSync(databaseOf(world), spoilt);
  const run = world.spawn(['start']);
  expect([await run.exited, run.output]).toEqual([1, expect.stringMatching(message)]);
  expect(await status(world)).toEqual([3, expect.stringMatching(message)]);
  expect(readFileSync(databaseOf(world)).equals(spoilt)).toBe(true);
});

/** A gateway whose database has nonsense in the first page of this table or index. */
async function startDamagedIn(name) {
  const world = await World.create();
  new Database(databaseOf(world)).close();
  const sqlite = connect(world);
  const page = sqlite.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(name);
  const size = sqlite.pragma('page_size', { simple: true });
  sqlite.close();
  writeFileSync(databaseOf(world), readFileSync(databaseOf(world)).fill(0xff, (page - 1) * size, page * size));
  await world.start();
  return world;
}

test('damage that spares the chat stays in both kinds of status', async () => {
  const world = await startDamagedIn('automations');
  world.telegram.say('/schedules');
  await world.telegram.sees('is damaged');
  world.telegram.say('/status');
  expect((await world.telegram.sees('Spent today')).text).toMatch(/🔴.*is damaged.*nodgate restore/);
  expect(await status(world)).toEqual([1, expect.stringMatching(/🔴 storage.*is damaged/)]);
});

test('doctor does not take an emptied database for a sound one', async () => {
  const world = await World.create();
  writeFileSync(databaseOf(world), '', { mode: 0o600 });
  const run = world.spawn(['doctor']);
  expect([await run.exited, run.output]).toEqual([1, expect.stringContaining('the file is empty')]);
});

test('a damaged page that is met while running is reported once, and the message stays at the chat app', async () => {
  const world = await startDamagedIn('sqlite_autoindex_inbox_1');
  const { message } = world.ask();
  expect((await world.telegram.sees('is damaged')).text).toContain('nodgate restore');
  expect([world.telegram.confirmed(message), world.count('is damaged')]).toEqual([false, 1]);
});

test('a leap of years and back runs nothing unasked, and leaves schedules, cards and spending in order', async () => {
  const world = await World.create();
  const setAhead = movableClock(world);
  await world.start();
  const sqlite = connect(world);
  const value = (sql) => sqlite.prepare(sql).pluck().get();
  const scheduling = world.ask(call('manage_schedule', { action: 'create', every: '1d', reminder: 'Pills' }));
  world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(scheduling.answer);
  world.ask(bash('touch ran'));
  await world.card('touch ran');
  await settled(sqlite);

  await world.kill();
  const spent = value('SELECT total(usd) FROM spending');
  setAhead(1000.5 * DAY);
  await world.start();
  await world.telegram.sees('1000 days ahead');
  await eventually('the card to expire', () => value(`SELECT 1 FROM cards WHERE decision ->> 'kind' = 'expired'`));
  await eventually('the reminder', () => value('SELECT count(*) FROM automation_runs'));
  const doubted = world.ask();
  await world.card('Still want this?');
  await settled(sqlite);

  setAhead(0);
  world.telegram.say('/status');
  await world.telegram.sees('went back 1000 days');
  expect(value('SELECT due_at FROM automations')).toBeLessThan(Date.now() + DAY);
  expect(value(`SELECT expires_at FROM cards WHERE state = 'open'`)).toBeLessThan(Date.now() + 7 * DAY);
  expect(value('SELECT total(usd) FROM spending')).toBeGreaterThanOrEqual(spent);
  expect([world.read('ran'), world.count(doubted.answer)]).toEqual([undefined, 0]);
  expect(value('SELECT count(*) FROM automation_runs')).toBe(1);
});
