import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchRule, rulesCoverCall, rulesFor } from '../../src/approval/rules.ts';

const step = (url, addresses = []) => ({ kind: 'fetch', url: new URL(url).href, reach: 'private', addresses });
const rules = (argument) => rulesFor('web_fetch', [`web_fetch:${argument}`], (path) => path);
const judged = (argument, ...effects) => [
  rulesCoverCall(rules(argument), effects),
  matchRule(rules(argument)[0], effects) === 'yes',
];
const [BOTH, DENY_ONLY, NEITHER] = [
  [true, true],
  [false, true],
  [false, false],
];

test.each([
  ['https://a.test/docs', 'https://a.test/docs', BOTH],
  ['https://a.test/docs/', 'https://A.test./docs/x?y', BOTH],
  ['https://a.test/docs', 'https://a.test/docs2', NEITHER],
  ['https://a.test/docs*', 'https://a.test/docs2', BOTH],
  ['https://a.test/docs', 'https://a.test/docs/../x', NEITHER],
  ['https://a.test/docs', 'https://a.test/docs/..%2Fx', NEITHER],
  ['https://a.test/docs', 'https://a.test//%44ocs;a/x', DENY_ONLY],
  ['https://a.test/docs', 'http://a.test/docs', DENY_ONLY],
  ['https://a.test', 'https://a.test:8443/', DENY_ONLY],
  ['https://a.test', 'https://a.test.evil.test/', NEITHER],
  ['https://a.test*', 'https://a.test.evil.test/', DENY_ONLY],
  ['a.test', 'http://a.test:81/x', BOTH],
  ['a.test', 'http://www.a.test/', DENY_ONLY],
  ['*.a.test', 'http://www.a.test/', BOTH],
  ['a.test', 'http://ba.test/a.test', NEITHER],
  ['a.test:443', 'http://a.test/', NEITHER],
  ['a.test/x?id=1', 'http://a.test/x?id=1&b', BOTH],
  ['a.test/x?id=1', 'http://a.test/x?id=12', NEITHER],
  ['例子.test/文档', 'http://例子.test/文档/一', BOTH],
  ['[::1]:3000', 'http://[0::1]:3000/', BOTH],
  ['192.168.*', 'http://192.168.0.9/', DENY_ONLY],
  ['~/secrets', 'http://a.test/secrets', NEITHER],
  ['git push', 'http://git/', NEITHER],
])('%s against %s', (argument, url, expected) => expect(judged(argument, step(url))).toEqual(expected));

test('a denial follows a name to its address, and an allowance does not follow a redirect', () => {
  expect(judged('10.0.0.1', step('http://a.test', ['10.0.0.1']))).toEqual(DENY_ONLY);
  expect(judged('a.test', step('http://a.test'), step('http://b.test'))).toEqual(DENY_ONLY);
});

test('no other host is ever allowed', () => {
  const piece = fc.constantFrom('a.test', '.', '/', '\\', '@', ':', '?', '#', 'evil', '%2e', '-', '80');
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom('a.test', 'http://a.test', 'a.test*'), (pieces, argument) => {
      const url = `http://a.test${pieces.join('')}`;
      if (URL.canParse(url) && judged(argument, step(url))[0]) expect(new URL(url).hostname).toMatch(/^a\.test\.?$/);
    }),
    { numRuns: 500 },
  );
});
