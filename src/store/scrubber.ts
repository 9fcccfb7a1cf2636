// Overwrites the unused bytes of an open SQLite file. `secure_delete` erases a row where it lies, but not the copies
// that SQLite left when it moved the row between pages, nor what was deleted before the setting was on.
// The layout is that of https://www.sqlite.org/fileformat2.html. SQLite never reads a byte that is written here, so
// neither a crash half-way nor a reader beside it is harmed. SQLite's own way, VACUUM, would hold every other write
// for as long as it takes to copy the file.
import { closeSync, fdatasync, fstatSync, openSync, readSync, statSync, writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import type Sqlite from 'better-sqlite3';
import { Problem } from '../i18n/problem.ts';
import { t } from '../i18n/text.ts';

const flush = promisify(fdatasync);

const PAGES_AT_ONCE = 2048;
const FILE_HEADER_BYTES = 100;
/** An overflow page begins with a page number. In a file of fewer pages than this, its first byte is 0 or 1. */
const MAX_PAGES = 2 ** 25;
/** The size of a b-tree page's header, by the page's first byte. */
const HEADER_BYTES: Record<number, number | undefined> = { 2: 12, 5: 12, 10: 8, 13: 8 };

type Range = [start: number, end: number];

/** The gap between the cell pointers and the cells, and each free block after its own header. */
function unusedInTreePage(page: Buffer, start: number): Range[] {
  const headerBytes = HEADER_BYTES[page.readUInt8(start)];
  if (!headerBytes) return [];
  const ranges: Range[] = [[start + headerBytes + 2 * page.readUInt16BE(start + 3), page.readUInt16BE(start + 5)]];
  for (let last = 0, at = page.readUInt16BE(start + 1); at > last; [last, at] = [at, page.readUInt16BE(at)])
    ranges.push([at + 4, at + page.readUInt16BE(at + 2)]);
  return ranges;
}

/**
 * Where the unused part of each page of the free list begins. A trunk page lists the others. Nothing if the list
 * disagrees with the header's count, because it may then name a page that is in use.
 */
function freeList(header: Buffer, read: (number: number) => Buffer): Map<number, number> | undefined {
  const free = new Map<number, number>();
  for (let trunk = header.readUInt32BE(32); trunk > 0; ) {
    const page = read(trunk);
    const end = page.length > 0 ? 8 + 4 * page.readUInt32BE(4) : Number.POSITIVE_INFINITY;
    if (free.has(trunk) || end > page.length) return undefined;
    free.set(trunk, end);
    for (let at = 8; at < end; at += 4) free.set(page.readUInt32BE(at), 0);
    trunk = page.readUInt32BE(0);
  }
  return free.size === header.readUInt32BE(36) ? free : undefined;
}

export class Scrubber {
  #file: number | undefined;

  constructor(private readonly sqlite: Sqlite.Database) {}

  /**
   * Empties the write-ahead log too. Other work goes on meanwhile, and `beforeStep` must end its open transaction, if
   * it can have one. Throws a `Problem` while another program is reading the file.
   */
  async run(beforeStep?: () => void): Promise<void> {
    for (let first = 1, isDone = false; !isDone; first += PAGES_AT_ONCE) {
      await setImmediate();
      beforeStep?.();
      isDone = this.#step(first);
    }
    await flush(this.#open());
  }

  /** Call it after SQLite has closed the file: closing any descriptor of a file drops all of the process's locks on it. */
  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  /** Returns whether it has reached the end of the file. */
  #step(first: number): boolean {
    const { sqlite } = this;
    sqlite.pragma('wal_checkpoint(TRUNCATE)');
    // With the log empty and the write lock held, the file is current and nobody else changes it.
    sqlite.exec('BEGIN IMMEDIATE');
    try {
      if (statSync(`${sqlite.name}-wal`).size > 0)
        throw new Problem(t(`Another program is using ${sqlite.name}.`, `另一个程序正在使用 ${sqlite.name}。`));
      return this.#scrub(first);
    } finally {
      sqlite.exec('ROLLBACK');
      // A cached page would bring its old bytes back with its next change.
      sqlite.pragma('shrink_memory');
    }
  }

  #scrub(first: number): boolean {
    const file = this.#open();
    const pageBytes = Number(this.sqlite.pragma('page_size', { simple: true }));
    const read = (number: number, count = 1): Buffer => {
      const pages = Buffer.allocUnsafe(count * pageBytes);
      return pages.subarray(0, readSync(file, pages, 0, pages.length, (number - 1) * pageBytes));
    };
    const header = read(1);

    const usableBytes = pageBytes - header.readUInt8(20);
    const free = freeList(header, read);
    if (!free || fstatSync(file).size / pageBytes >= MAX_PAGES)
      throw new Problem(
        t(
          `${this.sqlite.name} is damaged or too large, so its unused space was left as it is. Run nodgate doctor.`,
          `${this.sqlite.name} 已损坏或过大，其中的空闲空间没有清除。请运行 nodgate doctor。`,
        ),
      );
    // With `auto_vacuum`, pointer maps come at fixed places, and can begin like a b-tree page.
    const isPointerMap = (number: number): boolean =>
      header.readUInt32BE(52) > 0 && (number - 2) % (Math.floor(usableBytes / 5) + 1) === 0;

    const pages = read(first, PAGES_AT_ONCE);
    const zeros = Buffer.alloc(pageBytes);
    for (let number = first, at = 0; at < pages.length; number++, at += pageBytes) {
      if (isPointerMap(number)) continue;
      const page = pages.subarray(at, at + pageBytes);
      const freeFrom = free.get(number);
      const unused: Range[] =
        freeFrom === undefined ? unusedInTreePage(page, number === 1 ? FILE_HEADER_BYTES : 0) : [[freeFrom, pageBytes]];
      for (const [start, end] of unused) {
        if (start < end && page.compare(zeros, start, end, start, end) !== 0)
          writeSync(file, zeros, 0, end - start, (number - 1) * pageBytes + start);
      }
    }
    return (first - 1) * pageBytes + pages.length >= fstatSync(file).size;
  }

  #open(): number {
    this.#file ??= openSync(this.sqlite.name, 'r+');
    return this.#file;
  }
}
