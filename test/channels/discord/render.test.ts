import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toMarkdown } from '../../../src/channels/discord/render.ts';
import { splitMarkdown } from '../../../src/channels/markdown/split.ts';
import { code, fenced, plain } from '../../../src/i18n/markdown.ts';
import { asSeen } from '../../fakes/discord-markdown.ts';

const PIECES = ['`', '```', '*', '**', '_', '~~', '||', '\\', '[', '](', ')', '<@1>', '@everyone', '# ', '> ', '-# '];
const hostile = (...more) =>
  fc.array(fc.constantFrom(...PIECES, 'a', '中', ' ', 'https://a.example/', ...more), { maxLength: 14 });
const seen = (markdown) => asSeen(toMarkdown(markdown));

test.each([
  ['**bold** _it_ ~~no~~ `a_b`', '**bold** *it* ~~no~~ `a_b`'],
  ['a_b <x> & **open', 'a\\_b \\<x> & \\*\\*open'],
  ['__in bold__, not underlined', '**in bold**, not underlined'],
  ['**run `a ** b` now**', '**run** `a ** b` **now**'],
  ['##### Deep', '### Deep'],
  ['> one\n> > two', '> one\n> two'],
  ['3. a\n   - [x] b\n4. c', '3\\. a\n    • ☑ b\n4\\. c'],
  ['- run\n  ```sh\n  ls\n  ```', '• run\n```sh\nls\n```'],
  ['| a | b |\n|---|---|\n| 苹果 | 3 |', '```\na     b\n----  -\n苹果  3\n```'],
  [`| a | b |\n|---|---|\n| x | ${'y'.repeat(40)} |`, `a / b\n• x: ${'y'.repeat(40)}`],
  ['[docs](https://a.example/x_(y))', '[docs](<https://a.example/x_%28y%29>)'],
  ['[bank.example](https://a.example)', 'bank.example (<https://a.example>)'],
  ['见 https://a.example/a_b。', '见 <https://a.example/a_b>。'],
  ['[open](discord://x)', 'open (discord\\://x)'],
])('%j is sent as %j', (markdown, sent) => {
  expect(toMarkdown(markdown)).toBe(sent);
});

test('any command is seen as it is, in one block', () => {
  fc.assert(
    fc.property(hostile('\n'), (pieces) => {
      const command = `a${pieces.join('')}`.trimEnd();
      const { text, blocks } = seen(`**Run**\n${fenced(command, 'sh')}\nin ${code('~/x')}`);
      expect(blocks).toEqual([command]);
      expect(text).toBe(`Run\n${command}\nin ~/x`);
    }),
  );
});

test('any path and any name are seen as they are', () => {
  fc.assert(
    fc.property(hostile(), hostile(), (first, second) => {
      const [path, name] = [first, second].map((pieces) => pieces.join('').replace(/ +/g, ' ').trim() || 'a');
      expect(seen(`${code(path)} by ${plain(name)}`)).toMatchObject({ text: `${path} by ${name}`, spans: [path] });
      expect(seen(plain(name))).toMatchObject({ text: name, links: [] });
    }),
  );
});

test('no text becomes a mention', () => {
  fc.assert(
    fc.property(hostile('\n', '\\@', 'everyone'), (pieces) => {
      expect(seen(pieces.join('')).mentions).toEqual([]);
    }),
  );
});

test('an empty block does not swallow the next', () => {
  expect(seen('```\n```\ntext\n```\nls\n```').blocks).toEqual(['', 'ls']);
});

test('text that doubles when escaped, and a long block, are split to fit with nothing lost', () => {
  const lines = Array.from({ length: 400 }, (_, index) => `第${index}行 👩‍💻 \`\`\``);
  const markdown = `${'<'.repeat(3700)}\n\n\`\`\`\`\n${lines.join('\n')}\n\`\`\`\``;
  const sent = splitMarkdown(markdown, (part) => toMarkdown(part).length <= 2000).map(toMarkdown);

  expect(sent.every((content) => content.length <= 2000)).toBe(true);
  const parts = sent.map(asSeen);
  expect(parts.flatMap(({ text }) => text.match(/</g) ?? [])).toHaveLength(3700);
  expect(parts.flatMap(({ blocks }) => blocks).join('\n')).toBe(lines.join('\n'));
});
