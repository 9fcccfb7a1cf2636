import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Layout } from '../../src/documents/readers/pdf/layout.ts';
import { extract, read } from '../../src/documents/readers/pdf/pdf.ts';
import { pdfOf, SCAN, textAt } from './pdfs.ts';

// The real one measures the readers' process, which here would be the test's.
const isNearLimits = vi.hoisted(() => vi.fn(() => false));
vi.mock('../../src/documents/limits.ts', async (original) => ({ ...(await original()), isNearLimits }));

const linesOf = async (...pages) => (await read({ data: pdfOf(...pages) })).text.split('\n').slice(1, -1);

test('an empty cell keeps its place, under a heading at the left and on the next page', async () => {
  const headings = textAt(50, 700, 'Entry') + textAt(200, 700, 'Out') + textAt(300, 700, 'In');
  const first =
    headings + textAt(50, 680, 'Rent') + textAt(260, 680, '640') + textAt(50, 660, 'Refund') + textAt(360, 660, '215');
  expect(await linesOf(first, textAt(50, 700, 'Wage') + textAt(360, 700, '900'))).toEqual([
    'Entry\tOut\tIn',
    'Rent\t640',
    'Refund\t\t215',
    '[Page 2 of 2]',
    'Wage\t\t900',
  ]);
});

test('a table is the same in whatever order its cells are drawn', () => {
  const row = fc.array(fc.option(fc.integer({ min: 1, max: 99_999 }), { nil: '', freq: 3 }), {
    minLength: 3,
    maxLength: 3,
  });
  fc.assert(
    fc.property(fc.array(row, { maxLength: 8 }), fc.func(fc.nat()), (body, order) => {
      const rows = [['Entry', 'First', 'Second', 'Third'], ...body.map((cells) => ['x', ...cells.map(String)])];
      const runs = rows.flatMap((cells, y) =>
        cells.flatMap((text, x) =>
          text ? { text, left: x * 80 - text.length * 5, right: x * 80, y: y * 14, size: 10 } : [],
        ),
      );
      const lines = new Layout().linesOf(runs.sort((a, b) => order(a) - order(b)));
      expect(lines).toEqual(rows.map((cells) => cells.join('\t').trimEnd()));
    }),
  );
});

test('columns of prose are read one after the other', async () => {
  const lines = Array.from({ length: 8 }, (_, at) => `This is line ${at} of an article in two columns`);
  const page = lines.map((line, at) => textAt(at < 6 ? 50 : 320, 700 - (at % 6) * 12, line)).join('');
  expect(await linesOf(page)).toEqual(lines);
});

test('a turned page, text printed twice and a Chinese font with no descriptor read right', async () => {
  const turned = {
    commands: `0 1 -1 0 600 0 cm ${textAt(50, 500, 'a') + textAt(150, 500, 'b') + textAt(150, 480, 'c')}`,
    entries: '/Rotate 90',
  };
  const bold = textAt(50, 700, 'Notice') + textAt(50.3, 700, 'Notice');
  expect(await linesOf(turned, `${bold}BT /C 10 Tf 50 680 Td <cda3b5e7> Tj ET`)).toEqual([
    'a\tb',
    '\tc',
    '[Page 2 of 2]',
    'Notice',
    '停电',
  ]);
});

test('notes, marks and links follow the page', async () => {
  const entries = `/Annots [<< /Subtype /Text /Rect [9 9 20 20] /T (Li) /Contents (Make it\\nfourteen) >>
    << /Subtype /StrikeOut /Rect [68 697 93 710] /QuadPoints [68 710 93 710 68 697 93 697] >>
    << /Subtype /Link /Rect [9 9 20 20] /A << /S /URI /URI (https://a.test/) >> >>]`;
  expect(await linesOf({ commands: textAt(50, 700, 'Pay thirty days'), entries })).toEqual([
    'Pay thirty days',
    '[Note by Li: Make it fourteen]',
    '[Struck out "thirty"]',
    '[Link: https://a.test/]',
  ]);
});

test('a scan is found under a watermark, but not under its own recognized text', async () => {
  const tiled = (text) => Array.from({ length: 30 }, (_, at) => textAt(300, 20 + at * 20, text(at))).join('');
  const pages = [
    SCAN,
    `${SCAN}.9 .4 -.4 .9 0 0 cm ${tiled(() => 'Internal copy')}`,
    SCAN + tiled(() => 'Scanned with an app, for internal use'),
    SCAN + tiled((at) => `recognized${at} sentence${at}`),
    `q 150 0 0 150 0 0 cm /Scan Do Q ${textAt(50, 700, 'Figure')}`,
    '',
  ];
  const { text, pictures } = await read({ data: pdfOf(...pages) });
  expect(pictures.map(({ part }) => part)).toEqual(['page 1.jpg', 'page 2.jpg', 'page 3.jpg']);
  expect(text).toContain('[A scan or a picture: part "page 2.jpg"]\n[Slanted text: Internal copy]\n[Page 3');
  expect(text).toContain('[Has pictures: part "page 5.jpg"]\nFigure\n[Page 6 of 6]\n[Blank page]');
});

test('a PDF too long to finish gives its first pages, and the rest as parts', async () => {
  const data = pdfOf(...['One', 'Two', 'Three'].map((word) => textAt(50, 700, word)));
  isNearLimits.mockReturnValueOnce(true);
  const { text, parts, unread } = await read({ data });
  expect(text).toMatch(/^\[Page 1 of 3\]\nOne\n\[The pages from 2 on .* "from page 2"\.\]\n$/);
  expect(unread).toMatchObject([{ en: 'pages from 2 on' }]);
  expect(parts).toEqual(expect.arrayContaining([{ name: 'from page 2' }, { name: 'page 3' }, { name: 'page 3.jpg' }]));
  expect(String(await extract({ data }, 'from page 2'))).toBe('[Page 2 of 3]\nTwo\n[Page 3 of 3]\nThree\n');
  expect(String(await extract({ data }, 'page 3'))).toBe('[Page 3 of 3]\nThree\n');
});
