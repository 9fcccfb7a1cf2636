// What lies over the cells of an xlsx: notes, comments, pictures, charts and text boxes.
import { posix } from 'node:path';
import type { ZipArchive } from '../../zip-archive.ts';
import { cellAt, cellName, type Sheet } from './sheet.ts';
import { type Relationship, RichText, relationshipsOf, targetOf } from './xlsx-parts.ts';
import { type Attributes, prefixed, streamXml } from './xml-stream.ts';

export async function readNotes(zip: ZipArchive, sheet: Sheet, links: Map<string, Relationship>): Promise<void> {
  const [authors, rich] = [[] as string[], new RichText()];
  const threads = new Set<string | undefined>();
  let note: Attributes = {};
  const open = (name: string, attributes: Attributes): void => {
    if (name === 'comment' || name === 'threadedComment') note = attributes;
    else rich.open(name, attributes);
  };
  await streamXml(zip, targetOf(links, 'threadedComment'), {
    open,
    close(name, text) {
      if (name !== 'text') return;
      threads.add(note.ref);
      sheet.note(...cellAt(note.ref ?? ''), text);
    },
  });
  await streamXml(zip, targetOf(links, 'comments'), {
    open,
    close(name, text) {
      if (name === 'author') authors.push(text);
      if (name !== 'comment') return rich.close(name, text);
      const content = rich.take();
      // Each thread is repeated here, for older versions of Excel.
      if (!threads.has(note.ref)) sheet.note(...cellAt(note.ref ?? ''), content, authors[Number(note.authorId)]);
    },
  });
}

async function chartTitle(zip: ZipArchive, path: string | undefined): Promise<string> {
  let [title, isPastTitle] = ['', false];
  await streamXml(zip, path, {
    open(name) {
      isPastTitle ||= name === 'plotArea';
    },
    close(name, text) {
      if (!isPastTitle && (name === 't' || name === 'v')) title += text;
    },
  });
  return title;
}

/** Returns the names of the pictures. */
export async function readDrawing(zip: ZipArchive, sheet: Sheet, path: string): Promise<string[]> {
  const links = await relationshipsOf(zip, path);
  const [pictures, charts] = [[] as string[], [] as { place: string; path?: string }[]];
  const corner = { row: 0, col: 0 };
  let [place, description, words] = ['', '', ''];
  await streamXml(zip, path, {
    open(name, attributes) {
      const target = links.get(prefixed(attributes, name === 'blip' ? 'embed' : 'id') ?? '')?.target;
      if (name === 'cNvPr') description = attributes.descr ? `: ${attributes.descr}` : '';
      else if (name === 'chart') charts.push({ place, path: target });
      else if (name === 'blip' && target) {
        pictures.push(posix.basename(target));
        sheet.objects.push(`Picture${place}, part "${posix.basename(target)}"${description}`);
      }
    },
    close(name, text) {
      if (name === 'row' || name === 'col') corner[name] = Number(text);
      else if (name === 'from') place = ` at ${cellName(corner.row, corner.col)}`;
      else if (name === 't') words += text;
      else if (name === 'p') words += ' ';
      else if (name === 'sp') {
        if (words.trim()) sheet.objects.push(`Text box${place}: ${words.trim()}`);
        words = '';
      }
    },
  });
  for (const chart of charts) {
    const title = await chartTitle(zip, chart.path);
    sheet.objects.push(`Chart${chart.place}, not shown${title && `: ${title}`}`);
  }
  return pictures;
}
