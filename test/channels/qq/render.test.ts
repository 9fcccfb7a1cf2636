import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { keyboardOf, legendOf } from '../../../src/channels/qq/keyboard.ts';
import { toMarkdown, toText } from '../../../src/channels/qq/render.ts';
import { fenced } from '../../../src/i18n/markdown.ts';
import { checkText, seen } from '../../fakes/qq-rules.ts';

const soup = (bits) => fc.array(fc.constantFrom(...bits), { maxLength: 25 }).map((list) => list.join(''));
const MARKS = ['*', '**', '_', '`', '```', '\\', '\n', '\n\n', ' ', 'a', '中', '<', '>', '&', '&lt;', '~~', '- ', '# '];
const labelsOf = (...labels) => {
  const rows = labels.map((label, index) => [{ label, command: `/pick ${index}` }]);
  const keyboard = keyboardOf(rows, (label) => label);
  return checkText({ msg_type: 2, markdown: { content: 'x' }, keyboard }, {}).buttons.map(({ label }) => label);
};

test('styles survive, stray marks stay text, and a link shows its target', () => {
  expect(toMarkdown('# Title\n**注意：**a_b')).toBe('**Title**\n**注意：**a_b');
  expect(seen(toMarkdown('a_b <x> & **open [here](https://a.example/x_y)'))).toBe(
    'a_b <x> & **open here (https://a.example/x_y)',
  );
});

test('a command is shown exactly as it is', () => {
  fc.assert(
    fc.property(soup([...MARKS, '[a](b)', '$']), (middle) => {
      const command = `echo ${middle};`;
      expect(seen(toMarkdown(`Run:\n${fenced(command)}`))).toBe(`Run:\n${command}`);
      expect(toText(fenced(command))).toBe(command);
    }),
  );
});

test('no text can mention anyone, load a picture, or hide a target behind a label', () => {
  const hostile = [
    '<@A1>',
    '@A1>',
    '<qqbot-at-everyone />',
    '@everyone',
    '[y](mqqapi://aio/inlinecmd)',
    '![p](//a.example)',
  ];
  fc.assert(
    fc.property(soup([...MARKS, ...hostile, '!', '[', ']', '(', ')', '> ', '[ ] ', '<b>']), (source) => {
      const markdown = toMarkdown(source);
      expect(`${markdown} ${toText(source)}`).not.toMatch(/<@|<qqbot|@everyone|mqqapi:/);
      expect(marked.parse(markdown)).not.toMatch(/<img|<a href="(mqq|\/\/)/);
    }),
    { numRuns: 1000 },
  );
});

test('long labels stay understandable and distinct, and are spelled out with their commands', () => {
  expect(labelsOf('Approve', 'Allow npm test', '本会话总是允许')).toEqual(['Approve', 'Allow npm…', '本会话总是允许']);
  expect(labelsOf('1. Use the staging server')).toEqual(['1. Use…']);
  expect(JSON.stringify(keyboardOf([[{ label: 'Always allow', short: 'Always', command: '/a' }]], String))).toContain(
    '"label":"Always"',
  );
  expect(labelsOf('Claude Opus 5.6', 'Claude Haiku 5.6')).toEqual(['…Opus 5.6', '…Haiku 5.6']);
  expect(labelsOf('The very first of the bunch', 'The very last of the bunch')).toEqual(['1) The ve…', '2) The ve…']);
  expect(legendOf([[{ label: 'Allow npm test', command: '/allow k3fa' }]])).toBe('Allow npm test `/allow k3fa`');
});

test('up to 25 buttons with any labels fit the keyboard', () => {
  const label = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(fc.array(label, { minLength: 1, maxLength: 25, size: 'max' }), (labels) => {
      expect(labelsOf(...labels).filter((each) => each.isWellFormed())).toHaveLength(labels.length);
    }),
  );
});
