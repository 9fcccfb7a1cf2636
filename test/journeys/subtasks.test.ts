// Subtasks, brainstorms, teams and side questions are all child sessions.
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { bash, delegating, FULL_AUTO, held } from './kit.ts';

const look = call('list_dir', { path: '.' });

describe('subtasks', () => {
  test('run side by side; one inherits the context, and an expert starts afresh on its own model', async () => {
    const world = await InProcessWorld.start({ agents: { sage: { persona: 'You are a sage.', model: 'opus' } } });
    const earlier = await world.turn();
    const steps = [held('One.'), held('Two.')];
    const [heir, expert] = steps.map((step) => world.task(step));
    const task = world.ask(delegating(heir, { ...expert, agent: 'sage' }));
    await Promise.all(steps.map((step) => step.reached()));
    for (const step of steps) step.release();
    await world.telegram.sees(task.answer);

    const [[parents], [heirs], [experts]] = [task, heir, expert].map(({ requests }) => requests);
    expect(userText(heirs)).toContain(earlier.words);
    expect([heirs.system, heirs.tools, heirs.model]).toEqual([parents.system, parents.tools, parents.model]);
    expect(userText(experts)).not.toContain(earlier.words);
    expect(JSON.stringify(experts.system)).toContain('You are a sage.');
    expect(experts.model).toContain('opus');
  });

  test('end at /stop with their commands and cards, and the next turn is told', async () => {
    const world = await InProcessWorld.start({ ...FULL_AUTO, agents: { timid: { mode: 'ask' } } });
    const running = world.task(bash('echo $$ > pid; sleep 600'));
    const task = world.ask(
      delegating(running, world.task(delegating({ ...world.task(bash('touch deep')), agent: 'timid' }))),
    );
    const card = await world.card('touch deep');
    const pid = Number(await eventually('the command', () => world.read('pid')));
    await world.reply('/stop');
    await eventually('the command to end', () => !world.read(`/proc/${pid}/stat`)?.includes(') S'));
    await world.telegram.sees(/(⏹ .*Task \d\. · .*\s*){3}/u);
    world.telegram.press(card, 'Approve');
    const asked = world.model.requests.length;
    await world.turn();
    expect(world.model.requests).toHaveLength(asked + 1);
    expect(task.results[0].text).toContain('its subtasks were stopped');
    expect(world.read('deep')).toBeUndefined();
  });

  test('let the person talk meanwhile, and their files and writes belong to the task', async () => {
    const world = await InProcessWorld.start(FULL_AUTO);
    const slow = held([
      call('write_file', { path: 'a.txt', content: 'x' }),
      bash('mkdir -p $TMPDIR/../output; echo hi > $TMPDIR/../output/made.txt'),
    ]);
    const part = world.task(slow);
    const first = world.ask(delegating(part));
    await slow.reached();
    world.model.script('How is it going?', 'Still at it.');
    world.telegram.say('How is it going?');
    await world.telegram.sees('Still at it.');
    expect(first.results[0].text).toContain('subtasks are at work');
    slow.release();
    await eventually('the file', () => world.telegram.messages.some(({ file }) => file?.name === 'made.txt'));
    expect(userText(world.model.requests.at(-1))).toMatch(new RegExp(`is now done.*${part.answer}`, 's'));
    await world.reply('/undo');
    expect(world.read('a.txt')).toBeUndefined();
  });

  test('report a failure to their parent, while an expired card ends the whole task', async () => {
    const world = await InProcessWorld.start({ approval: { expireMinutes: 0.005 } });
    const [good, bad] = [world.task(), world.task()];
    world.model.intercept = (request) =>
      userText(request).includes(bad.words) && !userText(request).includes(good.answer)
        ? { status: 400, type: 'invalid_request_error', message: 'No such luck' }
        : undefined;
    const task = await world.turn(delegating(good, bad));
    expect(task.results[0].text).toMatch(/\(done\).*\(failed\).*No such luck/s);
    expect(world.count('No such luck')).toBe(0);

    world.model.intercept = () => undefined;
    const second = world.ask(delegating(world.task(bash('touch a')), world.task(bash('touch b'))));
    await world.telegram.sees('Nobody answered');
    expect((await world.reply('/status')).text).toContain('Idle');
    expect([world.cards, second.requests.length]).toEqual([[], 1]);
  });

  test('get their cards in the order in which they asked, though a diff is slower to prepare', async () => {
    const world = await InProcessWorld.start();
    const steps = [bash('touch first'), call('write_file', { path: 'second', content: 'x' }), bash('touch third')].map(
      held,
    );
    world.ask(delegating(...steps.map((step) => world.task(step))));
    for (const [at, step] of steps.entries()) {
      step.release();
      await world.telegram.sees(new RegExp(`🔐 Task ${at + 1}`, 'u'));
    }
    world.telegram.press(await world.card('touch first'), 'Approve');
    expect(
      (await eventually('the next card', () => world.cards.find(({ text }) => !text.includes('first')))).text,
    ).toContain('second');
  });

  test("that are at a limit behind another's card do not leave a message unanswered", async () => {
    const world = await InProcessWorld.start({ limits: { turnSteps: 3 } });
    const step = held(look);
    world.ask(delegating(world.task(bash('touch a')), world.task(step, look)));
    await world.card('touch a');
    step.release();
    await world.telegram.sees('A limit has been reached');
    expect((await world.reply('Hello?')).text).toContain('Answer card');
  });

  test('follow the person to another chat', async () => {
    const world = await InProcessWorld.start({ channels: { telegram: { allowFrom: [1001, 1002] } } });
    const steps = [held(look), bash('touch a')];
    world.ask(delegating(world.task(...steps)));
    await steps[0].reached();
    await world.reply('/switch Task', { from: 1002, chat: 1002 });
    await world.reply('Over here', { from: 1002, chat: 1002 });
    steps[0].release();
    expect(String((await world.card('touch a')).chat)).toBe('1002');
  });

  test('are bounded in depth and number', async () => {
    const world = await InProcessWorld.start();
    const deepest = world.task(delegating(world.task()));
    await world.turn(delegating(world.task(delegating(deepest))));
    expect(deepest.results[0].text).toContain('cannot delegate');

    const part = world.task();
    const many = (count) => delegating(...Array(count).fill(part));
    const task = await world.turn(
      many(7),
      many(6),
      many(6),
      many(6),
      many(6),
      many(1),
      delegating({ ...part, agent: 'nobody' }),
    );
    expect(part.requests).toHaveLength(24);
    expect(task.results[5].text).toContain('0 are left');
    expect(task.results[6].text).toContain('There is no agent "nobody"');
  });
});

test('a brainstorm has each viewpoint criticise the others, reading only, before the agent concludes', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const [cheap, safe] = [
    world.model.script('viewpoint: Cheap', bash('touch a'), 'Use a file.', 'Backups are overkill.'),
    world.model.script('viewpoint: Safe', 'Use a database.', 'A file gets corrupted.'),
  ];
  const task = await world.turn(call('brainstorm', { topic: 'Storage', viewpoints: ['Cheap', 'Safe'] }));
  expect(userText(cheap.requests.at(-1))).toContain('Use a database.');
  expect(userText(safe.requests.at(-1))).toContain('Use a file.');
  expect(task.results[0].text).toMatch(/Use a file.*Use a database.*overkill.*corrupted.*Now conclude/s);
  expect(world.read('a')).toBeUndefined();
});

test('a team turns plan mode off and refuses it, and each member remembers its own work', async () => {
  const world = await InProcessWorld.start({ agents: { ann: { persona: 'Writes.' }, bob: { persona: 'Checks.' } } });
  await world.reply('/plan');
  const [draft, check, redraft] = [world.task(), world.task(), world.task()];
  const task = world.task(delegating({ ...draft, agent: 'ann' }, { ...check, agent: 'bob' }));
  expect((await world.reply(`/team Ann，bob：${task.words}`)).text).toMatch(/ann, bob.*Plan mode is now off/s);
  await world.telegram.sees(task.answer);
  expect(userText(task.requests[0])).toContain('You lead a team: ann');
  expect((await world.reply('/plan')).text).toContain('/team off');

  await world.restart('SIGTERM');
  await world.turn(delegating({ ...redraft, agent: 'ann' }));
  expect(userText(redraft.requests[0])).toContain(draft.words);
  expect(userText(redraft.requests[0])).not.toContain(check.words);
  await world.reply('/team off');
  expect((await world.reply('/plan')).text).toContain('I only read');
});

test('/btw answers from the full context in mid-turn, without tools, and leaves no trace', async () => {
  const world = await InProcessWorld.start();
  const earlier = await world.turn(look);
  const task = world.ask(bash('touch a'));
  const card = await world.card();
  const aside = world.model.script('why touch?', 'To make the file.');
  expect((await world.reply('/btw why touch?')).text).toMatch(/why touch\?\s+To make the file/);
  const [request] = aside.requests;
  expect(userText(request)).toMatch(new RegExp(`${earlier.words}.*${task.words}.*touch a.*waiting`, 's'));
  expect([request.tool_choice, request.tools]).toEqual([{ type: 'none' }, task.requests[0].tools]);

  world.telegram.press(card, 'Approve');
  await world.telegram.sees(task.answer);
  expect(task.requests).toHaveLength(2);
  expect(JSON.stringify(task.requests[1])).not.toMatch(/why touch|To make the file/);
});

test('/team is refused where nothing may delegate', async () => {
  const world = await InProcessWorld.start({ approval: { deny: ['delegate'] } });
  expect((await world.reply('/team on')).text).toContain('A team needs the tool delegate');
  expect((await world.reply('/plan')).text).not.toContain('/team off');
});
