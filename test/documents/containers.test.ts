import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import * as html from '../../src/documents/readers/html.ts';
import * as mail from '../../src/documents/readers/mail.ts';
import * as archive from '../../src/documents/readers/zip.ts';
import { zip } from '../tools/files/documents.ts';

describe('zip', () => {
  test.each([
    ['gbk', '资料/会议纪要.txt'],
    ['gbk', '合同.txt'],
    ['gbk', '图片.txt'],
    ['big5', '會議記錄與預算報告.txt'],
    ['shift_jis', 'お知らせ/予定表.txt'],
    ['utf8', '资料/Stühle.txt'],
  ])('a name in %s is listed and chosen as %s', async (encoding, name) => {
    const data = zip({ [name]: 'hello', 'empty/': '', '__MACOSX/._a': 'x' }, encoding);
    expect((await archive.read({ data })).text).toBe(`${name}\t5 B\n`);
    expect(String(await archive.extract({ data }, name))).toBe('hello');
  });

  test('a member that is locked, too large, larger than it says or damaged is refused', async () => {
    const hello = Buffer.from('cb48cdc9c90700', 'hex');
    const member = (facts) => ({ data: hello, size: 5, crc: 0, ...facts });
    const data = zip({
      locked: member({ flags: 1 }),
      large: member({ size: 2e8 }),
      lying: member({ size: 2 }),
      damaged: member(),
    });
    const refusals = {
      locked: 'has a password',
      large: 'limit of 100 MB',
      lying: 'too many bytes',
      damaged: 'checksum',
    };
    for (const [name, words] of Object.entries(refusals))
      await expect(archive.extract({ data }, name)).rejects.toThrow(words);
  });
});

test('a mail gives its headers, its HTML as text, and each attachment', async () => {
  const gbk = (text) => iconv.encode(text, 'gbk').toString('base64');
  const part = (headers, body) => `--b\r\n${headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n${gbk(body)}\r\n`;
  const file = `Content-Type: text/csv\r\nContent-Disposition: attachment; filename="=?GBK?B?${gbk('报价.csv')}?="`;
  const body = '<a href="https://a.test/">订单</a><table><tr><td><p>甲</p></td><td></td><td>3</td></tr></table>';
  const data = Buffer.from(
    `\ufeffFrom: =?GB2312?B?${gbk('张三')}?= <a@a.test>\r\nSubject: =?GB2312?B?${gbk('发货')}?=\r\n` +
      `Content-Type: multipart/mixed; boundary=b\r\n\r\n${part('Content-Type: text/html; charset=GB2312', body)}` +
      `${part(file, 'one')}${part(file, 'two')}--b--`,
  );
  expect((await mail.read({ data })).text.split('\n').filter(Boolean)).toEqual([
    'From: 张三 <a@a.test>',
    'Subject: 发货',
    '[Attachment, 3 B: part "报价.csv"]',
    '[Attachment, 3 B: part "报价-2.csv"]',
    '订单 <https://a.test/>',
    '甲\t\t3',
  ]);
  expect(String(await mail.extract({ data }, '报价-2.csv'))).toBe('two');
});

test("a mail's headers may be in plain GBK", async () => {
  const data = iconv.encode('Subject: 发货通知\r\nContent-Type: text/plain; charset=gb2312\r\n\r\n周五送达', 'gbk');
  expect((await mail.read({ data })).text).toBe('Subject: 发货通知\n\n周五送达\n');
});

test.each(['', '; charset=gbk'])("a body and an attachment's name may be in plain GBK: text/plain%s", async (label) => {
  const source = `Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain${label}

请查收报价单。
--b
Content-Disposition: attachment;
 filename="报价.csv"

a,1
--b--`;
  const { text } = await mail.read({ data: iconv.encode(source.replaceAll('\n', '\r\n'), 'gbk') });
  expect(text).toBe('[Attachment, 3 B: part "报价.csv"]\n\n请查收报价单。\n');
});

test('a page too large for finding its main content gives all its text', async () => {
  const data = Buffer.from(`<script>x()</script>${'<p>row</p>'.repeat(16_000)}<a href="/next">last</a>`);
  const { text, notes } = await html.read({ name: 'https://a.test/list', data });
  expect(text).toMatch(/^row\n.*last <https:\/\/a\.test\/next>$/s);
  expect(notes).toEqual([expect.stringContaining('menus included')]);
});
