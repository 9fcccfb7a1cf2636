// A file stores only the rule for its clause numbers. This counts them as Word does. Formats have their names in docx.

export interface ListLevel {
  format: string;
  /** Such as `%1.%2` or `第%1条`. */
  pattern: string;
  start: number;
  /** It shows the numbers of the levels above in digits. */
  legal?: boolean;
  /** It starts again after an item of a level before this one, counted from 0. By default, any level above it. */
  restartBefore?: number;
}

const ROMAN = Object.entries({
  M: 1000,
  CM: 900,
  D: 500,
  CD: 400,
  C: 100,
  XC: 90,
  L: 50,
  XL: 40,
  X: 10,
  IX: 9,
  V: 5,
  IV: 4,
  I: 1,
});
/** Beyond this, only digits are of any use. */
const MAX_SPELLED = 3999;

function roman(number: number): string {
  const [letters = '', value = 0] = ROMAN.find(([, each]) => each <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

/** After z come aa and bb. */
function letter(number: number): string {
  return String.fromCharCode(65 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
}

function chinese(number: number, digits: string, units: string): string {
  return [...String(number)]
    .map((digit, at, all) => digits.charAt(Number(digit)) + (digit === '0' ? '' : units.charAt(all.length - at - 2)))
    .join('')
    .replace(/零+$/, '')
    .replace(/零+/g, '零')
    .replace(/^一十/, '十');
}

const counting = (number: number): string => chinese(number, '零一二三四五六七八九', '十百千');
const oneOf =
  (signs: string) =>
  (number: number): string =>
    signs.charAt(number - 1);
const twentyFrom =
  (first: number) =>
  (number: number): string =>
    number <= 20 ? String.fromCharCode(first + number - 1) : '';
const ORDINAL_ENDS: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };

const FORMATS: Record<string, (number: number) => string> = {
  upperRoman: roman,
  lowerRoman: (number) => roman(number).toLowerCase(),
  upperLetter: letter,
  lowerLetter: (number) => letter(number).toLowerCase(),
  decimalZero: (number) => String(number).padStart(2, '0'),
  ordinal: (number) => `${number}${ORDINAL_ENDS[new Intl.PluralRules('en', { type: 'ordinal' }).select(number)]}`,
  chineseCounting: counting,
  chineseCountingThousand: counting,
  taiwaneseCounting: counting,
  taiwaneseCountingThousand: counting,
  japaneseCounting: counting,
  ideographDigital: (number) => String(number).replace(/\d/g, (digit) => '〇一二三四五六七八九'.charAt(Number(digit))),
  chineseLegalSimplified: (number) => chinese(number, '零壹贰叁肆伍陆柒捌玖', '拾佰仟'),
  ideographLegalTraditional: (number) => chinese(number, '零壹貳參肆伍陸柒捌玖', '拾佰仟'),
  ideographTraditional: oneOf('甲乙丙丁戊己庚辛壬癸'),
  ideographZodiac: oneOf('子丑寅卯辰巳午未申酉戌亥'),
  ideographEnclosedCircle: oneOf('㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩'),
  decimalEnclosedCircle: twentyFrom(0x2460),
  decimalEnclosedCircleChinese: twentyFrom(0x2460),
  decimalEnclosedParen: twentyFrom(0x2474),
  decimalEnclosedFullstop: twentyFrom(0x2488),
};

/** Any other format is shown in digits, and the count of a damaged list as `?`. */
export function formatNumber(number: number, format: string): string {
  if (format === 'none' || format === 'bullet') return '';
  if (!Number.isInteger(number)) return '?';
  const isSpelled = number >= 1 && number <= MAX_SPELLED && Object.hasOwn(FORMATS, format);
  return (isSpelled && FORMATS[format]?.(number)) || String(number);
}

export class ListCounter {
  readonly #counts: (number | undefined)[] = [];

  /** The label of the next item at `level`, from 0. With `start`, counting starts again from there. */
  next(levels: (ListLevel | undefined)[], level: number, start?: number): string {
    const own = levels[level];
    if (!own) return '';
    const counts = this.#counts;
    for (let above = 0; above < level; above++) counts[above] ??= levels[above]?.start ?? 1;
    counts[level] = start ?? (counts[level] ?? own.start - 1) + 1;
    for (let below = level + 1; below < counts.length; below++)
      if (level < (levels[below]?.restartBefore ?? below)) counts[below] = undefined;
    if (own.format === 'bullet') return '-';
    return own.pattern
      .replace(/%(\d)/g, (_, digit) => {
        const format = levels[digit - 1]?.format ?? 'decimal';
        return formatNumber(counts[digit - 1] ?? 1, own.legal && format !== 'decimalZero' ? 'decimal' : format);
      })
      .trim();
  }
}

/** Numbers footnotes 1, 2, 3 and endnotes i, ii, iii. */
export class NoteCounter {
  readonly #counts = { Footnote: 0, Endnote: 0 };

  next(kind: 'Footnote' | 'Endnote'): string {
    return formatNumber(++this.#counts[kind], kind === 'Footnote' ? 'decimal' : 'lowerRoman');
  }
}
