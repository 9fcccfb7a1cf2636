// The gateway writes its own messages in Markdown. These keep outside text from becoming markup in them.
import { SURE_ESCAPE, usesEscapes } from './escapes.ts';
import { both, type Text } from './text.ts';

const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|(?! )\p{Zs}/gu;

/** The selector after a picture, and the joiner between two, are part of what is seen. */
const EMOJI_PART =
  /(?<=\p{Extended_Pictographic})\ufe0f|(?<=\p{Extended_Pictographic}\ufe0f?)\u200d(?=\p{Extended_Pictographic})/uy;

/** What misleads even in prose, where the joiners and selectors of emoji do no harm. */
const MISLEADING = /[\p{Cc}\p{Bidi_Control}\u200b\u2060-\u2064]/gu;

const MARKUP = /[\\`*_[\]<>~|&#]|^[-+=]|[.)](?<=^\d+.)|:(?=\/\/)|(?<=www)\./gi;

function spelled(character: string): string {
  return character === '\n' || character === '\t' ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** Spells out characters that hide or reorder text, so that what is read is what is there. */
export function revealed(value: string): string {
  return value.replace(INVISIBLE, (character, at: number) => {
    EMOJI_PART.lastIndex = at;
    return EMOJI_PART.test(value) ? character : spelled(character);
  });
}

/** Outside text as one line of plain words, in which not even a web address becomes a link. */
export function plain(value: string): string {
  const line = value.replace(/\s+/g, ' ').trim().replace(MISLEADING, spelled);
  const escaped = line.replace(MARKUP, '\\$&');
  // `C:*` with its star escaped would be read as the path `C:\*`.
  return usesEscapes(escaped) ? escaped : line.replace(MARKUP, `${SURE_ESCAPE}$&`);
}

/** The same for a text of the gateway's that holds outside text, such as a `Problem`. Its lines are kept. */
export function plainText(text: Text): Text {
  return both((language) => text[language].split('\n').map(plain).join('\n'));
}

function backticksAround(value: string, atLeast: number): string {
  const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(atLeast, longest + 1));
}

/** A name or path as inline code. */
export function code(value: string): string {
  return inTicks(revealed(value).replaceAll('\n', '\\n'));
}

/** One line as inline code, with every character as it is. */
export function inTicks(line: string): string {
  if (!line.trim()) return `\`${line || ' '}\``;
  const ticks = backticksAround(line, 1);
  const padding = /^[` ]|[` ]$/.test(line) ? ' ' : '';
  return `${ticks}${padding}${line}${padding}${ticks}`;
}

/** A block that nothing inside can close, so every character arrives as it is. */
export function literally(value: string, language = ''): string {
  const ticks = backticksAround(value, 3);
  return `${ticks}${language}\n${value}\n${ticks}`;
}

/** A block for a person to check, in which nothing is invisible. */
export function fenced(value: string, language = ''): string {
  return literally(revealed(value), language);
}
