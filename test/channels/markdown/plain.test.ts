import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseMarkdown } from '../../../src/channels/markdown/parse.ts';
import { inlineAsText, toPlainText } from '../../../src/channels/markdown/plain.ts';
import { tableAsGrid } from '../../../src/channels/markdown/table.ts';
import { displayWidth, graphemes } from '../../../src/channels/markdown/width.ts';

const spans = (markdown) =>
  parseMarkdown(markdown)[0].tokens.flatMap((token) => (token.type === 'text' ? [] : `${token.type}:${inside(token)}`));
const inside = ({ text, tokens }) =>
  text ??
  tokens
    .map((each) => (each.type === 'text' ? each.text : `${each.mark ?? '`'}${inside(each)}${each.mark ?? '`'}`))
    .join('');

describe('parsing', () => {
  test.each([
    ['**注意：**这是', ['strong:注意：']],
    ['**注意：**这是**“重点”**内容', ['strong:注意：', 'strong:“重点”']],
    ['运行**`a ** b`**即可', ['strong:`a ** b`']],
    ['***很重要***', ['em:**很重要**']],
    ['\\*\\*注意：\\*\\*这是', []],
    ['2 ** 3 和 4 ** 5', []],
    ['~/a and ~/b, 3~5 or 7~9', []],
    ['~~gone~~ 和~~（旧）~~的', ['del:gone', 'del:（旧）']],
    ['见https://example.com/a_b，然后', ['link:https://example.com/a_b']],
    ['a <b>x</b> <!-- y -->', []],
  ])('finds the spans of %s', (markdown, expected) => expect(spans(markdown)).toEqual(expected));

  test.each(['>', '- ', '*a ', '**中', '[a](', '![', '~~a ', 'a!', '> - a\nb\n', '`a``', '|-'])(
    'survives a flood of %j',
    (piece) => expect(toPlainText(`${piece.repeat(20_000 / piece.length)}end`)).toContain('end'),
  );
});

describe('plain text', () => {
  test.each([
    ['# Title\n\nSome **bold** and `a_b*c`.', 'Title\n\nSome bold and a_b*c.'],
    ['a_b <x> & **open', 'a_b <x> & **open'],
    ['<div>\n*a*\n</div>', '<div>\na\n</div>'],
    ['[1]: https://example.com', '[1]: https://example.com'],
    ['[docs](https://a.io) ![](https://b.io) https://c.io', 'docs (https://a.io) https://b.io https://c.io'],
    ['3. a\n   - b\n4. [x] c', '3. a\n   • b\n4. ☑ c'],
    ['> a\n> b', '│ a\n│ b'],
    ['```py\n  **x**\n\n\ty\n\n```', '  **x**\n\n\ty\n'],
    ['- run:\n  ```\n  if a:\n    b\n  ```', '• run:\nif a:\n  b'],
    ['|k|v|\n|-|-|\n|count|`ls | wc`|', 'k / v\n• count: ls | wc'],
    ['|a|b|c|\n|-|-|-|\n|1|2|3|\n|4||6|', '• a: 1\n  b: 2\n  c: 3\n\n• a: 4\n  b: –\n  c: 6'],
  ])('renders %j', (markdown, expected) => expect(toPlainText(markdown)).toBe(expected));
});

describe('widths', () => {
  test('a grid aligns Chinese, and gives way when it is too wide', () => {
    const [table] = parseMarkdown('|名称|n|\n|-|-:|\n|a|100|');
    expect(tableAsGrid(table, inlineAsText, 9)).toBe('名称    n\n----  ---\na     100');
    expect(tableAsGrid(table, inlineAsText, 8)).toBeUndefined();
  });

  test('wide characters take two columns, and accents none', () => {
    expect(['中，', '👩‍💻', 'e\u0301', '❤️', 'ｱ'].map(displayWidth)).toEqual([4, 2, 1, 2, 1]);
  });

  test('characters stay whole in a text of any length', () => {
    const characters = fc.array(fc.constantFrom('a', '中', '👩‍💻', '🇨🇳', '👍🏽', 'e\u0301'), { minLength: 300 });
    fc.assert(fc.property(characters, (all) => void expect(graphemes(all.join(''))).toEqual(all)));
  });
});
