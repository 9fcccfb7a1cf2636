// Shows a cell's value as Excel does, by its number format.
import { format, getFormatDateInfo, isDateFormat, isValidFormat } from 'numfmt';

/** Formats that a file names by number. A date among them follows the viewer's region, so it is given in ISO order. */
const BUILT_IN: [code: string, ...ids: number[]][] = [
  ['0', 1],
  ['0.00', 2],
  ['#,##0', 3],
  ['#,##0.00', 4],
  ['#,##0;(#,##0)', 5, 6, 37, 38, 41, 42],
  ['#,##0.00;(#,##0.00)', 7, 8, 39, 40, 43, 44],
  ['0%', 9],
  ['0.00%', 10],
  ['0.00E+00', 11],
  ['# ?/?', 12],
  ['# ??/??', 13],
  ['yyyy-mm-dd', 14, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58],
  ['d-mmm-yy', 15],
  ['d-mmm', 16],
  ['mmm-yy', 17],
  ['h:mm AM/PM', 18],
  ['h:mm:ss AM/PM', 19],
  ['h:mm', 20, 32, 34, 55],
  ['h:mm:ss', 21, 33, 35, 56],
  ['yyyy-mm-dd hh:mm', 22],
  ['mm:ss', 45],
  ['[h]:mm:ss', 46],
  ['mm:ss.0', 47],
  ['##0.0E+0', 48],
];
const DAYS_FROM_1900_TO_1904 = 1462;
const SIGNIFICANT_DIGITS = 15;

type Formatter = (value: number | string) => string;

/** With all of Excel's digits, where a narrow column would round an account number to 1.38E+13. */
const general: Formatter = (value) =>
  String(typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value);

/** A format can hide a value, or show a loss only by its colour. The value is then added. */
export function withLostValue(shown: string, value: number | string): string {
  const lacksSign = Number(value) < 0 && /[1-9]/.test(shown) && !/[-−(（△▲]/.test(shown);
  return (!shown && value !== 0) || lacksSign ? `${shown} [Value: ${general(value)}]`.trim() : shown;
}

/** Rewrites what the library would show otherwise than Excel. */
function adapted(code: string): string {
  const pattern = code.replaceAll('!.', '\\.').replace('G/通用格式', 'General');
  // A currency's region does not change the separators.
  if (!isDateFormat(pattern)) return pattern.replace(/\[\$([^\]-]*)-[^\]]*\]/g, (_, sign) => sign && `"${sign}"`);
  const isChinese = /上午\/下午|aaa/.test(pattern) && !pattern.includes('[$-');
  return (isChinese ? '[$-804]' : '') + pattern.replace('上午/下午', 'AM/PM');
}

export class NumberFormats {
  /** Dates count from 1904, as on old Macs. */
  is1904 = false;
  readonly #codes = new Map(BUILT_IN.flatMap(([code, ...ids]) => ids.map((id) => [id, code])));
  readonly #formatters = new Map<number, Formatter>();
  readonly #unclearDates = new Set<string>();

  define(id: number, code: string): void {
    this.#codes.set(id, code);
  }

  show(value: number | string, id: number): string {
    const formatter = this.#formatters.get(id) ?? this.#formatterFor(this.#codes.get(id) ?? 'General');
    this.#formatters.set(id, formatter);
    return formatter(value);
  }

  /** 03/04/25 can be read in three ways, so the order is told. */
  notes(): string[] {
    return this.#unclearDates.size > 0 ? [`Dates are written as ${[...this.#unclearDates].join(' and ')}.`] : [];
  }

  #formatterFor(code: string): Formatter {
    const pattern = isValidFormat(code.replace('G/通用格式', 'General')) ? adapted(code) : 'General';
    if (/^(general|@|)$/i.test(pattern)) return general;
    const date = isDateFormat(pattern) ? getFormatDateInfo(pattern) : undefined;
    const shift = this.is1904 && (date?.year || date?.month || date?.day) ? DAYS_FROM_1900_TO_1904 : 0;
    const order = /(?<![a-z/.-])([dmy]{1,2})[/.-][dm]{1,2}(?![a-z])([/.-][dy]+)?/i.exec(pattern.replaceAll('\\', ''));
    const changesText = pattern.includes('@') || pattern.split(';').length > 3;
    return (value) => {
      if (typeof value === 'string' && !(value && changesText)) return value;
      if (date && order && typeof value === 'number') this.#unclearDates.add(order[0].toLowerCase());
      const shown = format(pattern, typeof value === 'number' ? value + shift : value, { throws: false }).trim();
      return date ? shown : withLostValue(shown, value);
    };
  }
}
