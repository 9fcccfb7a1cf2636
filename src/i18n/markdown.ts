// The gateway writes its own messages in Markdown. These keep outside text from becoming markup in them.
import { both, type Text } from './text.ts';

const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]|(?! )\p{Zs}/gu;

/** Spells out characters that hide or reorder text, so that what is read is what is there. */
export function revealed(value: string): string {
  return value.replace(INVISIBLE, (character) =>
    character === '\n' || character === '\t' ? character : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** Outside text as one line of plain words. */
export function plain(value: string): string {
  return value
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*_[\]<>~|&#]|^[-+=]|(?<=^\d+)[.)]/g, '\\$&');
}

export function plainText(text: Text): Text {
  return both((language) => plain(text[language]));
}

function backticksAround(value: string, atLeast: number): string {
  const longest = (value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(atLeast, longest + 1));
}

/** A name or path as inline code. */
export function code(value: string): string {
  const line = revealed(value).replaceAll('\n', '\\n');
  const ticks = backticksAround(line, 1);
  const padding = /^[` ]|[` ]$/.test(line) ? ' ' : '';
  return `${ticks}${padding}${line}${padding}${ticks}`;
}

/** A block that nothing inside can close. */
export function fenced(value: string, language = ''): string {
  const ticks = backticksAround(value, 3);
  return `${ticks}${language}\n${revealed(value)}\n${ticks}`;
}
