import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toHtml, visibleText } from '../../../src/channels/telegram/render.ts';
import { code, fenced, plain } from '../../../src/i18n/markdown.ts';
import { readHtml } from '../../fakes/telegram-html.ts';

test.each([
  ['a_b <x> & **open', 'a_b &lt;x&gt; &amp; **open'],
  ['<b>raw</b> &amp;', '&lt;b&gt;raw&lt;/b&gt; &amp;amp;'],
  ['**注意：**这是 *i* ~~s~~', '<b>注意：</b>这是 <i>i</i> <s>s</s>'],
  ['**run `ls` now**', '<b>run </b><code>ls</code><b> now</b>'],
  ['# Title\n\ntext', '<b>Title</b>\n\ntext'],
  ['```sh title="x"\na && b\n```', '<pre><code class="language-sh">a &amp;&amp; b</code></pre>'],
  ['```"><b>\nx\n```', '<pre>x</pre>'],
  ['```\n```', '```\n```'],
  ['> a\n> > b', '<blockquote>a\nb</blockquote>'],
  ['3. a\n   - b\n4. [x] c', '3. a\n    • b\n4. ☑ c'],
  ['- a\n  ```\n  x\n   y\n  ```', '• a\n<pre>x\n y</pre>'],
  ['[`a`](https://e.com/?a="1"&b)', '<a href="https://e.com/?a=&quot;1&quot;&amp;b">a</a>'],
  ['[mail](mailto:a@e.com)', '<a href="mailto:a@e.com">mail</a>'],
  ['![](https://e.com/a.png)', '<a href="https://e.com/a.png">https://e.com/a.png</a>'],
  ['[boss](tg://user?id=1)', 'boss (tg://user?id=1)'],
  ['[app](http://localhost:3000/a.html)', 'app (http://localhost:3000/a.html)'],
])('%j', (markdown, html) => {
  expect(toHtml(markdown)).toBe(html);
});

test('a narrow table is a grid, and a wide one is a record for each row', () => {
  expect(toHtml('|名称|n|\n|-|-:|\n|a<b|10|')).toBe('<pre>名称   n\n----  --\na&lt;b   10</pre>');
  expect(toHtml('|Name|Role|Note|\n|-|-|-|\n|**Ann**|Lead|Keeps the release calendar and the rota|')).toBe(
    '• Name: <b>Ann</b>\n  Role: Lead\n  Note: Keeps the release calendar and the rota',
  );
});

const marks = [
  ...[
    '**',
    '*',
    '_',
    '~~',
    '`',
    '```',
    '\n',
    '\n\n',
    ' ',
    '  ',
    '> ',
    '- ',
    '1. ',
    '# ',
    '---',
    '\\',
    '|',
    '\n|-|-|\n',
  ],
  ...['[', '![', '](https://e.com/"a)', '](tg://user?id=1)', '<tg://user?id=1>', 'https://e.com', '[x] '],
  ...['<', '>', '&', '&lt;', '<code>', '</pre>', '<blockquote>', 'a', '汉', '👩‍💻'],
];
const soup = fc.array(fc.constantFrom(...marks), { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));

test('any Markdown becomes HTML that Telegram accepts, with only harmless links', () => {
  fc.assert(
    fc.property(soup, (markdown) => {
      const html = toHtml(markdown);
      const { text, links } = readHtml(html);
      expect(visibleText(html)).toBe(text);
      expect(text.trim() === '').toBe(markdown.trim() === '');
      for (const link of links) expect(link).toMatch(/^(https?|mailto):/);
    }),
    { numRuns: 2000 },
  );
});

test('a command in a card is seen exactly as it was written', () => {
  fc.assert(
    fc.property(soup, (middle) => {
      const command = `a${middle.replaceAll('👩‍💻', '')}z`;
      const line = command.replace(/\s+/g, ' ');
      expect(readHtml(toHtml(fenced(command, 'sh'))).text).toBe(command);
      expect(readHtml(toHtml(`**In** ${code(line)}`)).text).toBe(`In ${line}`);
      if (!line.includes('https:')) expect(readHtml(toHtml(plain(line))).text).toBe(line);
    }),
    { numRuns: 500 },
  );
});
