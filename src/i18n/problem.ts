import { type Text, verbatim } from './text.ts';

/** An expected failure whose plain text names the cause and the next step. */
export class Problem extends Error {
  constructor(
    readonly text: Text,
    options?: ErrorOptions,
  ) {
    super(text.en, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function textOf(error: unknown): Text {
  return error instanceof Problem ? error.text : verbatim(messageOf(error));
}
