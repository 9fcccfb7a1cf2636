// Resolves many paths to their real paths. A trie makes sure that each shared parent folder is checked only once.
import { lstatSync } from 'node:fs';
import { normalize, parse, sep } from 'node:path';
import { realPath } from '../system/paths.ts';

export interface ResolvedPath {
  path: string;
  exists: boolean;
}

/** One segment of a path. Paths with a common prefix share its nodes. */
export interface TrieNode {
  name: string;
  /** One of the paths ends here. */
  isEnd: boolean;
  children: TrieNode[];
}

const NO_THROW = { throwIfNoEntry: false };
const ABOVE_ROOTS: ResolvedPath = { path: '', exists: true };

/** The paths must be all absolute or all relative. */
export function pathTrie(paths: readonly string[]): TrieNode[] {
  const start: TrieNode = { name: '', isEnd: false, children: [] };
  for (const path of paths.map(normalize)) {
    const { root } = parse(path);
    [root, ...path.slice(root.length).split(sep)].filter(Boolean).reduce(childNamed, start).isEnd = true;
  }
  return start.children;
}

function childNamed({ children }: TrieNode, name: string): TrieNode {
  const known = children.find((node) => node.name === name);
  if (known) return known;
  const node = { name, isEnd: false, children: [] };
  children.push(node);
  return node;
}

/**
 * Relative paths start at `from`, a real path. Most paths do not exist, and nothing below a missing folder is checked.
 */
export function resolveTrie(trie: readonly TrieNode[], from = ABOVE_ROOTS, found: ResolvedPath[] = []): ResolvedPath[] {
  const prefix = from === ABOVE_ROOTS || from.path.endsWith(sep) ? from.path : from.path + sep;
  for (const { name, isEnd, children } of trie) {
    const resolved = from.exists ? resolveEntry(prefix + name) : { path: prefix + name, exists: false };
    if (isEnd) found.push(resolved);
    if (children.length > 0) resolveTrie(children, resolved, found);
  }
  return found;
}

function resolveEntry(entry: string): ResolvedPath {
  try {
    const stats = lstatSync(entry, NO_THROW);
    return { path: stats?.isSymbolicLink() ? realPath(entry, sep) : entry, exists: stats !== undefined };
  } catch {
    // The gateway cannot access it, so a command cannot either.
    return { path: entry, exists: false };
  }
}
