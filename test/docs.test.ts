import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';

const PAGES = [
  ...['README.md', 'README.zh.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'SECURITY.md'],
  ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

function linksOf(page) {
  return tokensOf(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = decodeURI(href).split('#');
      return { href, anchor, file: path ? posix.join(posix.dirname(page), path) : page };
    });
}

/** As GitHub makes them. */
function anchorsOf(page) {
  return tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link and anchor leads somewhere', () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)))
      .map(({ href }) => `${page}: ${href}`),
  );
  expect(broken).toEqual([]);
});

test('every page can be reached from the README', () => {
  // Code hosts find SECURITY.md by its name.
  const reached = new Set(['README.md', 'SECURITY.md']);
  for (const page of reached) for (const { file } of linksOf(page)) if (PAGES.includes(file)) reached.add(file);
  expect(PAGES.filter((page) => !reached.has(page))).toEqual([]);
});

test('every source file that a page names exists', () => {
  // That page names files for its reader to make. Other pages call such a file `example`.
  const missing = PAGES.filter((page) => page !== 'docs/develop/extending.md').flatMap((page) =>
    tokensOf(page, 'codespan')
      .filter(
        ({ text }) =>
          /^(src|test|bench|scripts)\/[\w./-]+$/.test(text) && !text.includes('/example.') && !existsSync(text),
      )
      .map(({ text }) => `${page}: ${text}`),
  );
  expect(missing).toEqual([]);
});

/** The settings, variables, flags and commands in a page's code spans, without their arguments. */
function namesIn(page) {
  const name = /^(\/[a-z]+(?= |$)|nodgate [a-z]+|--[a-z-]+|[a-z][\w.]*$)/i;
  return new Set(tokensOf(page, 'codespan').flatMap(({ text }) => name.exec(text)?.[0] ?? []));
}

test.each(PAGES.filter((page) => page.endsWith('.zh.md')))('%s keeps up with its English page', (twin) => {
  const english = twin.replace('.zh.md', '.md');
  expect(linksOf(english).map(({ file }) => file)).toContain(twin);
  expect(linksOf(twin).map(({ file }) => file)).toContain(english);
  // A Chinese page may give the Chinese words for answering a card instead.
  const named = new Set([...namesIn(twin), 'approve', 'deny', 'y']);
  expect([...namesIn(english)].filter((name) => !named.has(name))).toEqual([]);
});
