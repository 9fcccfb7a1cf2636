// The built-in skill whose files are Nodgate's own manual.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { caseless, clipped } from '../../i18n/format.ts';
import { packagePath } from '../../system/package.ts';
import type { Skill } from './library.ts';

const MANUAL_SKILL = 'nodgate-manual';
const DOCS = packagePath('docs');
const MAX_LINES = 30;
const MAX_LINES_A_PAGE = 4;

export function isManual({ name, origin }: Skill): boolean {
  return origin === 'built-in' && name === MANUAL_SKILL;
}

export async function manualPages(): Promise<string[]> {
  return (await readdir(DOCS, { recursive: true })).filter((name) => name.endsWith('.md')).sort();
}

/** Without the padding that aligns its tables, which would be paid for in tokens. */
async function pageText(page: string): Promise<string> {
  return (await readFile(join(DOCS, page), 'utf8')).replace(/ {2,}\|/g, ' |').replace(/-{4,}/g, '---');
}

async function search(pages: string[], query: string): Promise<string> {
  const terms = caseless(query).replace(/\.md$/, '').split(/\s+/).filter(Boolean);
  const found = await Promise.all(
    pages.map(async (page) => {
      const lines = (await pageText(page)).split('\n');
      const fitting = lines.filter((line) => terms.every((term) => caseless(`${page} ${line}`).includes(term)));
      return fitting.filter(Boolean).map((line) => `${page}: ${clipped(line, 300)}`);
    }),
  );
  const lines = found.sort((a, b) => b.length - a.length).flatMap((each) => each.slice(0, MAX_LINES_A_PAGE));
  if (lines.length === 0)
    return `No page has that path, and no line has all those words. The pages: ${pages.join(', ')}`;
  return ['Lines that mention it. Load a page for the rest:', ...lines.slice(0, MAX_LINES)].join('\n');
}

/** The page with this path, which may be copied from a link on another page. Otherwise, the lines with these words. */
export async function lookUp(pathOrWords: string): Promise<string> {
  const pages = await manualPages();
  const path = pathOrWords.replace(/^(\.{1,2}\/|docs\/)+|#.*/g, '');
  const page = pages.find((each) => each === path) ?? pages.find((each) => each.endsWith(`/${path}`));
  return page ? pageText(page) : search(pages, pathOrWords);
}
