import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toMarkdown } from '../../../src/channels/wechat/ilink/render.ts';
import { code, fenced, plain } from '../../../src/i18n/markdown.ts';
import { asSeen } from '../../fakes/wechat-rules.ts';

test.each([
  ['见a_b_c.pdf和 **要点**', '见`a_b_c.pdf`和 **要点**'],
  ['a_b <x> & **open', '`a_b` `<x>` & `**open`'],
  ['_后面还有内容_', '后面还有内容'],
  ['1\\. 是\n\\# 不是标题', '1. 是\n`#` 不是标题'],
  ['###### 小标题', '### 小标题'],
  ['a\\_b`c`', '`a_b` `c`'],
  ['![图](https://a.test/x_y_z.png)', '图 (https://a.test/x%5Fy%5Fz.png)'],
  ['- a_b\n- [x] done\n\n> c_d', '• `a_b`\n• ☑ done\n\n│ `c_d`'],
  ['| a | b |\n|-|-|\n| x_y | 2 |\n\nEnd', '| a | b |\n| --- | --- |\n| `x_y` | 2 |\n\nEnd'],
  ['| a | b |\n|-|-|\n| 1 | `ls \\| wc` |', 'a / b\n• 1: `ls | wc`'],
  ['[]()', '`[]()`'],
])('%j is sent as %j', (markdown, sent) => {
  expect(toMarkdown(markdown)).toBe(sent);
});

test('commands, paths and outside words are seen exactly as they are', () => {
  const piece = fc.constantFrom(...'ab_*`\\<>#&~[]()|中 ', '```', '**', '~~');
  const value = fc
    .string({ unit: piece, minLength: 1, maxLength: 20 })
    .map((each) => each.replace(/ +/g, ' ').trim())
    .filter(Boolean);
  const seen = (markdown) => asSeen(toMarkdown(markdown));
  fc.assert(
    fc.property(value, value, (one, two) => {
      expect(seen(fenced(`${one}\n${two}`, 'sh'))).toBe(`${one}\n${two}`);
      expect(seen(`In ${code(one)}`)).toBe(`In ${one}`);
      expect(seen(plain(one))).toBe(one);
    }),
    { numRuns: 1000 },
  );
});
