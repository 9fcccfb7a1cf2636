import { clipped } from '../../i18n/format.ts';
import { sharedEnds } from '../../system/shared-ends.ts';
import { lineAt, withLf } from './line-ends.ts';

const CONTEXT_LINES = 2;
const CONTEXT_WIDTH = 160;
// The work is limited by a count and not by time, because a card must come out the same every time.
const MAX_CHANGED_LINES = 1500;
const MAX_COMPARISONS = 50_000_000;

export interface Diff {
  text: string;
  added: number;
  removed: number;
}

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

function linesOf(text: string): string[] {
  return text ? text.split(/(?<=\n)/) : [];
}

/** Everything from the first difference to the last, as one replacement: correct, but not minimal. */
function coarseHunk(before: string, after: string): Hunk {
  const [old, next] = [linesOf(before), linesOf(after)];
  const { head, tail } = sharedEnds(old, next);
  const signed = (sign: string, lines: string[]): string[] =>
    lines.slice(head, lines.length - tail).map((line) => sign + line.replace(/\n$/, ''));
  const [removed, added] = [signed('-', old), signed('+', next)];
  const start = head + 1;
  return {
    oldStart: start,
    oldLines: removed.length,
    newStart: start,
    newLines: added.length,
    lines: removed.concat(added),
  };
}

/** Both texts without the lines that they share at each end, apart from the context. `skipped` lines came before. */
function changedPart(before: string, after: string): { sides: [string, string]; skipped: number } {
  const { head, tail } = sharedEnds(before, after);
  let [start, end] = [head, before.length - tail];
  for (let count = 0; count <= CONTEXT_LINES; count++) {
    start = start > 0 ? before.lastIndexOf('\n', start - 1) : -1;
    end = before.indexOf('\n', end) + 1 || before.length;
  }
  const middle = (text: string): string => text.slice(start + 1, text.length - (before.length - end));
  return { sides: [middle(before), middle(after)], skipped: lineAt(before, start + 1) - 1 };
}

async function hunksBetween(before: string, after: string): Promise<Hunk[]> {
  if (!before || !after) return [coarseHunk(before, after)];
  const { structuredPatch } = await import('diff');
  const lineCount = lineAt(before, before.length) + lineAt(after, after.length);
  const maxEditLength = Math.min(MAX_CHANGED_LINES, Math.ceil(MAX_COMPARISONS / lineCount));
  // A missing last line end is only worth a remark when that is what changes.
  const end = before.endsWith('\n') || after.endsWith('\n') ? '' : '\n';
  const patch = structuredPatch('', '', before + end, after + end, '', '', { context: CONTEXT_LINES, maxEditLength });
  return patch?.hunks ?? [coarseHunk(before, after)];
}

/** A unified diff for a phone: no file header and little context, but every changed line whole. */
export async function diffOf(before: string, after: string, mask = (line: string): string => line): Promise<Diff> {
  const { sides, skipped } = changedPart(withLf(before), withLf(after));
  const lines = (await hunksBetween(...sides)).flatMap((hunk) => {
    const body = hunk.lines.map((line) => (line.startsWith(' ') ? clipped(mask(line), CONTEXT_WIDTH) : line));
    const header = `@@ -${skipped + hunk.oldStart},${hunk.oldLines} +${skipped + hunk.newStart},${hunk.newLines} @@`;
    return before && after ? [header].concat(body) : body;
  });
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { text: lines.join('\n'), added: count('+'), removed: count('-') };
}
