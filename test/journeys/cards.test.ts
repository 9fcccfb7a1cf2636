// What a card shows is what runs: once, after an owner's nod, and only if nothing has changed since.
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call } from '../fakes/anthropic.ts';
import { codeOf } from '../support/gateway.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { answer, bash, labels, write } from './cards-support.ts';

function relink(world, name, target) {
  rmSync(world.path(name), { force: true });
  symlinkSync(world.path(target), world.path(name));
}

test('a card says what, where and why in either language, and afterwards the outcome', async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(bash('mkdir build', { purpose: 'Make room' }));
  const card = await world.card();
  expect(card.text.split(/\n+/)).toEqual([
    `🔐 Run a command · 📁 project · ${codeOf(card)}`,
    'mkdir build',
    'In ~/project',
    'The agent says: “Make room”',
    'Why ask: it creates folders.',
    'Always allow: any command runs unasked in this session. Allow mkdir: only that command does.',
  ]);
  expect(labels(card)).toEqual(['Approve', 'Edit', 'Deny', 'Allow mkdir', 'Always allow']);
  expect(existsSync(world.path('build'))).toBe(false);
  await answer(world, '', 'Approve');
  await world.telegram.sees(task.answer);
  expect(card.text).toMatch(/^✅ Approved · Run a command · 📁 project · User 1001 · \w+\s+mkdir build/);
  expect(existsSync(world.path('build'))).toBe(true);

  world.configure({ language: 'zh' });
  world.ask(bash('rm 报告\u202etxt.md'));
  const chinese = await world.card('运行命令');
  expect(chinese.text).toMatch(/rm 报告\\u\{202e\}txt\.md\s+目录：~\/project\s+询问原因：/);
  expect(labels(chinese)).toEqual(['批准', '修改', '拒绝', '本会话总是允许']);
  expect((await answer(world, '', '拒绝')).text).toMatch(/^🚫 已拒绝/);
});

test('three calls are three cards, one at a time, and a second tap never decides the next', async () => {
  const world = await InProcessWorld.start({ channels: { telegram: { allowFrom: [1001, 1002] } } });
  const task = world.ask(['a', 'b', 'c'].map((name) => bash(`echo ${name} >> log`)));
  const first = await world.card('1 of 3');
  await world.reply('/status');
  expect(world.cards).toEqual([first]);
  world.telegram.press(first, 'Approve');
  world.telegram.press(first, 'Approve');
  const second = await world.card('2 of 3');
  const late = world.telegram.press(first, 'Deny', { from: 1002 });
  await eventually('the late tap to be answered', () => late.answered);
  expect(late.toast).toContain('already settled');
  expect(world.cards).toEqual([second]);
  expect(world.read('log')).toBe('a\n');

  await answer(world, '2 of 3', 'Deny');
  await answer(world, '3 of 3', 'Approve');
  await world.telegram.sees(task.answer);
  expect(world.read('log')).toBe('a\nc\n');
  expect(task.results.map(({ failed }) => failed)).toEqual([false, true, false]);
});

describe('for the rest of the session', () => {
  test('the narrow buttons cover one program, and reading one folder', async () => {
    const world = await InProcessWorld.start();
    world.write('../docs/a.txt', 'alpha');
    world.write('../docs/b.txt', 'beta');
    const task = world.ask(
      bash('mkdir one'),
      bash('mkdir two'),
      call('read_file', { path: '../docs/a.txt' }),
      bash('cat ../docs/b.txt'),
      bash('rmdir one'),
      write('../docs/c.txt'),
    );
    await answer(world, 'one', 'Allow mkdir');
    expect(labels(await world.card('a.txt'))).toEqual(['Approve', 'Edit', 'Deny', 'Allow this folder']);
    await answer(world, 'a.txt', 'Allow this folder');
    await answer(world, 'rmdir', 'Deny');
    await answer(world, 'c.txt', 'Deny');
    await world.telegram.sees(task.answer);
    expect(task.results.map(({ failed }) => failed)).toEqual([false, false, false, false, true, true]);
    expect(task.results[3].text).toContain('beta');
  });
});

test('Edit takes a correction, which is judged afresh, and the model is told what ran', async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(bash('touch wrong'), write('a.txt'));
  const card = await world.card('wrong');
  world.telegram.press(card, 'Edit');
  expect((await world.telegram.sees('Send the corrected')).text).toContain('touch wrong');
  world.telegram.say('touch Right');
  await answer(world, 'touch Right', 'Approve');
  expect(card.text).toMatch(/^✏️ Edited.*→ touch Right/s);
  world.telegram.say(`/edit ${codeOf(await world.card('a.txt'))} .git/config`);
  await world.telegram.sees(task.answer);

  expect(['wrong', 'Right', 'a.txt', '.git/config'].filter((name) => world.read(name) !== undefined)).toEqual([
    'Right',
  ]);
  expect(task.results[0].text).toMatch(/edited this call.*touch Right/);
  expect(task.results[1].text).toMatch(/Refused.*protected/);
  expect.soft(world.count('protected'), 'the person is told why their correction did not run').toBe(1);
});

test('a denial carries its reason, and skips the later changes that have no card', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'auto-edit' } });
  const task = world.ask([write('before'), bash('touch a'), write('after'), bash('ls'), bash('touch b')]);
  const card = await world.card('touch a');
  world.telegram.say(`/deny ${codeOf(card)} Use staging`);
  await answer(world, 'touch b', 'Approve');
  await world.telegram.sees(task.answer);

  expect(card.text).toMatch(/^🚫 Denied.*Use staging/s);
  expect(task.results[1].text).toContain('"Use staging"');
  expect(task.results[2].text).toContain('Skipped');
  expect(task.results[3].text).toContain('before');
  expect(['a', 'after', 'b'].map((name) => world.read(name))).toEqual([undefined, undefined, '']);
});

describe('under an open card', () => {
  test('a file changes: the diff that was shown is not written', async () => {
    const world = await InProcessWorld.start();
    world.write('a.txt', 'one\ntwo\n');
    const edit = call('edit_file', { path: 'a.txt', old_text: 'two', new_text: '二' });
    const task = world.ask(edit, write('b.txt'));
    expect((await world.card('a.txt')).text).toContain(' one\n-two\n+二');
    world.write('a.txt', 'one\ntwo\nmine\n');
    const changed = await answer(world, 'a.txt', 'Approve');
    await world.card('b.txt');
    world.write('b.txt', 'mine\n');
    const created = await answer(world, 'b.txt', 'Approve');
    await world.telegram.sees(task.answer);

    expect([world.read('a.txt'), world.read('b.txt')]).toEqual(['one\ntwo\nmine\n', 'mine\n']);
    for (const card of [changed, created]) expect(card.text).toMatch(/Not run.*changed/);
  });

  test('the text to replace goes away: the card says why nothing ran', async () => {
    const world = await InProcessWorld.start();
    world.write('a.txt', 'one\n');
    const task = world.ask(call('edit_file', { path: 'a.txt', old_text: 'one', new_text: 'two' }));
    await world.card('a.txt');
    world.write('a.txt', 'mine\n');
    const card = await answer(world, 'a.txt', 'Approve');
    await world.telegram.sees(task.answer);
    await eventually('the reason on the card', () => /Not run.*changed/.test(card.text));
    expect(world.read('a.txt')).toBe('mine\n');
  });

  test('a link is swapped: the new target is not touched on the old approval', async () => {
    const world = await InProcessWorld.start();
    relink(world, 'link', 'inside');
    const task = world.ask(write('link'), bash('echo hi > link'));
    await world.card('inside');
    relink(world, 'link', 'other');
    await answer(world, 'inside', 'Approve');
    await world.card('echo hi');
    relink(world, 'link', '../.bashrc');
    const card = await answer(world, 'echo hi', 'Approve');
    await answer(world, '~/.bashrc', 'Deny');
    await world.telegram.sees(task.answer);

    expect(card.text).toContain('Not run');
    expect(['inside', 'other', '../.bashrc'].filter((name) => world.read(name))).toEqual([]);
  });

  test('a link is swapped while a rule is the reason to ask: the same holds', async () => {
    const world = await InProcessWorld.start({ defaults: { mode: 'custom' }, approval: { ask: ['run_bash'] } });
    relink(world, 'link', 'inside');
    const task = world.ask(bash('echo hi > link'));
    await world.card();
    relink(world, 'link', '../.bashrc');
    await answer(world, '', 'Approve');
    await eventually('an answer or a new card', () => world.count(task.answer) || world.cards.length);
    expect(world.read('../.bashrc')).toBeUndefined();
  });

  test('a deny rule is added, or the folder changed: the approval runs nothing', async () => {
    const world = await InProcessWorld.start();
    world.write('../other/keep', '');
    const task = world.ask(bash('touch a'), bash('rm -f keep'));
    await world.card('touch a');
    world.configure({ approval: { deny: ['run_bash:touch'] } });
    const card = await answer(world, 'touch a', 'Approve');
    await world.card('keep');
    await world.reply('/folder set ~/other');
    await answer(world, 'keep', 'Approve');
    await world.telegram.sees(task.answer);

    expect(card.text).toContain('Not run: the rule run_bash:touch denies it');
    expect([world.read('a'), world.read('../other/keep')]).toEqual([undefined, '']);
  });
});

test('a long command is sent whole before its card: as messages, or as a file', async () => {
  const world = await InProcessWorld.start();
  const commandOf = (words) => `echo ${'word '.repeat(words)}; rm notes.txt`;
  world.ask(bash(commandOf(1200), { purpose: 'Tidy up' }), bash(commandOf(6000)));
  const card = await world.card('Tidy up');
  const before = world.telegram.messages.filter(({ id }) => id < card.id).map(({ text }) => text);
  expect(before.join('').replace(/\s/g, '')).toBe(commandOf(1200).replace(/\s/g, ''));
  expect(card.text).toMatch(/rm notes\.txt.*All of it is above.*In ~\/project/s);

  await answer(world, '', 'Deny');
  const next = await world.card();
  const sent = world.telegram.messages.find(({ id, file }) => file && id < next.id);
  expect(sent.file.data.toString()).toContain(commandOf(6000));
});

describe('when the platform refuses', () => {
  const refusal = { code: 400, description: 'Bad Request: REPLY_MARKUP_INVALID' };

  test('the buttons, a text prompt follows; if that too, nothing runs', async () => {
    const world = await InProcessWorld.start();
    world.telegram.intercept = (method, params) =>
      method === 'sendMessage' && params.reply_markup ? refusal : undefined;
    const task = world.ask(bash('touch a'));
    const prompt = await world.telegram.sees('touch a');
    world.telegram.say(/\/approve \w+/.exec(prompt.text)[0]);
    await world.telegram.sees(task.answer);
    expect(world.read('a')).toBe('');

    world.telegram.intercept = (_, { text }) => (text?.includes('touch b') ? refusal : undefined);
    world.ask(bash('touch b'));
    await world.telegram.sees('could not be delivered');
    expect((await world.reply('/pending')).text).toBe('No card is waiting.');
    expect(world.read('b')).toBeUndefined();
  });

  test('the whole of a long command, its shortened card is not offered', async () => {
    const world = await InProcessWorld.start();
    world.telegram.intercept = (method) => (method === 'sendDocument' ? refusal : undefined);
    world.ask(bash(`touch a; echo ${'word '.repeat(6000)}`));
    await eventually('a card or a report', () => world.cards.length || world.count('could not be delivered'));
    await world.reply('/status');
    expect(world.cards).toEqual([]);
  });
});

test("an edit with a phone's quotes gets a warning, and one that is called off is a denial", async () => {
  const world = await InProcessWorld.start();
  const task = world.ask(bash('touch "“a”"'));
  const first = await world.card('“a”');
  expect(first.text).not.toContain('curly');
  world.telegram.press(first, 'Edit');
  await world.telegram.sees('Send the corrected');
  world.telegram.say('touch “b c”');
  world.telegram.press(await world.card('curly quotes'), 'Edit');
  await world.telegram.sees(/corrected.*“b c”/s);
  world.telegram.say('算了');
  await world.telegram.sees(task.answer);
  expect(task.results.at(-1).text).toMatch(/denied/i);
});
