import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Memories } from '../../../src/features/memory/memories.ts';
import { recall } from '../../../src/features/memory/recall.ts';
import { PERSONAL, sessionScope } from '../../../src/features/memory/scope.ts';
import { Database } from '../../../src/store/database.ts';
import { projectOf } from '../../../src/system/project.ts';
import { scratchFolder } from '../../support/util.ts';

function setUp() {
  const cwd = scratchFolder();
  const db = new Database(join(cwd, 'test.db'));
  onTestFinished(() => db.close());
  const memories = new Memories(db);
  const save = (title, content, kind = 'semantic') =>
    memories.save({ scope: kind === 'session' ? sessionScope(1) : PERSONAL, kind, title, content });
  const told = (words, audience = 'private', sessionId = 1) =>
    Object.values(recall(memories, { audience, cwd, sessionId, words, markOutsideText: () => {} }, 'UTC'))
      .flatMap((fact) => fact() ?? [])
      .join('\n');
  const fill = (count) => {
    for (let n = 1; n <= count; n++) save(`Filler ${n}`, 'x'.repeat(200));
  };
  return { cwd, memories, save, told, fill };
}

const linesOf = (notice) => notice.split('\n').filter((line) => line.startsWith('{'));
const titlesOf = (notice) => linesOf(notice).map((line) => JSON.parse(line).title);

test('an old memory that suits the first words comes before the latest, in Chinese and English', () => {
  const { save, told, fill } = setUp();
  save('财务', '今年的预算是三十万元');
  save('Releases', 'Deploying happens on Tuesdays');
  fill(100);
  expect(titlesOf(told('帮我看看预算还剩多少')).slice(0, 3)).toEqual(['财务', 'Filler 100', 'Filler 99']);
  expect(titlesOf(told('deploy it')).slice(0, 2)).toEqual(['Releases', 'Filler 100']);
  expect(told('deploy it')).not.toContain('预算');
});

test('whatever is saved and said, recall keeps to its budget and no memory leaves its line', () => {
  const { save, told } = setUp();
  const text = (maxLength) => fc.string({ unit: 'binary-ascii', minLength: 1, maxLength, size: 'max' });
  fc.assert(
    fc.property(text(30), text(200), fc.oneof(text(40), fc.string({ unit: 'binary' })), (title, content, words) => {
      save(title, content);
      const notice = told(words);
      expect(notice.split('\n').slice(1, -1)).toEqual(linesOf(notice));
      expect(linesOf(notice).join('\n').length).toBeLessThanOrEqual(2000);
      expect(titlesOf(notice).length).toBeGreaterThan(0);
    }),
  );
});

test('a session memory is dated, comes after the others, and after a month is found only by searching', () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(2030, 0, 1) });
  onTestFinished(() => vi.useRealTimers());
  const { memories, save, told } = setUp();
  save('Tea', 'Green');
  save('Outage', 'Restarted the router', 'session');
  expect(titlesOf(told('hello'))).toEqual(['Tea', 'Outage']);
  expect(told('hello')).toContain('2030-01-01');
  vi.setSystemTime(Date.UTC(2030, 1, 1));
  expect(titlesOf(told('router'))).toEqual(['Tea']);
  expect(memories.search([sessionScope(1)], 'router', 5)).toMatchObject([{ title: 'Outage' }]);
});

test('a session memory is told only to its session, in private, however many others there are', () => {
  const { save, told, fill } = setUp();
  save('Outage', 'Restarted the router', 'session');
  fill(100);
  expect(titlesOf(told('hello'))).toContain('Outage');
  for (const [audience, sessionId] of [
    ['private', 2],
    ['private', 11],
    ['group', 1],
    ['guest', 1],
  ])
    expect(told('router', audience, sessionId)).not.toContain('router');
});

test('the same title replaces under a new id, and the old words are no longer found', () => {
  const { memories, save } = setUp();
  save('Drink', 'Coffee');
  const old = memories.byTitle(PERSONAL, 'Drink');
  save('drink', 'Tea');
  expect(memories.list([PERSONAL], 5)).toMatchObject([{ content: 'Tea' }]);
  expect(memories.byId([PERSONAL], old.id)).toBeUndefined();
  expect(memories.search([PERSONAL], 'coffee', 5)).toEqual([]);
});

test('a group hears only of its own project, an entry only once, and a guest nothing', () => {
  const { cwd, memories, save, told } = setUp();
  save('Build', 'personal');
  for (const scope of [cwd, cwd, '/other'])
    memories.save({ scope, kind: 'project', title: '', content: `Build ${scope}` });
  expect(linesOf(told('build'))).toHaveLength(2);
  expect(linesOf(told('build', 'group')).map((line) => JSON.parse(line).content)).toEqual([`Build ${cwd}`]);
  expect(told('build', 'guest')).toBe('');
});

test('a project is the nearest folder with .git, or else the working folder', () => {
  const root = scratchFolder();
  mkdirSync(join(root, 'repo/.git'), { recursive: true });
  mkdirSync(join(root, 'repo/worktree'));
  writeFileSync(join(root, 'repo/worktree/.git'), 'gitdir: ../.git');
  expect(projectOf(join(root, 'repo/not/made'))).toBe(join(root, 'repo'));
  expect(projectOf(join(root, 'repo/worktree/src'))).toBe(join(root, 'repo/worktree'));
  expect(projectOf(join(root, 'loose'))).toBe(join(root, 'loose'));
});
