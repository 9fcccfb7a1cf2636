// Walks the text and the drawings of an OpenDocument file. Documents and slides use the same elements.
import { Problem } from '../../../i18n/problem.ts';
import { HAS_PASSWORD } from '../../limits.ts';
import { ListCounter, type ListLevel } from './list-numbers.ts';
import { shapeSign } from './odf-shapes.ts';
import { OdfStyles } from './odf-styles.ts';
import type { OfficePackage } from './package.ts';
import { Story, type Style, sign } from './story.ts';
import { checkBox, inFont } from './symbols.ts';
import type { XmlElement } from './xml.ts';

const MAX_REPEATS = 64;
/** What these hold is not shown, or is read from elsewhere. */
const SKIPPED =
  /^(tracked-changes|change-info|forms|notes|number|creator|creator-initials|date|date-string|desc|title|.*-decls|.*-source)$/;

interface List {
  counter: ListCounter;
  levels: ListLevel[];
  level: number;
  /** Set until the item's first paragraph has taken its number. */
  item?: XmlElement;
}

interface Place {
  story: Story;
  style: Style;
  depth: number;
  /** Whether text here is content, and not the layout of the XML. */
  inParagraph?: boolean;
  isTitle?: boolean;
  list?: List;
}

function repeats(count: string | undefined): number {
  return Math.min(Number(count ?? 1), MAX_REPEATS);
}

function startOf(element: XmlElement): number | undefined {
  const start = element.attributes['start-value'];
  return start ? Number(start) : undefined;
}

/** The `text` or `presentation` element of a package. */
export function bodyOf(files: OfficePackage, kind: string): XmlElement {
  if (files.xml('META-INF/manifest.xml')?.all('encryption-data').length) throw new Problem(HAS_PASSWORD);
  const body = files.xml('content.xml')?.child('body', kind);
  if (!body) throw new Error(`it holds no ${kind}`);
  return body;
}

export class OdfText {
  readonly styles: OdfStyles;
  readonly #changes = new Map<string | undefined, XmlElement | undefined>();
  readonly #controls = new Map<string | undefined, XmlElement>();
  /** By a list's id, and by its style for the last list in that style. */
  readonly #counters = new Map<string, ListCounter>();
  readonly #headings = new ListCounter();
  readonly #ranges: Set<string | undefined>;
  readonly #openComments = new Map<string | undefined, () => void>();
  /** A tracked change is not an element: it lasts from one mark to another. */
  readonly #tracked: Style = {};

  constructor(
    private readonly files: OfficePackage,
    path: string,
  ) {
    const root = files.xml(path);
    this.styles = new OdfStyles(root, files.xml('styles.xml'));
    for (const region of root?.all('changed-region') ?? [])
      this.#changes.set(region.attributes.id, region.children()[0]);
    for (const form of root?.all('form') ?? [])
      for (const control of form.children()) this.#controls.set(control.attributes.id, control);
    this.#ranges = new Set(root?.all('annotation-end').map(({ attributes }) => attributes.name));
  }

  textOf(elements: XmlElement[] = []): string {
    const story = new Story();
    for (const element of elements) this.#visit(element, { story, style: {}, depth: 0 });
    return story.text();
  }

  #children(element: XmlElement, place: Place): void {
    for (const node of element.nodes) {
      if (typeof node !== 'string') this.#visit(node, place);
      else if (place.inParagraph) this.#add(node.replace(/[ \t\r\n]+/g, ' '), place);
    }
  }

  #add(text: string, { story, style }: Place): void {
    story.add(inFont(text, style.font), { ...style, ...this.#tracked });
  }

  #visit(element: XmlElement, place: Place): void {
    const { name, attributes } = element;
    const { story, style, depth } = place;
    switch (name) {
      case 'p':
      case 'h':
        this.#paragraph(element, place);
        break;
      case 'span':
        this.#children(element, { ...place, style: this.styles.text('text', attributes['style-name'], style) });
        break;
      case 'a':
        this.#children(element, {
          ...place,
          style: { ...style, link: attributes.href?.startsWith('#') ? undefined : attributes.href },
        });
        break;
      case 'section':
        this.#children(element, {
          ...place,
          style: { ...style, hidden: attributes.display === 'none' || style.hidden },
        });
        break;
      case 's':
        this.#add(' '.repeat(repeats(attributes.c)), place);
        break;
      case 'tab':
      case 'line-break':
        this.#add(name === 'tab' ? '\t' : '\n', place);
        break;
      case 'ruby-text':
        this.#add(`(${element.text})`, place);
        break;
      case 'list':
        this.#children(element, { ...place, list: this.#list(element, place.list) });
        break;
      case 'list-item':
        this.#children(element, { ...place, list: place.list && { ...place.list, item: element } });
        break;
      case 'table':
        this.#children(element, { story, style, depth: depth + 1 });
        break;
      case 'table-row':
        for (let left = repeats(attributes['number-rows-repeated']); left > 0; left--) {
          this.#children(element, place);
          story.endRow(depth);
        }
        break;
      case 'table-cell':
      case 'covered-table-cell':
        for (let left = repeats(attributes['number-columns-repeated']); left > 0; left--) {
          if (name === 'table-cell') this.#children(element, place);
          story.endCell(depth);
        }
        break;
      case 'note': {
        const kind = attributes['note-class'] === 'endnote' ? 'Endnote' : 'Footnote';
        story.note(kind, element.child('note-citation')?.text ?? '', this.textOf(element.children('note-body')), style);
        break;
      }
      case 'annotation':
        this.#comment(element, story);
        break;
      case 'annotation-end':
        this.#openComments.get(attributes.name)?.();
        break;
      case 'change':
      case 'change-start':
      case 'change-end':
        this.#change(element, place);
        break;
      case 'control':
      case 'fieldmark':
        this.#add(this.#formValue(element), place);
        break;
      case 'frame':
      case 'custom-shape':
      case 'rect':
      case 'ellipse':
      case 'polygon':
      case 'path':
      case 'line':
      case 'connector':
        this.#shape(element, place);
        break;
      default:
        // Inside a paragraph, a date or a title is a field that is shown.
        if (!SKIPPED.test(name) || (place.inParagraph && name !== 'number')) this.#children(element, place);
    }
  }

  #paragraph(paragraph: XmlElement, place: Place): void {
    const { attributes } = paragraph;
    const { story, depth, list } = place;
    const style = this.styles.text('paragraph', attributes['style-name'], place.style);
    const outline = paragraph.name === 'h' ? Math.min(Number(attributes['outline-level']) || 1, 10) : undefined;
    const ownList = this.styles.setting('paragraph', attributes['style-name'], 'list-style-name');
    let label: string | undefined;
    if (list?.item) {
      label = list.counter.next(
        list.levels.length > 0 ? list.levels : this.styles.levels(ownList),
        list.level,
        startOf(list.item),
      );
      list.item = undefined;
    } else if (outline && !list && ownList !== '' && attributes['is-list-header'] !== 'true')
      label = this.#headings.next(this.styles.levels(), outline - 1, startOf(paragraph));
    this.#children(paragraph, { story, style, depth, inParagraph: true });
    story.endParagraph({ depth, label, level: list?.level, heading: place.isTitle ? 1 : outline });
  }

  #list({ attributes }: XmlElement, outer: List | undefined): List {
    const name = attributes['style-name'];
    const levels = name ? this.styles.levels(name) : (outer?.levels ?? []);
    if (outer) return { counter: outer.counter, levels, level: outer.level + 1 };
    const continued =
      attributes['continue-list'] ?? (attributes['continue-numbering'] === 'true' ? `style ${name}` : '');
    const counter = this.#counters.get(continued) ?? new ListCounter();
    for (const key of [`style ${name}`, attributes.id]) if (key) this.#counters.set(key, counter);
    return { counter, levels, level: 0 };
  }

  #comment(comment: XmlElement, story: Story): void {
    const { name, resolved } = comment.attributes;
    const text = this.textOf(comment.children('p', 'list'));
    const add = (): void => story.comment(name ?? '', comment.child('creator')?.text, text, resolved === 'true');
    if (name && this.#ranges.has(name)) {
      story.quote(name, true);
      this.#openComments.set(name, add);
    } else add();
  }

  #change({ name, attributes }: XmlElement, { story, style, depth, inParagraph }: Place): void {
    const change = this.#changes.get(attributes['change-id']);
    if (!change || change.name === 'format-change') return;
    const author = change.child('change-info', 'creator')?.text ?? '';
    if (name !== 'change') {
      this.#tracked[change.name === 'insertion' ? 'inserted' : 'deleted'] =
        name === 'change-start' ? author : undefined;
      return;
    }
    this.#changes.delete(attributes['change-id']);
    story.addSign(this.textOf(change.children()), { ...style, deleted: author });
    if (!inParagraph) story.endParagraph({ depth });
  }

  #formValue(field: XmlElement): string {
    const { name, attributes } = this.#controls.get(field.attributes.control) ?? field;
    if (name === 'checkbox' || name === 'radio')
      return `${checkBox(attributes['current-state'] === 'checked' || attributes['current-selected'] === 'true')} ${attributes.label ?? ''}`;
    if (attributes.type?.endsWith('FORMCHECKBOX'))
      return checkBox(field.children().some((each) => each.attributes.value === 'true'));
    return attributes['current-value'] ?? attributes.label ?? sign('Form field, not read');
  }

  /** In a document a shape is anchored in a paragraph. On a slide it stands alone. */
  #shape(shape: XmlElement, place: Place): void {
    const { story, style, depth, inParagraph } = place;
    const { placeholder, class: role } = shape.attributes;
    if (placeholder === 'true' || role === 'page-number') return;
    const content = (shape.child('text-box') ?? shape).children('p', 'h', 'list', 'table', 'frame', 'section');
    const hasContent = content.some((each) => each.text.trim() || each.all('frame').length > 0);
    const line = shapeSign(shape, this.files, hasContent) || (inParagraph && !hasContent ? sign('Drawing') : '');
    if (inParagraph && line.startsWith('[Chart')) story.aside(line, style);
    else story.addSign(line, { ...style, ...this.#tracked });
    if (line && !inParagraph) story.endParagraph({ depth });
    if (!hasContent) return;
    if (inParagraph) story.aside(sign('Text box', this.textOf(content)), style);
    else for (const each of content) this.#visit(each, { story, style, depth, isTitle: role === 'title' });
  }
}
