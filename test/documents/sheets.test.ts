import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BiffRecord } from '../../src/documents/readers/sheets/biff.ts';
import { NumberFormats } from '../../src/documents/readers/sheets/number-formats.ts';
import * as ods from '../../src/documents/readers/sheets/ods.ts';
import { cellAt, cellName } from '../../src/documents/readers/sheets/sheet.ts';
import * as xls from '../../src/documents/readers/sheets/xls.ts';
import * as xlsx from '../../src/documents/readers/sheets/xlsx.ts';
import { bytes, compound, double, links, odsOf, record, xlsOf, xlsxOf } from './workbooks.ts';

const linesOf = async (reader, data) => (await reader.read({ name: 'a', data })).text.split('\n').slice(0, -1);

test.each([
  ['0.0%', 0.075, '7.5%'],
  ['[$€-407] #,##0.00', 1234.5, '€ 1,234.50'],
  ['"¥"#,##0;\\("¥"#,##0\\)', -4200, '(¥4,200)'],
  ['0.0" kg"', 3.5, '3.5 kg'],
  ['0!.0,"万"', 123456, '12.3万'],
  ['00000', 2134, '02134'],
  ['General', 19.9 * 3, '59.7'],
  ['General', 6222021234567891, '6222021234567891'],
  ['G/通用格式"元"', 3, '3元'],
  ['yyyy"年"m"月"d"日" aaaa', 45356, '2024年3月5日 星期二'],
  ['上午/下午h"时"mm"分"', 0.6, '下午2时24分'],
  ['[$-411]ggge"年"m"月"d"日"', 45356, '2024年3月5日'],
  ['hh:mm:ss', 0.3784722222222222, '09:05:00'],
  ['[h]:mm', 1.25, '30:00'],
  ['0;[Red]0', -5, '5 [Value: -5]'],
  [';;;', 3, '[Value: 3]'],
  ['"No. "@', 'A7', 'No. A7'],
  ['0.00', '007', '007'],
  ['"unclosed', 1.5, '1.5'],
])('the format %s shows %s as %s', (code, value, shown) => {
  const formats = new NumberFormats();
  formats.define(200, code);
  expect(formats.show(value, 200)).toBe(shown);
});

test('an address and its row and column convert both ways', () => {
  expect(cellName(9, 702)).toBe('AAA10');
  fc.assert(
    fc.property(fc.nat(1_048_575), fc.nat(16_383), (y, x) => void expect(cellAt(cellName(y, x))).toEqual([y, x])),
  );
});

describe('xlsx', () => {
  test('dates count from 1904 if the file says so, durations do not, and an unclear order is told', async () => {
    const row = [1, 2, 3].map((style) => `<c s="${style}"><v>${style === 2 ? 1.5 : 46552}</v></c>`).join('');
    const data = xlsxOf(
      { 'name="S"': `<row>${row}<c t="d"><v>2031-06-15T08:30:00</v></c></row>` },
      { formats: [14, 46, 'dd/mm/yy'], settings: '<workbookPr date1904="true"/>' },
    );
    const { text, notes } = await xlsx.read({ name: 'a', data });
    expect(text).toBe('[Sheet S]\n2031-06-15\t36:00:00\t15/06/31\t2031-06-15 08:30:00\n');
    expect(notes).toContain('Dates are written as dd/mm/yy.');
  });

  test('a picture in a cell is no error, a size of 0 hides, and an array formula has no result of 0', async () => {
    const sheet = `<row><c t="e" vm="1"><v>#VALUE!</v></c><c t="str"><f>_xlfn.DISPIMG("ID_1",1)</f><v>x</v></c></row>
      <row ht="0"><c><f t="array" ref="A2:B2">C1:D1</f><v>0</v></c><c><v>0</v></c><c><v>0</v></c></row>`;
    const data = xlsxOf({ 'name="S"': sheet }, { settings: '<calcPr fullCalcOnLoad="1"/>' });
    expect((await linesOf(xlsx, data)).slice(1)).toEqual([
      '[Picture or linked data, not shown]\t[Picture or linked data, not shown]',
      '[Hidden row] =C1:D1 [No stored value]\t=[Filled from A2] [No stored value]\t0',
    ]);
  });

  test('errors, results and formulas with no result are told apart', async () => {
    const sheet = `<row><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c t="b"><v>1</v></c><c><f>1+1</f><v>2</v></c>
      <c t="str"><f>""</f><v></v></c><c t="str"><f>HYPERLINK("https://a.test/","go")</f><v>go</v></c></row>
      <row><c><f t="shared" si="0">C1*2</f><v/></c><c><f t="shared" si="0"/></c><c><f>C1*3</f><v>0</v></c></row>`;
    const data = xlsxOf({ 'name="S"': sheet }, { settings: '<calcPr fullCalcOnLoad="1"/>' });
    expect((await linesOf(xlsx, data)).slice(1)).toEqual([
      '#DIV/0!\tTRUE\t2\t\tgo [Link: https://a.test/]',
      '=C1*2 [No stored value]\t=C1*2 [Filled from A2] [No stored value]\t=C1*3 [No stored value]',
    ]);
  });

  test('what is hidden, noted, linked, struck out or drawn is marked, and cells keep their places', async () => {
    const sheet = `<cols><col min="2" max="16384" hidden="1"/></cols>
      <row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>
      <row r="3" hidden="1"><c r="B3"><v>7</v></c></row><row r="90"><c r="CA90"><v>8</v></c></row>
      <mergeCell ref="A1:B1"/><hyperlink ref="B3" r:id="r0" location="top"/>`;
    const files = {
      'xl/sharedStrings.xml': `<sst><si><t>東京_x000A_都</t><rPh><t>トウキョウ</t></rPh></si>
        <si><r><rPr><strike/></rPr><t>old</t></r><r><t> &amp; new</t></r></si></sst>`,
      'xl/worksheets/_rels/0.xml.rels': links(
        ['hyperlink', 'https://a.test/'],
        ['comments', '../notes.xml'],
        ['threadedComment', '../threads.xml'],
        ['drawing', '../drawing.xml'],
      ),
      'xl/notes.xml': `<comments><author>Li</author><comment ref="A1" authorId="0"><t>已退款</t></comment>
        <comment ref="C1"><t>[Threaded comment] Why?</t></comment></comments>`,
      'xl/threads.xml': '<threadedComment ref="C1"><text>Why?</text></threadedComment>',
      'xl/drawing.xml': `<from><col>3</col><row>1</row></from><cNvPr descr="Receipt"/><a:blip r:embed="r0"/>
        <sp><a:p><a:t>Draft</a:t></a:p></sp><c:chart r:id="r1"/>`,
      'xl/_rels/drawing.xml.rels': links(['image', 'media/1.png'], ['chart', 'chart.xml']),
      'xl/chart.xml': '<title><a:t>Sales</a:t></title><plotArea><v>9</v></plotArea>',
      'xl/media/1.png': 'pixels',
    };
    const data = xlsxOf({ 'name="S"': sheet, 'name="Old" state="veryHidden"': '' }, { files });
    expect(await linesOf(xlsx, data)).toEqual([
      '[Sheet S]',
      '[Hidden columns: B-CA]',
      '[Merged cells: A1:B1]',
      '[Picture at D2, part "1.png": Receipt]',
      '[Text box at D2: Draft]',
      '[Chart at D2, not shown: Sales]',
      '東京 都 [Note: Li: 已退款]\t\t[Struck out: old] & new [Note: Why?]',
      '',
      '[Hidden row] \t7 [Link: https://a.test/#top]',
      '[Empty until row 90]',
      '\t[Column CA] 8',
      '[Sheet Old]',
      '[Hidden sheet]',
    ]);
    expect(String(await xlsx.extract({ data }, '1.png'))).toBe('pixels');
  });
});

describe('xls', () => {
  test('gives values as displayed, with notes, links and what is hidden', async () => {
    const globals = [
      record(0x22, 1),
      record(0x41e, 200, 4, [1], '0.0%'),
      ...[0, 200, 14].map((format) => record(0xe0, 0, format)),
      record(0xfc, 1, 0, 1, 0, 2, [1], '灯笼'),
    ];
    const address = 'https://a.test/\0';
    const cells = [
      record(0x208, 1, 0, 0, 0, 0, 0, 0x20),
      record(0xfd, 0, 0, 0, 0, 0),
      record(0x203, 0, 1, 1, double(0.075)),
      record(0x203, 0, 2, 2, double(46552)),
      record(0xbd, 1, 0, 0, (318 << 2) | 2, 0, 0, (1250 << 2) | 3, 0, 1),
      record(0x06, 2, 0, 0, [2, 0, 7, 0], 0, 0xffff),
      record(0x06, 2, 1, 0, 0, 0, 0, 0xffff),
      record(0x207, 2, [1], '合计'),
      bytes(record(0x809, 0x600, 0x20), record(0x203, 0, 0, 0, double(99)), record(0x0a)),
      record(0x5d, 0x15, 18, 25, 1),
      bytes(record(0x1b6, 0, 0, 0, 0, 0, 3), record(0x3c, [1], '已退款')),
      record(0x1c, 0, 0, 0, 1),
      record(0x1b8, 1, 1, 0, 0, Buffer.alloc(20), 3, 0, Buffer.alloc(16, 0xe0), address.length * 2, 0, address),
    ];
    const uncalculated = [record(0x06, 0, 0, 0, 3, 0, 0, 0xffff)];
    const data = xlsOf(globals, [
      ['库存', false, cells],
      ['Old', true, uncalculated],
    ]);
    expect(await linesOf(xls, data)).toEqual([
      '[Sheet 库存]',
      '[Chart, not shown]',
      '灯笼 [Note: 已退款]\t7.5%\t2031-06-15',
      '[Hidden row] 318 [Link: https://a.test/]\t12.5',
      '#DIV/0!\t合计',
      '[Sheet Old]',
      '[Hidden sheet]',
      '[Formula with no stored value]',
    ]);
  });

  test('a string is whole wherever a block ends, also if its width changes there', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: 'grapheme-ascii' }),
        fc.string({ unit: 'binary', minLength: 1 }),
        (narrow, wide) => {
          const split = new BiffRecord(0, [bytes([0], Buffer.from(narrow)), bytes([1], wide, 7)]);
          expect([split.unicode(narrow.length + wide.length), split.number(2)]).toEqual([narrow + wide, 7]);
        },
      ),
    );
  });

  test('a password is named, in the old format and the new', async () => {
    for (const data of [xlsOf([record(0x2f, 1)], []), compound('EncryptedPackage', Buffer.alloc(9))])
      await expect(xls.read({ data })).rejects.toThrow('has a password');
  });
});

test('ods gives the displayed text, and repeats cells but not a million empty rows', async () => {
  const cell = (attributes, inner = '') => `<table:table-cell ${attributes}>${inner}</table:table-cell>`;
  const row = (attributes, ...cells) => `<table:table-row ${attributes}>${cells.join('')}</table:table-row>`;
  const note = '<office:annotation><dc:date>2031</dc:date><text:p>已退款</text:p></office:annotation>';
  const rows = [
    row(
      '',
      cell('office:value="0.075"', `${note}<text:p>7.5%</text:p>`),
      cell(
        'table:number-columns-repeated="2"',
        '<text:p>a<text:s/><text:a xlink:href="https://a.test/">b</text:a></text:p>',
      ),
      cell('table:number-columns-repeated="16000"'),
    ),
    row('table:visibility="filter"', cell(''), cell('table:formula="of:=SUM([.A1:.B1])"'), cell('office:value="3"')),
    row('table:number-rows-repeated="1048000"', cell('table:number-columns-repeated="16384"')),
  ];
  const data = odsOf(
    '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>',
    `<table:table table:name="S" table:style-name="h"><table:table-column table:visibility="collapse"/>${rows.join('')}</table:table>`,
  );
  expect(await linesOf(ods, data)).toEqual([
    '[Sheet S]',
    '[Hidden sheet]',
    '[Hidden columns: A]',
    '7.5% [Note: 已退款]\ta b [Link: https://a.test/]\ta b [Link: https://a.test/]',
    '[Hidden row] \t=SUM(A1:B1) [No stored value]\t3',
  ]);
});

test('a raised digit stays raised in each format', async () => {
  const runs = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>';
  const raised = '<style:style style:name="T"><style:text-properties style:text-position="super 58%"/></style:style>';
  const cell = '<table:table-cell><text:p>10<text:span text:style-name="T">3</text:span></text:p></table:table-cell>';
  const font = (script) => record(0x31, 0, 0, 0, 0, script);
  // One string of three characters, whose third has font 1.
  const strings = record(0xfc, 1, 0, 1, 0, 3, [8], 1, Buffer.from('103'), 2, 1);
  const books = [
    [xlsx, xlsxOf({ 'name="S"': `<row><c t="inlineStr"><is>${runs}</is></c></row>` })],
    [ods, odsOf(raised, `<table:table table:name="S"><table:table-row>${cell}</table:table-row></table:table>`)],
    [xls, xlsOf([font(0), font(1), strings], [['S', false, [record(0xfd, 0, 0, 0, 0, 0)]]])],
  ];
  for (const [reader, data] of books) expect(await linesOf(reader, data)).toEqual(['[Sheet S]', '10³']);
});
