import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchRule, rulesCoverCall, rulesFor } from '../../src/approval/rules.ts';
import { analyseShell } from '../../src/approval/shell/analyse.ts';
import { scratchFolder } from '../support/util.ts';

function analyser() {
  const cwd = scratchFolder();
  return (command) => [
    { kind: 'shell', analysis: analyseShell(command, { cwd, home: cwd, env: { PATH: '/usr/bin' } }) },
  ];
}

const rules = (text) => rulesFor('run_bash', [`run_bash:${text}`], (path) => `/${path}`);

test.each([
  ['$(', ')'],
  ['( ', ' )'],
  ['{ ', '; }'],
  ['"$(', ')"'],
  ['${a:-$(', ')}'],
  ['if true; then ', '; fi'],
  ['cat <(', ')'],
  ['env ', ''],
  ['eval ', ''],
  ['true | ', ''],
  ['echo {a,b}{a,b}; ', ''],
])('a command under thousands of %j is not lost to a deny rule', (open, close) => {
  const effects = analyser()(`${open.repeat(5000)}shred x${close.repeat(5000)}`);
  expect(matchRule(rules('shred')[0], effects)).not.toBe('no');
  expect(rulesCoverCall(rules('true'), effects)).toBe(false);
});

test('whatever a rule says, a command that it would allow is one that it would deny', () => {
  const analyse = analyser();
  const word = fc.constantFrom('make', 'ma', 'all', '"a b"', "'", '"', '*', ':*', ':', '\n', '中', '\\', '$x', ';');
  const words = fc.array(fc.oneof(word, fc.constant(' ')), { maxLength: 5 }).map((parts) => `make ${parts.join('')}`);
  let allowed = 0;
  const property = fc.property(words, words, (rule, command) => {
    const effects = analyse(command);
    const caught = matchRule(rules(rule)[0], effects);
    if (!rulesCoverCall(rules(rule), effects)) return;
    allowed++;
    expect(caught).toBe('yes');
  });
  fc.assert(property, { numRuns: 500 });
  expect(allowed).toBeGreaterThan(0);
});

test.each([
  ['many ranges', `echo ${'{1..999} '.repeat(13_000)}`],
  ['a range before a long word', `echo {1..999}${'a'.repeat(100_000)}`],
  ['a long value, named again and again', `a=${'x'.repeat(4000)}; echo ${'$a'.repeat(50_000)}`],
])('the analysis gives up on %s', (_, command) => {
  expect(analyser()(command)[0].analysis.opaque).toBe(true);
});

test('the analysis counts the work of matching globs against long names', () => {
  const cwd = scratchFolder();
  for (let at = 0; at < 50; at++) writeFileSync(join(cwd, `${'a'.repeat(240)}${at}`), '');
  const isOpaque = (command) => analyseShell(command, { cwd, home: cwd, env: {} }).opaque;
  expect(isOpaque('ls *.txt a*1')).toBe(false);
  expect(isOpaque(`ls ${`*${'a'.repeat(120)}b `.repeat(500)}`)).toBe(true);
});
