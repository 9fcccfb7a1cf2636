// Word 97-2003. The text is one string, in which control characters mark paragraphs, fields, notes and pictures.
import type { DocumentFile, Reading } from '../../contract.ts';
import { OpenFields, objectSign } from '../office/fields.ts';
import { NoteCounter } from '../office/list-numbers.ts';
import { oldEquation } from '../office/old-equations.ts';
import { Story, type Style, sign, withMargins } from '../office/story.ts';
import { checkBox, inFont } from '../office/symbols.ts';
import { DocFile, type Range, rangesIn, stringAt, stringsIn } from './doc-file.ts';
import { DocFormats } from './doc-formats.ts';
import { shapeSign, shapesIn } from './doc-shapes.ts';

const CHARACTERS: Record<string, string> = { '\t': '\t', '\v': '\n', '\x0e': '\n', '\x1e': '-' };
const [PICTURE, FIELD_BEGIN, FIELD_SEPARATOR, FIELD_END] = ['\x01', '\x13', '\x14', '\x15'];
const PARAGRAPH_ENDS = '\r\x07\f';
/** Each section of the document has these six, after six texts that separate notes from the page. */
const MARGINS = [
  'Header of even pages',
  'Header',
  'Footer of even pages',
  'Footer',
  'Header of the first page',
  'Footer of the first page',
];

type Span = Pick<Range, 'start' | 'end'>;
type Anchored = (story: Story, style: Style) => void;

class DocReader {
  readonly #formats: DocFormats;
  /** What the tables attach to a position in the text. */
  readonly #anchored = new Map<number, Anchored[]>();
  /** Those in a group of shapes have no anchor of their own. */
  readonly #unreadBoxes = new Map<number, Span>();

  constructor(private readonly file: DocFile) {
    this.#formats = new DocFormats(file);
    this.#anchorNotes();
    this.#anchorComments();
    this.#anchorShapes();
  }

  text(): string {
    const body = this.#textOf({ start: 0, end: this.file.startOf('footnotes') });
    const margins = this.file
      .storiesIn('margins')
      .slice(MARGINS.length, -1)
      .map((span, at) => ({ kind: MARGINS[at % MARGINS.length] ?? '', text: this.#textOf(span) }))
      .sort((a, b) => a.kind.length - b.kind.length);
    const boxes = [...this.#unreadBoxes.values()].map((span) => this.#textOf(span)).filter(Boolean);
    return withMargins([body, ...boxes.map((text) => sign('Text box', text))].join('\n'), margins);
  }

  #anchor(position: number, action: Anchored): void {
    this.#anchored.set(position, [...(this.#anchored.get(position) ?? []), action]);
  }

  #anchorNotes(): void {
    const counter = new NoteCounter();
    for (const [kind, marks, section] of [
      ['Footnote', 'footnoteMarks', 'footnotes'],
      ['Endnote', 'endnoteMarks', 'endnotes'],
    ] as const) {
      const texts = this.file.storiesIn(section);
      for (const [at, { start }] of rangesIn(this.file.table(marks), 2).entries())
        this.#anchor(start, (story, style) => story.note(kind, counter.next(kind), this.#textOf(texts[at]), style));
    }
  }

  #anchorComments(): void {
    const { file } = this;
    const [texts, authors] = [file.storiesIn('comments'), stringsIn(file.table('commentAuthors'), 0)];
    const tags = stringsIn(file.table('commentTags'), 6, 10).map(({ data }) => String(data.readInt32LE(2)));
    const ends = rangesIn(file.table('commentEnds'), 0);
    for (const [at, { start, data }] of rangesIn(file.table('commentStarts'), 4).entries()) {
      this.#anchor(start, (story) => story.quote(tags[at] ?? '', true));
      this.#anchor(ends[data.readUInt16LE(0)]?.start ?? start, (story) => story.quote(tags[at] ?? '', false));
    }
    for (const [at, { start, data }] of rangesIn(file.table('commentMarks'), 30).entries())
      this.#anchor(start, (story) =>
        story.comment(String(data.readInt32LE(26)), authors[data.readUInt16LE(20)]?.text, this.#textOf(texts[at])),
      );
  }

  #anchorShapes(): void {
    const { file } = this;
    const shapes = shapesIn(file.table('drawings'));
    // The last of each list is a spare.
    for (const section of ['textBoxes', 'marginTextBoxes'] as const)
      for (const box of file.storiesIn(section, 22).slice(0, -1))
        this.#unreadBoxes.set(box.data.readInt32LE(14) || -box.start, box);
    for (const [table, first] of [
      ['shapes', 0],
      ['marginShapes', file.startOf('margins')],
    ] as const) {
      for (const { start, data } of rangesIn(file.table(table), 26)) {
        const id = data.readInt32LE(0);
        this.#anchor(first + start, (story, style) => {
          const text = this.#textOf(this.#unreadBoxes.get(id));
          this.#unreadBoxes.delete(id);
          if (text) story.aside(sign('Text box', text), style);
          else story.addSign(shapeSign(shapes.get(id)), style);
        });
      }
    }
  }

  #textOf(span: Span | undefined): string {
    const [story, fields, { text }] = [new Story(), new OpenFields(), this.file];
    for (let at = span?.start ?? 0, end = Math.min(span?.end ?? 0, text.length); at < end; at++) {
      const [character, format] = [text.charAt(at), this.#formats.characters(at)];
      const style = { ...format.style, link: fields.link };
      const actions = this.#anchored.get(at) ?? [];
      this.#anchored.delete(at);
      for (const action of actions) action(story, style);
      if (character === FIELD_BEGIN) fields.begin();
      else if (character === FIELD_SEPARATOR) fields.separate();
      else if (character === FIELD_END) story.addSign(fields.end(), style);
      else if (character === PICTURE) story.addSign(this.#objectAt(at, fields), style);
      else if (PARAGRAPH_ENDS.includes(character)) this.#endParagraph(story, at);
      else if (character < ' ') story.add(CHARACTERS[character] ?? '', style);
      else {
        const start = at;
        while (
          at + 1 < end &&
          text.charAt(at + 1) >= ' ' &&
          !this.#anchored.has(at + 1) &&
          this.#formats.characters(at + 1) === format
        )
          at++;
        const run = format.symbol?.repeat(at + 1 - start) ?? text.slice(start, at + 1);
        if (!fields.takes(run)) story.add(inFont(run, format.font), style);
      }
    }
    return story.text();
  }

  #endParagraph(story: Story, position: number): void {
    const { row, endsCell, ...paragraph } = this.#formats.paragraph(position);
    if (row) story.endRow(paragraph.depth, row.lefts);
    else story.endParagraph(this.file.text[position] === '\f' ? { depth: paragraph.depth } : paragraph);
    if (endsCell && !row) story.endCell(paragraph.depth);
  }

  /** A picture or an object, or within a field's code the data of that field. */
  #objectAt(position: number, fields: OpenFields): string {
    const { isSpecial, dataOffset = 0 } = this.#formats.characters(position);
    const [, kind, program] = /^\s*(\w+)\s*(\S*)/.exec(fields.code) ?? [];
    if (kind === 'EMBED' || kind === 'LINK' || kind === 'CONTROL') {
      // The field's separator has the number of the object's folder.
      const id = this.#formats.characters(position - 1).dataOffset;
      return oldEquation(this.file.container, `/ObjectPool/_${id}`) ?? objectSign(program);
    }
    const { data } = this.file;
    const isStored = isSpecial && dataOffset + 6 <= data.length;
    const stored = isStored
      ? data.subarray(dataOffset + data.readUInt16LE(dataOffset + 4), dataOffset + data.readUInt32LE(dataOffset))
      : undefined;
    if (kind === 'FORMCHECKBOX' && stored) {
      // FFData. A state of 25 means the default, which follows the field's name.
      const state = (stored.readUInt16LE(4) >> 2) & 0x1f;
      return checkBox((state === 25 ? stored.readUInt16LE(stringAt(stored, 10).end + 2) : state) === 1);
    }
    if (fields.takes('') || kind === 'SHAPE') return '';
    return shapeSign({ ...(stored && [...shapesIn(stored).values()][0]), isPicture: true });
  }
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  return { text: new DocReader(new DocFile(data)).text() };
}
