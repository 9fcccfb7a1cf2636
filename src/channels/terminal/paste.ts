import { type Language, t } from '../../i18n/text.ts';

const START = '\x1b[200~';
const END = '\x1b[201~';
const MAX_SHOWN_LENGTH = 200;

/** readline edits one line, so a paste of several is set aside, and a short label is typed in its place. */
export class Pastes {
  readonly #texts = new Map<string, string>();
  #open: string | undefined;

  constructor(private readonly language: Language) {}

  /** Turns what the terminal sent into what readline should see. */
  keysFor(chunk: string): string {
    if (this.#open !== undefined) return this.#continued(this.#open + chunk);
    const start = chunk.indexOf(START);
    if (start >= 0) return chunk.slice(0, start) + this.#continued(chunk.slice(start + START.length));
    // Some terminals do not mark a paste. Nobody types two lines in one read.
    if (chunk.includes('\x1b') || !/[\r\n]/.test(chunk.trim())) return chunk;
    return this.#label(chunk) + (/[\r\n]$/.test(chunk) ? '\r' : '');
  }

  expanded(line: string): string {
    return line.replace(/\[#\d+ [^[\]]+\]/g, (label) => this.#texts.get(label) ?? label);
  }

  #continued(pasted: string): string {
    const end = pasted.indexOf(END);
    this.#open = end < 0 ? pasted : undefined;
    return end < 0 ? '' : this.#label(pasted.slice(0, end)) + this.keysFor(pasted.slice(end + END.length));
  }

  #label(pasted: string): string {
    const text = pasted.replace(/\r\n?/g, '\n').replace(/\n$/, '');
    if (text.length <= MAX_SHOWN_LENGTH && !/\p{Cc}/u.test(text)) return text;
    const lines = text.split('\n').length;
    const words = lines > 1 ? t(`pasted, ${lines} lines`, `已粘贴 ${lines} 行`) : t('pasted text', '已粘贴文本');
    const label = `[#${this.#texts.size + 1} ${words[this.language]}]`;
    this.#texts.set(label, text);
    return label;
  }
}
