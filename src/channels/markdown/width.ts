const ASCII = /^[ -~]*$/;
/** Characters that never join their neighbours: most of English and Chinese. The segmenter is slow. */
const SEPARATE = /^[\n -~\u2010-\u2027\u3000-\u301f\u4e00-\u9fff\uff01-\uff5e]*$/;
const ZERO_WIDTH = /^[\p{M}\p{Cc}\p{Default_Ignorable_Code_Point}]+$/u;
const EMOJI = /\p{Emoji_Presentation}|\p{Emoji}\ufe0f/u;
/** Unicode's East Asian Wide and Fullwidth blocks, for which regular expressions have no property. */
const WIDE =
  /^[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\ua960-\ua97f\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

/** The segmenter's time for each character grows with its input, so it is fed this much at once. */
const WINDOW = 256;
let segmenter: Intl.Segmenter | undefined;

/** The characters as a reader counts them: 👩‍💻 is one. */
export function graphemes(text: string): string[] {
  if (SEPARATE.test(text)) return text.split('');
  segmenter ??= new Intl.Segmenter();
  const found: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = start + WINDOW + ((text.codePointAt(start + WINDOW - 1) ?? 0) > 0xffff ? 1 : 0);
    const segments = Array.from(segmenter.segment(text.slice(start, end)), ({ segment }) => segment);
    // The last one may go on in the next window.
    if (end < text.length && segments.length > 1) segments.pop();
    found.push(...segments);
    start += segments.join('').length;
  }
  return found;
}

/** The columns that one line takes in a fixed-width font. */
export function displayWidth(line: string): number {
  if (ASCII.test(line)) return line.length;
  return graphemes(line).reduce(
    (sum, one) => sum + (ZERO_WIDTH.test(one) ? 0 : WIDE.test(one) || EMOJI.test(one) ? 2 : 1),
    0,
  );
}
