// What the model is told, and what happens when it goes round in circles.
import { expect, test } from 'vitest';
import { call, userText } from '../fakes/anthropic.ts';
import { InProcessWorld } from '../support/in-process.ts';
import { bash, FULL_AUTO } from './kit.ts';

const WARNING = 'You keep making the same calls';

test('the first request stays under 12 KB, and names every command, and only tools that exist', async () => {
  const world = await InProcessWorld.start();
  const [request] = (await world.turn()).requests;
  expect(request.bytes).toBeLessThan(12_000);
  const commands = (await world.reply('/help')).text.match(/^\/\w+/gm);
  expect(commands).toContain('/undo');
  expect(userText(request).match(/\/\w+/g)).toEqual(expect.arrayContaining(commands));

  const offered = request.tools.map(({ name }) => name);
  const prompt = request.system[0].text;
  expect(offered).toEqual(expect.arrayContaining(prompt.match(/\b[a-z]+(_[a-z]+)+\b/g)));
  expect(commands).toEqual(expect.arrayContaining(prompt.match(/(?<= )\/\w+/g)));
});

test('find_tools gives just the tool for a name, the fitting one for a purpose, and none for a likeness', async () => {
  const world = await InProcessWorld.start();
  const expected = {
    manage_schedule: ['manage_schedule'],
    'copy_file, system_info': ['copy_file', 'system_info'],
    'browser screenshot': ['browser'],
    'draw diagrams': ['draw_flowchart'],
    帮我画个流程图: ['draw_flowchart', 'save_skill'],
    'git worktree': [],
    'create a spreadsheet': [],
  };
  const { results } = await world.turn(Object.keys(expected).map((query) => call('find_tools', { query })));
  const found = results.map(({ text }) => (text.match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line).name));
  expect(found).toEqual(Object.values(expected));
  expect(results[0].text).not.toContain('\n');
  expect(results[2].text).toMatch(/Also: .*desktop/);
});

test('calls that bring nothing new get a warning, then a pause that Continue ends', async () => {
  const world = await InProcessWorld.start();
  world.write('a.txt', 'same');
  const round = [call('read_file', { path: 'a.txt', limit: 0 }), call(' list_dir', {})];
  const task = world.ask(...Array(5).fill(round).flat());
  const paused = await world.telegram.sees('with the same result');
  expect(task.results.some(({ failed }) => failed)).toBe(false);
  const warnings = task.requests.map((request) => userText(request).split(WARNING).length - 1);
  expect(warnings).toEqual([0, 0, 0, 0, 0, 1, 1, 1]);
  world.telegram.press(paused, 'Continue');
  await world.telegram.sees(task.answer);
});

test('while a card waits, a person may ask for the same look again and again', async () => {
  const world = await InProcessWorld.start();
  world.ask(bash('touch x'));
  await world.card();
  let task;
  for (let asked = 0; asked < 8; asked++) task = await world.turn(call('list_dir', {}));
  expect(userText(task.requests.at(-1))).not.toContain(WARNING);
});

test('polling with a wait between, and a call whose result changes, are left alone', async () => {
  const world = await InProcessWorld.start(FULL_AUTO);
  const check = call('list_dir', {});
  const polling = [check, check, check, bash('sleep 0.5'), check, check, bash('sleep 0.5'), check, check];
  const { requests } = await world.turn(...polling, ...Array(5).fill(bash('echo x >> n; wc -l < n')));
  expect(userText(requests.at(-1))).not.toContain(WARNING);
});
