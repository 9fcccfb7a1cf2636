// Turns the bytes and escapes of RTF into characters.
import { decode, type Encoding, namedEncoding } from '../../../system/encoding.ts';
import { inFont } from '../office/symbols.ts';
import { type Control, Group, type Item, isControl } from './rtf-groups.ts';

/** By `\fcharset`. Any other font uses the document's code page. */
const CODE_PAGES: Record<number, string> = {
  0: 'cp1252',
  2: 'latin1',
  77: 'macintosh',
  128: 'cp932',
  129: 'cp949',
  134: 'cp936',
  136: 'cp950',
  161: 'cp1253',
  162: 'cp1254',
  163: 'cp1258',
  177: 'cp1255',
  178: 'cp1256',
  186: 'cp1257',
  204: 'cp1251',
  222: 'cp874',
  238: 'cp1250',
};
const CHARACTERS = new Map(
  Object.entries({
    tab: '\t',
    line: '\n',
    emdash: '—',
    endash: '–',
    emspace: ' ',
    enspace: ' ',
    qmspace: ' ',
    bullet: '•',
    lquote: '‘',
    rquote: '’',
    ldblquote: '“',
    rdblquote: '”',
    '~': '\u00a0',
    _: '-',
  }),
);

/** Each group starts with a copy of its parent's. */
export interface TextState {
  font?: number;
  /** How many bytes follow each `\u`, for readers that do not know Unicode. */
  fallbackBytes: number;
  /** How many of those are still to come. */
  skip: number;
}

export class RtfText {
  readonly #fonts = new Map<number | undefined, { name: string; codePage?: string }>();
  readonly #encodings = new Map<string, Encoding | undefined>();
  readonly #defaultFont: number | undefined;
  readonly #codePage: string;
  readonly start: TextState;

  constructor(root: Group) {
    this.#defaultFont = root.control('deff')?.number;
    this.#codePage = `cp${root.control('ansicpg')?.number ?? 1252}`;
    this.start = { font: this.#defaultFont, fallbackBytes: root.control('uc')?.number ?? 1, skip: 0 };
    // Each font may or may not have a group of its own.
    let font: { name: string; codePage?: string } = { name: '' };
    for (const item of root
      .all('fonttbl')
      .flatMap(({ items }) => items.flatMap((each) => (each instanceof Group ? each.items : each)))) {
      if (typeof item === 'string') font.name += item.replace(';', '').trim();
      else if (!isControl(item)) continue;
      else if (item.word === 'fcharset') font.codePage = CODE_PAGES[item.number ?? 1];
      else if (item.word === 'cpg') font.codePage = `cp${item.number}`;
      else if (item.word === 'f') {
        font = { name: '' };
        this.#fonts.set(item.number, font);
      }
    }
  }

  #encoding(codePage: string): Encoding | undefined {
    if (!this.#encodings.has(codePage)) this.#encodings.set(codePage, namedEncoding(codePage));
    return this.#encodings.get(codePage);
  }

  /** What an item shows, if anything. It keeps `state` up to date. */
  characters(item: Control | string, state: TextState): string {
    const font = this.#fonts.get(state.font);
    if (typeof item === 'string') {
      const bytes = item.slice(state.skip);
      state.skip = Math.max(0, state.skip - item.length);
      const encoding = /[\x80-\xff]/.test(bytes) && this.#encoding(font?.codePage ?? this.#codePage);
      return inFont(encoding ? decode(Buffer.from(bytes, 'latin1'), encoding) : bytes, font?.name);
    }
    const { word, number } = item;
    state.skip = word === 'u' ? state.fallbackBytes : 0;
    if (word === 'u') return inFont(String.fromCharCode(number ?? 0), font?.name);
    if (word === 'uc') state.fallbackBytes = number ?? 1;
    if (word === 'f' || word === 'plain') state.font = number ?? this.#defaultFont;
    return CHARACTERS.get(word) ?? '';
  }

  /** The characters of a group that is not a story, such as a name or a field's code. */
  plain(group: Group | undefined, outer = this.start): string {
    const state = { ...outer, skip: 0 };
    const textOf = (item: Item): string =>
      item instanceof Group ? (item.isOptional ? '' : this.plain(item, state)) : this.characters(item, state);
    return group?.items.map(textOf).join('') ?? '';
  }
}
