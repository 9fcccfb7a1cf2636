import type { DocumentFile, Reading } from '../../contract.ts';
import { fromOmml } from '../office/equations.ts';
import { linkIn, objectSign, shownBy } from '../office/fields.ts';
import { NoteCounter } from '../office/list-numbers.ts';
import { oldEquation } from '../office/old-equations.ts';
import { Story, type Style, sign, withMargins } from '../office/story.ts';
import { checkBox, inFont } from '../office/symbols.ts';
import { XmlElement } from '../office/xml.ts';
import { type Control, Group, parseRtf } from './rtf-groups.ts';
import { RtfText, type TextState } from './rtf-text.ts';

const MARGINS = new Map(
  Object.entries({ '': '', r: '', f: ' of the first page', l: ' of even pages' }).flatMap(([suffix, pages]) => [
    [`header${suffix}`, `Header${pages}`],
    [`footer${suffix}`, `Footer${pages}`],
  ]),
);
/** These are not shown, or repeat what another group holds. So do all optional groups that are not handled. */
const SKIPPED =
  /^(fonttbl|colortbl|stylesheet|info|nonshppict|nonesttables|xe|tc|pn|a?ftn(sepc?|cn)|list(override)?table)$/;
const MAX_DEPTH = 20;

interface State extends TextState {
  style: Style;
}

/** What lasts across groups, within one story. */
interface Flow {
  story: Story;
  depth: number;
  heading?: number;
  level?: number;
  label?: string;
  /** The left edge of the row, and the right edge of each cell. */
  edges: number[];
  commentAuthor?: string;
}

function restyled(style: Style, { word, number }: Control, authors: string[]): Style {
  const [isOn, author] = [number !== 0, authors[number ?? 0] ?? ''];
  switch (word) {
    case 'plain':
      return { link: style.link };
    case 'strike':
    case 'striked':
      return { ...style, struck: isOn };
    case 'v':
      return { ...style, hidden: isOn };
    case 'super':
    case 'sub':
    case 'nosupersub':
      return { ...style, script: isOn && word !== 'nosupersub' ? word : undefined };
    case 'revised':
      return { ...style, inserted: isOn ? (style.inserted ?? '') : undefined };
    case 'deleted':
      return { ...style, deleted: isOn ? (style.deleted ?? '') : undefined };
    case 'revauth':
      return { ...style, inserted: style.inserted === undefined ? undefined : author };
    case 'revauthdel':
      return { ...style, deleted: style.deleted === undefined ? undefined : author };
    default:
      return style;
  }
}

class RtfReader {
  readonly #text: RtfText;
  readonly #authors: string[];
  readonly #headings = new Map<number | undefined, number>();
  readonly #notes = new NoteCounter();
  readonly #margins: { kind: string; text: string }[] = [];

  constructor(private readonly root: Group) {
    this.#text = new RtfText(root);
    this.#authors = root.all('revtbl')[0]?.groups.map((name) => this.#text.plain(name).replace(/;$/, '')) ?? [];
    for (const style of root.all('stylesheet')[0]?.groups ?? []) {
      const [, level] = /^\s*heading (\d);/i.exec(this.#text.plain(style)) ?? [];
      if (level) this.#headings.set(style.control('s')?.number, Number(level));
    }
  }

  text(): string {
    const body = this.#storyOf(this.root, this.#text.start);
    return withMargins(
      body,
      this.#margins.sort((a, b) => a.kind.length - b.kind.length),
    );
  }

  #storyOf(group: Group, outer: TextState): string {
    const story = new Story();
    this.#items(group, { ...outer, style: {} }, { story, depth: 0, edges: [0] });
    return story.text();
  }

  #items(group: Group | undefined, outer: State, flow: Flow): void {
    const state = { ...outer, skip: 0 };
    for (const item of group?.items ?? []) {
      if (item instanceof Group) {
        this.#group(item, state, flow);
        continue;
      }
      flow.story.add(this.#text.characters(item, state), state.style);
      if (typeof item === 'string') continue;
      state.style = restyled(state.style, item, this.#authors);
      this.#layOut(item, flow);
    }
  }

  #layOut({ word, number = 0 }: Control, flow: Flow): void {
    const { story, heading, level, label } = flow;
    const depth = word.startsWith('nest')
      ? Math.max(flow.depth, 2)
      : word === 'cell' || word === 'row'
        ? 1
        : flow.depth;
    if (['par', 'sect', 'cell', 'nestcell'].includes(word)) {
      story.endParagraph({ depth, heading, level, label });
      flow.label = undefined;
      if (word.endsWith('cell')) story.endCell(depth);
    } else if (word === 'row' || word === 'nestrow')
      story.endRow(depth, depth === 1 ? flow.edges.slice(0, -1) : undefined);
    else if (word === 'page') story.add('\n');
    else if (word === 'pard') Object.assign(flow, { depth: 0, heading: undefined, level: undefined });
    else if (word === 'intbl') flow.depth ||= 1;
    else if (word === 'itap') flow.depth = Math.min(Math.max(number, 0), MAX_DEPTH);
    else if (word === 's') flow.heading = this.#headings.get(number);
    else if (word === 'outlinelevel') flow.heading = number >= 0 && number < 9 ? number + 1 : undefined;
    else if (word === 'ilvl') flow.level = Math.min(Math.max(number, 0), 8);
    else if (word === 'trowd') flow.edges = [0];
    else if (word === 'trleft') flow.edges[0] = number;
    else if (word === 'cellx') flow.edges.push(number);
  }

  #group(group: Group, state: State, flow: Flow): void {
    const { story } = flow;
    const { style } = state;
    const plain = (part: Group | undefined): string => this.#text.plain(part, state).trim();
    const margin = MARGINS.get(group.name);
    switch (group.name) {
      // The writer has worked out each item's number.
      case 'listtext':
      case 'pntext':
        flow.label = plain(group).replace(/^([^\p{L}\p{N}]|o|\[Symbol\])$/u, '-');
        break;
      case 'field':
        this.#field(group, state, flow);
        break;
      case 'footnote': {
        const kind = group.control('ftnalt') ? 'Endnote' : 'Footnote';
        story.note(kind, this.#notes.next(kind), this.#storyOf(group, state), style);
        break;
      }
      case 'atrfstart':
      case 'atrfend':
        story.quote(plain(group), group.name === 'atrfstart');
        break;
      case 'atnauthor':
        flow.commentAuthor = plain(group);
        break;
      case 'annotation':
        story.comment(plain(group.all('atnref')[0]), flow.commentAuthor, this.#storyOf(group, state));
        break;
      case 'pict':
      case 'shppict':
      case 'NeXTGraphic':
        story.addSign(sign('Picture', this.#property(group, 'wzDescription')), style);
        break;
      case 'shp':
      case 'shpgrp':
      case 'do':
        this.#shape(group, state, story);
        break;
      case 'object': {
        const bytes = Buffer.from(plain(group.all('objdata')[0]).replaceAll(' ', ''), 'hex');
        const container = bytes.subarray(bytes.indexOf('d0cf11e0', 0, 'hex'));
        story.addSign(oldEquation(container) ?? objectSign(plain(group.all('objclass')[0])), style);
        break;
      }
      case 'mmath':
        story.addSign(sign('Equation', fromOmml(this.#asOmml(group, state))), style);
        break;
      case 'upr':
        this.#items(group.all('ud')[0], state, flow);
        break;
      case 'nesttableprops':
        this.#items(group, state, { ...flow, edges: [] });
        break;
      default:
        if (margin) this.#margins.push({ kind: margin, text: this.#storyOf(group, state) });
        else if (!group.isOptional && !SKIPPED.test(group.name)) this.#items(group, state, flow);
    }
  }

  #field(field: Group, state: State, flow: Flow): void {
    const [code, result] = [this.#text.plain(field.all('fldinst')[0], state), field.all('fldrslt')[0]];
    const [form] = field.all('formfield').map((data) => (data.control('fftype') ? data : data.groups[0]));
    // A result of 25 means the default.
    const choice =
      [form?.control('ffres')?.number, form?.control('ffdefres')?.number].find(
        (each) => each !== undefined && each !== 25,
      ) ?? 0;
    const [, symbol, font] = /^\s*SYMBOL (\d+) \\f "([^"]+)"/.exec(code) ?? [];
    if (symbol) flow.story.add(inFont(String.fromCharCode(Number(symbol)), font), state.style);
    else if (code.includes('FORMCHECKBOX')) flow.story.add(checkBox(choice === 1), state.style);
    else if (code.includes('FORMDROPDOWN'))
      flow.story.add(this.#text.plain(field.all('ffl')[choice], state), state.style);
    else {
      if (!this.#text.plain(result, state)) flow.story.addSign(shownBy(code), state.style);
      this.#items(result, { ...state, style: { ...state.style, link: linkIn(code) ?? state.style.link } }, flow);
    }
  }

  #property(shape: Group, name: string): string | undefined {
    const property = shape.all('sp').find((each) => this.#text.plain(each.all('sn')[0]).trim() === name);
    return property && this.#text.plain(property.all('sv')[0]);
  }

  #shape(shape: Group, state: State, story: Story): void {
    const own = shape.all('shpinst')[0] ?? shape;
    const texts = [...own.all('shptxt'), ...own.all('dptxbxtext')]
      .map((box) => this.#storyOf(box, state))
      .filter(Boolean);
    const [wordArt, isPicture] = [this.#property(own, 'gtextUNICODE'), this.#property(own, 'pib') !== undefined];
    for (const text of texts) story.aside(sign('Text box', text), state.style);
    if (wordArt) story.aside(sign('Watermark or WordArt', wordArt), state.style);
    else if (isPicture || texts.length === 0)
      story.addSign(sign(isPicture ? 'Picture' : 'Drawing', this.#property(own, 'wzDescription')), state.style);
  }

  /** An equation has the elements of OMML, each as a group with `m` before its name. */
  #asOmml(group: Group, state: State): XmlElement {
    const name = group.name.startsWith('m') ? group.name.slice(1) : '';
    const text = group.groups.some((inner) => inner.name.startsWith('m') && name !== 'r')
      ? ''
      : this.#text.plain(group, state);
    const isRun = !!group.control('mr');
    const element = new XmlElement(isRun ? 't' : name, { val: text });
    if (isRun) element.nodes.push(this.#text.plain(group, state));
    else if (name !== 'mathPict') element.nodes.push(...group.groups.map((inner) => this.#asOmml(inner, state)));
    return element;
  }
}

export async function read({ data }: DocumentFile): Promise<Reading> {
  const { root, isWhole } = parseRtf(data.toString('latin1'));
  return { text: new RtfReader(root).text(), notes: isWhole ? [] : ['The file is cut off, so its end is missing.'] };
}
