// Reads emphasis, code and links in one pass from left to right. HTML and character references are text.
import { closes, opens, type Run } from './emphasis.ts';
import { DROPPED, type Mask, maskOf } from './mask.ts';
import { type Inline, literal, merged } from './tokens.ts';

/** Older open marks stay as text. This bounds both the search for a partner and the depth of the result. */
const MAX_OPEN = 12;
/** How much of the text around a mark is looked at. */
const CONTEXT = 64;

const MARK =
  /`|\*+|_+|~+|!?\[|\]|<(?=https?:\/\/)|(?<![a-z\d./@-])(?:https?:\/\/|www\.(?=[\w-]{1,63}\.\w))(?=[\p{L}\p{N}[])/giu;
/** A bare address also ends at Chinese punctuation, which no space precedes. */
const ADDRESS = /(?:(?!\*\*|~~|\]\()[^\s<>"`\\，。、；：！？（）【】《》「」“”]){1,8000}/y;
const IN_BRACKETS = /<([^\s<>`]{1,8000})>/y;
const TARGET = /\((?:<([^\n<>`]{1,8000})>|((?:[^\s()`]|\([^\s()`]*\)){1,8000}))( "[^"\n`]*"| '[^'\n`]*')?\)/dy;

/** A mark or bracket that waits for its partner. Until that comes, it is the text at `index` of the result. */
interface OpenMark extends Run {
  index: number;
  /** The position after it in the source. */
  end: number;
}

export function parseInline(source: string): Inline[] {
  return new InlineParser(source).parse();
}

/** Each `#read…` method adds what starts at a position, and returns where that ends, or nothing if it is only text. */
class InlineParser {
  readonly #source: string;
  readonly #masked: string;
  readonly #spans: Mask['spans'];
  readonly #tokens: Inline[] = [];
  #open: OpenMark[] = [];

  constructor(source: string) {
    const { masked, spans } = maskOf(source);
    this.#source = source;
    this.#masked = masked;
    this.#spans = spans;
  }

  parse(): Inline[] {
    let at = 0;
    for (let found = matchAt(MARK, this.#masked, 0); found; found = matchAt(MARK, this.#masked, at)) {
      const { 0: mark, index } = found;
      if (index > at) this.#tokens.push(literal(this.#text(at, index)));
      const end = this.#read(mark, index);
      if (end === undefined) this.#tokens.push(literal(mark));
      at = end ?? index + mark.length;
    }
    return merged([...this.#tokens, literal(this.#text(at, this.#source.length))]);
  }

  #text(start: number, end: number): string {
    const masked = this.#masked.slice(start, end);
    const text = this.#source.slice(start, end);
    if (!masked.includes(DROPPED)) return text;
    return text
      .split('')
      .filter((_, index) => masked[index] !== DROPPED)
      .join('');
  }

  #read(mark: string, start: number): number | undefined {
    if (mark === '`') return this.#readCode(start);
    if (mark === '<') return this.#readBracketedAddress(start);
    if (mark === ']') return this.#readTarget(start);
    if (mark.endsWith('[')) return this.#hold(this.#runAt(mark, start), start + mark.length);
    return /^[*_~]/.test(mark) ? this.#readEmphasis(mark, start) : this.#readAddress(start);
  }

  #runAt(marks: string, start: number): Run {
    const end = start + marks.length;
    return {
      marks,
      before: this.#masked.slice(Math.max(0, start - 2), start),
      after: this.#masked.slice(end, end + CONTEXT),
    };
  }

  #hold({ marks, before, after }: Run, end: number): number {
    this.#open.push({ marks, before, after, index: this.#tokens.push(literal(marks)) - 1, end });
    if (this.#open.length > MAX_OPEN) this.#open.shift();
    return end;
  }

  #readCode(start: number): number | undefined {
    const span = this.#spans.get(start);
    if (span) this.#tokens.push({ type: 'codespan', text: span.text });
    return span?.end;
  }

  /** One tilde is a home folder or a range, and four stars hide the middle of a phone number. */
  #readEmphasis(marks: string, start: number): number | undefined {
    if (marks.startsWith('~') ? marks.length !== 2 : marks.length > 3) return undefined;
    const run = this.#runAt(marks, start);
    while (run.marks && this.#close(run, start));
    const end = start + marks.length;
    if (run.marks && opens(run, Math.min(run.marks.length, 2))) return this.#hold(run, end);
    this.#tokens.push(literal(run.marks));
    return end;
  }

  /** Ends the nearest emphasis that the run can end, and takes the marks for it out of the run. */
  #close(run: Run, start: number): boolean {
    const sizeWith = ({ marks }: Run): number => Math.min(marks.length, run.marks.length, 2);
    const place = this.#open.findLastIndex(
      (open) =>
        open.marks[0] === run.marks[0] &&
        open.marks.length + run.marks.length !== 3 &&
        opens(open, sizeWith(open)) &&
        closes(run, sizeWith(open), open, this.#masked.slice(open.end, start)),
    );
    const open = this.#open[place];
    if (!open) return false;
    const mark = run.marks.slice(0, sizeWith(open));
    run.marks = run.marks.slice(mark.length);
    open.marks = open.marks.slice(mark.length);
    const tokens = merged(this.#tokens.splice(open.index).slice(1));
    const type = mark === '~~' ? 'del' : mark.length === 2 ? 'strong' : 'em';
    this.#tokens.push(literal(open.marks), { type, mark, tokens });
    this.#open.length = open.marks ? place + 1 : place;
    return true;
  }

  #readTarget(start: number): number | undefined {
    const place = this.#open.findLastIndex(({ marks }) => marks.endsWith('['));
    const [open] = place < 0 ? [] : this.#open.splice(place, 1);
    const found = open && matchAt(TARGET, this.#masked, start + 1);
    const range = found?.indices?.[1] ?? found?.indices?.[2];
    if (!open || !found || !range) return undefined;
    const href = this.#text(...range);
    // `handlers[name](event)` and `[0,1](2,3)` are no links.
    const isFile = /^[a-z]{3}|[/\\#]|\.[a-z]/i.test(href) && !/[\w\])/]$/.test(open.before);
    if (!isFile && !/^(?:[a-z][a-z\d+.-]*:\/\/|mailto:|tel:)/i.test(href)) return undefined;
    const tokens = merged(withoutLinks(this.#tokens.splice(open.index).slice(1)));
    const title = found.indices?.[3];
    this.#tokens.push({ type: 'link', href, text: href, tokens }, literal(title ? this.#text(...title) : ''));
    // A link cannot be inside another.
    this.#open = this.#open.slice(0, place).filter(({ marks }) => !marks.endsWith('['));
    return start + 1 + found[0].length;
  }

  #readBracketedAddress(start: number): number | undefined {
    const length = matchAt(IN_BRACKETS, this.#masked, start)?.[0].length;
    if (!length) return undefined;
    this.#addAddress(start + 1, start + length - 1);
    return start + length;
  }

  /** Punctuation at its end belongs to the sentence, and so does a bracket that it did not open. */
  #readAddress(start: number): number {
    const address = matchAt(ADDRESS, this.#masked, start)?.[0] ?? '';
    const unopened = (left: string, right: string): number => address.split(right).length - address.split(left).length;
    const spare = new Map([
      [')', unopened('(', ')')],
      [']', unopened('[', ']')],
      ['_', this.#open.some(({ marks }) => marks.startsWith('_')) ? 2 : 0],
    ]);
    let length = address.length;
    for (; ; length--) {
      const last = address.charAt(length - 1);
      const left = spare.get(last) ?? 0;
      if (left > 0) spare.set(last, left - 1);
      else if (!/[?!.,:;*~']/.test(last)) break;
    }
    this.#addAddress(start, start + length);
    return start + length;
  }

  #addAddress(start: number, end: number): void {
    const text = this.#text(start, end);
    this.#tokens.push({ type: 'link', href: /^www/i.test(text) ? `http://${text}` : text, text, tokens: [] });
  }
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** An address in a link's label is only text. */
function withoutLinks(tokens: Inline[]): Inline[] {
  return tokens.map((token) => {
    if (token.type === 'link') return literal(token.text);
    return 'tokens' in token ? { ...token, tokens: merged(withoutLinks(token.tokens)) } : token;
  });
}
