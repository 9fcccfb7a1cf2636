// The few words around a match. Pure.
import { clipped, normalized } from '../../i18n/format.ts';

/** The index knows a word by its stem, so "refunds" also matches "refunded". */
const MIN_STEM_LENGTH = 4;

function placesOf(word: string, text: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(word); at >= 0 && places.length < 20; at = text.indexOf(word, at + 1)) places.push(at);
  return places.length > 0 || word.length <= MIN_STEM_LENGTH ? places : placesOf(word.slice(0, -1), text);
}

/** One line of about `length` characters, from where most of `words` are close together. They are in lower case. */
export function passageOf(text: string, words: string[], length: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  if (line.length <= length) return line;
  // One character at a time, so that a place in this is the same place in the line.
  const folded = line.replace(/[^\p{Script=Han} a-z]/gu, (character) => {
    const plain = normalized(character, 'NFKC').toLowerCase();
    return plain.length === character.length ? plain : character;
  });
  const places = words.map((word) => placesOf(word, folded));
  const lead = Math.floor(length / 4);
  const wordsFrom = (at: number): number =>
    places.filter((each) => each.some((place) => place >= at && place < at + length - lead)).length;
  const [best = 0] = places.flat().sort((a, b) => wordsFrom(b) - wordsFrom(a) || a - b);
  const earliest = Math.max(0, Math.min(best - lead, line.length - length));
  if (earliest === 0) return clipped(line, length);
  const space = line.indexOf(' ', earliest - 1);
  const start = space >= 0 && space < best ? space + 1 : earliest;
  return `…${clipped(line.slice(start).replace(/^\p{Surrogate}/u, ''), length)}`;
}
