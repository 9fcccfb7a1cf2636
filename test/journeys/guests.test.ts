// A guest only chats. Whatever more they want, an owner is asked for, each time.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { codeOf, OWNER } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { held } from './kit.ts';

const bash = (command, more) => call('run_bash', { command, ...more });
const GROUP = -500;
const MIA = { from: 2002, name: 'Mia' };
const MIA_IN_GROUP = { ...MIA, chat: GROUP, mention: true };
const OWNER_IN_GROUP = { chat: GROUP, mention: true };

const start = (mode) =>
  InProcessWorld.start({ defaults: { mode }, channels: { telegram: { guests: [MIA.from, GROUP] } } });

function ask(world, who, ...steps) {
  const task = world.task(...steps);
  world.telegram.say(task.words, who);
  return task;
}

test("even in full-auto a guest has only the session's folder, and each card goes to the owner by name", async () => {
  const world = await start('full-auto');
  world.write('plans.txt', 'private plans');
  const task = ask(world, MIA, bash('touch a; pwd'), bash('ls'), call('read_file', { path: world.path('plans.txt') }));
  const card = await world.card('touch a');
  expect(card).toMatchObject({ chat: OWNER, text: expect.stringContaining('For guest Mia') });
  expect(card.buttons.map(({ text }) => text)).toEqual(['Approve', 'Edit', 'Deny']);
  await world.telegram.sees('Waiting for an owner', { chat: MIA.from });
  for (const text of [`/approve ${codeOf(card)}`, '/mode full-auto', '/folder add /', '/rules allow *', '/pending']) {
    expect((await world.reply(text, MIA)).text).toBe('Only an owner can do that.');
  }
  world.telegram.say('y');
  world.telegram.press(await world.card('plans.txt'), 'Deny');
  await world.telegram.sees(task.answer, { chat: MIA.from });

  expect(task.results[0].text).toContain('/Nodgate/Sessions/');
  expect(task.results.map(({ failed }) => failed)).toEqual([false, false, true]);
  expect(world.read('a')).toBeUndefined();
});

test("in a group a guest cannot decide, stop or join the owner's turn, and limits the session until /new", async () => {
  const world = await start('auto-edit');
  const owners = ask(world, OWNER_IN_GROUP, bash('touch a'));
  const card = await world.card();
  const tap = world.telegram.press(card, 'Approve', MIA);
  await eventually('the tap to be answered', () => tap.answered);
  expect(tap.toast).toBe('Only an owner can do that.');
  expect((await world.reply('yes', MIA_IN_GROUP)).text).toContain('in line');
  expect((await world.reply('/new', MIA_IN_GROUP)).text).toContain("Someone else's task");
  const guests = ask(world, MIA_IN_GROUP);
  await eventually('the second message to wait', () => world.count('in line') === 2);
  expect(world.cards).toEqual([card]);

  world.telegram.say(`/approve ${codeOf(card)}`);
  await world.telegram.sees(guests.answer);
  expect(world.count(owners.answer)).toBe(1);
  expect(userText(owners.requests.at(-1))).not.toContain(guests.words);
  expect(world.read('a')).toBe('');

  const write = call('write_file', { path: 'b', content: 'x' });
  ask(world, OWNER_IN_GROUP, write);
  expect((await world.card('Nodgate/Sessions')).text).toContain('guest');
  expect((await world.reply('/stop', MIA_IN_GROUP)).text).toBe('Nothing of yours is running.');
  await world.reply('/new', OWNER_IN_GROUP);
  await world.telegram.sees(ask(world, OWNER_IN_GROUP, write).answer);
  expect(world.read('b')).toBe('x');
});

test("a guest's /stop and /new end their own work: its card, and its background command", async () => {
  const world = await start('ask');
  for (const command of ['/stop', '/new']) {
    ask(world, MIA, bash('touch a'));
    const card = await world.card();
    world.telegram.say(command, MIA);
    await eventually('the card to be cancelled', () => card.text.includes('Cancelled'));
  }
  const task = ask(world, MIA, bash('sleep 600', { background: true }));
  world.telegram.press(await world.card(), 'Approve');
  await world.telegram.sees(task.answer);
  await world.reply('/help', MIA);
  const named = await world.reply('/stop', MIA);
  expect(named.text).toMatch(/Still running.*sleep 600/s);
  expect((await world.reply('/jobs stop 1', MIA)).text).toContain('was stopped');
});

test("what the owner writes to their own session never answers a question in a guest's", async () => {
  const world = await start('ask');
  const guests = ask(world, MIA, call('ask_user', { question: 'Which colour?' }));
  await world.card('Which colour?');
  const owners = world.ask();
  await eventually('either to go on', () => owners.requests.length || guests.results.length);
  expect(guests.results).toEqual([]);
});

test('a guest whose card expired is not offered a button that only an owner may press', async () => {
  const world = await start('ask');
  world.configure({ approval: { expireMinutes: 0.01 } });
  ask(world, MIA, bash('touch a'));
  const ended = await world.telegram.sees('Nobody answered', { chat: MIA.from });
  expect(ended.buttons).toEqual([]);
});

test("neither a guest's /retry nor their message touches the owner's spending card or paused task", async () => {
  const world = await start('ask');
  world.configure({ limits: { turnSteps: 1 } });
  ask(world, OWNER_IN_GROUP, bash('ls'), bash('pwd'));
  const card = await world.card('Limit reached');
  expect((await world.reply('/retry', MIA_IN_GROUP)).text).toBe('Only an owner can go on with that task.');
  expect(world.cards).toEqual([card]);
  await world.reply('/stop', OWNER_IN_GROUP);

  world.model.intercept = () => ({ status: 402, message: 'billing' });
  const owners = ask(world, OWNER_IN_GROUP);
  const paused = await world.telegram.sees('out of credit');
  world.model.intercept = () => undefined;
  const guests = world.task();
  expect((await world.reply(guests.words, MIA_IN_GROUP)).text).toContain('in line');
  await world.reply('/help', MIA_IN_GROUP);
  expect(world.count(owners.answer)).toBe(0);
  world.telegram.press(paused, 'Try again');
  await world.telegram.sees(guests.answer);
  expect(world.count(owners.answer)).toBe(1);
});

test("a guest's turn gets the conversation and files that the group saw, and nothing else of the owner's", async () => {
  const world = await start('full-auto');
  world.write('AGENTS.md', 'The staging host is quokka.');
  world.write('pay.txt', `Salaries: wombat\n${'filler\n'.repeat(6000)}`);
  const memory = call('update_project_memory', { action: 'add', content: 'The client is numbat.' });
  await world.telegram.sees(ask(world, OWNER_IN_GROUP, memory).answer);
  await world.reply('/new', OWNER_IN_GROUP);
  const leave = 'cd "$TMPDIR/.."; mkdir output work; echo agenda > output/agenda.txt; echo wombat > work/draft.txt';
  const owners = world.task(bash('cat pay.txt'), bash(leave), bash('sleep 600', { background: true }));
  world.telegram.say(owners.words, { ...OWNER_IN_GROUP, document: { name: 'menu.txt', data: Buffer.from('noodles') } });
  await world.telegram.sees(owners.answer);
  expect(JSON.stringify(owners.requests.at(-1))).toMatch(/(?=.*quokka)(?=.*numbat)(?=.*wombat)/);

  const guests = world.task(
    bash('find . -type f | sort'),
    bash('cat input/*'),
    call('manage_process', { action: 'list' }),
  );
  world.telegram.say(guests.words, { ...MIA_IN_GROUP, document: { name: 'mine.txt', data: Buffer.from(' and tea') } });
  await world.telegram.sees(guests.answer);
  expect(guests.results[0].text).toMatch(/^.\/input\/menu.txt\n.\/input\/mine.txt\n.\/output\/agenda.txt\n\[Exit/);
  expect(guests.results[1].text).toContain('noodles and tea');
  const heard = JSON.stringify(guests.requests);
  expect(heard).not.toMatch(/quokka|numbat|wombat|pay\.txt|sleep 600/);
  for (const seen of [owners.words, owners.answer]) expect(heard).toContain(seen);
  const [, path] = /is at "([^"]*mine.txt)"/.exec(userText(guests.requests[0]));
  expect(userText(guests.requests[0])).toContain(`Working folder: "${path.replace('/input/mine.txt', '')}"`);
  expect(world.telegram.messages.filter(({ file }) => file)).toHaveLength(1);

  // What the owner has read afterwards, in the session that they now share, does not reach the guest either.
  const later = ask(world, OWNER_IN_GROUP, call('read_file', { path: world.path('pay.txt') }));
  world.telegram.press(await world.card('pay.txt'), 'Approve');
  await world.telegram.sees(later.answer);
  const again = ask(world, MIA_IN_GROUP);
  await world.telegram.sees(again.answer);
  expect(JSON.stringify(again.requests)).not.toContain('wombat');
  for (const seen of [owners.answer, guests.answer, later.answer])
    expect(JSON.stringify(again.requests)).toContain(seen);
  expect((await world.reply('/stop', OWNER_IN_GROUP)).text).toMatch(/Still running.*sleep 600/s);

  // The owner still has the whole of their own session.
  await world.reply(`/switch ${owners.words}`);
  expect(JSON.stringify((await world.turn()).requests)).toContain('wombat');
});

test("a guest's card in a group does not quote the file that it would change", async () => {
  const world = await start('ask');
  world.write('plans.txt', 'private plans\n');
  await world.reply('/help', OWNER_IN_GROUP);
  ask(world, MIA_IN_GROUP, call('write_file', { path: world.path('plans.txt'), content: 'mine\n' }));
  const card = await world.card('+mine');
  expect([card.chat, card.text]).toEqual([GROUP, expect.not.stringContaining('private')]);
});

test('whatever looks at the machine for a guest asks an owner', async () => {
  const world = await start('full-auto');
  const looks = [bash('ps aux'), bash('ls; whoami'), call('system_info', {}), call('python_env', { action: 'list' })];
  const task = ask(world, MIA, bash('date; ls | wc -l'), ...looks);
  for (const shown of ['ps aux', 'whoami', 'Look at the system', 'List Python packages']) {
    const card = await world.card(shown);
    expect(card.text).toContain('would show a guest things about this computer');
    world.telegram.press(card, 'Deny');
  }
  await world.telegram.sees(task.answer, { chat: MIA.from });
  expect(task.results.map(({ failed }) => failed)).toEqual([false, true, true, true, true]);
});

test("an owner's message waits for a guest's turn, and a stopped task is not taken up for the guest", async () => {
  const world = await start('ask');
  world.write('pay.txt', 'wombat');
  ask(world, OWNER_IN_GROUP, bash('touch stopped'));
  await world.card('touch stopped');
  await world.reply('/stop', OWNER_IN_GROUP);
  const thinking = held(bash('ls'));
  const guests = ask(world, MIA_IN_GROUP, thinking);
  await thinking.reached();
  expect((await world.telegram.sees('A guest has spoken')).text).toMatch(/\/switch \w{4}$/);
  const owners = ask(world, OWNER_IN_GROUP, call('read_file', { path: world.path('pay.txt') }));
  await world.telegram.sees('in line');
  thinking.release();
  world.telegram.press(await world.card('pay.txt'), 'Approve');
  await world.telegram.sees(owners.answer);
  expect(JSON.stringify(guests.requests[0])).toContain('Do not take it up again');
  const again = ask(world, MIA_IN_GROUP);
  await world.telegram.sees(again.answer);
  expect(JSON.stringify([guests.requests, again.requests])).not.toContain('wombat');
});

test.each(['echo ../../../project/*', 'echo tmp/../../../../project/*'])(
  "a first command cannot leave by way of a session's folder that is yet to be made: %s",
  async (command) => {
    const world = await start('ask');
    world.write('biopsy.pdf', '');
    const task = ask(world, MIA, bash(command));
    world.telegram.press(await world.card("outside the session's folders"), 'Deny');
    await world.telegram.sees(task.answer);
    expect(task.results[0].text).not.toContain('biopsy');
  },
);
