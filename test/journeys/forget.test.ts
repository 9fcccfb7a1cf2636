import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { Desk } from '../support/console.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { integrityOf, rowsOf } from '../support/stored.ts';
import { eventually } from '../support/util.ts';
import { filesHolding, forget, sessionTitled } from './forget-support.ts';
import { bash, delegating, FULL_AUTO } from './kit.ts';
import { databaseOf, schedule } from './operating-support.ts';

/** The second is a whole term of the index, and the third is the stem under which it holds "quokkas". */
const WORDS = ['zebrafish', '斑鱼', 'quokka'];
const SECRET = 'zebrafish 斑鱼 quokkas';

test('/forget leaves no byte of the conversation in the home, and all else as it was', async () => {
  const hooks = { turnEnd: [{ command: 'cat >&2; exit 1' }] };
  const world = await InProcessWorld.start({ defaults: { mode: 'auto-edit' }, hooks, language: 'en' });
  const { telegram, model } = world;
  model.script('Keep the walrus', call('write_file', { path: 'walrus.txt', content: 'tusks' }), 'The walrus is kept.');
  telegram.say('Keep the walrus');
  await telegram.sees('The walrus is kept.');
  await world.reply('/new');
  await world.reply('/tools on');
  // Its reply is older than the session's first turn.
  await world.reply('/verify echo zebrafish');

  const subtask = model.script(`Look into ${SECRET}`, call('list_dir', { path: '.' }), `Found ${SECRET}.`);
  model.script(
    `About ${SECRET}`,
    call('write_file', { path: 'zebrafish.md', content: `${SECRET}\n`.repeat(900) }),
    bash(`for n in $(seq 4000); do echo ${SECRET}; done`),
    call('save_memory', { kind: 'session', title: 'zebrafish', content: SECRET }),
    call('update_plan', { steps: [{ step: SECRET, status: 'in_progress' }] }),
    call('send_file', { path: 'zebrafish.md' }),
    delegating(subtask),
    `Done with ${SECRET}.`,
  );
  telegram.say(`About ${SECRET}`);
  const pressed = new Set();
  await eventually('the answer', () => {
    for (const card of world.cards.filter((each) => !pressed.has(each))) {
      pressed.add(card);
      telegram.press(card, 'Approve');
    }
    return world.count('Verified') > 0;
  });
  const { id, code, folder, usd } = sessionTitled(world, 'zebrafish');
  world.write(join(folder, 'work/mine.txt'), 'mine');
  for (const command of ['/status', '/memory', '/sessions 斑鱼', '/export', '/diff']) await world.reply(command);
  await eventually('the export', () => world.telegram.messages.some(({ file }) => file?.name.startsWith('session-')));
  await eventually('the hook to fail twice', () => world.count('end-of-turn hook') === 2);
  const holding = filesHolding(world.home, 'zebrafish').join();
  for (const file of ['nodgate.db', 'checkpoints.db', 'nodgate.log']) expect(holding).toContain(file);
  expect(filesHolding(folder, 'zebrafish')).toHaveLength(1);
  const spent = rowsOf(world, 'SELECT * FROM spending');

  const { question, report } = await forget(world, code);
  expect(question.text).toContain('About zebrafish');
  for (const { text } of [question, report]) expect(text).toMatch(new RegExp(`files in its folder stay.*-${code}`));
  expect(filesHolding(world.home, ...WORDS)).toEqual([]);
  expect(filesHolding(folder, ...WORDS)).toEqual([]);
  expect([world.read(join(folder, 'work/mine.txt')), existsSync(world.path('zebrafish.md'))]).toEqual(['mine', true]);
  expect(rowsOf(world, 'SELECT * FROM spending')).toEqual(spent);
  expect(rowsOf(world, `SELECT usd FROM sessions WHERE id = ${id}`)).toEqual([{ usd }]);
  expect(integrityOf(world)).toBe('ok');

  world.configure({ hooks: undefined });
  await telegram.sees('config was edited');
  // Old buttons do nothing, and the chat goes on in a new session.
  const again = telegram.press(question, `Delete ${code}`);
  expect(await eventually('the toast', () => again.toast)).toContain('already deleted');
  const late = telegram.press([...pressed][0], 'Approve');
  await eventually('the old card to be answered', () => late.answered);
  expect(userText((await world.turn()).requests[0])).not.toContain('zebrafish');
  expect((await world.reply(`/switch ${code}`)).text).toContain('No session matches');
  expect((await world.reply('/switch walrus.txt')).text).toContain('Now in: Keep the walrus');
  telegram.say('/undo');
  await eventually("the other session's undo", () => world.read('walrus.txt') === undefined);
  expect(filesHolding(world.home, ...WORDS)).toEqual([]);
});

test.each([
  ['a running command', bash(`echo ${SECRET} | tee begun; sleep 60; touch late`), (world) => world.read('begun')],
  ['an open card', call('ask_user', { question: SECRET }), (world) => world.cards[0]],
])('a job and %s end with their session', async (what, step, hasBegun) => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, language: 'en' });
  const steps = [call('run_bash', { command: `echo ${SECRET}; sleep 60`, background: true }), step];
  world.model.script(`Run ${SECRET}`, ...steps, 'Never said.');
  world.telegram.say(`Run ${SECRET}`);
  await eventually(what, () => hasBegun(world));
  expect(filesHolding(world.home, 'zebrafish')).not.toEqual([]);
  const { code, folder } = sessionTitled(world, 'zebrafish');

  const { question, report } = await forget(world, code);
  expect(question.text).toContain('still running is stopped');
  expect([report.text.includes('is gone'), existsSync(folder)]).toEqual([true, false]);
  expect(filesHolding(world.home, ...WORDS)).toEqual([]);
  await world.turn();
  expect([world.cards, world.count('Never said.'), readdirSync(join(world.home, 'jobs'))]).toEqual([[], 0, []]);
  expect(world.log).not.toContain('"error"');
});

test("a job's end line that is held for another chat goes with its session", async () => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, language: 'en' });
  const group = { chat: -100500, mention: true };
  const job = call('run_bash', { command: `until test -e go; do sleep 0.02; done # ${SECRET}`, background: true });
  world.model.script('Wait for it', job, 'It waits.');
  world.telegram.say('Wait for it', group);
  await world.telegram.sees('It waits.');
  await world.reply('/new', group);
  await world.sendsRecorded();
  const db = databaseOf(world);
  db.run(`INSERT INTO holds SELECT address, NULL, 1, 1, '{"en":"Held.","zh":"Held."}' FROM jobs`);
  world.write('go', '');
  await eventually('the end line', () =>
    db.get(`SELECT 1 FROM outbox WHERE state = 'pending' AND content LIKE '%✅%'`),
  );
  await forget(world, sessionTitled(world, 'Wait for it').code);
  expect([filesHolding(world.home, ...WORDS), world.count('finished after')]).toEqual([[], 0]);
});

test("an automation's run can be forgotten, and its schedule goes on", async () => {
  const world = await InProcessWorld.start({ ...FULL_AUTO, language: 'en' });
  await schedule(world, world.model.script('Check the tank', `It holds ${SECRET}.`));
  world.telegram.say('/schedules run Nightly');
  await world.telegram.sees('It holds');
  const [{ code }] = rowsOf(world, 'SELECT code FROM sessions WHERE charter IS NOT NULL');
  expect((await world.reply('/sessions quokka')).text).toContain(code);
  await world.reply('/schedules history Nightly');

  await forget(world, code);
  expect(filesHolding(world.home, ...WORDS)).toEqual([]);
  expect(rowsOf(world, 'SELECT state FROM automation_runs')).toEqual([{ state: 'done' }]);
});

test('in the console, its files go too, other sessions keep their messages, and a deleted memory leaves no notice', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const desk = await Desk.at(world);
  const start = async (words, ...steps) => {
    world.model.script(words, ...steps, `${words}: done.`);
    const { session } = await desk.say(words);
    await desk.sees(session, `${words}: done.`);
    return session;
  };
  world.write('a.txt', SECRET);
  world.write('b.txt', 'walrus');
  const memory = call('save_memory', { kind: 'semantic', title: 'Pet', content: 'Keeps a zebrafish' });
  const other = await start('Another topic', call('send_file', { path: 'b.txt' }));
  const doomed = await start('About zebrafish', call('send_file', { path: 'a.txt' }), memory);
  for (const command of ['/cost', '/sessions']) await desk.say(command, { session: other });
  await desk.sees(other, 'About zebrafish');
  const [{ remove }] = (await desk.get('memories')).memories;
  expect(await desk.press(remove)).toEqual({ toast: '🗑 Deleted.' });

  await desk.say('/forget', { session: doomed });
  const [confirm] = /\/forget \w+ confirm-\d+/.exec(JSON.stringify(await desk.sees(doomed, 'confirm-')));
  const { session: next } = await desk.press(confirm, { session: doomed });
  await desk.sees(next, 'is deleted');
  expect(filesHolding(world.home, ...WORDS)).toEqual([]);
  expect(filesHolding(join(world.home, 'console-files'), 'walrus')).toHaveLength(1);
  await desk.sees(other, 'This session: $');
  expect(await desk.refusal(`sessions/${doomed}`)).toContain('404');
});

test('nothing is deleted without the button, in a group, or for a guest', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { guests: [2002] } } });
  expect((await world.reply('/forget')).text).toContain('Nothing has been said in this session');
  const { words } = await world.turn();
  const { id, code } = sessionTitled(world, words);
  expect((await world.reply('/forget')).buttons.map(({ text }) => text)).toEqual([`Delete ${code}`]);
  const confirm = `/forget ${code} confirm-${id}`;
  expect((await world.reply(confirm, { chat: -100500 })).text).toContain('private chat');
  expect((await world.reply(confirm, { from: 2002 })).text).toContain('Only an owner');
  await world.reply(`/forget ${code} confirm-${id + 1}`);
  expect(userText((await world.turn()).requests[0])).toContain(words);
});
