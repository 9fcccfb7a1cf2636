// What a card is about, fitted to a phone's screen. What does not fit goes whole before the card.
import { fenced, revealed } from '../i18n/markdown.ts';
import { type Text, t, verbatim } from '../i18n/text.ts';
import type { CardContent } from './card.ts';

/** What fits on a phone's screen together with the buttons. */
const MOST = { characters: 900, lines: 24 };
const EXCERPT = { characters: 160, lines: 4 };

function isLong(text: string): boolean {
  return revealed(text).length > MOST.characters || text.split('\n').length > MOST.lines;
}

/** What is too long for the card, to be sent whole before it. */
export function prefaceOf({ form, block }: CardContent): string | undefined {
  if (form.kind === 'plan') return isLong(form.editable) ? form.editable : undefined;
  return block && isLong(block.text) ? fenced(block.text, block.language) : undefined;
}

export function bodyOf({ form, block, lines = [] }: CardContent): Text[] {
  // A plan is prose, and approving it allows no call, so it is shown as a reply would be.
  if (form.kind === 'plan')
    return [isLong(form.editable) ? t('The plan is above.', '计划见上方。') : verbatim(`\n${form.editable}\n`)];
  if (!block) return lines;
  // A diff means little until its file is known; a command comes first, to show in a notification.
  const placed = (shown: Text[]): Text[] => (block.language === 'diff' ? [...lines, ...shown] : [...shown, ...lines]);
  if (!isLong(block.text)) return placed([verbatim(fenced(block.text, block.language))]);
  // Both ends are shown, since a long command's sting tends to be in its tail.
  const shown = revealed(block.text);
  const head = shown.slice(0, EXCERPT.characters).split('\n').slice(0, EXCERPT.lines).join('\n');
  const tail = shown.slice(-EXCERPT.characters).split('\n').slice(-EXCERPT.lines).join('\n');
  const excerpt = fenced(`${head}\n⋯\n${tail}`.toWellFormed(), block.language);
  return placed([verbatim(excerpt), t('**Shortened here. All of it is above.**', '**此处有省略，完整内容见上方。**')]);
}
