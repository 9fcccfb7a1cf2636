import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fsPath, pathFromBytes, shownPath } from '../../src/system/raw-paths.ts';

test('any bytes come back from their path unchanged', () => {
  const part = fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.constantFrom('/', '报告', '😀', '\u{10fe80}'));
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const bytes = Buffer.concat(parts.map((each) => Buffer.from(each)));
      expect(Buffer.from(fsPath(pathFromBytes(bytes)))).toEqual(bytes);
    }),
  );
});

test('a name that is not UTF-8 leaves the names beside it readable', () => {
  const path = pathFromBytes(Buffer.concat([Buffer.from('/文档/'), Buffer.of(0xb1), Buffer.from('.txt')]));
  expect([path.startsWith('/文档/'), shownPath(path)]).toEqual([true, '/文档/\uFFFD.txt']);
});
