// Today's build carries on from a home that the first release wrote. test/fixtures/format-1/write.ts shows what is in it.
import { copyFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { openSqlite } from '../../src/store/open.ts';
import { call, userText } from '../fakes/anthropic.ts';
import { startProxy } from '../fakes/proxy.ts';
import { served, startSite } from '../fakes/web.ts';
import { databaseOf, restoreHome, tablesOf } from '../fixtures/home.ts';
import { OWNER } from '../support/gateway.ts';
import { reservedPort } from '../support/ports.ts';
import { integrityOf, rowsOf, workLeft } from '../support/stored.ts';
import { eventually } from '../support/util.ts';
import { bash } from './kit.ts';

const DIE_IN_MIGRATION = new URL('../crash-matrix/die-in-migration.mjs', import.meta.url);
const RESEARCHER = { from: 1002 };
const ABSENT = 1003;
const GROUP = { chat: -500, mention: true };
const MIA = { from: 2002, name: 'Mia' };

const COMMAND = 'echo ran >> launches';
const approvalsAt = (root) => [
  [
    [{ kind: 'shell', command: COMMAND, cwd: `${root}/project` }],
    { block: { language: 'sh', text: COMMAND }, lines: [{ en: 'In `~/project`', zh: '目录：`~/project`' }] },
  ],
];

/** A minute after the old gateway stopped. */
async function oldHome() {
  const home = await restoreHome('test/fixtures/format-1', approvalsAt);
  const { world, saved, setTime } = home;
  const site = await startSite({ '/tea': served('text/plain', 'Tea is 4 yuan now.') });
  world.configure({ fetch: { proxy: (await startProxy(site.url)).url }, webhooks: { port: await reservedPort() } });
  world.env.NODE_OPTIONS += ` --import=${new URL('../support/hosts.mjs', import.meta.url)}`;
  setTime(saved.stoppedAt + 60_000);
  return home;
}

/** By now the two cards have waited so long that their turns go on without them. */
async function upgraded() {
  const home = await oldHome();
  const { model, telegram } = home.world;
  const launch = model.script('Log the launch', undefined, 'The launch waits.', 'Logged.');
  model.script('Remember my seat', undefined, 'The seat waits.', 'The seat is settled.');
  const { cards } = home.world;
  await home.world.start();
  for (const text of ['The launch waits.', 'The seat waits.']) await telegram.sees(text);
  return { ...home, cards, launch };
}

function contentsOf(path) {
  const sqlite = new Sqlite(path, { readonly: true });
  try {
    const rows = tablesOf(sqlite).map((table) => [table, sqlite.prepare(`SELECT * FROM ${table}`).all()]);
    return { version: sqlite.pragma('user_version', { simple: true }), tables: Object.fromEntries(rows) };
  } finally {
    sqlite.close();
  }
}

test('the migrations keep every row, with the values that it had', async () => {
  const { world } = await oldHome();
  const before = contentsOf(databaseOf(world));
  openSqlite(databaseOf(world)).close();
  const after = contentsOf(databaseOf(world));

  expect([before.version, after.version]).toEqual([1, MIGRATIONS.length]);
  expect(before.tables.history.length).toBeGreaterThan(40);
  // What the migrations are meant to change.
  for (const memory of before.tables.memories) if (memory.kind === 'session') memory.scope = 'session:';
  // The journal's finished writes become checkpoints.
  const writes = before.tables.file_writes.splice(0);
  expect(after.tables.changes.map(({ path }) => path)).toEqual(expect.arrayContaining(writes.map(({ path }) => path)));
  expect(after.tables.journal_contents.map(({ content }) => content)).toEqual(
    writes.flatMap(({ old_content }) => old_content ?? []),
  );
  for (const [table, rows] of Object.entries(before.tables)) {
    expect(after.tables[table], table).toEqual(expect.arrayContaining(rows.map((row) => expect.objectContaining(row))));
  }
  expect(integrityOf(world)).toBe('ok');
});

test('the first start keeps a private copy of the old database, and sends the queued replies once, in order', async () => {
  const { world } = await oldHome();
  copyFileSync(databaseOf(world), world.path('old.db'));
  await world.start();
  await world.telegram.sees('Second queued reply.');
  await world.restart('SIGTERM');
  await world.turnOf({ from: ABSENT });

  expect(world.telegram.messages.filter(({ chat }) => chat === ABSENT).map(({ text }) => text)).toEqual([
    'First queued reply.',
    'Second queued reply.',
    'Answer 1.',
  ]);
  const copy = `${databaseOf(world)}.v1.bak`;
  expect(contentsOf(copy)).toEqual(contentsOf(world.path('old.db')));
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  expect(rowsOf(world, 'PRAGMA user_version')).toEqual([{ user_version: MIGRATIONS.length }]);
});

test('a migration that is killed again and again leaves the old data whole, and the next start finishes it', async () => {
  const { world } = await oldHome();
  const [old, migrated] = ['old.db', 'migrated.db'].map((name) => world.path(`../${name}`));
  for (const copy of [old, migrated]) copyFileSync(databaseOf(world), copy);
  openSqlite(migrated).close();
  const dieAt = async (stage) => {
    const env = { NODE_OPTIONS: `${world.env.NODE_OPTIONS} --import=${DIE_IN_MIGRATION}?stage=${stage}` };
    const gateway = world.spawn(['start'], { env });
    await eventually(`the kill at ${stage}`, () => gateway.child.signalCode);
  };

  for (const stage of ['copy', 'half', 'uncommitted']) {
    await dieAt(stage);
    expect(contentsOf(databaseOf(world)), stage).toEqual(contentsOf(old));
  }
  expect(statSync(`${databaseOf(world)}-wal`).size, 'changes that reached the disk').toBeGreaterThan(0);
  await dieAt('committed');
  expect(contentsOf(databaseOf(world))).toEqual(contentsOf(migrated));
  for (const stage of ['contents-unsaved', 'contents-saved']) await dieAt(stage);

  world.model.script('Log the launch', undefined, 'The launch waits.');
  await world.start();
  await world.telegram.sees('Second queued reply.');
  await world.telegram.sees('The launch waits.');
  world.telegram.press(await world.reply('/undo'), 'Undo that task');
  await world.telegram.sees('Undone: “Move the launch”');
  expect([world.read('plan.txt'), integrityOf(world)]).toEqual(['Ship on Monday.\n', 'ok']);
  expect(contentsOf(`${databaseOf(world)}.v1.bak`)).toEqual(contentsOf(old));
  expect(readdirSync(world.home).filter((name) => name.includes('.tmp'))).toEqual([]);
});

test('the old buttons of waiting cards run their calls, once', async () => {
  const { world, cards, launch } = await upgraded();
  const [command, memory] = cards;
  expect(world.read('launches')).toBeUndefined();

  world.telegram.press(command, 'Approve');
  world.telegram.press(memory, 'Approve', RESEARCHER);
  await world.telegram.sees('Logged.');
  await world.telegram.sees('The seat is settled.');
  const again = world.telegram.press(command, 'Approve');
  await eventually('the second tap to be answered', () => again.answered);
  await eventually('all work to end', () => workLeft(world) === 0);

  expect(world.read('launches')).toBe('ran\n');
  expect(userText(launch.requests.at(-1))).toContain('Ship on Monday.');
  expect([command.text, memory.text]).toEqual([command, memory].map(() => expect.stringContaining('Approved')));
  expect((await world.reply('/memory aisle')).text).toContain('Prefers the aisle');
});

test('sessions go on from their history: one with a fetched page, a group with a guest, and an earlier one', async () => {
  const { world, cards } = await upgraded();
  world.telegram.press(cards[1], 'Deny', RESEARCHER);
  await world.telegram.sees('The seat is settled.');
  const research = world.task(call('web_fetch', { url: 'http://site.test/tea' }));
  world.telegram.say(`See http://site.test/tea again. ${research.words}`, RESEARCHER);
  await world.telegram.sees(research.answer);
  expect(userText(research.requests.at(-1))).toMatch(/Tea is 3 yuan.*Tea is 4 yuan now/s);

  for (const who of [{ ...GROUP, ...MIA }, GROUP]) {
    const { requests } = await world.turnOf(who);
    expect(JSON.stringify(requests.at(-1).messages)).toMatch(/The payroll is ready.*When is payday.*On the 25th/);
    expect(JSON.stringify(requests)).not.toContain('4200');
  }

  const [{ code }] = rowsOf(world, `SELECT code FROM sessions WHERE title = 'Remember these'`);
  expect((await world.reply('/sessions')).text).toContain('Move the launch');
  expect((await world.reply(`/switch ${code}`)).text).toContain('Now in: Remember these');
  expect(JSON.stringify((await world.turn()).requests.at(-1).messages)).toMatch(/Remembered\..*Dentist.*Planned\./);
});

test("a task's writes are shown, undone and redone, and memories, knowledge and the inbox are still there", async () => {
  const { world } = await upgraded();
  expect((await world.reply('/diff')).text).toMatch(/-Ship on Monday\.\n\+Ship on Friday\./);
  // The session's last task still waits on its card.
  world.telegram.press(await world.reply('/undo'), 'Undo that task');
  await world.telegram.sees('Undone: “Move the launch”');
  expect([world.read('plan.txt'), existsSync(world.path('new'))]).toEqual(['Ship on Monday.\n', false]);
  await world.reply('/redo');
  expect([world.read('plan.txt'), world.read('new/mail.txt')]).toEqual(['Ship on Friday.\n', 'It moved.\n']);

  const listed = (await world.reply('/memory')).text;
  for (const text of ['green tea', 'make ship', 'train fares', 'with tabs']) expect(listed).toContain(text);
  expect((await world.reply('/memory 绿茶')).text).toContain('green tea');
  expect((await world.reply('/knowledge search 后门')).text).toContain('The front door is teal');
  expect((await world.reply('/inbox')).text).toContain('Reading');

  const fresh = { from: ABSENT };
  await world.telegram.sees('Second queued reply.');
  await world.reply('/new', fresh);
  const task = await world.turnOf(fresh, call('search_knowledge', { query: 'doors' }), call('search_memory'));
  for (const text of ['green tea', 'make ship', 'with tabs']) expect(userText(task.requests[0])).toContain(text);
  expect(task.results[0].text).toContain('teal');
  // Its session was not recorded, so only the owner sees it.
  expect(JSON.stringify(task.requests)).not.toContain('train fares');
  expect((await world.reply('/memory delete 3')).text).toMatch(/Deleted.*train fares/s);
});

test('a webhook takes its old token, and a reminder, an event and a nightly task fall due', async () => {
  const { world, saved, setTime } = await upgraded();
  world.model.script('Explain the alert', 'The build broke.');
  world.model.script('Check the disk', bash('touch checked'), 'The disk is 93% full.');
  await eventually('the listener', () => world.log.includes('listening for webhooks'));
  const { status } = await fetch(`http://127.0.0.1:${world.config.webhooks.port}${saved.webhookPath}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${saved.webhookToken}` },
  });
  expect(status).toBe(202);
  await world.telegram.sees('The build broke.', { chat: OWNER });

  for (const [time, text] of [
    ['2025-06-02T14:00Z', 'Take the pills'],
    ['2025-06-02T15:30Z', 'Dentist'],
    ['2025-06-03T02:00Z', '93% full'],
  ]) {
    expect(world.count(text)).toBe(0);
    setTime(Date.parse(time));
    // A running gateway looks at the clock when a message comes.
    world.telegram.say('/think');
    await world.telegram.sees(text, { chat: OWNER });
  }
  expect(world.read('checked')).toBe('');
  expect((await world.reply('/schedules history Disk')).text.match(/✅/g)).toHaveLength(2);
});
