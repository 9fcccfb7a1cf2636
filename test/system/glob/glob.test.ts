import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expandBraces } from '../../../src/system/glob/braces.ts';
import { nameMatcher } from '../../../src/system/glob/name.ts';
import { PathGlob } from '../../../src/system/glob/path.ts';

/** Each piece of a pattern, beside the regular expression that means the same. On short names that is a safe reference. */
const PIECES = [
  ['*', '[^/]*'],
  ['?', '[^/]'],
  ['a', 'a'],
  ['b', 'b'],
  ['😀', '😀'],
  ['\\*', '\\*'],
  ['[a-b]', '[ab]'],
  ['[!a]', '[^a/]'],
  ['[]*]', '[\\]*]'],
];
const joined = (pieces, between = '') => [0, 1].map((side) => pieces.map((piece) => piece[side]).join(between));
const patternOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((chosen) => joined(chosen));
const nameOf = (letters, maxLength) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength });

function matchesPath(pattern, names) {
  let result = { matches: false, below: PathGlob.parse(pattern) };
  for (const [index, name] of names.entries()) result = result.below?.step(name, index < names.length - 1) ?? {};
  return result.matches ?? false;
}

test('a name matches just when the reference says so', () => {
  let matched = 0;
  const property = fc.property(patternOf(PIECES, 6), nameOf('aab😀*]\n', 6), ([pattern, source], name) => {
    const expected = new RegExp(`^${source}$`, 'u').test(name);
    expect(nameMatcher(pattern)(name)).toBe(expected);
    if (expected) matched++;
  });
  fc.assert(property, { numRuns: 10_000 });
  expect(matched).toBeGreaterThan(200);
});

test('a path matches just when the reference says so', () => {
  const level = patternOf([...PIECES, ['A', 'a'], ['{a,b?}', '(a|b[^/])']], 2).map(([pattern, source]) =>
    pattern === '**' ? [pattern, '([^/]+/)*'] : [pattern, `${source}/`],
  );
  const levels = fc.array(fc.oneof(level, fc.constant(['**', '([^/]+/)*'])), { minLength: 1, maxLength: 4 });
  let matched = 0;
  const property = fc.property(levels, fc.array(nameOf('aAb', 2), { minLength: 1, maxLength: 4 }), (chosen, names) => {
    const [pattern] = joined(chosen, '/');
    // At the end, `**` is what lies inside a folder, and not the folder itself.
    const source = joined(chosen)[1] + (chosen.at(-1)[0] === '**' ? '[^/]+/' : '');
    const expected = new RegExp(`^${source}$`, 'iu').test(`${names.join('/')}/`);
    expect(matchesPath(pattern, names)).toBe(expected);
    if (expected) matched++;
  });
  fc.assert(property, { numRuns: 5000 });
  expect(matched).toBeGreaterThan(500);
});

test.each([
  ['app/[id]/*.tsx', 'app/[id]/page.tsx', true],
  ['*[1080p].mkv', 'Film [1080P].mkv', true],
  ['f[[:digit:]].txt', 'f1.txt', true],
  ['f[[:digit:]].txt', 'fd.txt', false],
  ['f{8..12}.txt', 'f10.txt', true],
  ['{x}.txt', '{x}.txt', true],
  ['{src/lib,app}/./*', 'src/lib/a', true],
  ['{/etc,x}/*', 'etc/hosts', false],
  ['*/', 'file', false],
  ['ΟΔΟΣ*', 'ΟΔΟΣΑ', true],
])('%s on %s: %s', (pattern, path, expected) => {
  expect(matchesPath(pattern, path.split('/'))).toBe(expected);
});

test('no folder is entered that cannot hold a match', () => {
  const glob = PathGlob.parse('src/*.ts');
  expect(glob.step('docs', true).below).toBeUndefined();
  expect(glob.step('src', true).below.step('deep', true).below).toBeUndefined();
});

test('many stars fail without trying every way to share out the name', () => {
  expect(nameMatcher(`${'*a'.repeat(100)}b`)('a'.repeat(255))).toBe(false);
  expect(matchesPath(`${'**/a/'.repeat(50)}b`, Array(200).fill('a'))).toBe(false);
});

test.each(['{a,b}'.repeat(60), '{1..999999999}', `{1..999}${'a'.repeat(200)}`])('braces are bounded: %#', (pattern) => {
  expect(() => expandBraces(pattern, String)).toThrow(RangeError);
});
