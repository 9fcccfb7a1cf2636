import { expect, test } from 'vitest';
import { toHtml } from '../../../src/channels/telegram/render.ts';

test.each([
  ['a list under a sentence', 'Steps:\n2. b\n3. c\nDone', 'Steps:\n2. b\n3. c\nDone'],
  ['a list nested by two spaces', '1. a\n  - b\n2. c', '1. a\n    • b\n2. c'],
  ['a list nested by a tab', '- a\n\t- b', '• a\n    • b'],
  ['a loose list', '- a\n\n  b\n\n- c', '• a\n\n    b\n\n• c'],
  ['code in an item', '1. run\n  ```\n  if a:\n      b\n  \tc\n  ```', '1. run\n<pre>if a:\n    b\n\tc</pre>'],
  ['indented code', 'a\n\n    b\n\n      *c*\nd', 'a\n\n<pre>b\n\n  *c*</pre>\nd'],
  ['a fence inside a longer one', '````\n```\na\n```\n````', '<pre>```\na\n```</pre>'],
  ['a fence that is still open', '~~~sh\nls *', '<pre><code class="language-sh">ls *</code></pre>'],
  ['tildes around words', '~~~ 完 ~~~\na', '~~~ 完 ~~~\na'],
  ['headings', 'A\n===\n## B ##\n# C#', '<b>A</b>\n<b>B</b>\n<b>C#</b>'],
  ['rules', '---\n* * *', '────────\n────────'],
  ['a quotation and the line after it', '> a\n>\n> b\nc', '<blockquote>a\n\nb</blockquote>\nc'],
  ['a table between lines', 'x\na|b\n-|-\n1|2\ny', 'x\n<pre>a  b\n-  -\n1  2</pre>\ny'],
  ['pipes in cells', 'a|b\n-|-\n`x|y`|`z\\|`\n1|2|3', '<pre>a    b\n---  ---\nx|y  z|\n1    2|3</pre>'],
  ['Windows line ends', 'a  \r\n\r\n- b\r\n', 'a\n\n• b'],
  ['code that ends in a backslash', '`C:\\` and `` `a` ``', '<code>C:\\</code> and <code>`a`</code>'],
  ['an address in brackets', '<https://a.io/*>', '<a href="https://a.io/*">https://a.io/*</a>'],
  ['an address as a label', '[www.a.io](https://b.io/(c))', '<a href="https://b.io/(c)">www.a.io</a>'],
  ['a link to a file', '[it](<my file.md>) [MIT](LICENSE)', 'it (my file.md) MIT (LICENSE)'],
])('reads %s', (_, markdown, html) => expect(toHtml(markdown)).toBe(html));
