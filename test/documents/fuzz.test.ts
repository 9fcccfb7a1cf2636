import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { READERS } from '../../src/documents/readers/list.ts';
import { Layout } from '../../src/documents/readers/pdf/layout.ts';
import { docx, zip } from '../tools/files/documents.ts';
import { damagedBytes, damagedInside, damagedText, damages, filesIn } from './damage.ts';
import { sample } from './office/samples.ts';
import { pdfOf, SCAN, textAt } from './pdfs.ts';
import { double, links, odsOf, record, xlsOf, xlsxOf } from './workbooks.ts';

// The real one measures the readers' process, which here would be the test's.
vi.mock('../../src/documents/limits.ts', async (original) => ({ ...(await original()), isNearLimits: () => false }));

/** There are many formats, and a case takes up to 10 ms. */
const FEW = { numRuns: 30 };

const read = async (format, data) => (await READERS[format]()).read({ name: 'a', data });

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const tag = (name, inner) => `<${name}>${inner}</${name.split(' ')[0]}>`;
const grid = (rows, [row, cell], write) =>
  rows.map((cells) => tag(row, cells.map((text) => tag(cell, write(text))).join(''))).join('');
const odfParagraph = (text) => tag('text:p', escaped(text));
const odfTable = (rows) =>
  tag('table:table table:name="S"', grid(rows, ['table:table-row', 'table:table-cell'], odfParagraph));
const odf = (body) => zip({ 'content.xml': tag('office:document-content', tag('office:body', body)) });
const ooxmlTable = (prefix, rows, wrap = (xml) => xml) =>
  tag(
    `${prefix}:tbl`,
    grid(rows, [`${prefix}:tr`, `${prefix}:tc`], (text) =>
      wrap(tag(`${prefix}:p`, tag(`${prefix}:r`, tag(`${prefix}:t`, escaped(text))))),
    ),
  );
const htmlTable = (rows) => tag('table', grid(rows, ['tr', 'td'], escaped));
const rtfText = (text) => text.replace(/[\\{}]/g, '\\$&').replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0)}?`);
const label = (text, y, x) => record(0x204, y, x, 0, text.length, [1], text);

/** Each writes a table of texts. */
const WRITERS = {
  docx: (rows) => docx(ooxmlTable('w', rows)),
  odt: (rows) => odf(tag('office:text', odfTable(rows))),
  RTF: (rows) => {
    const row = (cells) => `\\trowd\\intbl ${cells.map((text) => `${rtfText(text)}\\cell `).join('')}\\row `;
    return Buffer.from(`{\\rtf1 ${rows.map(row).join('')}}`);
  },
  pptx: (rows) => {
    const table = ooxmlTable('a', rows, (xml) => tag('a:txBody', xml));
    const frame = tag('p:graphicFrame', tag('a:graphic', tag('a:graphicData', table)));
    return zip({
      'ppt/presentation.xml': tag('p:presentation', tag('p:sldIdLst', '<p:sldId r:id="r0"/>')),
      'ppt/_rels/presentation.xml.rels': links(['slide', 'slide.xml']),
      'ppt/slide.xml': tag('p:sld', tag('p:cSld', tag('p:spTree', frame))),
    });
  },
  odp: (rows) => odf(tag('office:presentation', tag('draw:page', tag('draw:frame', odfTable(rows))))),
  xlsx: (rows) =>
    xlsxOf({ 'name="S"': grid(rows, ['row', 'c t="inlineStr"'], (text) => tag('is', tag('t', escaped(text)))) }),
  xls: (rows) => xlsOf([], [['S', false, rows.flatMap((cells, y) => cells.map((text, x) => label(text, y, x)))]]),
  ods: (rows) => odsOf('', odfTable(rows)),
  mail: (rows) =>
    Buffer.from(
      `Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n\r\n${Buffer.from(htmlTable(rows)).toString('base64')}`,
    ),
};

const unit = fc.constantFrom(...'a7<>&"\\{}[]|*#=é中😀', '&amp;', ']]>', 'a b', '\\par');
const tables = fc.array(fc.array(fc.string({ unit, minLength: 1 }), { minLength: 1, maxLength: 4 }), {
  minLength: 1,
  maxLength: 4,
});
const asLines = (rows) => rows.map((cells) => cells.join('\t')).join('\n');

test.each(Object.keys(WRITERS))('a table in %s keeps every character in its cell', (format) =>
  fc.assert(
    fc.asyncProperty(tables, async (rows) => {
      expect((await read(format, WRITERS[format](rows))).text).toContain(asLines(rows));
    }),
    FEW,
  ),
);

test.each(['docx', 'odt', 'pptx', 'odp', 'xlsx', 'ods'])('%s with a file cut off is whole or refused', (format) =>
  fc.assert(
    fc.asyncProperty(tables, fc.nat(), fc.nat(), async (rows, which, end) => {
      const files = await filesIn(WRITERS[format](rows));
      const name = Object.keys(files)[which % Object.keys(files).length];
      const data = zip({ ...files, [name]: files[name].subarray(0, end % files[name].length) });
      const outcome = await read(format, data).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.name).toBe('Error');
      else expect(outcome.text).toContain(asLines(rows));
    }),
    FEW,
  ),
);

describe('a damaged file is read or refused with a reason', () => {
  const sheet = `<cols><col min="1" max="2" hidden="1"/></cols><sheetData><row r="1" hidden="1">
    <c r="A1" t="s"><v>0</v></c><c r="B1" s="1"><f t="shared" si="0" ref="B1:B2">A1</f><v>45356</v></c></row>
    <row r="2"><c r="B2" s="2"><v>3</v></c></row></sheetData><mergeCell ref="A1:B2"/><hyperlink ref="A1" location="x"/>`;
  const repeated = `<table:table table:name="S"><table:table-column table:number-columns-repeated="2" table:visibility="collapse"/>
    <table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="2" office:value="1"
    table:number-rows-spanned="2" table:number-columns-spanned="2"><text:p>1<text:s text:c="2"/></text:p></table:table-cell>
    </table:table-row></table:table>`;
  const mail = [
    'From: =?gbk?B?1tDOxA==?= <a@a.test>\r\nTo: Team: b@a.test;\r\nContent-Type: multipart/mixed; boundary="b"\r\n',
    'Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<ol start="2" type="i"><li>=E4=B8=AD</ol>',
    'Content-Type: image/png; name="a.png"\r\nContent-Transfer-Encoding: base64\r\n\r\nAAAA',
  ].join('\r\n--b\r\n');
  const strings = { 'xl/sharedStrings.xml': '<sst><si><t>a</t></si></sst>' };
  const cells = [label('甲', 0, 0), record(0x203, 1, 1, 0, double(2.5)), record(0xfd, 2, 0, 0, 0, 0)];
  const merged = record(0xe5, 1, 0, 1, 0, 1);

  test.each([
    ['docx', sample('contract.docx'), damagedInside],
    ['odt', sample('contract.odt'), damagedInside],
    ['doc', sample('contract.doc'), damagedInside],
    ['RTF', sample('contract.rtf'), damagedText],
    ['pptx', sample('launch.pptx'), damagedInside],
    ['odp', sample('launch.odp'), damagedInside],
    ['xlsx', xlsxOf({ 'name="S"': sheet }, { formats: ['yyyy-mm-dd', '0.0%'], files: strings }), damagedInside],
    ['xls', xlsOf([record(0xfc, 1, 0, 1, 0, 1, [1], 'a')], [['S', false, [...cells, merged]]]), damagedInside],
    ['ods', odsOf('', repeated), damagedInside],
    ['PDF', pdfOf(textAt(50, 700, 'Rent') + textAt(260, 700, '640'), SCAN), damagedText],
    ['mail', Buffer.from(`${mail}\r\n--b--\r\n`), damagedText],
    ['zip', zip({ '资料/合同.txt': 'hello', 'b.txt': 'world' }, 'gbk'), damagedBytes],
  ])('%s', async (format, data, damage) => {
    await read(format, data);
    // pdf.js can reject a promise that nobody awaits. The readers' process reports that as a damaged file.
    const onStray = (error) => expect(error.name).toBe('FormatError');
    process.on('unhandledRejection', onStray);
    onTestFinished(() => void process.off('unhandledRejection', onStray));
    await fc.assert(
      fc.asyncProperty(damages, async (changes) => {
        const outcome = await read(format, await damage(data, changes)).catch((error) => error);
        const isPastEnd = /^ERR_(OUT_OF_RANGE|BUFFER_OUT_OF_BOUNDS)$/.test(outcome.code);
        if (outcome instanceof TypeError || (outcome instanceof RangeError && !isPastEnd)) throw outcome;
        if (outcome instanceof Error) return;
        expect(outcome.text).not.toMatch(/undefined|NaN|\[object |native code/);
        expect(outcome.text.length).toBeLessThan(1e6);
      }),
      FEW,
    );
  });
});

test('a PDF page shows each piece of text once, wherever it is drawn', () => {
  const place = fc.record({ left: fc.nat(600), width: fc.nat(300), y: fc.nat(80), size: fc.nat(30) });
  fc.assert(
    fc.property(fc.array(fc.array(place, { size: 'medium' }), { maxLength: 3 }), (pages) => {
      const layout = new Layout();
      for (const places of pages) {
        const runs = places.map(({ left, width, y, size }, at) => ({
          ...{ text: `w${at}.`, left, right: left + width },
          ...{ y: y * 10, size },
        }));
        const shown =
          layout
            .linesOf(runs)
            .join('\n')
            .match(/w\d+\./g) ?? [];
        expect(shown.sort()).toEqual(runs.map(({ text }) => text).sort());
      }
    }),
  );
});

test('every file in a zip is listed once and can be chosen, whatever the names', () => {
  const name = fc.string({ unit: fc.constantFrom(...'aA.图片 (2)\\/'), minLength: 1 }).map((start) => `${start}x`);
  return fc.assert(
    fc.asyncProperty(fc.uniqueArray(name), fc.constantFrom('utf8', 'gbk'), async (names, encoding) => {
      const data = zip(Object.fromEntries(names.map((each) => [each, each])), encoding);
      const reader = await READERS.zip();
      const { parts } = await reader.read({ data });
      const contents = await Promise.all(parts.map((part) => reader.extract({ data }, part.name)));
      expect(contents.map(String)).toEqual(names);
    }),
  );
});
