// Damage for a document, drawn by fast-check. A container is opened first, or its checks would hide the reader's own.
import CFB from 'cfb';
import fc from 'fast-check';
import { isZip } from '../../src/documents/formats.ts';
import { ZipArchive } from '../../src/documents/zip-archive.ts';
import { zip } from '../tools/files/documents.ts';

const odd = fc.constantFrom('', '-1', '0', '0.5', '999999999', '1e999', 'x', 'constructor', '__proto__', '../..');
const anywhere = fc.noBias(fc.nat());

export const damages = fc.array(
  fc.record({
    kind: fc.constantFrom('value', 'number', 'drop'),
    at: anywhere,
    odd,
    byte: fc.constantFrom(0, 1, 0x7f, 0x80, 0xff),
  }),
  { minLength: 1, maxLength: 20, size: 'max' },
);

const TARGETS = {
  value: /(?<==")[^"]*|(?<=\/)\w+(?= )|(?<=[:=] ?)[\w/-]+(?=[;\r])/g,
  number: /(?<=[">\s]|\\[a-z]+)-?\d+(?=["<\s\\{}])/g,
  drop: /<[^<>]*\/>| [\w:-]+="[^"]*"|\\[a-z]+\d* ?|[{}]|\r\n/g,
};

/** Changes values and drops pieces, in XML, RTF, PDF or mail. */
export function damagedText(bytes, changes) {
  const text = changes.reduce((text, { kind, at, odd }) => {
    const found = [...text.matchAll(TARGETS[kind])];
    const { index, 0: old } = found[at % found.length] ?? { index: 0, 0: '' };
    return text.slice(0, index) + (kind === 'drop' ? '' : odd) + text.slice(index + old.length);
  }, bytes.toString('latin1'));
  return Buffer.from(text, 'latin1');
}

/** Overwrites bytes in or just after those that are used, since most of an old Office file is padding. */
export function damagedBytes(bytes, changes) {
  const copy = Buffer.from(bytes);
  const used = [...copy.keys()].filter((at) => copy[at] || copy[at - 1]);
  for (const { at, byte } of changes) copy[used[at % used.length]] = byte;
  return copy;
}

export async function filesIn(data) {
  const archive = await ZipArchive.open(data);
  const files = archive.entries.map(async (entry) => [String(entry.fileNameRaw), await archive.unpack(entry)]);
  return Object.fromEntries(await Promise.all(files));
}

export async function damagedInside(data, changes) {
  if (isZip(data)) {
    const files = await filesIn(data);
    const names = Object.keys(files).filter((name) => /\.(xml|rels)$/.test(name) && !/theme|docProps/.test(name));
    for (const change of changes) {
      const name = names[change.at % names.length];
      files[name] = damagedText(files[name], [{ ...change, at: change.at >> 8 }]);
    }
    return zip(files);
  }
  const container = CFB.read(data, { type: 'buffer' });
  const streams = container.FileIndex.filter(({ name }) => /^(Word|Workbook|[01]Table)/.test(name));
  const stream = streams[changes[0].at % streams.length];
  stream.content = damagedBytes(stream.content, changes);
  return CFB.write(container, { type: 'buffer' });
}
