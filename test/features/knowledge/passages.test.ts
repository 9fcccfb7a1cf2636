import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PASSAGE_LENGTH, passagesOf } from '../../../src/features/knowledge/passages.ts';

test('passages are short, whole in their characters, begin on their line, and lose nothing', () => {
  const run = fc.tuple(fc.constantFrom('a', '字', '😀', ' ', '\n', '。', 'word. '), fc.nat(900));
  const squeezed = (text) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(fc.array(run, { maxLength: 8 }), (runs) => {
      const whole = runs.map(([unit, times]) => unit.repeat(times)).join('');
      const [passages, lines] = [[...passagesOf(whole, 'text')], whole.split('\n')];
      expect(squeezed(passages.map(({ text }) => text).join(''))).toBe(squeezed(whole));
      for (const { text, place } of passages) {
        expect(text.length <= PASSAGE_LENGTH && text.isWellFormed()).toBe(true);
        expect(lines[place.line - 1]).toContain(text.split('\n')[0]);
      }
    }),
  );
});

test('a heading opens a passage, but a comment in a code block does not', () => {
  const passages = [...passagesOf('intro\n\n# Set-up\n```sh\n# comment\n```\n## Use\nrun it', 'Markdown')];
  expect(passages.map(({ place }) => place)).toEqual([
    { line: 1 },
    { line: 3, heading: 'Set-up' },
    { line: 7, heading: 'Use' },
  ]);
});

test("every passage of a sheet begins with the sheet's columns", () => {
  const passages = [...passagesOf(`[Sheet Costs]\nItem\tPrice\n${'bolt\t3\n'.repeat(300)}`, 'xlsx')];
  expect(passages.length).toBeGreaterThan(1);
  for (const { text } of passages) expect(text).toMatch(/^Item\tPrice\nbolt/);
});
