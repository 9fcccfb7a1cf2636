// The programs that turn each kind of document into text. Each ends itself when it passes its limits.
import { createRequire } from 'node:module';

export const MAX_MEMORY_BYTES = 640 * 1024 ** 2;
export const MAX_SECONDS = 30;
/** A reader's exit code when its parser gives up. Node's own for an uncaught error is the same. */
export const UNREADABLE = 1;

/** Each script is given the `library`, its `libraryPath`, the file as `data`, and `print`. */
const READERS = {
  PDF: {
    library: 'pdfjs-dist/legacy/build/pdf.mjs',
    script: String.raw`
      const cMapUrl = path.join(libraryPath, '../../../cmaps') + '/';
      const options = { data: new Uint8Array(data), cMapUrl, cMapPacked: true, isEvalSupported: false, verbosity: 0 };
      const pdf = await library.getDocument(options).promise;
      for (let number = 1; number <= pdf.numPages; number++) {
        const page = await pdf.getPage(number);
        const { items } = await page.getTextContent();
        const text = items.map((item) => item.str + (item.hasEOL ? '\n' : '')).join('').trim();
        await print('[Page ' + number + ' of ' + pdf.numPages + ']\n' + (text || '[No text: it may be a scan.]'));
        const filled = (await page.getAnnotations()).filter(({ fieldValue }) => fieldValue?.length && fieldValue !== 'Off');
        for (const line of new Set(filled.map((field) => '[Field ' + field.fieldName + '] ' + field.fieldValue))) await print(line);
        page.cleanup();
      }`,
  },
  docx: {
    library: 'mammoth',
    // mammoth's own plain text puts every table cell on a line of its own, which loses the rows.
    script: String.raw`
      const between = { document: '\n', table: '\n', tableRow: '\t', tableCell: ' ' };
      const leaves = { tab: '\t', break: '\n' };
      const textOf = (node) => node.type === 'table' && node.children.every((row) => row.type === 'tableRow')
        ? gridOf(node).map((row) => row.join('\t')).join('\n')
        : node.children?.map(textOf).join(between[node.type] ?? '') ?? leaves[node.type] ?? node.value ?? '';
      // A merged cell leaves its other places empty, so that the rest stay in their columns.
      const gridOf = (table) => {
        const grid = table.children.map(() => []);
        table.children.forEach((row, y) => {
          let x = 0;
          for (const cell of row.children) {
            while (grid[y][x] !== undefined) x++;
            for (const covered of grid.slice(y, y + (cell.rowSpan ?? 1)))
              for (let across = 0; across < (cell.colSpan ?? 1); across++) covered[x + across] = '';
            grid[y][x] = textOf(cell);
          }
        });
        return grid;
      };
      let text;
      const transformDocument = (document) => {
        text = textOf(document);
        return { ...document, children: [] };
      };
      await library.default.convertToHtml({ buffer: data }, { transformDocument });
      await print(text);`,
  },
  xlsx: {
    library: 'read-excel-file/node',
    script: String.raw`
      // Excel keeps fractions of days since this moment, so 09:05 can come out a hair short.
      const [zero, dayOne] = [Date.UTC(1899, 11, 30) / 1000, Date.UTC(1900, 2, 1) / 1000];
      const dateText = (date) => {
        const seconds = Math.round(date / 1000);
        const iso = new Date(seconds * 1000).toISOString().slice(0, 19);
        if (seconds < zero || seconds >= dayOne) return iso.replace('T00:00:00', '');
        return String(Math.floor((seconds - zero) / 3600)).padStart(2, '0') + iso.slice(13);
      };
      const cellText = (cell) => cell instanceof Date ? dateText(cell) : String(cell ?? '').replace(/[\t\r\n]+/g, ' ');
      for (const sheet of await (library.default.default ?? library.default)(data)) {
        await print('[Sheet ' + sheet.sheet + ']');
        for (const row of sheet.data ?? []) await print(row.map(cellText).join('\t').trimEnd());
      }`,
  },
  /** Its `data` is the JSON of `{ url, html }`. It prints nothing for a page with no text. */
  HTML: {
    library: 'linkedom',
    // With `useAsync`, Defuddle would tell other sites' APIs what is being read.
    script: String.raw`
      const { Defuddle } = await import('defuddle/node');
      const page = JSON.parse(data);
      const html = /<html[\s>]/i.test(page.html) && /<body[\s>]/i.test(page.html)
        ? page.html
        : '<html><body>' + page.html.replace(/<(!doctype|\/?(html|head|body))(\s[^>]*)?>/gi, '') + '</body></html>';
      const { document } = library.default.parseHTML(html);
      const { title, content } = await Defuddle(document, page.url, { markdown: true, useAsync: false });
      const text = content.replace(/!\[([^\]]*)\]\(data:[^)]*\)/g, '$1').trim();
      if (text) await print((title ? '# ' + title + '\n\n' : '') + text);`,
  },
};

export type DocumentFormat = keyof typeof READERS;

/** Runs on a thread of its own, so it works while the parser spins. */
const WATCHDOG = `setInterval(() => {
  if (process.memoryUsage.rss() > ${MAX_MEMORY_BYTES} || process.uptime() > ${MAX_SECONDS}) process.kill(process.pid, 'SIGKILL');
}, 20)`;

/** For `node -e`, with the path of `libraryFor` as its argument and the document on standard input. */
export function programFor(format: DocumentFormat): string {
  return String.raw`
    new worker_threads.Worker(${JSON.stringify(WATCHDOG)}, { eval: true, execArgv: [] }).unref();
    console.log = console.warn = console.error = () => {};
    const print = (line) => new Promise((resolve) => process.stdout.write(line + '\n', resolve));
    (async () => {
      const libraryPath = process.argv[1];
      const library = await import(url.pathToFileURL(libraryPath));
      const data = fs.readFileSync(0);
      ${READERS[format].script}
    })().catch((error) => process.stderr.write(String(error?.message), () => process.exit(${UNREADABLE})));`;
}

export function libraryFor(format: DocumentFormat): string {
  return createRequire(import.meta.url).resolve(READERS[format].library);
}
