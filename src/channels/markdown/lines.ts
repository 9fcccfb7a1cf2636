// A platform that parses Markdown renumbers lists, and takes the sign off `- 5` or `> 5`. A break in front stops both,
// also where a backslash escapes nothing. The renderers write their own bullets and quotations as `•` and `│`.
import { BREAK } from './marks.ts';

/** A whole code block, or one line as its indentation, its list number and the rest. */
const LINE = /^(`{3,})\n.*?\n\1$|^( *)(\d{1,9}[.)](?: |$))?([^\n]*)/gms;
const OPENS_A_BLOCK = /^(?:>|```|(?:[-+*]|\d{1,9}[.)])(?:\s|$)|[-=:][-=:| ]*$)/;

/** Markdown that a renderer wrote, with every line starting as it does now once the platform has read it. */
export function withLinesKept(markdown: string): string {
  const beforeNumber = countsFromOne(markdown) ? '' : BREAK;
  return markdown.replace(LINE, (line, fence?: string, indent = '', number = '', rest = '') => {
    if (fence || !line) return line;
    // Four spaces would make it code, in which the escapes show.
    const margin = indent.length >= 4 && (beforeNumber || !number) ? BREAK + indent : indent;
    return margin + (number && beforeNumber + number) + (OPENS_A_BLOCK.test(rest) ? BREAK : '') + rest;
  });
}

/** Whether a platform's own numbers would be the ones that are written. */
function countsFromOne(markdown: string): boolean {
  let lists: { indent: number; count: number }[] = [];
  let followsBlank = false;
  for (const [line, fence, { length: indent } = '', number] of markdown.matchAll(LINE)) {
    if (number) {
      const count = (lists.find((list) => list.indent === indent)?.count ?? 0) + 1;
      lists = [...lists.filter((list) => list.indent < indent), { indent, count }];
      const isNested = indent === 3 * (lists.length - 1);
      if (number !== `${count}. ` || !isNested) return false;
    } else if (line && (followsBlank || fence || line.startsWith('#'))) {
      lists = lists.filter((list) => list.indent + 3 <= indent);
    }
    followsBlank = !line;
  }
  return true;
}
