// A Word field has a code, which is not shown, and a result, which is. Some codes hold what the result lacks.
import { sign } from './story.ts';

export function linkIn(code: string): string | undefined {
  const [, quoted, bare] = /^\s*HYPERLINK\s+(?:\\[hn]\s+)*(?:"([^"]+)"|([^\s\\"]\S*))/i.exec(code) ?? [];
  const [address, place] = [quoted ?? bare, /\\l\s+"([^"]+)"/.exec(code)?.[1]];
  return address && address.replaceAll('\\\\', '\\') + (place ? `#${place}` : '');
}

/** What a field with no result shows. */
export function shownBy(code: string): string {
  const [, kind = '', rest = ''] = /^\s*(\w+)\s*(.*)/s.exec(code) ?? [];
  if (/^EQ$/i.test(kind)) return sign('Equation', rest);
  if (/^MACROBUTTON$/i.test(kind)) return rest.replace(/^\S+\s*/, '').trim();
  return /^FORMDROPDOWN$/i.test(kind) ? sign('Drop-down list, not read') : '';
}

/** For an object of another program, by its class, such as `Excel.Sheet.8`. */
export function objectSign(kind = ''): string {
  return /equation|starmath/i.test(kind) ? sign('Equation, not read') : sign('Embedded object, not read', kind);
}

/** The fields that are open at a place in the text. They nest, and can span paragraphs. */
export class OpenFields {
  readonly #open: { code: string; hasResult: boolean }[] = [];

  begin(): void {
    this.#open.push({ code: '', hasResult: false });
  }

  separate(): void {
    const field = this.#open.at(-1);
    if (field) field.hasResult = true;
  }

  /** Returns what the field shows in place of a result. */
  end(): string {
    const field = this.#open.pop();
    return field && !field.hasResult && !this.takes('') ? shownBy(field.code) : '';
  }

  /** Takes `text` if it is part of a code. */
  takes(text: string): boolean {
    const field = this.#open.findLast(({ hasResult }) => !hasResult);
    if (field) field.code += text;
    return !!field;
  }

  get isNested(): boolean {
    return this.#open.length > 1;
  }

  get code(): string {
    return this.#open.at(-1)?.code ?? '';
  }

  get link(): string | undefined {
    return this.#open.map(({ code }) => linkIn(code)).findLast(Boolean);
  }
}
