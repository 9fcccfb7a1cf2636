// The config file as text: its syntax, its values, and the line that each is on.
import {
  createScanner,
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { Problem } from '../i18n/problem.ts';
import { type Text, t } from '../i18n/text.ts';
import { type Fault, quoted } from './faults.ts';
import { trimmed } from './fields.ts';
import type { Path } from './shape.ts';

const MAX_BYTES = 256 * 1024;
const MAX_DEPTH = 32;
const MAX_EXAMINED_LINE_LENGTH = 2000;

const STRING_OR_COMMENT = /"(?:[^"\\\r\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g;

/**
 * Web pages and Chinese keyboards produce spaces that JSON does not know. Strings and comments are passed over,
 * unclosed ones too, or each mark in them would begin another search for the end.
 */
const ODD_SPACE = /("(?:[^"\\\r\n]|\\.)*"?|\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|[\p{Zs}\u200b\ufeff]/gu;

const TOO_LARGE = t(
  `config.json is over ${MAX_BYTES / 1024} KB. Check that it is the right file, and take out what is not a setting.`,
  `config.json 超过了 ${MAX_BYTES / 1024} KB。请确认文件没有弄错，并删去与配置无关的内容。`,
);
const TOO_DEEP = t(
  `config.json has brackets more than ${MAX_DEPTH} deep. Check that each { and [ is closed.`,
  `config.json 的括号嵌套超过了 ${MAX_DEPTH} 层。请检查每个 { 和 [ 是否都已闭合。`,
);

const PLAIN_FOR: Record<string, string> = {
  ...Object.fromEntries([...'“”‘’「」'].map((quote) => [quote, '"'])),
  ...Object.fromEntries([...'＂，：｛｝［］'].map((mark) => [mark, mark.normalize('NFKC')])),
  '、': ',',
  '【': '[',
  '】': ']',
};

const BACKSLASH = t('Write each backslash twice (\\\\), or use /.', '反斜杠要写两次（\\\\），或改用 /。');
const STRAY = t(
  'This cannot be read. Keys and texts go in "double quotes", and comments start with //.',
  '无法识别。键和文本要放在英文双引号里，注释以 // 开头。',
);
const SYNTAX_ADVICE: Partial<Record<ReturnType<typeof printParseErrorCode>, Text>> = {
  CommaExpected: t('A comma is missing here, or at the end of the line before.', '这里或上一行末尾缺少逗号。'),
  ColonExpected: t('A colon is missing after the key.', '键的后面缺少冒号。'),
  ValueExpected: t('A value is missing, or a comma or bracket is one too many.', '缺少值，或多了一个逗号或括号。'),
  CloseBraceExpected: t('A closing } is missing.', '缺少右花括号 }。'),
  CloseBracketExpected: t('A closing ] is missing.', '缺少右方括号 ]。'),
  EndOfFileExpected: t(
    'Text follows the end of the settings. Check the { and }.',
    '配置结束后还有内容，请检查 { 和 } 是否配对。',
  ),
  UnexpectedEndOfString: t('A closing " is missing.', '缺少结尾的双引号 "。'),
  UnexpectedEndOfComment: t('A comment is missing its closing */.', '注释缺少结尾的 */。'),
  InvalidEscapeCharacter: BACKSLASH,
  InvalidUnicode: BACKSLASH,
};

/** The parser recurses, and would run out of stack. */
function isTooDeep(text: string): boolean {
  const scanner = createScanner(text, true);
  const closers: string[] = [];
  while (scanner.getPosition() < text.length && closers.length <= MAX_DEPTH) {
    scanner.scan();
    const mark = text[scanner.getTokenOffset()];
    if (mark === '{' || mark === '[') closers.push(mark === '{' ? '}' : ']');
    else if (mark === closers.at(-1)) closers.pop();
  }
  return closers.length > MAX_DEPTH;
}

export class ConfigDocument {
  /** Nothing, if the file holds only spaces and comments. */
  readonly root: Node | undefined;
  readonly #errors: ParseError[] = [];
  #lineStarts: number[] | undefined;

  /** Throws a `Problem` if it is too large or too deep to be a config. */
  constructor(readonly text: string) {
    if (Buffer.byteLength(text) > MAX_BYTES) throw new Problem(TOO_LARGE);
    const spaced = text.replace(ODD_SPACE, (_, kept: string | undefined) => kept ?? ' ');
    if (isTooDeep(spaced)) throw new Problem(TOO_DEEP);
    this.root = parseTree(spaced, this.#errors, { allowTrailingComma: true, allowEmptyContent: true });
  }

  get isBlank(): boolean {
    return !this.root && this.#errors.length === 0;
  }

  /** Only the first syntax error is reported, because it usually causes the rest. */
  faults(): Fault[] {
    const [error] = this.#errors;
    if (error) return [this.#syntaxFault(error)];
    return this.root ? this.#duplicatesIn(this.root) : [];
  }

  value(): unknown {
    return this.root ? this.#valueOf(this.root) : {};
  }

  nodeAt(path: Path): Node | undefined {
    return this.root && findNodeAtLocation(this.root, [...path]);
  }

  /** The line of a setting or, if it is not written, of the nearest section around it. */
  lineOf(path: Path): number | undefined {
    if (path.length === 0) return undefined;
    const node = this.nodeAt(path);
    if (!node) return this.lineOf(path.slice(0, -1));
    return this.#lineAt((node.parent?.type === 'property' ? node.parent : node).offset);
  }

  #lineAt(offset: number): number {
    this.#lineStarts ??= [...this.text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length);
    const next = this.#lineStarts.findIndex((start) => start > offset);
    return (next < 0 ? this.#lineStarts.length : next) + 1;
  }

  #valueOf(node: Node): unknown {
    const children = node.children ?? [];
    if (node.type === 'array') return children.map((child) => this.#valueOf(child));
    if (node.type === 'object') {
      // A setting that is null or blank counts as left out.
      const entries = children
        .map(({ children: [key, value] = [] }): [string, unknown] => [key?.value, value && this.#valueOf(value)])
        .filter(([, value]) => value !== null && (typeof value !== 'string' || trimmed(value)));
      return Object.fromEntries(entries);
    }
    // Some platforms' ids have more digits than a JavaScript number keeps.
    const isLong = node.type === 'number' && Math.abs(node.value) > Number.MAX_SAFE_INTEGER;
    return isLong ? this.text.slice(node.offset, node.offset + node.length) : node.value;
  }

  #syntaxFault({ error, offset }: ParseError): Fault {
    const line = this.#lineAt(offset);
    const source = this.text.split(/\r\n?|\n/)[line - 1]?.slice(0, MAX_EXAMINED_LINE_LENGTH) ?? '';
    // A curly quote can also end up inside what looks like a string.
    const mark = [...source.replace(STRING_OR_COMMENT, ''), ...(source.match(/[“”](?=\s*[:,])/) ?? [])].find(
      (character) => PLAIN_FOR[character],
    );
    if (!mark) return { line, text: SYNTAX_ADVICE[printParseErrorCode(error)] ?? STRAY };
    return {
      line,
      text: t(
        `${mark} is a full-width or curly mark. Type a plain ${PLAIN_FOR[mark]} in its place.`,
        `这里的 ${mark} 是中文（全角）标点，请改成英文的 ${PLAIN_FOR[mark]}`,
      ),
    };
  }

  /** JSON lets the last of two equal keys win, which would silently drop, say, a list of deny rules. */
  #duplicatesIn(node: Node): Fault[] {
    const children = node.children ?? [];
    const keys = node.type === 'object' ? children.flatMap((property) => property.children?.[0] ?? []) : [];
    const firsts = new Map(keys.toReversed().map((key) => [key.value, key]));
    const here = keys.flatMap((key) => {
      const first = firsts.get(key.value);
      if (!first || first === key) return [];
      const [name, earlier] = [quoted(key.value), this.#lineAt(first.offset)];
      const text = t(
        `${name} is already set on line ${earlier}. Merge the two.`,
        `${name} 已在第 ${earlier} 行设置过，请合并成一处。`,
      );
      return [{ line: this.#lineAt(key.offset), text }];
    });
    return [...here, ...children.flatMap((child) => this.#duplicatesIn(child))];
  }
}
