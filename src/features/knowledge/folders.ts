// The folders that the owner added, and what they have since removed from them.
import { lstatSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import type { Database } from '../../store/database.ts';
import { isWithin } from '../../system/paths.ts';

export interface Folder {
  path: string;
  /** 0 for a folder from before removals were recorded. */
  removalsKnown: number;
}

/** An SQL condition that `path` is a given path or lies below it, with its parameters. */
export function atOrBelow(path: string): [condition: string, ...parameters: string[]] {
  return ['(path = ? OR instr(path, ?) = 1)', path, path.endsWith(sep) ? path : path + sep];
}

/** Stays the same when a file is renamed. An inode is not enough, as a new file can reuse it. Empty if it is gone. */
function identityOf(path: string): string {
  try {
    const { ino, birthtimeNs } = lstatSync(path, { bigint: true });
    return `${ino}:${birthtimeNs}`;
  } catch {
    return '';
  }
}

export class Folders {
  constructor(private readonly db: Database) {}

  all(): Folder[] {
    return this.db.all('SELECT path, removals_known AS removalsKnown FROM knowledge_folders ORDER BY rowid DESC');
  }

  add(path: string): void {
    this.db.run('INSERT OR REPLACE INTO knowledge_folders VALUES (?, 1)', path);
  }

  /** Call it when the owner adds a path again. */
  clearRemovals(path: string): void {
    const [condition, ...parameters] = atOrBelow(path);
    this.db.run(`DELETE FROM knowledge_removed WHERE ${condition}`, ...parameters);
  }

  /** Removes a file or a folder. `documents` are the paths of the documents in it. */
  remove(path: string, documents: string[]): void {
    const [condition, ...parameters] = atOrBelow(path);
    this.db.run(`DELETE FROM knowledge_folders WHERE ${condition}`, ...parameters);
    if (this.all().some((folder) => isWithin(path, folder.path))) this.#recordRemovals([path, ...documents]);
    else this.clearRemovals(path);
  }

  /** Of a folder's files that have no document, those that the owner has not removed. */
  filterNew(folder: Folder, files: string[]): string[] {
    const rows = this.db.all<{ path: string; identity: string }>('SELECT path, identity FROM knowledge_removed');
    const [paths, identities] = [new Set(rows.map(({ path }) => path)), new Set(rows.map(({ identity }) => identity))];
    identities.delete('');
    const isRemoved = (path: string): boolean =>
      path.length > folder.path.length &&
      (paths.has(path) || identities.has(identityOf(path)) || isRemoved(dirname(path)));
    const removed = new Set(folder.removalsKnown ? files.filter(isRemoved) : files);
    // Record them again, since a rename changes the path, and many editors change the identity.
    this.#recordRemovals([...removed]);
    if (!folder.removalsKnown) this.add(folder.path);
    return files.filter((path) => !removed.has(path));
  }

  #recordRemovals(paths: string[]): void {
    for (const path of paths)
      this.db.run('INSERT OR REPLACE INTO knowledge_removed VALUES (?, ?)', path, identityOf(path));
  }
}
