import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { eventually } from '../support/util.ts';
import { bash, FULL_AUTO, labelsOf } from './kit.ts';
import { commitProject, git } from './trust-support.ts';

const write = (path, content) => call('write_file', { path, content });
const MB = 1024 ** 2;

async function begin(files = {}, config = FULL_AUTO) {
  const world = await InProcessWorld.start(config);
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  return world;
}

const answerTo = (world, task) => world.telegram.sees(task.answer);
const textOf = async (world, command) => (await world.reply(command)).text;

/** Presses a button, and returns the bot's next message. */
async function press(world, message, label) {
  const count = world.telegram.messages.length;
  world.telegram.press(message, label);
  return eventually(`an answer to ${label}`, () => world.telegram.messages[count]);
}

/** A step of the model's in which the person does something at their desk. */
const meanwhile = (work, next) => () => {
  work();
  return next;
};

describe('the last task', () => {
  test('is undone when a command did its work, and the task before it stays', async () => {
    const world = await begin({ 'test/cart.test.js': 'test()\n' });
    await world.turn(write('NOTES.md', 'notes\n'));
    await world.turn(bash('rm test/cart.test.js'));
    expect(await textOf(world, '/undo')).toBe('↩️ Undone: “Task 2.”\n\nRestored:\ntest/cart.test.js');
    expect([world.read('NOTES.md'), world.read('test/cart.test.js')]).toEqual(['notes\n', 'test()\n']);
    expect(userText((await world.turn()).requests[0])).toMatch(
      /undid the file changes of the task "Task 2\.".*cart\.test\.js/,
    );
  });

  test('goes back through an edit and a formatter, and going further back names the task and asks', async () => {
    const world = await begin();
    commitProject(world, { 'a.js': 'let a=1\n', 'b.js': 'old\n' });
    git(world, 'init', '--bare', '../remote.git');
    await world.turn(write('b.js', 'fixed\n'), bash('git commit -qam fix && git push -q ../remote.git main'));
    await world.turn(write('a.js', 'let a=2\n'), bash("sed 's/=/ = /' a.js > t && mv t a.js"));
    await world.reply('/undo');
    expect(world.read('a.js')).toBe('let a=1\n');

    const offer = await world.reply('/undo');
    expect(offer.text).toMatch(
      /“Task 2\.”, is undone already.*Undo the earlier task “Task 1\.”\?.*its commit.*what it pushed/s,
    );
    expect(world.read('b.js')).toBe('fixed\n');
    expect((await press(world, offer, 'Undo that task')).text).toContain('Undone: “Task 1.”');
    expect(world.read('b.js')).toBe('old\n');
    expect(git(world, 'log', '--format=%s')).toBe('fix\nStart\n');
  });

  test.each([
    ['only answered', []],
    ['only read', [call('read_file', { path: 'a.txt' })]],
    ['ran a command that changed nothing here', [bash('touch ../elsewhere')]],
  ])('is not passed over if it %s', async (_, steps) => {
    const world = await begin();
    await world.turn(write('a.txt', 'good work\n'));
    await world.turn(...steps);
    const reply = await world.reply('/undo');
    expect(reply.text).toMatch(/“Task 2\.”,? changed no file.*Undo the earlier task “Task 1\.”/s);
    expect(world.read('a.txt')).toBe('good work\n');
  });

  test('cannot be undone while it runs, and can once it is stopped', async () => {
    const world = await begin({ 'a.txt': 'old\n' });
    world.ask(bash('echo new > a.txt; sleep 60'));
    await eventually('the change', () => world.read('a.txt') === 'new\n');
    expect(await textOf(world, '/undo')).toContain('still running');
    world.telegram.say('/stop');
    await press(world, await world.telegram.sees('1 file, +1 −1'), 'Undo');
    expect(world.read('a.txt')).toBe('old\n');
  });
});

test('after /new, the last change of the chat is offered, and not undone unasked', async () => {
  const world = await begin();
  await world.turn(write('a.txt', 'a\n'));
  await world.reply('/new');
  const offer = await world.reply('/undo');
  expect([offer.text, world.read('a.txt')]).toEqual([
    expect.stringContaining('Undo the earlier task “Task 1.”'),
    'a\n',
  ]);
  await press(world, offer, 'Undo that task');
  expect(world.read('a.txt')).toBeUndefined();
});

test('an undo names what it cannot take back: the outside, and a rebuildable folder', async () => {
  const world = await begin({ 'node_modules/p/index.js': 'x', '../notes.txt': 'x' });
  await world.turn(bash('rm -r node_modules ../notes.txt'));
  expect(await textOf(world, '/undo')).toMatch(
    /build these again:\nnode_modules\n.*whatever rm -r .* did outside the project/s,
  );
});

describe('the answer', () => {
  test('ends with one line, whose buttons show and undo that very task', async () => {
    const world = await begin({ 'a.txt': '1\n2\n3\n', 'gone.txt': 'x\n' });
    const first = await answerTo(
      world,
      world.ask(write('a.txt', '1\ntwo\n3\n4\n'), bash('rm gone.txt; mkdir d; echo y > d/new.txt')),
    );
    expect(first.text).toBe('Answer 1.\n\n3 files, +3 −2');
    expect(labelsOf(first)).toEqual(['Diff', 'Undo']);
    await world.turn(write('later.txt', 'later\n'));

    expect((await press(world, first, 'Diff')).text).toMatch(
      /a\.txt · \+2 −1.*-2\n\+two.*d\/new\.txt · new.*\+y.*gone\.txt · deleted.*-x/s,
    );
    const undone = await press(world, first, 'Undo');
    expect(['a.txt', 'gone.txt', 'later.txt'].map((name) => world.read(name))).toEqual(['1\n2\n3\n', 'x\n', 'later\n']);
    expect(existsSync(world.path('d'))).toBe(false);
    expect((await press(world, first, 'Undo')).text).toContain('undone already');

    await press(world, undone, 'Redo');
    expect(['a.txt', 'gone.txt', 'd/new.txt'].map((name) => world.read(name))).toEqual([
      '1\ntwo\n3\n4\n',
      undefined,
      'y\n',
    ]);
    expect(await textOf(world, '/redo')).toContain('nothing to redo');
  });

  test('has no such line if nothing is changed in the end', async () => {
    const world = await begin({ 'a.txt': 'same\n' });
    const task = world.ask(write('a.txt', 'other\n'), bash('echo same > a.txt'));
    expect((await answerTo(world, task)).text).toBe(task.answer);
  });

  test('still goes as a file if it is very long, and the buttons come with it', async () => {
    const world = await begin();
    world.model.script('Explain', write('a.txt', 'x\n'), 'word '.repeat(4000));
    world.telegram.say('Explain');
    expect(labelsOf(await world.telegram.sees('1 file, +1 −0'))).toEqual(['Diff', 'Undo']);
    await eventually('the file', () => world.telegram.messages.some(({ file }) => file?.name === 'reply.md'));
  });

  test('says so if an approved command changed what is too big to hold, and an undo deletes no only copy', async () => {
    const world = await begin({ 'big.bin': '' });
    truncateSync(world.path('big.bin'), 20 * MB);
    const answer = await answerTo(world, world.ask(bash('mv big.bin moved.bin')));
    expect(answer.text).toMatch(/cannot be undone: .*big\.bin/);
    expect(await textOf(world, '/undo')).toMatch(/Not undone.*No checkpoint holds these.*moved\.bin/s);
    expect(lstatSync(world.path('moved.bin')).size).toBe(20 * MB);
  });

  test('is in Chinese too', async () => {
    const world = await begin({}, { ...FULL_AUTO, language: 'zh' });
    const answer = await answerTo(world, world.ask(write('笔记.md', '你好\n')));
    expect([answer.text, labelsOf(answer)]).toEqual(['Answer 1.\n\n1 个文件，+1 −0', ['查看改动', '撤销']]);
    expect(await textOf(world, '/undo')).toBe('↩️ 已撤销：“Task 1.”\n\n已删除：\n笔记.md');
  });
});

describe("someone else's work", () => {
  test('between two calls is no part of the task', async () => {
    const world = await begin({ 'a.txt': 'a\n', 'mine.txt': 'draft\n' });
    const task = world.ask(
      bash('echo task > a.txt'),
      meanwhile(() => world.write('mine.txt', 'typed meanwhile\n'), bash('touch b.txt')),
    );
    expect((await answerTo(world, task)).text).toContain('2 files');
    await world.reply('/undo');
    expect(['a.txt', 'b.txt', 'mine.txt'].map((name) => world.read(name))).toEqual([
      'a\n',
      undefined,
      'typed meanwhile\n',
    ]);
  });

  test('in a file that the task changed is kept, by an undo and by a redo', async () => {
    const world = await begin({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
    const again = bash('echo second > c.txt');
    await world.turn(
      bash('for f in a b c; do echo first > $f.txt; done'),
      meanwhile(() => world.write('c.txt', 'mine\n'), again),
    );
    world.write('a.txt', 'mine\n');
    expect(await textOf(world, '/undo')).toMatch(
      /Partly undone.*Restored:\nb\.txt\n\n.*Changed since.*\na\.txt\nc\.txt/s,
    );
    expect(['a.txt', 'b.txt', 'c.txt'].map((name) => world.read(name))).toEqual(['mine\n', 'b\n', 'mine\n']);
    world.write('b.txt', 'mine too\n');
    await world.reply('/redo');
    expect(['a.txt', 'b.txt', 'c.txt'].map((name) => world.read(name))).toEqual(['mine\n', 'mine too\n', 'second\n']);
  });

  test("cannot be told from a background process's, so those changes take one more press", async () => {
    const world = await begin({ 'a.txt': 'a\n' });
    const command = 'until [ -e ../go ]; do sleep 0.05; done; echo job > made.txt; sleep 60';
    await world.turn(call('run_bash', { command, background: true }), write('a.txt', 'edited\n'));
    world.write('../go', '');
    await eventually('the job', () => world.read('made.txt'));
    const reply = await world.reply('/undo');
    expect(reply.text).toMatch(/Restored:\na\.txt\n\n.*may be your own work.*\nmade\.txt\n/s);
    expect(world.read('made.txt')).toBe('job\n');
    await press(world, reply, 'Undo these too');
    expect([world.read('a.txt'), world.read('made.txt')]).toEqual(['a\n', undefined]);
  });

  test("is not a later task's, when it is a background process's log", async () => {
    const world = await begin();
    await world.turn(
      call('run_bash', { command: 'while sleep 0.02; do echo line >> app.log; done', background: true }),
    );
    await eventually('the log', () => world.read('app.log'));
    const task = world.ask(bash('sleep 0.2; echo x > a.txt'));
    expect((await answerTo(world, task)).text).toBe(`${task.answer}\n\n1 file, +1 −0`);
  });

  test("in another session is that session's", async () => {
    const world = await begin({}, { ...FULL_AUTO, channels: { telegram: { allowFrom: [1001, 1002] } } });
    const slow = world.ask(bash('echo slow > slow.txt; until [ -e ../go ]; do sleep 0.05; done'));
    await eventually('the command', () => world.read('slow.txt'));
    const other = world.task(write('other.txt', 'other\n'));
    world.telegram.say(other.words, { from: 1002 });
    await answerTo(world, other);
    world.write('../go', '');
    expect((await answerTo(world, slow)).text).toContain('1 file,');
    await world.reply('/undo');
    expect([world.read('slow.txt'), world.read('other.txt')]).toEqual([undefined, 'other\n']);
  });
});

describe('an undo that was not whole', () => {
  test('says so when asked again, and can be repeated once the person has taken their edit back', async () => {
    const world = await begin({ 'a.txt': 'old' });
    const answer = await answerTo(world, world.ask(write('a.txt', 'new')));
    world.write('a.txt', 'mine');
    expect(await textOf(world, '/undo')).toContain('Not undone');
    expect(await textOf(world, '/undo')).toContain('except for the files that had to be kept');
    world.write('a.txt', 'new');
    await press(world, answer, 'Undo');
    expect(world.read('a.txt')).toBe('old');
  });

  test('because a write failed can be redone, or tried again', async () => {
    const world = await begin({ 'a.txt': 'old', 'd/b.txt': 'old' });
    await world.turn(bash('echo new | tee a.txt d/b.txt'));
    // This makes a write in that folder fail, even for root.
    world.write('d/.nodgate-undo.tmp/in-the-way', '');
    const reply = await world.reply('/undo');
    expect(reply.text).toMatch(/Partly undone.*Could not be written.*d\/b\.txt/s);
    expect(labelsOf(reply)).toEqual(['Try again', 'Redo']);
    await world.reply('/redo');
    expect(world.read('a.txt')).toBe('new\n');
    await world.reply('/undo');
    rmSync(world.path('d/.nodgate-undo.tmp'), { recursive: true });
    expect(await textOf(world, '/undo')).toContain('Undone');
    expect([world.read('a.txt'), world.read('d/b.txt')]).toEqual(['old', 'old']);
  });
});

describe('a checkpoint', () => {
  test('holds ignored files, modes, links, empty folders and names that are not UTF-8, but no rebuildable folder', async () => {
    const world = await begin();
    commitProject(world, {
      '.gitignore': 'notes.local\nnode_modules\n',
      'run.sh': 'x',
      'dist/tracked.js': 'built by hand',
    });
    for (const name of ['notes.local', 'node_modules/p/index.js']) world.write(name, 'ignored');
    mkdirSync(world.path('empty'));
    chmodSync(world.path('run.sh'), 0o750);
    const gbk = Buffer.concat([Buffer.from(`${world.project}/`), Buffer.of(0xb1, 0xa8, 0xb8, 0xe6)]);
    if (process.platform === 'linux') writeFileSync(gbk, 'report');
    await world.turn(bash('ln -s run.sh link'));
    await world.turn(bash('chmod 600 run.sh; cp run.sh ../kept; for f in *; do rm -r "$f"; done; mkdir link'));
    await world.reply('/undo');

    expect(['notes.local', 'dist/tracked.js', 'node_modules/p/index.js'].map((name) => world.read(name))).toEqual([
      'ignored',
      'built by hand',
      undefined,
    ]);
    expect([lstatSync(world.path('run.sh')).mode & 0o777, readlinkSync(world.path('link'))]).toEqual([0o750, 'run.sh']);
    expect(lstatSync(world.path('empty')).isDirectory()).toBe(true);
    expect(existsSync(gbk)).toBe(process.platform === 'linux');
  });

  test("writes nothing in .git, and runs none of the repository's programs", async () => {
    const world = await begin();
    commitProject(world, { 'a.txt': 'a\r\n', '.gitattributes': '* filter=spy text=auto\n', '.gitignore': 'dist\n' });
    world.write('dist/out.js', 'x');
    const spy = `touch ${world.path('../ran')}; cat`;
    for (const key of ['filter.spy.clean', 'filter.spy.smudge', 'core.fsmonitor']) git(world, 'config', key, spy);
    world.write('../stamp', '');
    await world.turn(bash('echo b > a.txt'));
    await world.reply('/diff');
    await world.reply('/undo');
    expect([world.read('a.txt'), world.read('../ran')]).toEqual(['a\r\n', undefined]);
    expect((await world.turn(bash('find .git -newer ../stamp'))).results[0].text).toContain('(no output)');
  });

  test("covers a file tool's write outside any project, and a big copy, across a restart", async () => {
    const world = await begin({ '../notes/a.md': 'old', 'big.bin': '' });
    truncateSync(world.path('big.bin'), 9 * MB);
    await world.turn([
      write('../notes/a.md', 'new'),
      write('../notes/x/y/b.md', 'b'),
      call('copy_file', { from: 'big.bin', to: 'copy.bin' }),
    ]);
    await world.restart('SIGTERM');
    expect(await textOf(world, '/undo')).toContain('Restored:\n~/notes/a.md');
    expect([
      world.read('../notes/a.md'),
      existsSync(world.path('../notes/x')),
      existsSync(world.path('copy.bin')),
    ]).toEqual(['old', false, false]);
  });

  test('is taken afresh if the store of contents was deleted, and an older undo says what it lacks', async () => {
    const world = await begin({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
    const first = await answerTo(world, world.ask(bash('echo 1 > a.txt')));
    await world.kill('SIGTERM');
    rmSync(`${world.home}/checkpoints.db`);
    await world.start();
    await world.turn(bash('rm b.txt'));
    await world.reply('/undo');
    expect(world.read('b.txt')).toBe('b\n');
    expect((await press(world, first, 'Undo')).text).toMatch(/No checkpoint holds.*a\.txt/s);
    expect(world.read('a.txt')).toBe('1\n');
  });
});

describe('/diff', () => {
  test("never shows a secret file's content, under whatever name", async () => {
    const key = '-----BEGIN OPENSSH PRIVATE KEY-----\nshort body\n';
    const world = await begin({ '.env': 'MODE=hush-hush\n', 'deploy.pem': key, 'old.env': 'A=gone-quiet\n' });
    await world.turn(bash('echo PIN=1234 >> .env; mv deploy.pem readme.txt; rm old.env'));
    const { text } = await world.reply('/diff');
    for (const name of ['.env', 'deploy.pem', 'readme.txt', 'old.env'])
      expect(text).toMatch(new RegExp(`${name}.*secret, so not shown`));
    expect(`${text} ${await textOf(world, '/diff .env')}`).not.toMatch(/hush|1234|short body|quiet/);
  });

  test('names every file, shortens the long ones, and shows one whole on request', async () => {
    const world = await begin({ 'small.txt': 'a\n' });
    await world.turn(
      bash(
        "seq 1 300 > long.txt; echo b > small.txt; printf '\\0\\1\\2\\3' > blob; printf '\\xc4\\xe3\\xba\\xc3\\n' > gbk.txt",
      ),
    );
    const diff = await world.reply('/diff');
    expect(diff.text).toMatch(/blob · new · binary.*\+你好.*long\.txt · new · \+300 −0.*\+40\n⋯.*-a\n\+b/s);
    expect((await press(world, diff, 'long.txt')).text).toContain('+300\n'.trim());
    expect(await textOf(world, '/diff nothing.txt')).toContain('no file named nothing.txt');
  });

  test("in a group shows nothing of a private chat's task", async () => {
    const world = await begin();
    const answer = await answerTo(world, world.ask(write('a.txt', 'private words\n')));
    for (const { callback_data } of answer.buttons)
      expect((await world.reply(callback_data, { chat: -500 })).text).toContain('No checkpoint has the number');
    expect(world.read('a.txt')).toBe('private words\n');
  });
});
