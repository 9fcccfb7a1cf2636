// From the top: the chat so far, which is never redrawn; the live rows; the prompt. Every change erases the last two,
// writes, and draws them again, so nothing lands in the middle of what is being typed.
import { createInterface, type Interface, type Key } from 'node:readline';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { Language } from '../../i18n/text.ts';
import { displayWidth } from '../markdown/width.ts';
import { Pastes } from './paste.ts';
import { rendered, styled, wrapped } from './render.ts';

export type Input = Readable & { isTTY?: boolean; setRawMode?(raw: boolean): unknown };
export type Output = Writable & { isTTY?: boolean; columns?: number; rows?: number };

export interface Listener {
  line(text: string): void;
  interrupt(): void;
  end(): void;
}

export interface Screen {
  /** Resolves to whether it was written. */
  print(text: string): Promise<boolean>;
  /** Replaces the live rows with these pieces of Markdown. */
  live(pieces: string[]): void;
  close(): void;
}

export const PROMPT = '› ';
const MAX_LIVE_ROWS = 12;

export function columnsOf(output: Output): number {
  return output.columns || 80;
}

function written(output: Output, text: string): Promise<boolean> {
  return new Promise((resolve) => output.write(text, (error) => resolve(!error)));
}

/** For pipes and files, where nothing can be taken back, so progress is left out. */
export function lineScreen(input: Input, output: Output, listener: Listener): Screen {
  const lines = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  lines.on('line', listener.line).on('close', listener.end);
  return { print: (text) => written(output, `${text}\n`), live() {}, close: () => lines.close() };
}

export class PromptScreen implements Screen {
  readonly #editor: Interface;
  readonly #onData: (chunk: string) => void;
  #pieces: string[] = [];
  #drawn: string[] = [];

  constructor(
    private readonly input: Input,
    private readonly output: Output,
    private readonly options: { language: Language; colour: boolean },
    listener: Listener,
  ) {
    const pastes = new Pastes(options.language);
    const keys = Object.assign(new PassThrough(), { setRawMode: (raw: boolean) => this.#setRaw(raw) });
    keys.on('keypress', (_: unknown, key: Key) => {
      // Runs before readline's own listener, while the rows above the prompt can still be counted.
      if (key.name === 'return' || key.name === 'enter') this.live([]);
    });
    this.#editor = createInterface({ input: keys, output, terminal: true, prompt: PROMPT, historySize: 200 });
    this.#editor.on('line', (line) => {
      if (line.trim()) output.write('\n');
      this.#editor.prompt();
      listener.line(pastes.expanded(line));
    });
    this.#editor.on('SIGINT', listener.interrupt).on('close', listener.end);
    this.#editor.on('SIGCONT', () => {
      this.#drawn = [];
      this.#editor.prompt(true);
    });
    this.#onData = (chunk) => void keys.write(pastes.keysFor(chunk));
    input.setEncoding('utf8').on('data', this.#onData).on('end', listener.end).resume();
    this.#editor.prompt();
  }

  print(text: string): Promise<boolean> {
    return this.#redraw(`${text}\n\n`);
  }

  live(pieces: string[]): void {
    if (pieces.length === 0 && this.#pieces.length === 0) return;
    this.#pieces = pieces;
    void this.#redraw('');
  }

  close(): void {
    this.output.write(this.#eraser());
    this.input.off('data', this.#onData).pause();
    this.#editor.close();
  }

  /** Also asks the terminal to mark pastes. */
  #setRaw(raw: boolean): void {
    this.input.setRawMode?.(raw);
    this.output.write(raw ? '\x1b[?2004h' : '\x1b[?2004l');
  }

  #eraser(): string {
    const columns = columnsOf(this.output);
    // A window that was narrowed has folded the rows since they were drawn.
    const live = this.#drawn.reduce((sum, row) => sum + Math.max(1, Math.ceil(displayWidth(row) / columns)), 0);
    const up = live + this.#editor.getCursorPos().rows;
    return `\r${up ? `\x1b[${up}A` : ''}\x1b[J`;
  }

  #redraw(added: string): Promise<boolean> {
    const eraser = this.#eraser();
    this.#drawn = this.#liveRows();
    const rows = this.#drawn.map((row) => `${this.options.colour ? styled('faint', row) : row}\n`).join('');
    // Wrapping is off for the live rows: a terminal that counts an emoji wider must not add one.
    const done = written(this.output, `${eraser}${added}\x1b[?7l${rows}\x1b[?7h`);
    // readline would otherwise move up over the rows that the prompt had, which are already erased.
    Object.assign(this.#editor, { prevRows: 0 }).prompt(true);
    return done;
  }

  /** Only the end: rows that scroll off the top cannot be erased. */
  #liveRows(): string[] {
    const columns = columnsOf(this.output) - 1;
    const promptRows = wrapped(PROMPT + this.#editor.line, columns).length;
    const room = Math.min(MAX_LIVE_ROWS, (this.output.rows || 24) - promptRows - 2);
    if (room <= 0) return [];
    const lines = this.#pieces.flatMap((piece) => rendered(piece, columns, false).split('\n')).slice(-room);
    return lines.flatMap((line) => wrapped(line, columns)).slice(-room);
  }
}
