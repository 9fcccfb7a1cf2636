import type { Word, WordPart } from 'unbash';
import { expandBraces } from '../../../system/glob/braces.ts';
import { QUOTES, quote, UNKNOWN } from './pattern.ts';

/** A variable's value, if it is known. It is also asked for the output of a quoted substitution, by its whole text. */
export type Variables = (name: string) => string | undefined;

/** The patterns that a word becomes once braces, `~` and variables are expanded. Globs come later. */
export function expandWord(word: Word, variables: Variables): string[] {
  const pattern = toPattern(word, variables);
  const patterns = pattern.includes('{') ? expandBraces(pattern, () => UNKNOWN) : [pattern];
  if (patterns[0] === pattern) return pattern === '' ? [] : [expandTildes(pattern, variables)];
  // Braces go first and may build another variable's name: `$HOME{a,b}`, `{$,}X`.
  const unknownSuffix = /\$(?!\w+["/]|\{\w+\}|'[^']*')/.test(word.text) ? UNKNOWN : '';
  return patterns.filter(Boolean).map((each) => expandTilde(each, variables) + unknownSuffix);
}

/** The pattern of an assignment's value or a here-string, where braces mean nothing. */
export function expandValue(word: Word, variables: Variables): string {
  return expandTilde(toPattern(word, variables), variables);
}

function toPattern(word: Word, variables: Variables): string {
  return word.parts ? joinParts(word.parts, variables) : bare(word.text);
}

function joinParts(parts: readonly WordPart[], variables: Variables): string {
  return parts.map((part) => partPattern(part, variables)).join('');
}

function partPattern(part: WordPart, variables: Variables): string {
  switch (part.type) {
    case 'Literal':
      return bare(part.text);
    case 'SingleQuoted':
      return quote(part.value);
    case 'AnsiCQuoted':
      // Escapes beyond ASCII are bytes, or depend on the locale.
      return /[^\p{ASCII}]/u.test(part.value) ? UNKNOWN : quote(part.value);
    case 'DoubleQuoted':
      return quote(quotedText(part.parts, variables));
    case 'Glob':
      return part.parts ? `[${joinParts(part.parts, variables)}]` : part.text;
    case 'BraceExpansion':
      return part.parts ? `{${joinParts(part.parts, variables)}}` : bare(part.text);
    default: {
      const value = variableValue(part, variables);
      // Outside quotes a value is split and globbed.
      return /[\s*?[\\]/.test(value) ? UNKNOWN : value && quote(value);
    }
  }
}

/** The text between double quotes, or in a here-document. */
export function quotedText(parts: readonly WordPart[], variables: Variables): string {
  const textOf = (part: WordPart): string => {
    if (part.type === 'CommandExpansion') return variables(part.text) ?? UNKNOWN;
    return part.type === 'Literal' ? part.value : variableValue(part, variables);
  };
  return parts.map(textOf).join('');
}

function variableValue(part: WordPart, variables: Variables): string {
  const [, name, braced] = /^\$(?:(\w+)|\{(\w+)\})$/.exec(part.text) ?? [];
  return variables(name ?? braced ?? '') ?? UNKNOWN;
}

/** Unquoted source is already a pattern. If the parser left any shell syntax in it, the word is unknown. */
function bare(text: string): string {
  const joined = text.replace(/\\./gs, (pair) => (pair === '\\\n' ? '' : pair));
  const live = joined.replace(/\\./gs, '_');
  return /['"`\\()<>;&| \t\n]|\$[\w{[@*#?$!-]/.test(live) || joined.includes(QUOTES) ? UNKNOWN : joined;
}

/** In a word shaped like an assignment, such as `of=~/disk`, bash also expands after `=` and `:`. */
function expandTildes(pattern: string, variables: Variables): string {
  const [name] = /^[A-Za-z_]\w*(\[.*\])?\+?=/s.exec(pattern) ?? [];
  if (name === undefined) return expandTilde(pattern, variables);
  const values = pattern.slice(name.length).split(/(?<!\\):/);
  return name + values.map((value) => expandTilde(value, variables)).join(':');
}

function expandTilde(pattern: string, variables: Variables): string {
  return pattern.replace(/^~[^/]*/, (prefix) => (prefix === '~' ? quote(variables('HOME') ?? UNKNOWN) : UNKNOWN));
}
