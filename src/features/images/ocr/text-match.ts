// Compares the texts that a picture should show with what was read in it, allowing for OCR errors.
import { clipped } from '../../../i18n/format.ts';
import type { Finding, Line } from '../contract.ts';

const MIN_SIMILARITY = 0.6;
/** What UTF-8 becomes when read as Latin-1, as far as OCR knows those letters. */
const LATIN_MOJIBAKE = /[À-ÿ¡-¿€™œŒšŠžŽ‰†‡“”‘’„]/g;
const KNOWN_MOJIBAKE = /锟斤拷|烫烫烫|\ufffd|[?？]{3}|â€/;

export const quoted = (text: string): string => JSON.stringify(clipped(text, 60));

/** Removes case, spacing and punctuation, and maps characters that look alike to one. */
function normalize(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[il|]/g, '1')
    .replaceAll('o', '0')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** How much of `wanted` is in the best-matching stretch of `text`, from 0 to 1, by edit distance. */
function similarity(wanted: string, text: string): number {
  let costs: number[] = new Array(text.length + 1).fill(0);
  for (let row = 0; row < wanted.length; row++) {
    const next = [row + 1];
    for (let at = 0; at < text.length; at++) {
      next.push(
        Math.min((costs[at] ?? 0) + Number(wanted[row] !== text[at]), (costs[at + 1] ?? 0) + 1, (next[at] ?? 0) + 1),
      );
    }
    costs = next;
  }
  return 1 - Math.min(...costs) / (wanted.length || 1);
}

export function isMojibake(text: string, isDoubtful: boolean): boolean {
  const suspects = text.match(LATIN_MOJIBAKE) ?? [];
  return (
    KNOWN_MOJIBAKE.test(text) ||
    (suspects.length >= 3 && (isDoubtful || suspects.length > text.length * 0.3) && /[¡-¿€™]/.test(text))
  );
}

/** A label may be wrapped or slanted, and so be read word by word. */
export function isShown(expected: string, lines: readonly Line[]): boolean {
  const texts = lines.map(({ text }) => normalize(text));
  return expected
    .split(/[\s()（）]+/)
    .every((word) => !normalize(word) || texts.some((text) => text.includes(normalize(word))));
}

/** Classifies an expected text that was not found: cut off, unclear or missing. */
export function mismatchOf(expected: string, lines: readonly Line[]): Finding {
  const closest = (wanted: string): Line | undefined =>
    lines
      .map((line) => ({ line, score: similarity(normalize(wanted), normalize(line.text)) }))
      .filter(({ score }) => score >= (wanted.length === 2 ? 0.5 : MIN_SIMILARITY))
      .sort((a, b) => b.score - a.score)[0]?.line;
  const found = (kind: Finding['kind'], certain: boolean, { text, box }: Line): Finding => ({
    kind,
    certain,
    box,
    detail: `${quoted(expected)} reads as ${quoted(text)}`,
  });
  const whole = normalize(expected);
  const part = lines.find(({ text }) => {
    const read = normalize(text);
    return read.length >= Math.max(3, whole.length * 0.4) && (whole.startsWith(read) || whole.endsWith(read));
  });
  if (part) return found('cut-off', /(…|\.\.)$/.test(part.text), part);
  const near = closest(expected);
  return near
    ? found('unclear', false, near)
    : { kind: 'missing', certain: true, detail: `${quoted(expected)} was not found` };
}
