// Workbooks in each format, from their raw parts.
import CFB from 'cfb';
import { zip } from '../tools/files/documents.ts';

const TYPES = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

/** Each link is [type, target], and its id is its position. */
export const links = (...list) =>
  `<Relationships>${list
    .map(
      ([type, target], id) =>
        `<Relationship Id="r${id}" Type="${TYPES}/${type}" Target="${target}"${/^https?:/.test(target) ? ' TargetMode="External"' : ''}/>`,
    )
    .join('')}</Relationships>`;

/** `sheets` gives each sheet's XML by its attributes. Style N has the Nth of `formats`, counted from 1. */
export function xlsxOf(sheets, { formats = [], settings = '', files = {} } = {}) {
  const entries = Object.entries(sheets);
  const idOf = (format, at) => (typeof format === 'number' ? format : 200 + at);
  const codes = formats.map((code, at) => `<numFmt numFmtId="${200 + at}" formatCode='${code}'/>`);
  const styles = formats.map((code, at) => `<xf numFmtId="${idOf(code, at)}"/>`);
  return zip({
    'xl/workbook.xml': `<x:workbook>${settings}<x:sheets>${entries.map(([attributes], at) => `<x:sheet ${attributes} r:id="r${at}"/>`).join('')}</x:sheets></x:workbook>`,
    'xl/_rels/workbook.xml.rels': links(...entries.map((_, at) => ['worksheet', `/xl/worksheets/${at}.xml`])),
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs><xf/>${styles.join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(entries.map(([, xml], at) => [`xl/worksheets/${at}.xml`, `<worksheet>${xml}</worksheet>`])),
    ...files,
  });
}

export const odsOf = (styles, tables) =>
  zip({
    'content.xml': `<office:document-content>${styles}<office:body>${tables}</office:body></office:document-content>`,
  });

/** A number takes two bytes, a text is UTF-16, and an array lists bytes. */
export const bytes = (...fields) =>
  Buffer.concat(
    fields.map((field) =>
      typeof field === 'number' ? Buffer.from(Uint16Array.of(field).buffer) : Buffer.from(field, 'utf16le'),
    ),
  );

export const double = (value) => Buffer.from(Float64Array.of(value).buffer);

export const record = (type, ...fields) => bytes(type, bytes(...fields).length, ...fields);

export function compound(name, content) {
  const container = CFB.utils.cfb_new();
  CFB.utils.cfb_add(container, name, content);
  return CFB.write(container, { type: 'buffer' });
}

/** `sheets` are [name, isHidden, records]. */
export function xlsOf(globals, sheets) {
  const stream = (kind, records) => bytes(record(0x809, 0x600, kind), ...records, record(0x0a));
  const bodies = sheets.map(([, , records]) => stream(0x10, records));
  const head = (start) =>
    stream(5, [
      ...globals,
      ...sheets.map(([name, hidden], at) =>
        record(0x85, start + bytes(...bodies.slice(0, at)).length, 0, [+hidden, 0, name.length, 1], name),
      ),
    ]);
  return compound('Workbook', bytes(head(head(0).length), ...bodies));
}
