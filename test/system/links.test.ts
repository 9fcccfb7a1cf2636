import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressesIn, certainAddressesIn, linksIn } from '../../src/system/links.ts';

const written = (text) => addressesIn(text).map(({ href }) => href);

test.each([
  ['see https://a.test/x?q=1&r=2.', 'https://a.test/x?q=1&r=2'],
  ['(https://a.test/wiki/Tea_(drink))', 'https://a.test/wiki/Tea_(drink)'],
  ['看看https://a.test/x的内容', 'https://a.test/x'],
  ['打开 https://a.test/茶，然后总结', 'https://a.test/%E8%8C%B6'],
  ['[docs](https://a.test/docs)', 'https://a.test/docs'],
  ['看看http://a.test/a和http://b.test/b哪个好', 'http://b.test/b'],
  ['http://a.test/a,http://b.test/b', 'http://a.test/a'],
  ['HTTPS://A.TEST/X', 'https://a.test/X'],
  ['what is on example.com?', 'https://example.com/'],
  ['总结一下example.com/news/1的内容', 'https://example.com/news/1'],
  ['try www.example.co.uk:8080/a', 'http://www.example.co.uk:8080/a'],
])('%s holds %s', (text, url) => expect(written(text)).toContain(url));

test('paths and mail addresses are no sites, and what could be a file is no certain one', () => {
  expect(written('edit src/app.io, then mail me@example.com about v1.2.3')).toEqual([]);
  const hosts = certainAddressesIn(
    'save example.com, docs.rs/serde and https://bun.sh to app.db, main.go and notes.md',
  );
  expect(new Set(hosts.map(({ host }) => host))).toEqual(new Set(['example.com', 'docs.rs', 'bun.sh']));
});

test("a page's links are found in Markdown, in an outline and in JSON", () => {
  const text =
    '[![a](/a.png)](https://b.test/x_\\(1\\) "T"),[c](../c#top)\n- /url: /d?e=1\n{"next":"https://b.test/2"}';
  expect(linksIn(text, 'https://a.test/one/two')).toEqual(
    expect.arrayContaining(
      ['a.test/a.png', 'b.test/x_(1)', 'a.test/c#top', 'a.test/d?e=1', 'b.test/2'].map((rest) => `https://${rest}`),
    ),
  );
  expect(linksIn('[x](javascript:alert(1)) [y](file:///etc/passwd)', 'https://a.test/')).toEqual([]);
});

test('escapes in a feed and in JSON are undone', () => {
  const text = '<link>https://a.test/?a=1&amp;b=2</link> "https:\\/\\/a.test\\/?c=3\\u0026d=4"';
  expect(linksIn(text, 'https://a.test/')).toEqual(['https://a.test/?a=1&b=2', 'https://a.test/?c=3&d=4']);
});

test('no reading adds to what was written', () => {
  const piece = fc.constantFrom(
    'https://',
    'a.test',
    '/',
    '?',
    '(',
    ')',
    '](',
    '.',
    ' ',
    '，',
    '茶',
    'x',
    '#',
    '@',
    ':',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const text = pieces.join('');
      for (const { pathname, search } of addressesIn(text))
        for (const character of decodeURIComponent(pathname + search)) expect(`/${text}`).toContain(character);
    }),
  );
});
