import { randomInt } from 'node:crypto';

// Nothing that is misread on a phone: no 0, 1, i, l or o.
const LETTERS = 'abcdefghjkmnpqrstuvwxyz';
const DIGITS = '23456789';

function oneOf(characters: string): string {
  return characters.charAt(randomInt(characters.length));
}

const CODE = new RegExp(`\\b[${LETTERS}][${DIGITS}][${LETTERS}][${LETTERS}${DIGITS}]+\\b`, 'g');

export function codesIn(text: string): string[] {
  return text.match(CODE) ?? [];
}

/** A short code that a person can type, such as `k3fa`. The digit keeps it from being a word. */
export function freshCode(isTaken: (code: string) => boolean): string {
  let code = oneOf(LETTERS) + oneOf(DIGITS) + oneOf(LETTERS);
  do code += oneOf(LETTERS + DIGITS);
  while (isTaken(code));
  return code;
}
