import { z } from 'zod';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';

const MAX_PAGES = 200;

/** Every entry of a paged list, not yet validated. `key` is the field that holds a page's entries. */
export async function allPages(key: string, pageAt: (cursor?: string) => Promise<unknown>): Promise<unknown[]> {
  const entries: unknown[] = [];
  let cursor: string | undefined;
  for (let count = 0; count < MAX_PAGES; count++) {
    const page = pageOf(key, await pageAt(cursor));
    entries.push(...page.entries);
    if (!page.next) return entries;
    cursor = page.next;
  }
  throw new Problem(t(`Its list of ${key} does not end.`, `它的 ${key} 列表没有尽头。`));
}

export function pageOf(key: string, result: unknown): { entries: unknown[]; next?: string } {
  const { [key]: entries, nextCursor } = z.record(z.string(), z.unknown()).catch({}).parse(result);
  if (!Array.isArray(entries)) throw new Problem(t(`Its list of ${key} is malformed.`, `它的 ${key} 列表格式有误。`));
  return { entries, next: typeof nextCursor === 'string' ? nextCursor : undefined };
}
