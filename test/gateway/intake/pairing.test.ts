import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pairing } from '../../../src/gateway/intake/pairing.ts';

let pairing;
const issue = () => pairing.issue();

beforeEach(() => {
  vi.useFakeTimers();
  pairing = new Pairing();
});
afterEach(() => vi.useRealTimers());

test('nothing pairs before a code is issued', () => {
  expect(pairing.redeem('a', '')).toBe('closed');
});

test('a code works once, however a phone spaces or widens its digits', () => {
  const code = issue();
  const wide = code.replace(/\d/g, (digit) => String.fromCharCode(0xff10 + Number(digit)));
  expect(pairing.redeem('a', `${wide.slice(0, 4)} - ${wide.slice(4)}`)).toBe('paired');
  expect(pairing.redeem('b', code)).toBe('closed');
});

test('a code ends after ten minutes', () => {
  const code = issue();
  vi.advanceTimersByTime(10 * 60_000 - 1);
  expect(pairing.redeem('a', '配对码')).toBe('wrong');
  vi.advanceTimersByTime(1);
  expect(pairing.redeem('a', code)).toBe('closed');
});

test('a new code replaces the old one', () => {
  const [old, latest] = [issue(), issue()];
  expect([pairing.redeem('a', old), pairing.redeem('a', latest)]).toEqual(['wrong', 'paired']);
});

test('five wrong guesses shut out the guesser, and nobody else', () => {
  const code = issue();
  for (let guess = 0; guess < 5; guess++) expect(pairing.redeem('a', `${code}${guess}`)).toBe('wrong');
  expect([pairing.redeem('a', code), pairing.redeem('b', code)]).toEqual(['closed', 'paired']);
});

test('guesses from many accounts close the code, and do not hurry a new one', () => {
  const code = issue();
  for (let person = 0; person < 50; person++) pairing.redeem(String(person), '');
  expect(pairing.redeem('owner', code)).toBe('closed');
  expect(pairing.hasExpired).toBe(false);
  expect(pairing.redeem('owner', issue())).toBe('paired');
});
