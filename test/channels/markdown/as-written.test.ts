// Sums, names and paths are text, wherever a message is shown.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toPlainText } from '../../../src/channels/markdown/plain.ts';
import { splitMarkdown } from '../../../src/channels/markdown/split.ts';
import { toHtml } from '../../../src/channels/telegram/render.ts';
import { plain } from '../../../src/i18n/markdown.ts';
import { excerptOf } from '../../../src/notify/notice.ts';
import { PLACES, seenOn } from './views.ts';

const linesOf = (strings) => strings.raw[0].trim().split('\n');

const FACTS = linesOf`
30*40*50
2**10 and 3**4
a*b*c
2 * 3 * 4
(a+b)*(c+d)*(e+f)
(a+b)**2 + (c+d)**2
x**-1 + y**-1
长*宽*高
3个*4元*5天
138****1234 或 139****5678
3~5 天，7~9 天
3~~5 天，7~~9 天
pkg/__init__.py
__init__.py
__name__ == "__main__"
__FILE__
a/_private_/b
_private_.txt
www.conf
_config.yml and class_
报告_最终_版.docx
*.ts and *.js
*.ts,*.js
*.test.*
src/**/*.ts
**/*.ts and **/*.js
**/node_modules/**
find . -name "*log*"
f(*args, **kwargs) and g(**a,**b)
COUNT(*), SUM(*)
*/5 * * * *
~/a and ~/b
D:\work\app\.cache\_old
D:\工作\_旧\#1
C:\Program Files\_old
C:\*
C:\_old
C:\work\ or D:\ 
\\server\share
\\192.168.1.5
\\nas\_share
.\_build
..\*.txt
%TEMP%\_old
logs2024\.cache
pkg\__init__.py
src\**\*.ts
^\d+\.\d+\$
\.ts$
List<T> and <name>
#include <atomic>
Ann <ann_b@example.com>
<std::vector>
a &amp; b &#42; &copy;
https://a.example/?a=1&amp;b=2&copy=3
handlers[name](event)
a[0](1) and [0,1](2,3)
`.map((line) => line.trim());

/** Whole lines. Most are at risk only at the start of one. */
const LINES = [
  '长**2+宽**2',
  ...['-5', '+ 3', '- 3', '* 3', '> 5', '>= 5', '>5', '>>> 1', '#1', '2024. It was', '007. Bond', '3) three', '5.'],
  ...['[1]: x', '[1]: https://a.example/1', '* * * * *', '* * * * * /bin/job', '1. - 5', '1. > 5', 'C:\\work\\'],
];

const FRAMES = [
  (fact) => fact,
  (fact) => `Use ${fact} here.`,
  (fact) => `结果：${fact}，**完成**。`,
  (fact) => `**Note:** see ${fact} and *more*`,
  (fact) => `**Use ${fact} now**`,
  (fact) => `## About ${fact}`,
  (fact) => `- see ${fact}\n  - and\n\n    - see ${fact}`,
  (fact) => `1. see ${fact}\n2. next`,
  (fact) => `> see ${fact}`,
  (fact) => `| k | v |\n|---|---|\n| x | ${fact} |`,
  (fact) => `| k | v | w |\n|---|---|---|\n| ${fact} | y | z | extra ${fact} |`,
];

const pick = (values) => fc.constantFrom(...values);
const digits = fc.nat(9999).map(String);
const madeUp = fc
  .oneof(
    fc.tuple(
      digits,
      fc.array(fc.tuple(pick(['*', '**', ' * ', '~', '_', '/', '-']), digits), { minLength: 1, maxLength: 4 }),
    ),
    ...['/', '\\'].map((slash) =>
      fc.tuple(
        pick(slash === '/' ? ['~', '.', 'pkg', '/srv'] : ['C:', 'd:', '\\\\nas\\pub', '%APPDATA%']),
        fc.array(
          fc.tuple(
            pick([slash]),
            pick([
              'a',
              '2024',
              '.git',
              '_old',
              '_x_',
              '__init__.py',
              '*',
              '*.ts',
              '[id]',
              '~1',
              '#2',
              '-f',
              '文件',
              '(x86)',
              '$x',
            ]),
          ),
          { minLength: 1, maxLength: 4 },
        ),
      ),
    ),
  )
  .map((parts) => parts.flat(2).join(''));

/** A reply, and what must be seen of it, in order. */
const reply = fc
  .array(
    fc.oneof(
      { weight: 4, arbitrary: fc.tuple(fc.oneof(pick(FACTS), madeUp), pick(FRAMES)) },
      fc.tuple(pick(LINES), pick([(line) => line, (line) => `Total\n${line}\nend`])),
    ),
    { minLength: 1, maxLength: 5 },
  )
  .map((all) => ({ markdown: all.map(([fact, frame]) => frame(fact)).join('\n\n'), facts: all.map(([fact]) => fact) }));

function expectInOrder(seen, facts) {
  let rest = seen;
  for (const fact of facts) {
    expect(rest).toContain(fact);
    rest = rest.slice(rest.indexOf(fact) + fact.length);
  }
}

const jumble = fc
  .array(
    fc.oneof(
      pick([...'0123456789']),
      pick([
        ...'*_~`\\|#>-+=.)([]<:&;! \n\n',
        '**',
        '~~',
        '\n\n',
        '. ',
        '- ',
        '> ',
        '# ',
        '```',
        '\n|-|-|\n',
        '    ',
        '](',
        'a',
        '中',
      ]),
      pick(['\n1. ', '\n7. ', ' "', '")', 'a/b']),
    ),
    { maxLength: 30, size: 'max' },
  )
  .map((pieces) => `x${pieces.join('')}`);

const unspaced = (text) => text.replace(/[\s│•]/g, '');

describe.each(Object.keys(PLACES))('on %s', (place) => {
  const seen = (markdown) => seenOn(place, markdown);

  test('sums, names and paths are seen as written', () => {
    for (const fact of [...FACTS, ...LINES]) expect.soft(seen(fact).trim()).toBe(fact);
  });

  test('no reply loses a character of one', () => {
    fc.assert(fc.property(reply, ({ markdown, facts }) => expectInOrder(seen(markdown), facts)));
  });

  test('nor does a reply that is split into parts', () => {
    fc.assert(
      fc.property(reply, fc.integer({ min: 20, max: 90 }), ({ markdown, facts }, limit) => {
        const parts = splitMarkdown(markdown, (part) => toPlainText(part).length <= limit);
        expectInOrder(unspaced(parts.map(seen).join('')), facts.map(unspaced));
      }),
      { numRuns: 50 },
    );
  });

  test('no jumble of marks loses a digit', () => {
    const count = (text, digit) => text.split(digit).length;
    fc.assert(
      fc.property(jumble, (markdown) => {
        // Only the name of a code block's language is left out.
        const written = markdown.replace(/(```|~~~) *a[\w+#-]*/g, '');
        const shown = seen(markdown);
        expect([...'0123456789'].filter((digit) => count(shown, digit) < count(written, digit))).toEqual([]);
      }),
      { numRuns: 200 },
    );
  });

  test('outside text in a message of the gateway is seen as it is', () => {
    fc.assert(
      fc.property(fc.oneof(pick([...FACTS, ...LINES, 'C:*', '._x', '\\frac', '%A%_']), madeUp), (value) => {
        // A platform that finds the address itself may show an escape inside it.
        fc.pre(!value.includes('://'));
        expect(seen(plain(value)).trim()).toBe(value);
      }),
    );
  });

  test('a list keeps its numbers', () => {
    for (const numbers of [
      [1, 1, 5],
      [1, 2, 3],
      [4, 5],
      [3, 2, 1],
      [0, 1],
    ]) {
      const items = numbers.map((number) => `${number}. item`);
      for (const gap of ['\n', '\n\n', '\n- x\n'])
        expect(seen(items.join(gap)).match(/\d+\. ?\n?item/g)).toEqual(items);
    }
  });

  test('the target and title of a link, and a name on a code fence, are seen', () => {
    const markdown = '[it](pkg/__init__.py) ![chart](out/_a_.png "Q3 2024")\n\n```ts:src/a_1.ts\nx\n```';
    expectInOrder(seen(markdown), ['it (pkg/__init__.py)', 'chart (out/_a_.png) "Q3 2024"', 'src/a_1.ts']);
  });
});

test('each is text in a heading, a list, a quotation, a table and beside real emphasis', () => {
  for (const fact of FACTS) for (const frame of FRAMES) expect.soft(toPlainText(frame(fact))).toContain(fact);
});

test('a notice quotes an answer as written', () => {
  for (const fact of [...FACTS, ...LINES]) expect.soft(seenOn('a group robot', excerptOf(fact))).toBe(fact);
});

test('a reply that is still streaming in loses nothing of a sum or a path', () => {
  for (const fact of ['30*40*50', '2**10 and 3**4', 'pkg/__init__.py', 'D:\\work\\app\\.cache\\_old', 'src/**/*.ts']) {
    for (let end = 1; end <= fact.length; end++) {
      const start = `See ${fact.slice(0, end)}`.trim();
      expect.soft(toPlainText(start)).toBe(start);
    }
  }
});

test.each([
  ['这是**重点**内容，共**3**个', '这是<b>重点</b>内容，共<b>3</b>个'],
  ['使用API**非常**重要，**价格**100元', '使用API<b>非常</b>重要，<b>价格</b>100元'],
  ['他说**“好”**就走了，*注意*。', '他说<b>“好”</b>就走了，<i>注意</i>。'],
  ['*a* _b_ __c d__ __Note__ ~~e~~', '<i>a</i> <i>b</i> <b>c d</b> <b>Note</b> <s>e</s>'],
  ['***a*** ***b** c* **d *e***', '<i><b>a</b></i> <i><b>b</b> c</i> <b>d <i>e</i></b>'],
  ['**Note:**text, **a**/**b**, (**c**), **S**ingle', '<b>Note:</b>text, <b>a</b>/<b>b</b>, (<b>c</b>), <b>S</b>ingle'],
  ['**5**GB at www.a.io', '<b>5</b>GB at <a href="http://www.a.io">www.a.io</a>'],
  ['**30*40*50** **2**10** *a*b*', '<b>30*40*50</b> <b>2**10</b> <i>a*b</i>'],
  ['**.env** **src/** **/help** **__init__.py**', '<b>.env</b> <b>src/</b> <b>/help</b> <b>__init__.py</b>'],
  ['**src/**/*.ts** in **C:\\work\\**', '<b>src/**/*.ts</b> in <b>C:\\work\\</b>'],
  ['**https://a.io/x_**，好', '<b><a href="https://a.io/x_">https://a.io/x_</a></b>，好'],
  ['(see https://a.io/x_(y)).', '(see <a href="https://a.io/x_(y)">https://a.io/x_(y)</a>).'],
  ['\\*a\\* snake\\_case costs \\$5', '*a* snake_case costs $5'],
  ['> 2024 was good\n> for us', '<blockquote>2024 was good\nfor us</blockquote>'],
])('markup still works in %s', (markdown, html) => expect(toHtml(markdown)).toBe(html));

// As version 0.1.0 stored them in cards and in the outbox.
test.each([
  ['D:\\\\work\\\\app\\\\.cache\\\\\\_old', 'D:\\work\\app\\.cache\\_old'],
  ['D:\\\\工作\\\\app', 'D:\\工作\\app'],
  ['\\\\\\\\server\\\\share and C:\\\\\\*', '\\\\server\\share and C:\\*'],
  ['🔐 **pkg/\\_\\_init\\_\\_.py** · 30\\*40\\*50 .\\*', '🔐 pkg/__init__.py · 30*40*50 .*'],
  ['\\-5 \\<T\\> \\&amp; \\#1 \\~/a \\| \\[x\\](y) \\`z\\`', '-5 <T> &amp; #1 ~/a | [x](y) `z`'],
  ['任务**2024\\. It** https\\://a.io www\\.a.io \\\\u{202e}', '任务2024. It https://a.io www.a.io \\u{202e}'],
  ['a\n\\> b\n1\\) c\n\\=\\[0]', 'a\n> b\n1) c\n=[0]'],
  ['"\\\\x1b" (\\\\S.\\*) \\`x:\\`', '"\\x1b" (\\S.*) `x:`'],
])('the stored text %s reads as it did', (stored, text) => expect(toPlainText(stored)).toBe(text));
