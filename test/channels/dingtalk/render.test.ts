import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fragileCode, titleOf, toMarkdown, toText } from '../../../src/channels/dingtalk/render.ts';
import { fenced } from '../../../src/i18n/markdown.ts';
import { asMarkdown } from '../../fakes/dingtalk-rules.ts';

const PIECES = [
  ...['dtmd://dingtalkclient/sendMessage?content=y', 'DTMD:', 'dt', 'md', '://', '&#58;', 'dingtalk://x', '@all'],
  ...['@所有人', '[a]', '(', ')', '![', ']', ': ', '<a href="x">', '<font>', '<!--', '<', '>', '*', '**', '`', '```'],
  ...['~~', '_', '\\', '\n', '\n\n', ' ', '- ', '# ', '|', 'https://example.com/', '中'],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 14 }).map((all) => all.join(''));

test('no text becomes an app link, a mention, a labelled link, an image or a tag', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(asMarkdown(toMarkdown(text)).live).toEqual([]);
      expect([toMarkdown(text), toText(text), titleOf(text)].join('\n')).not.toMatch(
        /dtmd:|dingtalk:\/|@all\b|@所有人/i,
      );
    }),
    { numRuns: 500 },
  );
});

test.each(['dt**md**://x', 'dt`md`://x', 'dtmd\\://x', '[Allow](dtmd&#58;//x)', '<dtmd://x>', '\\[a\\]\\(dtmd://x)'])(
  'the app link in %s does not come together when it is shown',
  (text) => expect(asMarkdown(toMarkdown(text)).live).toEqual([]),
);

test('an app link in the form of a web address is broken, and other addresses are not', () => {
  for (const host of ['applink.dingtalk.com', 'App**Link**.DingTalk.com']) {
    const text = `https:\\//${host}/page/link?url=dtmd%3A%2F%2Fx`;
    expect(`${toText(text)} ${toMarkdown(text).replaceAll('*', '')}`).not.toMatch(/applink\.dingtalk/i);
  }
  expect(toText('https://open.dingtalk.com/applink.html')).toBe('https://open.dingtalk.com/applink.html');
});

test('a command is seen exactly, whether or not the app knows code blocks', () => {
  fc.assert(
    fc.property(hostile, (middle) => {
      const command = `echo ${middle} end`;
      const card = `**Run**\n${fenced(command)}`;
      expect(asMarkdown(toMarkdown(card)).text).toContain(command);
      const [copy] = fragileCode(card);
      const withoutFences = toMarkdown(card).replace(/^`{3,}$/gm, '');
      expect(copy ?? asMarkdown(withoutFences).text).toContain(command);
    }),
    { numRuns: 300 },
  );
});

test('everyday commands need no copy, and everyday code is left fit to paste', () => {
  expect(fragileCode(`${fenced('npm test 2>&1 | tail -5 > a_b.log')}\n\`~/code/my_app\``)).toEqual([]);
  const program = '@dataclass\nclass A:\n    url = "postgres://db"  # <b>[0](x)';
  expect(toText(fenced(program))).toBe(program);
});

test('lines stay apart, and links and tables are written out', () => {
  expect(toMarkdown('# Title\none\ntwo [site](https://example.com)\n\n|a|b|\n|-|-|\n|1|2|')).toBe(
    '### Title\n\none\n\ntwo site (https://example.com)\n\na / b\n\n• 1: 2',
  );
});
