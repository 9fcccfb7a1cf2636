import type { DocumentFile, Reading } from '../../contract.ts';
import { fromOmml } from '../office/equations.ts';
import { linkIn, OpenFields, shownBy } from '../office/fields.ts';
import { descriptionIn, graphicText } from '../office/graphics.ts';
import { NoteCounter } from '../office/list-numbers.ts';
import { LinkedXml, OfficePackage } from '../office/package.ts';
import { Story, type Style, sign, withMargins } from '../office/story.ts';
import { checkBox, inFont } from '../office/symbols.ts';
import type { XmlElement } from '../office/xml.ts';
import { DocxStyles, isOn } from './docx-styles.ts';

export { extract } from '../office/package.ts';

const CHARACTERS: Record<string, string> = { tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const MAX_COLUMNS = 64;

/** Where in the document an element is. */
interface Place {
  file: LinkedXml;
  story: Story;
  fields: OpenFields;
  depth: number;
  style: Style;
  paragraph?: XmlElement;
}

/** A check box or a drop-down list of a form. */
function formValue(data: XmlElement | undefined): string | undefined {
  const [box, list] = [data?.child('checkBox'), data?.child('ddList')];
  if (box) return checkBox(isOn(box.child('checked') ?? box.child('default')));
  return list?.children('listEntry')[Number(list.value('result') ?? list.value('default') ?? 0)]?.value();
}

class DocxReader {
  readonly #styles: DocxStyles;
  readonly #notes = new NoteCounter();
  readonly #entries = new Map<string, { file: LinkedXml; entry: XmlElement }>();
  readonly #resolved: Set<string | undefined>;

  constructor(private readonly main: LinkedXml) {
    this.#styles = new DocxStyles(main.related('styles')?.root, main.related('numbering')?.root);
    for (const file of ['footnotes', 'endnotes', 'comments'].flatMap((type) => main.related(type) ?? []))
      for (const entry of file.root?.children() ?? [])
        this.#entries.set(`${entry.name} ${entry.attributes.id}`, { file, entry });
    const states = main.related('commentsExtended')?.root?.children() ?? [];
    this.#resolved = new Set(states.flatMap(({ attributes: { done, paraId } }) => (done === '1' ? paraId : [])));
  }

  text(body: XmlElement): string {
    const text = this.#storyOf(body, this.main);
    const hasEvenPages = isOn(this.main.related('settings')?.root?.child('evenAndOddHeaders'));
    const sections = body.all('sectPr');
    const hasFirstPage = sections.some((section) => isOn(section.child('titlePg')));
    const kinds = { default: '', first: hasFirstPage && ' of the first page', even: hasEvenPages && ' of even pages' };
    const references = sections.flatMap((section) => section.children('headerReference', 'footerReference'));
    const margins = Object.entries(kinds).flatMap(([kind, pages]) =>
      references.flatMap(({ name, attributes: { id, type = 'default' } }) => {
        const file = type === kind && pages !== false ? this.main.linked(id) : undefined;
        if (!file?.root) return [];
        return {
          kind: (name === 'headerReference' ? 'Header' : 'Footer') + pages,
          text: this.#storyOf(file.root, file),
        };
      }),
    );
    const unplaced = new Story();
    for (const { entry } of this.#entries.values()) if (entry.name === 'comment') this.#reference(entry, unplaced, {});
    return withMargins([text, unplaced.text()].filter(Boolean).join('\n'), margins);
  }

  #storyOf(element: XmlElement, file: LinkedXml): string {
    const story = new Story();
    this.#children(element, { file, story, fields: new OpenFields(), depth: 0, style: {} });
    return story.text();
  }

  #children(element: XmlElement | undefined, place: Place, style?: Place['style']): void {
    const inner = style ? { ...place, style: { ...place.style, ...style } } : place;
    for (const child of element?.children() ?? []) this.#visit(child, inner);
  }

  #visit(element: XmlElement, place: Place): void {
    const { name, attributes } = element;
    const { story, fields, file } = place;
    const style = { ...place.style, link: fields.link ?? place.style.link };
    switch (name) {
      case 'p':
        this.#children(element, { ...place, paragraph: element });
        story.endParagraph({ ...this.#styles.paragraph(element), depth: place.depth });
        break;
      case 'tbl':
        this.#children(element, { ...place, depth: place.depth + 1 });
        break;
      case 'tr':
        this.#row(element, place);
        break;
      case 'tc':
        this.#children(element, place);
        this.#endCells(element.value('tcPr', 'gridSpan') ?? 1, place);
        break;
      case 'r':
        this.#children(element, place, this.#styles.run(element, place.paragraph));
        break;
      case 'ins':
      case 'moveTo':
        this.#children(element, place, { inserted: attributes.author ?? '' });
        break;
      case 'del':
      case 'moveFrom':
        this.#children(element, place, { deleted: attributes.author ?? '' });
        break;
      case 'hyperlink': {
        const address = file.target(attributes.id);
        this.#children(element, place, {
          link: address && address + (attributes.anchor ? `#${attributes.anchor}` : ''),
        });
        break;
      }
      case 'fldSimple':
        if (!element.text.trim()) story.addSign(shownBy(attributes.instr ?? ''), style);
        this.#children(element, place, { link: linkIn(attributes.instr ?? '') ?? style.link });
        break;
      case 'fldChar':
        this.#fieldMark(element, place);
        break;
      case 'instrText':
      case 'delInstrText':
        fields.takes(element.text);
        break;
      case 't':
      case 'delText':
        // The result of one field can be part of another's code.
        if (!fields.isNested || !fields.takes(element.text)) story.add(inFont(element.text, style.font), style);
        break;
      case 'sym':
        story.add(inFont(String.fromCharCode(Number.parseInt(attributes.char ?? '', 16)), attributes.font), style);
        break;
      case 'oMath':
      case 'oMathPara':
        story.addSign(sign('Equation', fromOmml(element)), style);
        break;
      case 'footnoteReference':
      case 'endnoteReference':
      case 'commentReference':
        this.#reference(element, story, style);
        break;
      case 'commentRangeStart':
      case 'commentRangeEnd':
        story.quote(attributes.id ?? '', name === 'commentRangeStart');
        break;
      case 'drawing':
      case 'pict':
        this.#drawing(element, { ...place, style });
        break;
      case 'object':
        story.addSign(file.objectSign(element.all('OLEObject')[0]), style);
        break;
      case 'altChunk':
        story.addSign(file.files.fileSign('Inserted document, not read', file.target(attributes.id)));
        story.endParagraph({ depth: place.depth });
        break;
      case 'AlternateContent':
        this.#children(element.children()[0], place);
        break;
      case 'ruby':
        this.#children(element.child('rubyBase'), place);
        story.add(
          `(${element
            .child('rt')
            ?.all('t')
            .map(({ text }) => text)
            .join('')})`,
          style,
        );
        break;
      default:
        if (name in CHARACTERS) story.add(CHARACTERS[name] ?? '', style);
        // Properties hold tab stops and the marks of tracked changes, under the same names as content.
        else if (!name.endsWith('Pr')) this.#children(element, place);
    }
  }

  #row(row: XmlElement, place: Place): void {
    const authorOf = (name: string): string | undefined => {
      const change = row.child('trPr', name);
      return change && (change.attributes.author ?? '');
    };
    this.#endCells(row.value('trPr', 'gridBefore') ?? 0, place);
    this.#children(row, place, { inserted: authorOf('ins'), deleted: authorOf('del') });
    place.story.endRow(place.depth);
  }

  #endCells(count: string | number, { story, depth }: Place): void {
    for (let left = Math.min(Number(count), MAX_COLUMNS); left > 0; left--) story.endCell(depth);
  }

  #fieldMark(mark: XmlElement, { story, fields, style }: Place): void {
    const type = mark.attributes.fldCharType;
    if (type === 'separate') fields.separate();
    else if (type === 'end') story.addSign(fields.end(), style);
    else {
      const value = formValue(mark.child('ffData'));
      story.add(value ?? '', style);
      fields.begin();
      if (value !== undefined) fields.separate();
    }
  }

  #reference({ name, attributes: { id = '' } }: XmlElement, story: Story, style: Style): void {
    const key = `${name.replace('Reference', '')} ${id}`;
    const found = this.#entries.get(key);
    // Each is read once, even if it refers to itself.
    if (!found || !this.#entries.delete(key)) return;
    const text = this.#storyOf(found.entry, found.file);
    if (found.entry.name === 'comment') {
      const paraId = found.entry.all('p').at(-1)?.attributes.paraId;
      story.comment(id, found.entry.attributes.author, text, !!paraId && this.#resolved.has(paraId));
    } else {
      const kind = name === 'footnoteReference' ? 'Footnote' : 'Endnote';
      story.note(kind, this.#notes.next(kind), text, style);
    }
  }

  /** A drawing, in today's markup or in the older VML, can be a group of pictures and text boxes. */
  #drawing(drawing: XmlElement, { story, file, style }: Place): void {
    let isShown = false;
    const visit = (element: XmlElement, outer: string): void => {
      const { name, attributes } = element;
      const description =
        outer || descriptionIn(element.child('docPr') ?? element.child('nvPicPr', 'cNvPr')) || (attributes.alt ?? '');
      const graphic = graphicText(element, file, description);
      if (graphic) story.aside(graphic, style);
      else if (name === 'txbxContent') story.aside(sign('Text box', this.#storyOf(element, file)), style);
      else if (name === 'textpath' && attributes.string)
        story.aside(sign('Watermark or WordArt', attributes.string), style);
      else if (name === 'blip' || name === 'imagedata')
        story.addSign(
          file.files.fileSign(
            'Picture',
            file.target(attributes.embed ?? attributes.id),
            description || attributes.title,
          ),
          style,
        );
      else {
        for (const child of name === 'AlternateContent' ? element.children().slice(0, 1) : element.children())
          visit(child, description);
        return;
      }
      isShown = true;
    };
    visit(drawing, '');
    if (!isShown) story.addSign(sign('Drawing', descriptionIn(drawing.all('docPr')[0])), style);
  }
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const files = await OfficePackage.open(data);
  const main = LinkedXml.main(files, 'word/document.xml');
  const body = main.root?.child('body');
  if (!body) throw new Error('it holds no Word document');
  return { text: new DocxReader(main).text(body), parts: files.parts };
}
