// Long text reaches the model as its head and tail, with the path of a file that holds all of it.
import { randomBytes } from 'node:crypto';
import { closeSync, lstatSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { size } from '../i18n/format.ts';
import { messageOf } from '../i18n/problem.ts';
import { errorCode } from '../system/paths.ts';
import type { CallContext } from './contract.ts';

type SpillContext = Pick<CallContext, 'folder' | 'callId'>;

/** The limit for the saved outputs of all sessions together. Past it, pruning removes the oldest. */
export const MAX_SPILLED_BYTES = 256 * 1024 ** 2;
/** The end of an output says more than its start: errors and totals come last. */
const HEAD_SHARE = 1 / 3;

/** Mask secrets first: half of a secret that was cut would not be recognised. */
export function fitResult(text: string, limit: number, context: SpillContext): string {
  if (text.length <= limit) return text;
  const excerpt = new Excerpt(limit, context, Number.POSITIVE_INFINITY);
  excerpt.add(text);
  excerpt.close();
  return excerpt.text();
}

/** The last `length` UTF-16 units at most, with no character cut in half. */
export function tailOf(text: string, length: number): string {
  return text.slice(Math.max(0, text.length - length)).replace(/^\p{Surrogate}/u, '');
}

function headOf(text: string, length: number): string {
  return text.slice(0, length).replace(/\p{Surrogate}$/u, '');
}

/** Takes any amount of text in bounded memory. While it fits in `limit`, no file is touched. */
export class Excerpt {
  #head = '';
  #tail = '';
  #length = 0;
  #file: SpillFile | undefined;

  constructor(
    private readonly limit: number,
    private readonly context: SpillContext,
    private readonly maxFileBytes: number,
  ) {}

  add(text: string): void {
    this.#length += text.length;
    if (this.#length > this.limit) this.#spilled().write(text);
    if (this.#head.length < this.limit) this.#head = (this.#head + text).slice(0, this.limit);
    this.#tail = (this.#tail + text).slice(-this.limit);
  }

  /** At most `limit` characters, unless the note alone is longer. `pending` is shown last, and not kept. */
  text(pending = ''): string {
    const length = this.#length + pending.length;
    if (length <= this.limit) return this.#head + pending;
    const note = `\n[… Cut here: ${length} characters in all. ${this.#spilled().locationNote} …]\n`;
    const room = Math.max(0, this.limit - note.length);
    const head = headOf(this.#head + pending, Math.floor(room * HEAD_SHARE));
    return head + note + tailOf(this.#tail + pending, room - head.length);
  }

  close(): void {
    this.#file?.close();
  }

  #spilled(): SpillFile {
    if (!this.#file) {
      this.#file = new SpillFile(this.context, this.maxFileBytes);
      this.#file.write(this.#head);
    }
    return this.#file;
  }
}

/** Never throws: the head and tail are still worth having when the rest cannot be saved. */
class SpillFile {
  /** Tells the model where the text is, or why it is not there. */
  locationNote: string;
  readonly #path: string;
  #descriptor: number | undefined;
  #bytes = 0;

  constructor(
    { folder, callId }: SpillContext,
    private readonly maxBytes: number,
  ) {
    const tmp = join(folder, 'tmp');
    // Commands write in tmp/ too. The name is random, and `wx` does not follow a link that was put there.
    this.#path = join(tmp, `output-${callId}-${randomBytes(3).toString('hex')}.txt`);
    this.locationNote = `The whole text is in ${this.#path}`;
    try {
      mkdirSync(tmp, { recursive: true });
      if (lstatSync(tmp).isSymbolicLink()) throw new Error(`${tmp} is a link`);
      this.#descriptor = openSync(this.#path, 'wx', 0o600);
    } catch (error) {
      this.#fail(error);
    }
  }

  write(text: string): void {
    if (this.#descriptor === undefined) return;
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes > this.maxBytes) {
      this.locationNote = `Too long to keep whole; about the first ${size(this.maxBytes)} are in ${this.#path}`;
      this.close();
      return;
    }
    try {
      writeFileSync(this.#descriptor, text);
    } catch (error) {
      this.#fail(error);
    }
  }

  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    try {
      if (descriptor !== undefined) closeSync(descriptor);
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    const full = ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');
    this.locationNote = `The rest could not be saved: ${full ? 'the disk is full' : messageOf(error)}`;
    if (this.#descriptor === undefined) return;
    this.close();
    try {
      rmSync(this.#path);
    } catch {
      // Only the space is lost: nothing points to the part that was written.
    }
  }
}
