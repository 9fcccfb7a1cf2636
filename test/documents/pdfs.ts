// PDFs whose pages are given as drawing commands. pdf.js builds the index that they lack.

export const textAt = (x, y, text) => `BT /F 10 Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** A black picture over the whole page. */
export const SCAN = 'q 600 0 0 800 0 0 cm /Scan Do Q\n';

/** A page is its commands, or `{ commands, entries }` with more entries for its dictionary. Font C is Chinese. */
export function pdfOf(...pages) {
  const stream = (entries, content) => `<< ${entries} /Length ${content.length} >>\nstream\n${content}\nendstream`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${7 + 2 * at} 0 R`).join(' ')}]
        /MediaBox [0 0 600 800] /Resources << /Font << /F 3 0 R /C 4 0 R >> /XObject << /Scan 6 0 R >> >> >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    '<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /GBK-EUC-H /DescendantFonts [5 0 R] >>',
    '<< /Type /Font /Subtype /CIDFontType2 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>',
    stream('/Subtype /Image /Width 2 /Height 2 /ColorSpace /DeviceGray /BitsPerComponent 8', '\0\0\0\0'),
    ...pages.flatMap((page, at) => [
      `<< /Type /Page /Parent 2 0 R /Contents ${8 + 2 * at} 0 R ${page.entries ?? ''} >>`,
      stream('', page.commands ?? page),
    ]),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF`);
}
