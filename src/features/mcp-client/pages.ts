import { z } from 'zod';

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
  throw new Error(`Its list of ${key} does not end.`);
}

export function pageOf(key: string, result: unknown): { entries: unknown[]; next?: string } {
  const { [key]: entries, nextCursor } = z.record(z.string(), z.unknown()).catch({}).parse(result);
  if (!Array.isArray(entries)) throw new Error(`Its list of ${key} is malformed.`);
  return { entries, next: typeof nextCursor === 'string' ? nextCursor : undefined };
}
