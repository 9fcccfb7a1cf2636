// Equations of Equation Editor 3, which Word had until 2007. Each is an embedded object in the format MTEF 3.
import CFB from 'cfb';
import { matrix, root, script } from './equations.ts';
import { sign } from './story.ts';
import { inFont } from './symbols.ts';

const RECORD = {
  end: 0,
  line: 1,
  character: 2,
  template: 3,
  pile: 4,
  matrix: 5,
  accent: 6,
  ruler: 7,
  font: 8,
  size: 9,
};
const OPTION = { isEmpty: 1, hasMore: 2, hasSpacing: 4, isMoved: 8 };
const ACCENTS: Record<number, string> = {
  2: '\u0307',
  3: '\u0308',
  5: '′',
  6: '″',
  8: '\u0303',
  9: '\u0302',
  10: '\u0338',
  11: '\u20d7',
  17: '\u0304',
};
const GREEK_TYPEFACES = [132, 133];
const FENCES = ['⟨⟩', '()', '{}', '[]', '||', '‖‖', '⌊⌋', '⌈⌉', '[[', ']]', '][', '[)', '(]'];
const OPERATORS: Record<number, string> = {
  21: '∫',
  22: '∬',
  23: '∭',
  29: '∑',
  30: '∑',
  31: '∏',
  32: '∏',
  35: '⋃',
  36: '⋃',
  37: '⋂',
  38: '⋂',
};

function templateText(kind: number, variation: number, [a = '', b = '', c = '']: string[]): string {
  const [left, right] = FENCES[kind] ?? '';
  if (left) return (variation === 2 ? '' : left) + a + (variation === 1 ? '' : right);
  if (OPERATORS[kind]) return `${OPERATORS[kind]}${script('_', b)}${script('^', c)} ${a}`;
  if (kind === 13) return root(b, a);
  if (kind === 14 || kind === 41) return `\\frac{${a}}{${b}}`;
  if (kind === 15 || kind === 44) return script('_', a) + script('^', b);
  if (kind === 16 || kind === 17) return `\\${kind === 16 ? 'underline' : 'overline'}{${a}}`;
  if (kind === 39) return a + script('_', b) + script('^', c);
  throw new Error(`unknown template ${kind}`);
}

class Records {
  #at = 0;

  constructor(private readonly bytes: Buffer) {}

  #take(count: number): Buffer {
    this.#at += count;
    return this.bytes.subarray(this.#at - count, this.#at);
  }

  #byte(): number {
    return this.#take(1).readUInt8(0);
  }

  /** The texts of the records up to the next end. */
  list(): string[] {
    const texts = [];
    for (let tag = this.#byte(); tag !== RECORD.end; tag = this.#byte()) texts.push(this.#record(tag & 0xf, tag >> 4));
    return texts.filter((text) => text !== undefined);
  }

  #record(type: number, options: number): string | undefined {
    if (options & OPTION.isMoved && this.#take(2).readUInt16LE(0) === 0x8080) this.#take(4);
    switch (type) {
      case RECORD.line:
        if (options & OPTION.hasSpacing) this.#take(2);
        return options & OPTION.isEmpty ? '' : this.list().join('');
      case RECORD.character: {
        const [typeface, character] = [this.#byte(), this.#take(2).toString('utf16le')];
        // Its spaces are private characters.
        const text = GREEK_TYPEFACES.includes(typeface)
          ? inFont(character, 'Symbol')
          : character.replace(/[\ueb00-\ueb08\uef00-\uef08]/, ' ');
        return text + (options & OPTION.hasMore ? this.list().join('') : '');
      }
      case RECORD.template: {
        const [kind = 0, variation = 0] = this.#take(3);
        return templateText(kind, variation, this.list());
      }
      case RECORD.pile:
        this.#take(2);
        return this.list().join(' \\\\ ');
      case RECORD.matrix: {
        const [, , , rows = 0, columns = 0] = this.#take(5);
        this.#take(Math.ceil((rows + 1) / 4) + Math.ceil((columns + 1) / 4));
        const cells = this.list();
        return matrix(Array.from({ length: rows }, (_, row) => cells.slice(row * columns, (row + 1) * columns)));
      }
      case RECORD.accent:
        return ACCENTS[this.#byte()] ?? '[accent]';
      case RECORD.ruler:
        this.#take(3 * this.#byte());
        break;
      case RECORD.font:
        this.#take(2);
        while (this.#byte() !== 0);
        break;
      case RECORD.size:
        this.#take({ 100: 3, 101: 2 }[this.#byte()] ?? 1);
    }
    return undefined;
  }
}

/** The sign of the equation in an object's container, or in a folder of it. Nothing if there is none that can be read. */
export function oldEquation(source: Buffer | CFB.CFB$Container | undefined, folder = ''): string | undefined {
  try {
    const container = Buffer.isBuffer(source) ? CFB.read(source, { type: 'buffer' }) : source;
    const stream = Buffer.from((container && CFB.find(container, `${folder}/Equation Native`)?.content) ?? []);
    const equation = stream.subarray(stream.readUInt16LE(0));
    return equation[0] === 3 ? sign('Equation', new Records(equation.subarray(5)).list().join('')) : undefined;
  } catch {
    return undefined;
  }
}
