// The words of an HTML page. Its scripts and attributes differ at each request, and hold words that nobody sees.
import { Parser } from 'htmlparser2';
import { yieldIfDue } from '../../../system/time-slicer.ts';

const HIDDEN = new Set(['script', 'style', 'template', 'noscript']);
const BLOCK = /^(p|div|br|li|dt|dd|tr|h[1-6]|title|pre|section|article|header|footer|nav|main|option|blockquote)$/;
const CELL = /^t[dh]$/;
/** Small, because the parser's time for a tag grows with how deep it is nested. */
const PIECE_LENGTH = 1024;

export async function visibleText(html: string, signal: AbortSignal): Promise<string> {
  const lines: string[] = [];
  let line = '';
  let hiddenDepth = 0;
  const endLine = (): void => {
    const words = line.replace(/\s+/g, ' ').trim();
    if (words) lines.push(words);
    line = '';
  };
  const onTag = (name: string, depth: number): void => {
    if (HIDDEN.has(name)) hiddenDepth += depth;
    else if (BLOCK.test(name)) endLine();
    else if (CELL.test(name)) line += ' ';
  };
  const parser = new Parser({
    onopentagname: (name) => onTag(name, 1),
    onclosetag: (name) => onTag(name, -1),
    ontext: (text) => {
      if (hiddenDepth === 0) line += text;
    },
  });
  for (let at = 0; at < html.length; at += PIECE_LENGTH) {
    parser.write(html.slice(at, at + PIECE_LENGTH));
    await yieldIfDue(signal);
  }
  parser.end();
  endLine();
  return lines.join('\n');
}
