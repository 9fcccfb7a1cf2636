import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { isRunning } from '../support/processes.ts';
import { eventually } from '../support/util.ts';

const bash = (command, more) => call('run_bash', { command, ...more });
const write = (path, content) => call('write_file', { path, content });
const FULL_AUTO = { defaults: { mode: 'full-auto' } };

test('calls keep their order, except that neighbouring reads run together', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const ordered = await world.turn([write('a', 'one'), bash('cat a'), bash('echo two > a'), bash('cat a')]);
  expect([ordered.results[1].text, ordered.results[3].text].join()).toMatch(/^one.*two/s);

  // A sparse file takes no room, but minutes to read.
  const endless = `endless-${process.pid}`;
  world.write(endless, '');
  truncateSync(world.path(endless), 2 ** 40);
  const [first, second, later] = ['-l', '-w', '-m'].map((flag) => `wc ${flag} ${endless}`);
  world.ask([bash(first), bash(second), write('b', 'x'), bash(later)]);
  await eventually('both to be running', () => isRunning(first) && isRunning(second));
  expect(isRunning(later)).toBe(false);
  await world.reply('/stop');
  await eventually('both to end', () => !isRunning(first) && !isRunning(second));
  expect(world.read('b')).toBeUndefined();
});

test('output is capped singly and in total, and all of it is kept where it can be read unasked', async () => {
  const world = await InProcessWorld.start();
  const log = (lines) => `first\n${`${'x'.repeat(99)}\n`.repeat(lines)}last\n`;
  world.write('huge.log', log(50_000));
  world.write('big.log', log(600));
  const task = await world.turn(bash('cat huge.log'), Array(10).fill(bash('cat big.log')));
  const [huge, ...ten] = task.results.map(({ text }) => text);
  const keptAt = (text) => /\/\S*Nodgate\/Sessions\/[\w./-]*\w/.exec(text)[0];
  expect(huge.length).toBeLessThanOrEqual(30_000);
  expect(ten.join('').length).toBeLessThanOrEqual(100_000);
  for (const text of [huge, ...ten]) expect(text).toMatch(/^first.*last/s);
  expect(world.read(keptAt(huge)) === log(50_000)).toBe(true);
  expect(world.read(keptAt(ten[9])).includes(log(600)), 'the file named holds the whole output').toBe(true);
  expect((await world.turn(bash(`tail -1 ${keptAt(huge)}`))).results[0].text).toContain('last');
});

test("a batch is one card; /undo takes back the last turn's writes, but not what changed since", async () => {
  const world = await InProcessWorld.start();
  expect((await world.reply('/undo')).text).toContain('no file change to undo');
  for (const name of ['a.txt', 'b.txt']) world.write(name, 'old\r\n');
  const edits = ['a.txt', 'b.txt'].map((path) => ({ path, old_text: 'old', new_text: 'new' }));
  const task = world.ask(call('edit_files', { edits }), write('c.txt', 'made'));
  const card = await world.card('a.txt');
  expect(card.text).toMatch(/a\.txt.*-old\n\+new.*b\.txt.*-old\n\+new/s);
  world.telegram.press(card, 'Approve');
  world.telegram.press(await world.card('c.txt'), 'Approve');
  await world.telegram.sees(task.answer);
  expect(world.read('a.txt')).toBe('new\r\n');
  world.write('b.txt', 'mine');

  world.telegram.say('/undo');
  const { text } = await world.telegram.sees('Restored');
  expect(text).toMatch(/a\.txt.*Removed.*c\.txt.*Changed since.*b\.txt/s);
  expect(['a.txt', 'b.txt', 'c.txt'].map((name) => world.read(name))).toEqual(['old\r\n', 'mine', undefined]);
  expect(userText((await world.turn()).requests[0])).toContain('The person undid');
});

test("a command gets none of the gateway's secrets, and what it leaves in output/ goes back", async () => {
  const world = await InProcessWorld.create({ defaults: { mode: 'full-auto', workspace: undefined } });
  world.env.ANTHROPIC_API_KEY = world.model.apiKey;
  await world.start();
  const task = await world.turn(bash('mkdir -p output; env > output/环境.txt'));
  const { file } = await eventually('the file', () => world.telegram.messages.find((message) => message.file));
  expect(task.results[0].failed).toBe(false);
  expect(file.name).toBe('环境.txt');
  expect(file.data.toString()).toContain('TMPDIR=');
  expect(file.data.toString()).not.toContain('ANTHROPIC_API_KEY');
});

test('null stands for an optional argument that is left out, and not for a required one', async () => {
  const world = await InProcessWorld.start();
  world.write('a.txt', 'marmalade');
  const { results } = await world.turn(
    call('read_file', { path: 'a.txt', offset: null }),
    call('read_file', { path: null }),
  );
  expect(results[0].text).toContain('marmalade');
  expect(results[1].text).toMatch(/^Invalid input/);
});

test('a number, a list or an inner input in quotes is read as meant, and text stays text', async () => {
  const world = await InProcessWorld.start({ defaults: { mode: 'auto-edit' } });
  world.write('a.txt', 'one\ntwo\nthree\n');
  const edits = JSON.stringify([{ path: 'a.txt', old_text: 'two', new_text: '2' }]);
  const { results } = await world.turn(
    call('read_file', { path: 'a.txt', offset: '2', limit: '1' }),
    call('call_tool', { name: 'edit_files', input: JSON.stringify({ edits }) }),
    call('write_file', { path: 'b.json', content: '{"a": 1}' }),
    call('read_file', { path: 'a.txt', offset: 'true' }),
  );
  expect(results[0].text).toContain('two');
  expect(results[0].text).not.toMatch(/\bone\b|three/);
  expect([world.read('a.txt'), world.read('b.json')]).toEqual(['one\n2\nthree\n', '{"a": 1}']);
  expect(results[3].text).toMatch(/^Invalid input.*received string/s);
});

test('a file that holds a secret cannot be written back with the mask in its place', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const saved = (port) => `KEY=${world.config.channels.telegram.token}\nPORT=${port}\n`;
  world.write('.env', saved(3000));
  const { results } = await world.turn(
    call('read_file', { path: '.env' }),
    call('write_file', { path: '.env', content: 'KEY=[redacted]\nPORT=4000\n' }),
    call('edit_file', { path: '.env', old_text: '[redacted]\nPORT=3000', new_text: '[redacted]\nPORT=4000' }),
    call('edit_file', { path: '.env', old_text: 'PORT=3000', new_text: 'PORT=5000' }),
  );
  expect(results[0].text).toContain('KEY=[redacted]');
  for (const { text } of results.slice(1, 3)) expect(text).toContain('Edit the text around it');
  expect(world.read('.env')).toBe(saved(5000));
});

test('a write that would change nothing gets no card, and says that line ends are kept', async () => {
  const world = await InProcessWorld.start();
  world.write('run.sh', 'echo a\r\n');
  const { results } = await world.turn(
    call('read_file', { path: 'run.sh' }),
    call('write_file', { path: 'run.sh', content: 'echo a\n' }),
  );
  expect(results[1].text).toMatch(/nothing to change.*line ends/);
  expect(world.read('run.sh')).toBe('echo a\r\n');
});

test('a card shows a small change in a very long line', async () => {
  const world = await InProcessWorld.start();
  const filler = '"x":1,'.repeat(2000);
  world.write('a.json', `{${filler}"note":"⚠️ 👩‍💻","version":"1.0.0",${filler}"y":2}`);
  world.ask(
    call('read_file', { path: 'a.json' }),
    call('edit_file', { path: 'a.json', old_text: '1.0.0', new_text: '1.0.1' }),
  );
  expect((await world.card('Shortened here')).text).toMatch(/-⋯.*⚠️ 👩‍💻.*1\.0\.0.{30}⋯\n\+⋯.*1\.0\.1.{30}⋯/);
});

test('no cut of a long line, in a search or on a card, shows a part of a secret', async () => {
  const world = await InProcessWorld.start();
  const { token } = world.config.channels.telegram;
  const lines = [
    `${'x'.repeat(160 - token.length / 2)}${token}`,
    `${'x'.repeat(900)}${token} model: old ${'y'.repeat(50)} region`,
  ];
  world.write('a.txt', lines.join('\n'));
  const task = world.ask(
    call('search_files', { query: 'region' }),
    call('edit_file', { path: 'a.txt', old_text: 'old', new_text: 'new' }),
  );
  await world.card('model: new');
  const shown = JSON.stringify([task.results[0].text, world.telegram.messages.map(({ text }) => text)]);
  expect(task.results[0].text).toContain('[redacted] model');
  for (const part of [token.slice(0, 8), token.slice(-8)]) expect(shown).not.toContain(part);
});
