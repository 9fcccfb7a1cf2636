import { lstatSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathTrie, resolveTrie } from '../../src/approval/path-trie.ts';
import { realPath } from '../../src/system/paths.ts';
import { scratchFolder } from '../support/util.ts';

function tree() {
  const root = scratchFolder();
  mkdirSync(`${root}/a/a`, { recursive: true });
  writeFileSync(`${root}/a/file`, '');
  symlinkSync('a/a', `${root}/link`);
  symlinkSync('..', `${root}/a/link`);
  symlinkSync('nowhere/yet', `${root}/dangling`);
  return root;
}

function exists(path) {
  try {
    return lstatSync(path) !== undefined;
  } catch {
    return false;
  }
}

test('any list of paths leads where the system would go', () => {
  const root = tree();
  const path = fc
    .array(fc.constantFrom('a', 'file', 'link', 'dangling', 'missing'), { minLength: 1, maxLength: 4 })
    .map((names) => names.join('/'));
  const sorted = (places) => places.map((place) => JSON.stringify(place)).sort();
  fc.assert(
    fc.property(fc.uniqueArray(path), (paths) => {
      const absolute = paths.map((each) => `${root}/${each}`);
      const expected = sorted(absolute.map((each) => ({ path: realPath(each, '/'), exists: exists(each) })));
      expect(sorted(resolveTrie(pathTrie(paths), { path: root, exists: true }))).toEqual(expected);
      expect(sorted(resolveTrie(pathTrie(absolute)))).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test('the root can be one of the places', () => {
  const root = tree();
  expect(resolveTrie(pathTrie(['/', `${root}/link/`])).map(({ path }) => path)).toEqual(['/', `${root}/a/a`]);
});
