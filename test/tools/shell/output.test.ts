import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { CommandOutput } from '../../../src/tools/shell/output.ts';
import { scratchFolder } from '../../support/util.ts';
import { SECRET, spillPath } from './support.ts';

const KEY = '-----BEGIN KEY-----\nAAAA\nBBBB\n-----END KEY-----';
const mask = (text) => text.replaceAll(SECRET, '[secret]').replaceAll(KEY, '[key]');
const gbk = (text) => iconv.encode(text, 'gbk');

/** All that is kept of `bytes` when they arrive `step` at a time. */
function kept(bytes, step, folder) {
  const output = new CommandOutput(mask, { folder, callId: 1, room: 30_000 });
  for (let at = 0; at < bytes.length; at += step) output.write(bytes.subarray(at, at + step));
  const text = output.end();
  return text.includes('[… Cut here') ? readFileSync(spillPath(text), 'utf8') : text;
}

test.each([
  ['colours and cursor moves', '\x1b[1;38;5;9mred\x1b(B\x1b[m\x1b[2K\x1b[?25h', 'red'],
  ['a title and a link', '\x1b]0;a title\x07\x1b]8;;file:///a\x1b\\name\x1b]8;;\x1b\\', 'name'],
  ['progress bars', 'a\n 1%\r50%\r99%\r\nb\r', 'a\n99%\nb'],
  [
    'labelled progress',
    'Receiving:  10% (1/10)\rReceiving: 100% (10/10), done.\r\n',
    'Receiving: 100% (10/10), done.\n',
  ],
  ['a bar', '\r#    5.0%\r#### 80.0%\r     \r##### 100.0%\n', '##### 100.0%\n'],
  ['columns swapped in a CRLF file', '100\r 张三\n250\r 李四\n', '100␍ 张三\n250␍ 李四\n'],
  ['rows that end in CR', '2024,10%\r2025,20%\r张三 5%\r李四 7%\r', '2024,10%␍2025,20%␍张三 5%␍李四 7%'],
  ['a counter', Array.from({ length: 50 }, (_, at) => `\rDone ${at}`).join(''), 'Done 0␍[48 redraws left out]␍Done 49'],
  ['ASCII in UTF-16LE, so that it can be masked', Buffer.from('KEY=abc123', 'utf16le'), 'KEY=abc123'],
  ['the same in UTF-16BE', Buffer.from('KEY=abc123', 'utf16le').swap16(), '␀KEY=abc123'],
  ['NUL between names', 'a\0b\0', 'a␀b␀'],
  ['a secret with colour inside', SECRET.replace('test', '\x1b[31mtest\x1b[0m'), '[secret]'],
  ['GBK', gbk('找不到文件 a.txt\r\n'), '找不到文件 a.txt\n'],
  [
    'GBK between UTF-8 lines',
    Buffer.concat([Buffer.from('café\n'), gbk('中文\n'), Buffer.from('好')]),
    'café\n中文\n好',
  ],
  ['UTF-8 that was broken off', Buffer.from('你好世界').subarray(0, 8), '你好\ufffd'],
])('reads %s, whole or a byte at a time', (_name, printed, expected) => {
  const folder = scratchFolder();
  for (const step of [1, 1000]) expect(kept(Buffer.from(printed), step, folder)).toBe(expected);
});

const repeated = (...pieces) =>
  fc
    .tuple(fc.array(fc.constantFrom(...pieces), { minLength: 3 }), fc.integer({ min: 1, max: 60_000 }))
    .map(([parts, length]) => parts.join('').repeat(Math.ceil(length / parts.join('').length)));
const steps = fc.integer({ min: 500, max: 65_536 });

test('wherever the pieces end, no secret, character or escape is split', () => {
  const folder = scratchFolder();
  fc.assert(
    fc.property(repeated(SECRET, KEY, '中', '👩‍💻', 'a', '\n', '\x1b[31m'), steps, (text, step) => {
      return kept(Buffer.from(text), step, folder) === mask(text.replaceAll('\x1b[31m', ''));
    }),
  );
});

test('a long line of GBK is not split inside a character', () => {
  const folder = scratchFolder();
  fc.assert(
    fc.property(repeated('中文', '报告', '错误a'), steps, (text, step) => kept(gbk(text), step, folder) === text),
    { numRuns: 30 },
  );
});

test('looking at the output so far does not change what is kept', () => {
  const output = new CommandOutput(mask, { folder: scratchFolder(), callId: 1, room: 30_000 });
  const line = `${'x'.repeat(990)} ${SECRET}\n`;
  for (let count = 0; count < 50; count++) {
    output.write(Buffer.from(line));
    expect(output.soFar()).not.toContain('abcdefghij');
  }
  expect(readFileSync(spillPath(output.end()), 'utf8')).toBe(mask(line).repeat(50));
});
