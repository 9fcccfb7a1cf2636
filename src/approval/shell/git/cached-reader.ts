// Reads a repository's own files. An index can be megabytes long, so a parsed file is cached until it changes.
import { readFileSync } from 'node:fs';
import { settledStamp } from '../../../system/stamp.ts';
import { entryOf, statOf } from '../disk.ts';

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_CACHED = 64;

/**
 * The reader returns `undefined` for a missing file. It throws on a pipe or a huge file, which would block the gateway.
 */
export function cachedReader<T>(parse: (content: Buffer) => T): (path: string) => T | undefined {
  const cache = new Map<string, T>();
  return (path) => {
    const entry = entryOf(path);
    if (!entry) return undefined;
    const stats = entry.isSymbolicLink() ? statOf(path) : entry;
    if (!stats?.isFile() || stats.size > MAX_BYTES) throw new Error('Not an ordinary file');
    const stamp = settledStamp(stats);
    if (stamp === undefined) return parse(readFileSync(path));
    const key = `${stamp} ${path}`;
    if (!cache.has(key)) {
      if (cache.size >= MAX_CACHED) cache.clear();
      cache.set(key, parse(readFileSync(path)));
    }
    return cache.get(key);
  };
}
