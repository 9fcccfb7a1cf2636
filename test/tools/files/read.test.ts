import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../../src/tools/contract.ts';
import { MAX_PAGE_LENGTH, pageOf } from '../../../src/tools/files/page.ts';
import { docx, paragraph, pdf, swollenDocx, table, xlsx } from './documents.ts';
import { ENCODINGS, openWorkspace } from './workspace.ts';

const numbered = (count, word = 'line') => Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join('');

describe('paging', () => {
  test('gives 500 lines, and says how to go on', async () => {
    const workspace = openWorkspace({ a: numbered(1200), empty: '' });
    expect(await workspace.call('read_file', { path: 'a' })).toBe(
      `${numbered(500)}\n[Lines 1-500 (file: 1200 lines). Continue with offset 501.]`,
    );
    expect(await workspace.call('read_file', { path: 'a', offset: 1199, limit: 2 })).toBe('line 1199\nline 1200\n');
    expect(await workspace.call('read_file', { path: 'a', offset: 1201 })).toBe('[That is past the end (1200 lines).]');
    expect(await workspace.call('read_file', { path: 'empty', offset: 0 })).toBe('[The file is empty.]');
  });

  test('loses and repeats nothing, however long the lines and however the text arrives', async () => {
    const length = fc.oneof(
      fc.nat(5),
      fc.integer({ min: MAX_PAGE_LENGTH - 3, max: MAX_PAGE_LENGTH + 3 }),
      fc.nat(70_000),
    );
    const line = fc.tuple(length, fc.constantFrom('', '😀'), fc.constantFrom('\n', '\r\n', ''));
    await fc.assert(
      fc.asyncProperty(
        fc.array(line, { maxLength: 5 }),
        fc.integer({ min: 500, max: 90_000 }),
        fc.integer({ min: 1, max: 4 }),
        async (lines, piece, limit) => {
          const text = lines.map(([count, last, end]) => 'x'.repeat(count) + last + end).join('');
          const pieces = text.match(new RegExp(`[^]{1,${piece}}`, 'g')) ?? [];
          let read = '';
          for (let at = { line: 1, column: 1 }; at; ) {
            const page = await pageOf(pieces, at, limit);
            expect(page.text.length).toBeLessThanOrEqual(MAX_PAGE_LENGTH);
            read += page.text;
            at = page.next;
          }
          expect(read === text.replaceAll('\r\n', '\n')).toBe(true);
        },
      ),
    );
  });

  test('goes through a 50 MB line by columns', async () => {
    const workspace = openWorkspace({ a: Buffer.concat([Buffer.alloc(50_000_000, 'x'), Buffer.from('end')]) });
    const first = await workspace.call('read_file', { path: 'a' });
    expect(first.length).toBeLessThan(MAX_RESULT_LENGTH);
    expect(first).toContain(`Continue with offset 1, column ${MAX_PAGE_LENGTH + 1}.]`);
    expect(await workspace.call('read_file', { path: 'a', column: 50_000_000 })).toBe('xend');
  });

  test.each(['UTF-8 with a BOM', 'GBK', 'UTF-16LE'])(
    'reads on into a 2 GB log in %s, and can be stopped',
    async (name) => {
      const workspace = openWorkspace();
      workspace.put('log', ENCODINGS[name](numbered(150_000, '日志').replaceAll('\n', '\r\n')), 2 * 1024 ** 3);
      expect(await workspace.call('read_file', { path: 'log', limit: 1 })).toMatch(/^日志 1\n\n.*file: 2 GB/);
      expect(await workspace.call('read_file', { path: 'log', offset: 149_999, limit: 2 })).toMatch(
        /^日志 149999\n日志 150000\n\n/,
      );
      const stop = new AbortController();
      const reading = workspace.run(workspace.plan('read_file', { path: 'log', offset: 200_000 }), stop.signal);
      stop.abort();
      await expect(reading).rejects.toThrow('aborted');
    },
  );
});

test('Chinese is found to be GBK however late it starts', async () => {
  const workspace = openWorkspace({ a: ENCODINGS.GBK(`${numbered(20_000)}联通\n`) });
  expect(await workspace.call('read_file', { path: 'a', offset: 20_001 })).toContain('联通\n\n[Encoding: GBK');
});

test('a stray NUL does not make a binary of a text', async () => {
  const text = `name\0,size\n${numbered(9)}`;
  expect(await openWorkspace({ a: text }).call('read_file', { path: 'a' })).toBe(text);
});

describe('what is not text', () => {
  test('an old or locked presentation is named, with what to do', async () => {
    const workspace = openWorkspace({
      'a.ppt': Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.alloc(600)]),
    });
    expect(await workspace.call('read_file', { path: 'a.ppt' })).toContain('old format, or has a password');
  });

  test('a binary is named', async () => {
    const workspace = openWorkspace({
      'a.bin': Buffer.from(Array.from({ length: 2048 }, (_, at) => at % 256)),
      zeros: Buffer.alloc(64),
    });
    expect(await workspace.call('read_file', { path: 'a.bin' })).toMatch(/a\.bin is a binary \.bin file of 2 KB/);
    expect(await workspace.call('read_file', { path: 'zeros' })).toContain('is a binary file');
  });

  test('a picture is shown, unless it is damaged', async () => {
    const png = await sharp({ create: { width: 4, height: 4, channels: 3, background: 'red' } })
      .png()
      .toBuffer();
    const workspace = openWorkspace({ photo: png, 'cut.png': png.subarray(0, 20) });
    expect((await workspace.run(workspace.plan('read_file', { path: 'photo' }))).images).toMatchObject([
      { mediaType: 'image/png' },
    ]);
    expect(await workspace.call('read_file', { path: 'cut.png' })).toContain('damaged picture');
  });

  test.each([
    ['.', 'is a folder'],
    ['pipe', 'device, pipe or socket'],
    ['device', 'device, pipe or socket'],
    ['loop', 'loop of symbolic links'],
    ['no/such/folder', 'does not exist'],
  ])('%s gets a clear error', async (path, message) => {
    const workspace = openWorkspace();
    execFileSync('mkfifo', [workspace.path('pipe')]);
    symlinkSync('/dev/zero', workspace.path('device'));
    symlinkSync('loop', workspace.path('loop'));
    await expect(workspace.call('read_file', { path })).rejects.toThrow(message);
  });
});

test('a missing file brings near names from its folder, but no hidden ones', async () => {
  const workspace = openWorkspace({
    'Report 2025.md': '',
    'other.md': '',
    'sub/report2025.txt': '',
    'secrets/key': '',
    '.env': '',
  });
  await expect(workspace.call('read_file', { path: 'reprot2025.txt' })).rejects.toThrow(
    /Similar names: Report 2025\.md$/,
  );
  for (const path of ['secret', 'secrets/keys', '.envs']) {
    await expect(workspace.call('read_file', { path })).rejects.toThrow(/does not exist\. Check the path\.$/);
  }
});

test('a file swapped for a link after it was judged is not read', async () => {
  const workspace = openWorkspace({ 'secrets/key': 'private' });
  const plan = workspace.plan('read_file', { path: 'a' });
  symlinkSync('secrets/key', workspace.path('a'));
  await expect(workspace.run(plan)).rejects.toThrow('changed after');
});

describe('documents', () => {
  test.each([
    ['download', Buffer.concat([Buffer.from('\ufeff\r\n'), Buffer.from(pdf(['发票']))]), '[Page 1 of 1]\n发票\n'],
    ['warned.pdf', Buffer.concat([Buffer.from('Notice: x\n'), Buffer.from(pdf(['发票']))]), '[Page 1 of 1]\n发票\n'],
    ['form.pdf', pdf(['姓名'], 'Li Lei'), '[Page 1 of 1]\n姓名\n[Field Name] Li Lei\n'],
    [
      'merged.docx',
      docx(
        table([
          ['甲', '乙', '丙'],
          ['^', '1', '2'],
          ['合计>', '3'],
        ]),
      ),
      '甲\t乙\t丙\n\t1\t2\n合计\t\t3\n',
    ],
    ['导出.xls', xlsx('表', [['甲']]), '[Sheet 表]\n甲\n\n[Sheets, in rows × columns: "表" 1 × 1.]'],
    [
      '纪要.DOCX',
      docx(
        paragraph('会议纪要') +
          table([
            ['甲', '1'],
            ['乙', '2'],
          ]),
      ),
      '会议纪要\n甲\t1\n乙\t2\n',
    ],
  ])('%s is read as text, and never overwritten with text', async (path, content, text) => {
    const workspace = openWorkspace({ [path]: content });
    expect(await workspace.call('read_file', { path })).toBe(text);
    await expect(workspace.call('write_file', { path, content: text })).rejects.toThrow('not a text file');
  });

  test('a long one comes in pages', async () => {
    const workspace = openWorkspace({
      'a.xlsx': xlsx(
        'S',
        Array.from({ length: 9000 }, (_, at) => [at, 'some words']),
      ),
    });
    expect(await workspace.call('read_file', { path: 'a.xlsx', offset: 3, limit: 1 })).toMatch(
      /^1\tsome words\n\n.*offset 4/,
    );
  });

  test.each([
    ['a.pdf', '%PDF-1.4 and no more', 'cannot be read as PDF'],
    ['a.xlsx', xlsx('S', [[1]]).subarray(0, 100), 'cannot be read as xlsx'],
    ['a.docx', swollenDocx(), 'unpacks to more than 500 MB'],
  ])('a damaged or swollen %s gets a clear error', async (path, content, message) => {
    const workspace = openWorkspace({ [path]: content });
    const result = await workspace.run(workspace.plan('read_file', { path }));
    expect(result).toMatchObject({ failed: true, text: expect.stringContaining(message) });
  });
});
