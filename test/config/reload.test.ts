import { renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually, scratchFolder } from '../support/util.ts';
import { BOT_TOKEN, open } from './support.ts';

const denying = (rule) => ({ approval: { deny: [rule] } });

function watched(config, options?) {
  const opened = open(config, options);
  const [changes, problems] = [[], []];
  opened.store.watch({
    changed: (next, previous) => changes.push([previous.approval.deny[0], next.approval.deny[0]]),
    broken: (problem) => problems.push(problem.en),
  });
  const denies = (rule) => eventually(`the rule ${rule}`, () => opened.store.current.approval.deny[0] === rule);
  return { ...opened, changes, problems, denies };
}

test('an edit applies by the very next refresh, even one of the same size', () => {
  const { store, save, changes } = watched(denying('a'));
  for (const rule of ['b', 'c']) {
    save(denying(rule));
    expect(store.refresh().approval.deny).toEqual([rule]);
  }
  expect(changes).toEqual([
    ['a', 'b'],
    ['b', 'c'],
  ]);
});

test('an edit to a file that had been left alone is seen too', () => {
  const { store, save } = open(denying('a'));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(store.refresh()).toBe(store.refresh());
  save(denying('longer'));
  expect(store.refresh().approval.deny).toEqual(['longer']);
});

test('an edit that changes no setting keeps the same object', () => {
  const { store, save, changes } = watched(denying('a'));
  const before = store.current;
  save(`// why\n${JSON.stringify(denying('a'))}`);
  expect(store.refresh()).toBe(before);
  expect(changes).toEqual([]);
});

test('a broken edit keeps the last good config and is reported once', async () => {
  const { store, save, problems, changes, denies } = watched(denying('a'));
  for (const text of ['{"aproval": {}}', '{"aproval": {}}', '{"approval": }']) {
    save(text);
    expect(store.refresh().approval.deny).toEqual(['a']);
  }
  save(denying('b'));
  await denies('b');
  expect(problems).toEqual([expect.stringContaining('"aproval"'), expect.stringContaining('value is missing')]);
  expect(changes).toEqual([['a', 'b']]);
});

test('a save caught halfway is no fault', async () => {
  const { store, save, file, problems, denies } = watched(denying('a'));
  save('');
  expect(store.refresh().approval.deny).toEqual(['a']);
  renameSync(file, `${file}~`);
  expect(store.refresh().approval.deny).toEqual(['a']);
  save(denying('b'));
  await denies('b');
  expect(problems).toEqual([]);
});

test.each([
  ['emptied', (file) => writeFileSync(file, '')],
  ['deleted', (file) => rmSync(file)],
])('a file that stays %s is reported, and its rules hold', async (_, spoil) => {
  const { store, file, problems } = watched(denying('a'));
  spoil(file);
  store.refresh();
  await eventually('the report', () => problems.length);
  expect(store.refresh().approval.deny).toEqual(['a']);
  expect(problems).toEqual([expect.stringContaining('empty or gone')]);
});

test('follows a file that appears later and is then replaced by renaming', async () => {
  const { file, denies, changes } = watched(undefined);
  for (const rule of ['a', 'b']) {
    writeFileSync(`${file}.new`, JSON.stringify(denying(rule)));
    renameSync(`${file}.new`, file);
    await denies(rule);
  }
  expect(changes).toHaveLength(2);
});

test('follows a symbolic link, also once it points elsewhere', async () => {
  const [home, first, second] = [scratchFolder(), join(scratchFolder(), 'one.json'), join(scratchFolder(), 'two.json')];
  symlinkSync(first, join(home, 'config.json'));
  const { file, denies, changes } = watched(denying('a'), { home });
  for (const rule of ['b', 'c']) {
    writeFileSync(first, JSON.stringify(denying(rule)));
    await denies(rule);
  }
  writeFileSync(second, JSON.stringify(denying('d')));
  rmSync(file);
  symlinkSync(second, file);
  await denies('d');
  writeFileSync(second, JSON.stringify(denying('e')));
  await denies('e');
  expect(changes).toHaveLength(4);
});

test('follows .env, and does not drop a channel while that is being saved', async () => {
  const { store, home } = watched(undefined, { dotenv: `TELEGRAM_BOT_TOKEN=${BOT_TOKEN}` });
  writeFileSync(join(home, '.env'), '');
  expect(store.refresh().channels.telegram.token).toBe(BOT_TOKEN);
  writeFileSync(join(home, '.env'), 'TELEGRAM_BOT_TOKEN=2:new');
  await eventually('the new token', () => store.current.channels.telegram.token === '2:new');
});

test('a closed store calls no listener', () => {
  const { store, save, changes } = watched(denying('a'));
  store.close();
  save(denying('b'));
  expect(store.refresh().approval.deny).toEqual(['b']);
  expect(changes).toEqual([]);
});
