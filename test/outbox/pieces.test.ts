import fc from 'fast-check';
import { expect, test } from 'vitest';
import { t } from '../../src/i18n/text.ts';
import { piecesOf, renditions } from '../../src/outbox/pieces.ts';

const LIMITS = { length: 200, fileBytes: 1_000_000, buttons: true };
const buttons = [[{ label: t('Approve', '批准'), command: '/approve k3fa' }]];

const cut = (message, limits = {}, language = 'en') =>
  piecesOf(message, language, { measure: (markdown) => markdown.length }, { ...LIMITS, ...limits });
const squeezed = (text) => text.replace(/\s/g, '');

test("the text and its buttons are in the chat's language", () => {
  expect(cut({ text: t('Run?', '执行吗？'), buttons }, {}, 'zh')).toMatchObject([
    { markdown: '执行吗？', buttons: [[{ label: '批准' }]], silent: false },
  ]);
});

test('a blank message is nothing to send', () => {
  expect(cut({ text: ' \n' })).toEqual([]);
});

test('where buttons cannot be shown, or cannot carry their command, the commands are listed', () => {
  const long = [[{ label: t('Big', '大'), command: `/model ${'模'.repeat(20)}` }]];
  const pieces = [...cut({ text: 'Pick', buttons }, { buttons: false }), ...cut({ text: 'Pick', buttons: long })];
  expect(pieces.map((piece) => piece.buttons)).toEqual([undefined, undefined]);
  expect(pieces[0].markdown).toBe('Pick\n\n`/approve k3fa` Approve');
  expect(pieces[1].markdown).toContain(long[0][0].command);
});

test('a refused piece steps down to plain text with its buttons, then to their typed form', () => {
  expect(renditions(cut({ text: 'Run?', buttons, typed: t('Say y', '回复 y') })[0])).toMatchObject([
    { markdown: 'Run?', buttons: [[{}]] },
    { markdown: 'Run?', buttons: [[{}]], unformatted: true },
    { markdown: 'Run?\n\nSay y', buttons: undefined },
  ]);
});

test('only over 12,000 characters does a reply become a file, and only where files can go', () => {
  const kinds = (length, limits) =>
    cut({ text: '字'.repeat(length) }, { length: 4096, ...limits }).map(({ kind }) => kind);
  expect(kinds(12_000)).not.toContain('document');
  expect(kinds(12_001)).toEqual(['text', 'document']);
  expect(kinds(12_001, { fileBytes: 0 })).not.toContain('document');
});

test('a preface goes first and silently, as a file if it is huge', () => {
  expect(cut({ preface: 'all of it', text: 'Run?' })).toMatchObject([{ silent: true }, { markdown: 'Run?' }]);
  const preface = 'x'.repeat(20_000);
  expect(cut({ preface, text: 'Run?' })).toMatchObject([{ kind: 'document', text: preface }, { markdown: 'Run?' }]);
});

test('progress is one silent piece that shows the latest words', () => {
  expect(cut({ text: `${'word '.repeat(200)}end`, tone: 'progress' })).toMatchObject([
    { markdown: expect.stringMatching(/end$/), silent: true },
  ]);
});

test('every rendition fits, nothing is lost, and only the last piece has the buttons', () => {
  const words = fc.array(fc.constantFrom('word ', '汉字。', '👩‍💻', '\n', '\n\n'), { size: 'large' });
  fc.assert(
    fc.property(words, fc.integer({ min: 60, max: 400 }), (parts, length) => {
      const text = `Start ${parts.join('')}`;
      const pieces = cut({ text, buttons }, { length });
      for (const { markdown } of pieces.flatMap(renditions)) expect(markdown.length).toBeLessThanOrEqual(length);
      expect(squeezed(pieces.map(({ markdown }) => markdown).join(''))).toBe(squeezed(text));
      expect(pieces.filter((piece) => piece.buttons)).toEqual([pieces.at(-1)]);
    }),
  );
});
