// The body of a card, fitted to a phone's screen. Text that does not fit is sent in full before the card.
import { fenced, revealed } from '../i18n/markdown.ts';
import { type Text, t, verbatim } from '../i18n/text.ts';
import { sharedEnds } from '../system/shared-ends.ts';
import type { CardContent } from './card.ts';

/** What fits on a phone's screen together with the buttons. */
const MAX_BODY = { characters: 900, lines: 24 };
const EXCERPT = { characters: 160, lines: 4 };
const DIFF_CONTEXT_LENGTH = 30;

function isLong(text: string): boolean {
  return revealed(text).length > MAX_BODY.characters || text.split('\n').length > MAX_BODY.lines;
}

/** What is too long for the card, to be sent whole before it. */
export function prefaceOf({ form, block }: CardContent): string | undefined {
  if (form.kind === 'plan') return isLong(form.editable) ? form.editable : undefined;
  return block && isLong(block.text) ? fenced(block.text, block.language) : undefined;
}

/** Keeps the end too, because the dangerous part of a long command is often there. */
function headAndTail(text: string): string {
  const head = text.slice(0, EXCERPT.characters).split('\n').slice(0, EXCERPT.lines).join('\n');
  const tail = text.slice(-EXCERPT.characters).split('\n').slice(-EXCERPT.lines).join('\n');
  return `${head}\n⋯\n${tail}`;
}

/** Where one line replaces another, leaves out most of the start and the end that they share. */
function narrowedDiff(diff: string): string {
  const lines = diff.split('\n');
  for (const [at, old] of lines.entries()) {
    const next = lines[at + 1];
    if (!old.startsWith('-') || !next?.startsWith('+') || lines[at - 1]?.[0] === '-' || lines[at + 2]?.[0] === '+')
      continue;
    const { head, tail } = sharedEnds(old.slice(1), next.slice(1));
    const [from, cut] = [Math.max(0, head - DIFF_CONTEXT_LENGTH), Math.max(0, tail - DIFF_CONTEXT_LENGTH)];
    const narrowed = (line: string): string =>
      line[0] + (from > 0 ? '⋯' : '') + line.slice(1 + from, line.length - cut) + (cut > 0 ? '⋯' : '');
    lines.splice(at, 2, narrowed(old), narrowed(next));
  }
  return lines.join('\n');
}

export function bodyOf({ form, block, lines = [] }: CardContent): Text[] {
  // A plan is prose, and approving it allows no call, so it is shown as a reply would be.
  if (form.kind === 'plan')
    return [isLong(form.editable) ? t('The plan is above.', '计划见上方。') : verbatim(`\n${form.editable}\n`)];
  if (!block) return lines;
  // A diff needs its file name first. A command comes first itself, so that it shows in a notification.
  const placed = (shown: Text[]): Text[] => (block.language === 'diff' ? [...lines, ...shown] : [...shown, ...lines]);
  if (!isLong(block.text)) return placed([verbatim(fenced(block.text, block.language))]);
  const shortened = block.language === 'diff' ? narrowedDiff(block.text) : block.text;
  const excerpt = fenced(
    (isLong(shortened) ? headAndTail(revealed(shortened)) : shortened).toWellFormed(),
    block.language,
  );
  return placed([verbatim(excerpt), t('**Shortened here. All of it is above.**', '**此处有省略，完整内容见上方。**')]);
}
