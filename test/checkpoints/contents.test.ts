import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Contents } from '../../src/checkpoints/contents.ts';
import { countLines } from '../../src/checkpoints/texts.ts';
import { diffOf } from '../../src/tools/files/diff.ts';
import { versionOf } from '../../src/tools/files/disk.ts';
import { scratchFolder, silentLog } from '../support/util.ts';

const rows = Array.from({ length: 60_000 }, (_, n) => `${n},订单 ${Math.imul(n, 2_654_435_761) >>> 0}\n`);
const LARGE = Buffer.from(rows.join(''));
const withRow = (at, row) => Buffer.from(rows.toSpliced(at, 0, row).join(''));

function open() {
  const path = join(scratchFolder(), 'checkpoints.db');
  const contents = new Contents(path, silentLog);
  onTestFinished(() => contents.close());
  const put = (content) => {
    contents.put(versionOf(content), content);
    contents.commit();
    return { kind: 'file', version: versionOf(content), held: true };
  };
  return { path, contents, put, holds: (content) => contents.get(versionOf(content))?.equals(content) };
}

test('a line added anywhere in a large file stores little more, and both versions come back', () => {
  const { contents, put, holds } = open();
  put(LARGE);
  fc.assert(
    fc.property(fc.nat(rows.length), fc.string(), (at, row) => {
      const [before, changed] = [contents.bytes(), withRow(at, row)];
      put(changed);
      expect(contents.bytes() - before).toBeLessThan(LARGE.length / 8);
      expect([holds(LARGE), holds(changed)]).toEqual([true, true]);
    }),
    { numRuns: 10 },
  );
});

test('a large file with nowhere to cut comes back', () => {
  const { put, holds } = open();
  put(Buffer.alloc(1_000_001));
  expect(holds(Buffer.alloc(1_000_001))).toBe(true);
});

test('removing a version erases its own words, and keeps the pieces that another shares', async () => {
  const { path, contents, put, holds } = open();
  const secret = withRow(30_000, 'a private remark\n');
  put(secret);
  put(LARGE);
  await contents.removeExcept(
    async () => new Set([versionOf(LARGE)]),
    async () => {},
  );
  await contents.scrub();
  expect([holds(secret), holds(LARGE)]).toEqual([undefined, true]);
  expect(readFileSync(path).includes('a private remark')).toBe(false);
});

test('a damaged piece is never returned, and the next copy does not inherit it', () => {
  const { path, put, holds } = open();
  put(LARGE);
  const other = new Sqlite(path);
  other.exec(`UPDATE contents SET content = x'00' WHERE rowid = 3`).close();
  expect(holds(LARGE)).toBeUndefined();
  put(LARGE);
  expect(holds(LARGE)).toBe(true);
});

test('the lines that changed are counted as in a diff of the whole files', async () => {
  const { contents, put } = open();
  const text = fc.array(fc.constantFrom('\n', '\r\n', 'a', '好', '妈'), { maxLength: 6 }).map((each) => each.join(''));
  await fc.assert(
    fc.asyncProperty(text, text, text, text, async (head, old, next, tail) => {
      const sides = [old, next].map((middle) => head + middle + tail);
      const { added, removed } = await diffOf(...sides);
      const states = sides.map((side) => put(Buffer.from(side)));
      expect(await countLines(states, contents)).toEqual({ added, removed });
    }),
    { numRuns: 300 },
  );
});
