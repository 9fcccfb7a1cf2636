import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWithin } from '../../../src/system/paths.ts';
import { effectiveLayers } from '../../../src/system/sandbox/policy.ts';
import { seatbelt } from '../../../src/system/sandbox/seatbelt.ts';

const path = fc
  .array(fc.constantFrom('a', 'ab', 'c'), { minLength: 1, maxLength: 4 })
  .map((names) => `/${names.join('/')}`);
const layer = fc.record({ path, access: fc.constantFrom('read', 'write', 'none') });

test('applied in order, the stacked layers give every path what its deepest layer says', () => {
  fc.assert(
    fc.property(fc.constantFrom('script', 'command'), fc.array(layer), path, (kind, layers, target) => {
      const given = kind === 'script' ? 'none' : 'write';
      const over = (list) => list.filter((each) => isWithin(target, each.path));
      const deepest = over(layers)
        .sort((a, b) => a.path.length - b.path.length)
        .at(-1);
      expect(over(effectiveLayers({ kind, layers })).at(-1)?.access ?? given).toBe(deepest?.access ?? given);
    }),
    { seed: 9, numRuns: 500 },
  );
});

test('a Seatbelt profile denies by default, puts deeper rules later, and holds no path of the user', () => {
  const odd = '/Users/a") (allow default) ("';
  const layers = [
    { access: 'none', path: `${odd}/.ssh`, isFolder: true },
    { access: 'read', path: odd },
  ];
  const words = (network) => seatbelt('sandbox-exec', { kind: 'script', layers, network });
  const profile = (network) => words(network).at(-2);
  expect(words(false).slice(1, 5)).toEqual(['-D', `P0=${odd}`, '-D', `P1=${odd}/.ssh`]);
  expect(profile(false)).toMatch(
    /\(deny default\).*allow file-read\* \(subpath \(param "P0".*deny file-read\*[^\n]*"P1"/s,
  );
  expect(profile(false)).not.toMatch(/allow (default|network)/);
  expect(profile(true)).toContain('(allow network-outbound (remote ip');
});

test("a project's Seatbelt profile reaches only its proxy, and its restrictions come last", () => {
  const words = seatbelt('sandbox-exec', {
    kind: 'project',
    layers: [{ access: 'write', path: '/p' }],
    restrictions: [
      { access: 'read', path: '/p/.git' },
      { access: 'copy', path: '/p/.npmrc', source: '/copy' },
    ],
    network: { enter: [], proxyPort: 4321 },
  });
  const profile = words.at(-2);
  expect(words.filter((word) => /^P\d=/.test(word))).toEqual(['P0=/p', 'P1=/p/.git', 'P2=/p/.npmrc']);
  expect(profile.match(/\(allow network-outbound.*/g)).toEqual([
    '(allow network-outbound (remote ip "localhost:4321"))',
  ]);
  expect(profile).toMatch(
    /\(deny default\).*allow file-read\* file-write\*[^\n]*"P0".*deny file-write\*[^\n]*"P1".*deny file-read\*[^\n]*"P2"/s,
  );
});
