// The rules of a Word 97-2003 file's numbered lists.
import { ListCounter, type ListLevel } from '../office/list-numbers.ts';
import { type DocFile, stringAt } from './doc-file.ts';

const [LIST_BYTES, LEVEL_BYTES, USE_BYTES] = [28, 28, 16];
const NUMBER_FORMATS: Record<number, string> = {
  1: 'upperRoman',
  2: 'lowerRoman',
  3: 'upperLetter',
  4: 'lowerLetter',
  5: 'ordinal',
  10: 'ideographDigital',
  11: 'japaneseCounting',
  18: 'decimalEnclosedCircle',
  22: 'decimalZero',
  23: 'bullet',
  26: 'decimalEnclosedFullstop',
  27: 'decimalEnclosedParen',
  28: 'decimalEnclosedCircleChinese',
  29: 'ideographEnclosedCircle',
  30: 'ideographTraditional',
  31: 'ideographZodiac',
  33: 'taiwaneseCounting',
  34: 'ideographLegalTraditional',
  35: 'taiwaneseCountingThousand',
  37: 'chineseCounting',
  38: 'chineseLegalSimplified',
  39: 'chineseCountingThousand',
  255: 'none',
};

/** An LVL. In its pattern, the characters 0 to 8 stand for the numbers of the levels. */
function levelAt(table: Buffer, at: number): { level: ListLevel; end: number } {
  const { text, end } = stringAt(table, at + LEVEL_BYTES + table.readUInt8(at + 24) + table.readUInt8(at + 25));
  const flags = table.readUInt8(at + 5);
  const level = {
    format: NUMBER_FORMATS[table.readUInt8(at + 4)] ?? 'decimal',
    pattern: [...text].map((character) => (character < '\t' ? `%${character.charCodeAt(0) + 1}` : character)).join(''),
    start: table.readInt32LE(at),
    legal: !!(flags & 4),
    restartBefore: flags & 8 ? table.readUInt8(at + 26) : undefined,
  };
  return { level, end };
}

/** By id. The levels of all lists come after the lists. */
function listsIn(table: Buffer): Map<number, { levels: ListLevel[]; counter: ListCounter }> {
  const lists = new Map();
  const count = table.length > 0 ? table.readInt16LE(0) : 0;
  for (let index = 0, next = 2 + count * LIST_BYTES; index < count; index++) {
    const at = 2 + index * LIST_BYTES;
    const levels = Array.from({ length: table.readUInt8(at + 26) & 1 ? 1 : 9 }, () => {
      const { level, end } = levelAt(table, next);
      next = end;
      return level;
    });
    lists.set(table.readInt32LE(at), { levels, counter: new ListCounter() });
  }
  return lists;
}

export class DocLists {
  /** A paragraph names one of these LFOs, from 1. Each uses a list, and can change its levels or start them again. */
  readonly #uses: { counter?: ListCounter; levels: ListLevel[]; restarts: (number | undefined)[] }[] = [];

  constructor(file: DocFile) {
    const [lists, table] = [listsIn(file.table('lists', true)), file.table('listUses')];
    const count = table.length > 0 ? table.readUInt32LE(0) : 0;
    for (let index = 0, next = 4 + count * USE_BYTES; index < count; index++) {
      const at = 4 + index * USE_BYTES;
      const list = lists.get(table.readInt32LE(at));
      const [levels, restarts]: [ListLevel[], number[]] = [[...(list?.levels ?? [])], []];
      next += 4;
      for (let left = table.readUInt8(at + 12); left > 0; left--) {
        const [start, flags] = [table.readInt32LE(next), table.readUInt8(next + 4)];
        const own = flags & 0x20 ? levelAt(table, next + 8) : undefined;
        if (own) levels[flags & 0xf] = own.level;
        if (flags & 0x10) restarts[flags & 0xf] = own?.level.start ?? start;
        next = own?.end ?? next + 8;
      }
      this.#uses.push({ counter: list?.counter, levels, restarts });
    }
  }

  next(number: number | undefined, level: number): string | undefined {
    const use = this.#uses[(number ?? 0) - 1];
    const label = use?.counter?.next(use.levels, level, use.restarts[level]);
    if (use) use.restarts[level] = undefined;
    return label;
  }
}
