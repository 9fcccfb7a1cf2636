// Tests a page or an output for text and for changes, and picks the part of it that is shown.
import { createHash } from 'node:crypto';
import { caseless, clipped } from '../../../i18n/format.ts';
import { plain } from '../../../i18n/markdown.ts';
import type { Mask } from '../../../i18n/mask.ts';
import { t } from '../../../i18n/text.ts';
import { yieldIfDue } from '../../../system/time-slicer.ts';
import { tailOf } from '../../../tools/spill.ts';
import type { ContentTest, Look } from './watch.ts';

export const PRESENT = 'present';
export const ABSENT = 'absent';
/** This much is masked beyond each cut, since half a secret would not be recognised. */
const MAX_SECRET_LENGTH = 4096;
const PIECE_LENGTH = 32_000;
/** Far more than the longest text that can be sought. */
const OVERLAP = 2000;

/** Letter case, full-width forms and line breaks make no difference. */
function evened(text: string): string {
  return caseless(text).replace(/\s+/g, ' ');
}

/** In pieces that overlap, since evening megabytes at once would hold the event loop. */
async function holds(text: string, wanted: string): Promise<boolean> {
  const sought = evened(wanted);
  for (let at = 0; at < text.length; at += PIECE_LENGTH) {
    if (evened(text.slice(at, at + PIECE_LENGTH + OVERLAP)).includes(sought)) return true;
    await yieldIfDue();
  }
  return false;
}

export async function testContent(look: Look, { contains, appears, changes }: ContentTest): Promise<Look> {
  if (!look.isGood) return look;
  if (contains && !(await holds(look.text, contains))) {
    const wanted = plain(contains);
    return { ...look, isGood: false, status: t(`“${wanted}” is missing`, `找不到“${wanted}”`) };
  }
  if (appears) return { ...look, mark: (await holds(look.text, appears)) ? PRESENT : ABSENT };
  return changes ? { ...look, mark: createHash('sha256').update(look.text).digest('base64') } : look;
}

/** The masked start or end of a text, in at most `length` characters. */
export function excerpt(text: string, end: 'start' | 'end', length: number, mask: Mask): string {
  const wider = length + MAX_SECRET_LENGTH;
  if (end === 'start') return clipped(mask(text.slice(0, wider)).trim(), length);
  const masked = mask(text.slice(-wider)).trim();
  return masked.length > length ? `…${tailOf(masked, length - 1)}` : masked;
}

/** The first line that holds the text, if one line holds all of it. */
export function lineWith(text: string, wanted: string): string {
  const sought = evened(wanted);
  return text.split('\n').find((line) => evened(line).includes(sought)) ?? '';
}

/** The lines that came, and then those that went. Lines that only moved are left out. */
export function changedLines(before: string, after: string): string {
  const only = (text: string, other: string, sign: string): string[] => {
    const others = new Set(other.split('\n'));
    return text
      .split('\n')
      .filter((line) => line.trim() && !others.has(line))
      .map((line) => `${sign} ${line}`);
  };
  return [...only(after, before, '+'), ...only(before, after, '-')].join('\n');
}
