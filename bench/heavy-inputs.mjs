// Large inputs of the kinds that people send. All are generated, and the same in every run.
import { createCipheriv } from 'node:crypto';
import CFB from 'cfb';
import sharp from 'sharp';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
/** Digits that do not compress or repeat. */
const scrambled = (n) => Math.imul(n + 1, 2_654_435_761) >>> 0;

export const csvRow = (n) =>
  `${n},订单${scrambled(n)},2026-03-${10 + (n % 18)},${scrambled(n + 7)},shipped to the depot`;
/** 7.4 MB. */
export const csv = (name) => `${name}\n${times(115_000, csvRow).join('\n')}\n`;

/** About 450 KB once it is fitted for a model, as a phone's photo is. */
export function photo(n) {
  const [width, height] = [260, 195];
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16, n), Buffer.alloc(16));
  const pixels = noise.update(Buffer.alloc(width * height * 3));
  return sharp(pixels, { raw: { width, height, channels: 3 } })
    .resize(1600, 1200)
    .jpeg({ quality: 90 })
    .toBuffer();
}

/** 22 MB, stored without compression. */
export function workbook() {
  const office = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const relation = (type, target) =>
    `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type="${office}/${type}" Target="${target}"/></Relationships>`;
  const row = (n) =>
    `<row r="${n + 1}">${[...'ABCDEFGH'].map((column, at) => `<c r="${column}${n + 1}"><v>${scrambled(n * 8 + at)}</v></c>`).join('')}</row>`;
  const zip = CFB.utils.cfb_new();
  for (const [name, xml] of Object.entries({
    '[Content_Types].xml': '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
    '_rels/.rels': relation('officeDocument', 'xl/workbook.xml'),
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${office}"><sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relation('worksheet', 'sheet1.xml'),
    'xl/sheet1.xml': `<worksheet ${main}><sheetData>${times(78_000, row).join('')}</sheetData></worksheet>`,
  }))
    CFB.utils.cfb_add(zip, name, Buffer.from(xml));
  return CFB.write(zip, { fileType: 'zip', type: 'buffer' });
}

/** 9.9 MB. */
export function page() {
  const section = (n) =>
    `<div class="entry"><h2>Entry ${n}</h2><p>Order <b>${scrambled(n)}</b> left the depot, and <a href="/${n}">its record</a> says so.</p></div>`;
  const body = times(90_000, section).join('').slice(0, 9_900_000);
  return `<!doctype html><title>Orders</title><main>${body.slice(0, body.lastIndexOf('<div'))}</main>`;
}

export const table = () =>
  `| Order | Day | Amount |\n|---|---|---|\n${times(2000, (n) => `| **${n}** | 三月 ${n % 28} | ${scrambled(n)} |`).join('\n')}`;

/** 110 KB. */
export const command = () => times(3100, (n) => `echo "line ${scrambled(n)}" >> lines.txt`).join('\n');

/** A tenth of the 5,500 events repeat weekly. */
export function calendar() {
  const event = (n) => {
    const day = new Date(Date.UTC(2025, 0, 1 + (n % 900))).toISOString().slice(0, 10).replaceAll('-', '');
    const start = `DTSTART;TZID=Europe/Berlin:${day}T${10 + (n % 9)}0000`;
    return ['BEGIN:VEVENT', `UID:${n}`, `SUMMARY:Meeting ${n}`, start, 'DURATION:PT1H']
      .concat(n % 10 ? [] : 'RRULE:FREQ=WEEKLY', 'END:VEVENT')
      .join('\r\n');
  };
  return ['BEGIN:VCALENDAR', 'VERSION:2.0', ...times(5500, event), 'END:VCALENDAR', ''].join('\r\n');
}
