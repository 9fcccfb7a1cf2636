// Work at the desk, through the console's API: each action reaches what it names, and no input is lost.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { bash, FULL_AUTO, held, picture } from '../journeys/kit.ts';
import { Desk } from '../support/console.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';

async function begin(changes) {
  const world = await InProcessWorld.start(changes);
  return { world, desk: await Desk.at(world) };
}

const ofKind = ({ items }, wanted) => items.filter(({ kind }) => kind === wanted);
const upload = async (desk, name, body) => (await desk.get(`uploads?name=${name}`, { method: 'POST', body })).ref;

test('of two skills with one name, only the chosen one is deleted, and memories are found by the start of a word', async () => {
  const { world, desk } = await begin(FULL_AUTO);
  const file = (folder) => `../Nodgate/Skills/${folder}/SKILL.md`;
  for (const folder of ['a', 'b', 'c'])
    world.write(file(folder), `---\nname: ship\ndescription: Ships\n---\nVia ${folder}x.`);
  expect((await world.reply('/skills delete ship')).text).toContain('Several skills');
  const [second, ...others] = (await desk.get('skills?q=SHIP+bx')).skills;
  expect([second.body, second.fault, others]).toEqual(['Via bx.', expect.stringContaining('same name'), []]);
  await desk.get(`skills/${second.id}`, { method: 'DELETE' });
  expect(await desk.refusal(`skills/${second.id}`, 'DELETE')).toMatch(/^404 .*already gone/);
  await world.reply('/skills delete ~/Nodgate/Skills/c');
  expect(['a', 'b', 'c'].map((folder) => !!world.read(file(folder)))).toEqual([true, false, false]);

  await world.turn(call('update_project_memory', { action: 'add', content: 'Deployments need oolong' }));
  const [memory] = (await desk.get('memories?q=deplo')).memories;
  expect(memory.title).toBe('project');
  await desk.press(memory.remove);
  for (const { code } of (await desk.get('overview')).sessions.filter(({ channel }) => channel === 'web'))
    expect(JSON.stringify(await desk.get(`sessions/${code}`))).not.toContain('oolong');
});

test("words at the console during a phone's task are labelled as the console's, and both get the answer", async () => {
  const { world, desk } = await begin();
  const step = held(call('list_dir', { path: '.' }));
  world.telegram.say(world.task(step).words, { name: 'Mei' });
  await step.reached();
  const { code: session } = await desk.latest();
  world.model.script('Be brief', 'Briefly done.');
  await desk.say('Be brief', { session });
  step.release();
  await world.telegram.sees('Briefly done.');
  expect(ofKind(await desk.sees(session, 'Briefly done.'), 'said').map(({ who }) => who)).toEqual(['Mei', 'Console']);
});

test('files go with /plan, /new and /btw, and any other command says that it takes none', async () => {
  const { world, desk } = await begin();
  const files = [
    await upload(desk, 'spec.txt', 'The walls are teal.'),
    await upload(desk, 'a.jpg', await picture('red')),
  ];
  for (const command of ['/plan', '/new', '/btw']) {
    const task = world.task();
    await desk.sees((await desk.say(`${command} ${task.words}`, { files })).session, task.answer);
    expect(userText(task.requests[0])).toContain(command === '/btw' ? 'The walls are teal.' : 'spec.txt');
    expect(JSON.stringify(task.requests[0].messages)).toContain('"type":"image"');
  }
  await desk.sees((await desk.say('/plan', { files })).session, 'spec.txt');
  expect(await desk.refusal('say', 'POST', { id: 'x', text: '/cost', files })).toMatch(/^400 \/cost takes no files/);
  world.telegram.say('/cost', { document: { name: 'in.csv', data: 'a,b' } });
  await world.telegram.sees('/cost takes no files');
});

test('an edit that is too long leaves the card open, and the audit finds people, codes, reasons and edits', async () => {
  const { world, desk } = await begin();
  const task = world.ask(call('propose_plan', { plan: 'Paint' }), bash('touch wrong'), bash('touch never'));
  const onPhone = await world.card('Paint');
  const plan = await desk.card();
  const long = 'x'.repeat(8001);
  expect(await desk.press(`/edit ${plan.code} ${long}`)).toMatchObject({
    isRefused: true,
    toast: expect.stringContaining('8000'),
  });
  world.telegram.press(onPhone, 'Edit');
  await world.telegram.sees('Send the corrected version');
  world.telegram.say(long);
  await world.telegram.sees('The card is still open');
  await desk.press(`/approve ${plan.code}`);

  const wrong = await desk.card('touch wrong');
  await desk.press(`/edit ${wrong.code} touch right`);
  const right = await desk.card('touch right');
  expect(right.replaces).toBe(wrong.code);
  world.telegram.press(await world.card('touch right'), 'Approve');
  await desk.press(`/deny ${(await desk.card('touch never')).code} Not on Fridays`);
  await world.telegram.sees(task.answer);

  const found = async (q) =>
    (await desk.get(`audit?q=${q}`)).entries.map(({ subject, result }) => `${subject}: ${result}`);
  expect(await found('user+1001')).toEqual(['touch right: done']);
  expect(await found(wrong.code)).toEqual(['touch wrong: done']);
  expect(await found('fridays')).toEqual(['touch never: undefined']);
  expect(await found('touch+right')).toEqual(['touch right: done', 'touch wrong: done']);
});

test('at the console the agent works on soon after a card, and on the phone it waits', async () => {
  const { world, desk } = await begin({ approval: { consoleDeferSeconds: 0.05 } });
  const onPhone = world.ask(bash('touch a'));
  await world.card();
  await desk.sees((await desk.say(world.task(bash('touch b'), 'Meanwhile.').words)).session, 'Meanwhile.');
  expect(onPhone.requests).toHaveLength(1);
});

test('a copy of an agent keeps every limit, and a save never replaces or revives one unseen', async () => {
  const fixed = { thinking: 'low', tools: { deny: ['shop_refund', 'run_bash'] } };
  const { world, desk } = await begin({ agents: { fixed } });
  const agent = async (wanted) => (await desk.get('agents')).agents.find(({ name }) => name === wanted);
  const { version: _, ...copy } = await agent('fixed');
  await desk.get('agents/copy1', { method: 'PUT', body: { ...copy, tools: copy.tools.slice(1) } });
  const saved = await agent('copy1');
  expect(saved).toMatchObject({ base: { thinking: 'low', tools: { deny: ['shop_refund'] } }, inUse: '' });
  expect(saved.tools).toEqual(copy.tools.slice(1));

  expect(await desk.refusal('agents/copy１', 'PUT', copy)).toMatch(/^409 There is already an agent named copy1/);
  expect(await desk.refusal('agents/x', 'PUT', { ...copy, description: 'x'.repeat(201) })).toMatch(
    /What it is for: too long/,
  );
  await desk.get('agents/copy1', { method: 'PUT', body: { ...saved, persona: 'Be brief.' } });
  expect(await desk.refusal('agents/copy1', 'PUT', saved)).toMatch(/^409 .*meanwhile/);
  await world.reply('/agent copy1');
  const used = await agent('copy1');
  expect(used.inUse).toContain('Sessions that use it (1)');
  await desk.get('agents/copy1', { method: 'DELETE' });
  expect(await desk.refusal('agents/copy1', 'PUT', used)).toMatch(/^409 .*meanwhile/);
});

test("a phone's task shows its diff without secrets, is undone once, and its long output can be read whole", async () => {
  const { world, desk } = await begin(FULL_AUTO);
  world.write('a.txt', 'one\ntwo\n');
  const edit = call('edit_file', { path: 'a.txt', old_text: 'two', new_text: '二' });
  await world.turn(edit, bash('echo API_KEY=k9f8a7s6d5f4g3h2j1 > .env; seq 2000'), bash('seq 20000'));
  const { code: session } = await desk.latest();
  const view = await desk.sees(session, '"changes"');
  const [, long, huge] = ofKind(view, 'call');
  expect(long.output).not.toContain('\n1000\n');
  expect((await desk.get(long.whole)).output).toContain('\n1000\n');
  expect((await desk.get(huge.whole)).output).toContain('\n10000\n');

  const [{ task, actions }] = ofKind(view, 'changes');
  expect((await desk.get(`diffs/${task}`)).files).toMatchObject([
    { name: '.env', diff: '', remarks: expect.stringContaining('secret') },
    { name: 'a.txt', diff: '@@ -1,2 +1,2 @@\n one\n-two\n+二' },
  ]);
  await desk.press(actions[0].command, { session });
  const undone = await desk.sees(session, '**Undone**');
  expect(world.read('a.txt')).toBe('one\ntwo\n');
  const redo = (shown) => ofKind(shown, 'note')[0].actions.find(({ label }) => label === 'Redo');
  expect(redo(undone).isOver).toBeUndefined();
  await desk.press(ofKind(undone, 'changes')[0].actions[0].command, { session });
  expect(redo(await desk.sees(session, '**Redone**')).isOver).toBe(true);
});

test('a blank session is used again, takes a project, and trusts only the one that its button names', async () => {
  const { world, desk } = await begin({ projects: { shop: '~/shop' } });
  world.write('../shop/a', '');
  const blank = (reuse) => desk.get('sessions', { method: 'POST', body: { reuse } });
  const { session } = await blank();
  expect(await blank(session)).toEqual({ session });
  await desk.press((await desk.get('projects')).projects[0].open, { session });
  expect((await desk.get(`sessions/${session}`)).project).toEqual({ name: 'shop', path: '~/shop', isTrusted: false });
  expect(await desk.press('/trust on "~/project"', { session })).toMatchObject({ isRefused: true });
  expect(await desk.press('/project set nowhere', { session })).toMatchObject({ isRefused: true });
  await desk.say('Hello', { session });
  await eventually('a title', () => desk.latest());
  expect(await blank(session)).not.toEqual({ session });
});

test('documents and text in any encoding are previewed, and other files say that they are not', async () => {
  const { desk } = await begin();
  const preview = async (name, body) => desk.get(`previews/${await upload(desk, name, body)}`);
  expect(await preview('a.rtf', '{\\rtf1 Dear Mei}')).toMatchObject({
    kind: 'document',
    text: expect.stringContaining('Dear Mei'),
  });
  const gbk = await preview('a.csv', Buffer.from('c3fbb3c62cbcdbb8f10a'.repeat(40_000), 'hex'));
  expect([gbk.text.slice(0, 6), gbk.isCut]).toEqual(['名称,价格\n', true]);
  expect(await preview('a.bin', Buffer.from([0, 1, 2, 0, 0, 255, 0]))).toMatchObject({ text: '', pictures: [] });
  expect(await desk.refusal(`previews/${await upload(desk, 'b.pdf', '%PDF-broken')}`)).toMatch(/^400 b\.pdf /);
});
