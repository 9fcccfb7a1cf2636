import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expandHome, isWithin, realPath, tildePath } from '../../src/system/paths.ts';
import { scratchFolder } from '../support/util.ts';

function tree() {
  const root = scratchFolder();
  mkdirSync(join(root, 'outside/deep'), { recursive: true });
  mkdirSync(join(root, 'work'));
  writeFileSync(join(root, 'work/file'), '');
  const links = { link: '../outside/deep', dangling: '../outside/new', chain: 'dangling', loop: 'loop' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, 'work', name));
  return root;
}

test.each([
  ['file', 'work/file'],
  ['./new//deeper/', 'work/new/deeper'],
  ['file/below', 'work/file/below'],
  ['link/new', 'outside/deep/new'],
  ['link/../new', 'outside/new'],
  ['dangling', 'outside/new'],
  ['chain/below', 'outside/new/below'],
  ['missing/../link/new', 'outside/deep/new'],
])('%s really is %s', (path, expected) => {
  const root = tree();
  expect(realPath(path, join(root, 'work'))).toBe(join(root, expected));
});

test('a loop of links is explained', () => {
  expect(() => realPath('work/loop/x', tree())).toThrow('loop of symbolic links');
});

test('a folder holds itself and its insides, not a namesake', () => {
  expect(['/a/b', '/a/b/c', '/a/bc', '/a'].filter((path) => isWithin(path, '/a/b'))).toEqual(['/a/b', '/a/b/c']);
  expect(isWithin('/a', '/')).toBe(true);
});

test('~ stands for the home and nothing else', () => {
  expect(['~', '~/a', '~bo/a', 'a/~'].map((path) => expandHome(path, '/h'))).toEqual(['/h', '/h/a', '~bo/a', 'a/~']);
  expect(['/h', '/h/a', '/ha'].map((path) => tildePath(path, '/h'))).toEqual(['~', '~/a', '/ha']);
  expect(tildePath('/a', '/')).toBe('/a');
});
