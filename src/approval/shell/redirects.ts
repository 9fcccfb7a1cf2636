import type { HereDoc, Redirect, Redirection } from 'unbash';
import type { AnalysisBuilder } from './analysis-builder.ts';
import { expandPattern, homeOnly, likelyValues } from './arguments.ts';
import { absolute, statOf } from './disk.ts';
import type { WorkingFolder } from './folders.ts';
import { isStream, recordPath, resolveWord } from './record-path.ts';
import { expandValue, expandWord, quotedText, type Variables } from './words/expand.ts';
import { isGlob } from './words/glob.ts';
import { isKnown, unquote } from './words/pattern.ts';

/** Records what a redirect reads or writes. Returns whether it writes a file. */
export function judgeRedirect(redirect: Redirection, analysis: AnalysisBuilder, folder: WorkingFolder): boolean {
  const reads = redirect.operator.startsWith('<');
  const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : undefined;
  // After `1<file`, a write to /dev/stdout would open that file again, for writing.
  if (descriptor !== undefined && (descriptor === 0) !== reads) analysis.plain = false;
  if (redirect.type === 'Redirect') return judgeFile(redirect, analysis, folder);
  if (!isKnown(inlineText(redirect, homeOnly(analysis)) ?? '')) analysis.plain = false;
  if (redirect.type === 'HereDoc' && hasDoubtfulEnd(redirect)) analysis.plain = false;
  return false;
}

/** What a here-document or here-string feeds to the command. */
export function inlineText(redirect: Redirection, variables: Variables): string | undefined {
  if (redirect.type === 'Redirect') return undefined;
  if (redirect.type === 'HereString') return redirect.target && unquote(expandValue(redirect.target, variables));
  return redirect.body.parts ? quotedText(redirect.body.parts, variables) : redirect.body.text;
}

/** If bash ended the here-document earlier than the parser does, the rest of it would run as commands. */
function hasDoubtfulEnd({ delimiter, body, closing }: HereDoc): boolean {
  if (!closing || !delimiter || !/^(\\?[\w-]+|'[\w -]+'|"[\w -]+")$/.test(delimiter.text)) return true;
  return !delimiter.quoted && body.text.includes('\\\n');
}

function judgeFile({ operator, target }: Redirect, analysis: AnalysisBuilder, folder: WorkingFolder): boolean {
  if (operator === '<&' || (operator === '>&' && /^(\d+-?|-)$/.test(target?.value ?? ''))) {
    if (operator === '<&' || !/^[12-]$/.test(target?.text ?? '')) analysis.plain = false;
    return false;
  }
  const written = target ? expandWord(target, homeOnly(analysis)) : [];
  // Bash expands the target of `>&` a second time, so even a quoted `$(…)` in it runs.
  if (operator === '>&' && !/^[\w./-]+$/.test(target?.text ?? '')) analysis.markOpaque();
  if (written.length !== 1 || written.some((each) => !isKnown(each) || isGlob(each))) analysis.plain = false;
  if (operator === '<>') analysis.plain = false;

  const patterns = target ? expandWord(target, likelyValues(analysis, folder)) : [];
  const words = patterns
    .flatMap((pattern) => expandPattern(pattern, analysis, folder))
    .filter((word) => !isStream(word));
  for (const word of words) {
    if (operator.startsWith('<')) readFrom(word, analysis, folder);
    if (operator !== '<') writeTo(word, analysis, folder);
  }
  return operator !== '<' && words.length > 0;
}

function readFrom(word: string, analysis: AnalysisBuilder, { real }: WorkingFolder): void {
  // A folder on standard input could be searched as /dev/stdin.
  if (!recordPath(analysis, real, 'read', word) || statOf(absolute(word, real))?.isDirectory()) analysis.plain = false;
}

function writeTo(word: string, analysis: AnalysisBuilder, { real }: WorkingFolder): void {
  const { path, certain } = resolveWord(analysis, real, word);
  if (path !== undefined) analysis.write({ path, redirect: true });
  if (!certain || statOf(path ?? '')?.isFile() === false) analysis.plain = false;
}
