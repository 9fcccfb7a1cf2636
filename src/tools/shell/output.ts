// Output is decoded, cleaned, masked and only then cut, a piece at a time. No secret reaches the file either.
import type { CallContext } from '../contract.ts';
import { Excerpt } from '../spill.ts';
import { readableLength, terminalText } from './terminal-text.ts';

/** Leaves room in a result for the outcome and advice. */
const OUTCOME_LENGTH = 1000;
const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_LINE_BYTES = 8192;
/** This much text is held back, so that a secret which arrives in pieces is masked whole. */
const MAX_SECRET_LENGTH = 4096;

export class CommandOutput {
  readonly #excerpt: Excerpt;
  #undecoded = Buffer.alloc(0);
  #unmasked = '';

  constructor(
    private readonly mask: (text: string) => string,
    context: Pick<CallContext, 'folder' | 'callId' | 'room'>,
    maxFileBytes = MAX_FILE_BYTES,
  ) {
    this.#excerpt = new Excerpt(context.room - OUTCOME_LENGTH, context, maxFileBytes);
  }

  write(chunk: Buffer): void {
    const bytes = Buffer.concat([this.#undecoded, chunk]);
    const readable = readableLength(bytes, MAX_LINE_BYTES);
    this.#undecoded = bytes.subarray(readable);
    this.#unmasked += terminalText(bytes.subarray(0, readable));
    if (this.#unmasked.length < 2 * MAX_SECRET_LENGTH) return;
    const cut = this.#cutOutsideSecrets();
    this.#excerpt.add(this.mask(this.#unmasked.slice(0, cut)));
    this.#unmasked = this.#unmasked.slice(cut);
  }

  soFar(): string {
    return this.#excerpt.text(this.#heldBack());
  }

  end(): string {
    this.#excerpt.add(this.#heldBack());
    this.#excerpt.close();
    return this.#excerpt.text();
  }

  #heldBack(): string {
    return this.mask(this.#unmasked + terminalText(this.#undecoded));
  }

  /** A cut is outside every secret if masking its two sides apart gives the same as masking them together. */
  #cutOutsideSecrets(): number {
    const text = this.#unmasked;
    const latest = text.length - MAX_SECRET_LENGTH;
    const start = Math.max(0, latest - 2 * MAX_SECRET_LENGTH);
    const together = this.mask(text.slice(start));
    for (let cut = latest; cut > latest - MAX_SECRET_LENGTH; cut--) {
      const splitsCharacter = (text.codePointAt(cut - 1) ?? 0) > 0xffff;
      if (!splitsCharacter && this.mask(text.slice(start, cut)) + this.mask(text.slice(cut)) === together) return cut;
    }
    // Overlapping secrets leave no safe place to cut, so all the text so far is masked in one piece.
    return text.length;
  }
}
