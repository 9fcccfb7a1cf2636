import type { HereDoc, Redirect, Redirection } from 'unbash';
import { expandPattern, homeOnly, likelyValues } from './arguments.ts';
import { absolute, statOf } from './disk.ts';
import type { Folder } from './folders.ts';
import type { Line } from './line.ts';
import { isStream, locate, touch } from './touch.ts';
import { expandValue, expandWord, quotedText, type Variables } from './words/expand.ts';
import { isGlob } from './words/glob.ts';
import { isKnown, unquote } from './words/pattern.ts';

/** Records what a redirect reads or writes. Returns whether it writes a file. */
export function judgeRedirect(redirect: Redirection, line: Line, folder: Folder): boolean {
  const reads = redirect.operator.startsWith('<');
  const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : undefined;
  // After `1<file`, a write to /dev/stdout would open that file again, for writing.
  if (descriptor !== undefined && (descriptor === 0) !== reads) line.plain = false;
  if (redirect.type === 'Redirect') return judgeFile(redirect, line, folder);
  if (!isKnown(inlineText(redirect, homeOnly(line)) ?? '')) line.plain = false;
  if (redirect.type === 'HereDoc' && hasDoubtfulEnd(redirect)) line.plain = false;
  return false;
}

/** What a here-document or here-string feeds to the command. */
export function inlineText(redirect: Redirection, variables: Variables): string | undefined {
  if (redirect.type === 'Redirect') return undefined;
  if (redirect.type === 'HereString') return redirect.target && unquote(expandValue(redirect.target, variables));
  return redirect.body.parts ? quotedText(redirect.body.parts, variables) : redirect.body.text;
}

/** Were bash to end the document earlier than the parser does, the rest of it would run. */
function hasDoubtfulEnd({ delimiter, body, closing }: HereDoc): boolean {
  if (!closing || !delimiter || !/^(\\?[\w-]+|'[\w -]+'|"[\w -]+")$/.test(delimiter.text)) return true;
  return !delimiter.quoted && body.text.includes('\\\n');
}

function judgeFile({ operator, target }: Redirect, line: Line, folder: Folder): boolean {
  if (operator === '<&' || (operator === '>&' && /^(\d+-?|-)$/.test(target?.value ?? ''))) {
    if (operator === '<&' || !/^[12-]$/.test(target?.text ?? '')) line.plain = false;
    return false;
  }
  const written = target ? expandWord(target, homeOnly(line)) : [];
  // Bash expands the target of `>&` a second time, so even a quoted `$(…)` in it runs.
  if (operator === '>&' && !/^[\w./-]+$/.test(target?.text ?? '')) line.giveUp();
  if (written.length !== 1 || written.some((each) => !isKnown(each) || isGlob(each))) line.plain = false;
  if (operator === '<>') line.plain = false;

  const patterns = target ? expandWord(target, likelyValues(line, folder)) : [];
  const words = patterns.flatMap((pattern) => expandPattern(pattern, line, folder)).filter((word) => !isStream(word));
  for (const word of words) {
    if (operator.startsWith('<')) readFrom(word, line, folder);
    if (operator !== '<') writeTo(word, line, folder);
  }
  return operator !== '<' && words.length > 0;
}

function readFrom(word: string, line: Line, { real }: Folder): void {
  // A folder on standard input could be searched as /dev/stdin.
  if (!touch(line, real, 'read', word) || statOf(absolute(word, real))?.isDirectory()) line.plain = false;
}

function writeTo(word: string, line: Line, { real }: Folder): void {
  const { path, certain } = locate(line, real, word);
  if (path !== undefined) line.write({ path, redirect: true });
  if (!certain || statOf(path ?? '')?.isFile() === false) line.plain = false;
}
