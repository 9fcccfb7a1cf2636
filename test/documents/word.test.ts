import CFB from 'cfb';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatNumber } from '../../src/documents/readers/office/list-numbers.ts';
import * as doc from '../../src/documents/readers/word/doc.ts';
import * as docx from '../../src/documents/readers/word/docx.ts';
import * as odt from '../../src/documents/readers/word/odt.ts';
import * as rtf from '../../src/documents/readers/word/rtf.ts';
import { zip } from '../tools/files/documents.ts';
import { openWorkspace } from '../tools/files/workspace.ts';
import { links, sample } from './office/samples.ts';

const CONTRACT = `[Header: 合同编号 HT-207]
# 采购合同
第十条 The price is [Deleted by Buyer: 800][Inserted by Seller: 950] per m².[^1]
[Footnote 1: 不含运费。]
  (a) Pay by ~~cheque~~ transfer.
  (b) Pay within 90 days of delivery.
[Comment by Legal on "within 90 days": Too long.]
See [the terms](https://example.com/terms).[Hidden: Internal.][^i]
[Endnote i: Second edition.]
第十一条 货物如下：
Goods\t\tCount
Tiles\twhite<br>matt\t40
\t\t15
- Keep dry
Area: [Equation: \\frac{17}{\\sqrt{x}}]
Seal: [Picture]
Signed.
[Text box: Draft only]
[Footer: Café Größe Ltd]
`;

test.each(['docx', 'doc', 'odt', 'rtf'])(
  'a contract saved as %s reads the same, with no name to go by',
  async (kind) => {
    const text = await openWorkspace({ download: sample(`contract.${kind}`) }).call('read_file', { path: 'download' });
    expect(text.replace(/\[Picture.*\]/, '[Picture]')).toBe(CONTRACT);
    // LibreOffice saves no description in a doc.
    if (kind !== 'doc') expect(text).toContain(': A red seal]');
  },
);

test('a picture is shown by the name in its sign', async () => {
  const workspace = openWorkspace({ 'a.docx': sample('contract.docx') });
  const [, part] = /\[Picture, part (\S+):/.exec(await workspace.call('read_file', { path: 'a.docx' }));
  const { images } = await workspace.run(workspace.plan('read_file', { path: 'a.docx', part }));
  expect(images).toMatchObject([{ mediaType: 'image/png' }]);
});

const textOf = async (reader, data) => (await reader.read({ name: 'a', data })).text.trimEnd();

describe('docx', () => {
  const run = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
  const p = (content, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
  const mark = (type, data = '') => `<w:r><w:fldChar w:fldCharType="${type}">${data}</w:fldChar></w:r>`;
  const code = (text) => `<w:r><w:instrText>${text}</w:instrText></w:r>`;
  /** Each of `parts` is linked by its name, which is also its type. */
  const read = (body, parts = {}) =>
    textOf(
      docx,
      zip({
        'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
        'word/_rels/document.xml.rels': links(Object.keys(parts).map((name) => [name, `${name}.xml`])),
        ...Object.fromEntries(Object.entries(parts).map(([name, xml]) => [`word/${name}.xml`, `<root>${xml}</root>`])),
      }),
    );

  test('clauses are counted as Word counts them', async () => {
    const level = (at, format, text, more = '') =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
    const list = (id, more = '') => `<w:num w:numId="${id}"><w:abstractNumId w:val="0"/>${more}</w:num>`;
    const numbering = `<w:abstractNum w:abstractNumId="0">${level(0, 'upperRoman', 'Article %1')}
      ${level(1, 'decimal', '%1.%2', '<w:isLgl/><w:pStyle w:val="Clause"/>')}</w:abstractNum>
      ${list(1)}${list(2)}${list(3, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>')}`;
    const styles = `<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
      <w:style w:styleId="Mine"><w:basedOn w:val="Clause"/></w:style>`;
    const item = (id, more = '') =>
      p(run('x'), `<w:numPr><w:ilvl w:val="0"/><w:numId w:val="${id}"/></w:numPr>${more}`);
    const styled = p(run('x'), '<w:pStyle w:val="Mine"/>');
    const deleted = item(1, '<w:rPr><w:del/></w:rPr>');
    const body = [item(1), styled, styled, deleted, item(2), styled, item(0), item(3), item(3)].join('');
    expect((await read(body, { numbering, styles })).split('\n')).toEqual([
      ...['Article I x', '  1.1 x', '  1.2 x', 'x', 'Article II x', '  2.1 x'],
      ...['x', 'Article IX x', 'Article X x'],
    ]);
  });

  test.each([
    [
      'a link in a field',
      mark('begin') +
        code('HYPERLINK "https://exa') +
        code('mple.com" \\l "top"') +
        mark('separate') +
        run('here') +
        mark('end') +
        run('.'),
      '[here](https://example.com#top).',
    ],
    ['a field that never ends', mark('begin') + code('PAGE') + run('kept'), 'kept'],
    [
      'ticked boxes',
      `${mark('begin', '<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>')}${code('FORMCHECKBOX')}${mark('end')}
        <w:r><w:sym w:font="Wingdings 2" w:char="0052"/><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>`,
      '☒☑☐',
    ],
    [
      'a mark over several runs',
      run('a', '<w:strike/>') + run('b', '<w:dstrike/>') + run('c', '<w:strike w:val="0"/>'),
      '~~ab~~c',
    ],
    ['moved text', `<w:moveFrom>${run('a')}</w:moveFrom><w:moveTo>${run('a')}</w:moveTo>`, '[Deleted: a][Inserted: a]'],
    [
      'a content control',
      `<w:sdt><w:sdtPr><w:alias w:val="no"/></w:sdtPr><w:sdtContent>${run('yes')}</w:sdtContent></w:sdt>`,
      'yes',
    ],
    [
      'a watermark',
      '<w:r><w:pict><v:shape><v:textpath string="草稿"/></v:shape></w:pict></w:r>',
      '[Watermark or WordArt: 草稿]',
    ],
    [
      'a MathType equation',
      '<w:r><w:object><o:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>',
      '[Equation, not read]',
    ],
  ])('%s', async (_name, content, text) => {
    expect(await read(p(content))).toBe(text);
  });

  test('a header that no page shows is left out, and a comment with no place is not', async () => {
    const section =
      '<w:sectPr><w:headerReference w:type="first" r:id="one"/><w:headerReference r:id="all"/></w:sectPr>';
    const parts = {
      one: p(run('Unused')),
      all: p(run('Used')),
      comments: `<w:comment w:id="1">${p(run('Why?'))}</w:comment>`,
    };
    expect(await read(p(run('Text')) + section, parts)).toBe('[Header: Used]\nText\n[Comment: Why?]');
  });

  test('a table inside a table stays in its cell', async () => {
    const table = (...cells) => `<w:tbl><w:tr>${cells.map((cell) => `<w:tc>${cell}</w:tc>`).join('')}</w:tr></w:tbl>`;
    expect(await read(table(table(p(run('a')), p(run('b'))) + p(''), p(run('c'))))).toBe('a | b\tc');
  });

  test('XML that is cut off is an error, not a shorter text', async () => {
    await expect(textOf(docx, zip({ 'word/document.xml': `<w:document><w:body>${p(run('a'))}` }))).rejects.toThrow(
      'cut off',
    );
  });
});

test.each([
  ['chineseCounting', [10, 12, 20, 101, 110], '十 十二 二十 一百零一 一百一十'],
  ['chineseLegalSimplified', [3, 12], '叁 壹拾贰'],
  ['lowerLetter', [1, 26, 28], 'a z bb'],
  ['decimalEnclosedCircle', [1, 21], '① 21'],
  ['ordinal', [1, 12, 23], '1st 12th 23rd'],
])('numbers as %s', (format, numbers, text) => {
  expect(numbers.map((number) => formatNumber(number, format)).join(' ')).toBe(text);
});

describe('RTF', () => {
  const fonts = String.raw`{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset134 SimSun;}{\f2\fcharset204 Arial;}}`;
  const read = (body) =>
    rtf.read({ name: 'a', data: Buffer.from(String.raw`{\rtf1\ansicpg936\deff0${fonts}${body}`, 'latin1') });

  test.each([
    ['each font has its code page', String.raw`caf\'e9 {\f1 \'d6\'d0\'ce\'c4} {\f2 \'c4\'e0}`, 'café 中文 Да'],
    ['a backslash can be half a character', String.raw`\f1 \'d5\\`, '誠'],
    ['Unicode replaces its fallback', "{\\uc2\\u20013\\'d6\\'d0}\\u-10179?\\u-8704?!", '中😀!'],
    ['binary data is not text', String.raw`a{\pict\bin3 }{\}b{\*\unknown c}`, 'a[Picture]b'],
  ])('%s', async (_name, body, text) => {
    expect(await read(`${body}}`)).toEqual({ text: `${text}\n`, notes: [] });
  });

  test('a file that is cut off says so', async () => {
    expect((await read('half a sen')).notes).toEqual([expect.stringContaining('cut off')]);
  });

  test('any sequence of its words is read without an error', async () => {
    const words =
      'par cell row nestcell nestrow intbl itap3 itap-1 pard trowd cellx9 footnote field fldinst mmath shp u9 bin2 ilvl-1';
    const unit = fc.constantFrom('{', '}', 'x', '\\*', "\\'d6", ...words.split(' ').map((word) => `\\${word} `));
    await fc.assert(
      fc.asyncProperty(fc.string({ unit, size: 'medium' }), async (body) => {
        expect((await read(`start ${body}`)).text).toContain('start');
      }),
    );
  });
});

test('a password is named as the cause', async () => {
  const locked = CFB.read(sample('contract.doc'), { type: 'buffer' });
  CFB.find(locked, '/WordDocument').content[0x0b] |= 1;
  await expect(textOf(doc, CFB.write(locked, { type: 'buffer' }))).rejects.toThrow('has a password');
  const manifest = '<manifest><file-entry><encryption-data/></file-entry></manifest>';
  await expect(textOf(odt, zip({ 'META-INF/manifest.xml': manifest, 'content.xml': 'xyz' }))).rejects.toThrow(
    'has a password',
  );
});

test("an odt's boxes in a symbol font show whether they are ticked", async () => {
  const content = `<document-content><automatic-styles>
    <style family="text" name="T"><text-properties font-name="Wingdings 21"/></style></automatic-styles>
    <body><text><p><span style-name="T">R</span>Rent <span style-name="T">£</span>Buy</p></text></body></document-content>`;
  expect(await textOf(odt, zip({ 'content.xml': content }))).toContain('☑Rent ☐Buy');
});
