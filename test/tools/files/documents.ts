// Small documents, built by hand so that no binary fixtures are needed.
import { crc32, deflateRawSync } from 'node:zlib';
import iconv from 'iconv-lite';

/** Little-endian fields, each given as [bytes, value]. */
function fields(...pairs) {
  return Buffer.concat(
    pairs.map(([length, value]) => {
      const field = Buffer.alloc(length);
      field.writeUIntLE(value, 0, length);
      return field;
    }),
  );
}

function packed(text) {
  const bytes = Buffer.from(text);
  return { data: deflateRawSync(bytes), size: bytes.length, crc: crc32(bytes) };
}

/** A name is UTF-8, unless `nameEncoding` is given. A content may come packed, with its `size`, `crc` and `flags`. */
export function zip(files, nameEncoding = 'utf8') {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const { data, size, crc, flags = 0 } = content.data ? content : packed(content);
    const name = iconv.encode(path, nameEncoding);
    const facts = fields([2, 20], [2, flags], [2, 8], [4, 0], [4, crc], [4, data.length], [4, size], [4, name.length]);
    const entry = Buffer.concat([fields([4, 0x04034b50]), facts, name, data]);
    directory.push(
      Buffer.concat([fields([4, 0x02014b50], [2, 20]), facts, Buffer.alloc(10), fields([4, offset]), name]),
    );
    entries.push(entry);
    offset += entry.length;
  }
  const index = Buffer.concat(directory);
  const end = fields([4, 0x06054b50], [4, 0], [2, entries.length], [2, entries.length], [4, index.length], [6, offset]);
  return Buffer.concat([...entries, index, end]);
}

const SCHEMAS = 'http://schemas.openxmlformats.org';

export const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** `^` goes on the cell above, and a text that ends in `>` is two columns wide. */
function tableCell(text) {
  const merge = text === '^' ? '<w:vMerge/>' : text.endsWith('>') ? '<w:gridSpan w:val="2"/>' : '';
  return `<w:tc><w:tcPr>${merge}</w:tcPr>${paragraph(text.replace(/[>^]/, ''))}</w:tc>`;
}

export const table = (rows) =>
  `<w:tbl>${rows.map((row) => `<w:tr>${row.map(tableCell).join('')}</w:tr>`).join('')}</w:tbl>`;

export function docx(body) {
  return zip({
    'word/document.xml': `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  });
}

/** A megabyte on the disk, and a gigabyte unpacked. */
export function swollenDocx() {
  const megabyte = deflateRawSync(Buffer.alloc(1024 ** 2, ' '), { finishFlush: 3 });
  const data = Buffer.concat([...Array(1024).fill(megabyte), deflateRawSync('')]);
  return zip({ 'word/document.xml': { data, size: 1024 ** 3, crc: 0 } });
}

/** A cell is a text, a number, or `{ days }` for a date or time. With `chart`, a chart has a sheet of its own. */
export function xlsx(name, rows, chart) {
  const cell = (value, at) =>
    typeof value !== 'string'
      ? `<c r="${at}"${value.days ? ' s="1"' : ''}><v>${value.days ?? value}</v></c>`
      : `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const data = rows.map(
    (row, y) => `<row r="${y + 1}">${row.map((value, x) => cell(value, 'ABC'[x] + (y + 1))).join('')}</row>`,
  );
  const [main, links] = [`${SCHEMAS}/spreadsheetml/2006/main`, `${SCHEMAS}/officeDocument/2006/relationships`];
  return zip({
    'xl/workbook.xml': `<workbook xmlns="${main}" xmlns:r="${links}"><sheets><sheet name="${name}" sheetId="1" r:id="a"/>${chart ? `<sheet name="${chart}" sheetId="2" r:id="b"/>` : ''}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="a" Type="${links}/worksheet" Target="worksheets/sheet1.xml"/><Relationship Id="b" Type="${links}/chartsheet" Target="chartsheets/sheet1.xml"/></Relationships>`,
    'xl/styles.xml': `<styleSheet xmlns="${main}"><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>`,
    'xl/worksheets/sheet1.xml': `<worksheet xmlns="${main}"><sheetData>${data.join('')}</sheetData></worksheet>`,
  });
}

/** One page for each text, in a Chinese font that is not embedded, so that only a CMap can decode it. */
export function pdf(texts, filledIn) {
  const field = `/Annots [<< /Type /Annot /Subtype /Widget /FT /Tx /T (Name) /V (${filledIn}) /Rect [0 0 90 20] >>]`;
  const page = (text, index) => {
    const stream = text && `BT /F 12 Tf 20 100 Td <${iconv.encode(text, 'gbk').toString('hex')}> Tj ET`;
    return [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Resources << /Font << /F 3 0 R >> >> /Contents ${6 + 2 * index} 0 R ${filledIn ? field : ''} >>`,
      `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
    ];
  };
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${texts.length} /Kids [${texts.map((_, index) => `${5 + 2 * index} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /GBK-EUC-H /DescendantFonts [4 0 R] >>',
    `<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /FontDescriptor << /FontName /STSong-Light /Flags 6 >>
        /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>`,
    ...texts.flatMap(page),
  ];
  let body = '%PDF-1.4\n';
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    index += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${index}trailer\n<< /Root 1 0 R /Size ${objects.length + 1} >>\nstartxref\n${body.length}\n%%EOF`;
}
