// Parses RTF into its nested groups.

export interface Control {
  word: string;
  number?: number;
}

/** A string holds bytes, one in each character. Their code page depends on the font. */
export type Item = Group | Control | string;

const TOKEN = /([^\\{}\r\n]+)|\\'([\da-f]{2})|\\([a-z]+)(-?\d+)? ?|\\([\s\S])|([{}])/gi;

export class Group {
  readonly items: Item[] = [];
  /** It began with `\*`: a reader that does not know it must skip it. */
  isOptional = false;

  /** Its first control word, which says what it is. */
  get name(): string {
    const [first] = this.items;
    return isControl(first) ? first.word : '';
  }

  get groups(): Group[] {
    return this.items.filter((item) => item instanceof Group);
  }

  control(word: string): Control | undefined {
    return this.items.filter(isControl).find((item) => item.word === word);
  }

  /** The outermost groups of that name at any depth. */
  all(name: string): Group[] {
    return this.groups.flatMap((group) => (group.name === name ? group : group.all(name)));
  }
}

export function isControl(item: Item | undefined): item is Control {
  return typeof item === 'object' && !(item instanceof Group);
}

/** `isWhole` is false if the file ends inside a group. */
export function parseRtf(source: string): { root: Group; isWhole: boolean } {
  const root = new Group();
  const open = [root];
  const token = new RegExp(TOKEN);
  token.lastIndex = source.indexOf('{') + 1;
  for (
    let match = token.exec(source), group = open.at(-1);
    match && group;
    match = token.exec(source), group = open.at(-1)
  ) {
    const [, text, hex, word, digits, symbol = '', brace] = match;
    const { items } = group;
    const bytes = text ?? (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : /[\\{}]/.test(symbol) ? symbol : '');
    if (bytes) items.push(typeof items.at(-1) === 'string' ? items.pop() + bytes : bytes);
    else if (brace === '}') open.pop();
    else if (brace) {
      const inner = new Group();
      items.push(inner);
      open.push(inner);
    } else if (word === 'bin') token.lastIndex += Math.max(0, Number(digits ?? 0));
    else if (symbol === '*') group.isOptional ||= items.length === 0;
    else
      items.push({
        word: word ?? (/[\r\n]/.test(symbol) ? 'par' : symbol),
        number: digits ? Number(digits) : undefined,
      });
  }
  return { root, isWhole: open.length === 0 };
}
