// Each of these would take hours if its time grew with the square of the text's length.
import { expect, test } from 'vitest';
import { soundsLikeAnswer } from '../src/approval/answers.ts';
import { rulesFor } from '../src/approval/rules.ts';
import { faultIn, tidyRule } from '../src/config/rule.ts';
import { scriptFileFor } from '../src/features/scripts/languages.ts';
import { caseless, normalized } from '../src/i18n/format.ts';
import { plain } from '../src/i18n/markdown.ts';
import { indexable } from '../src/store/full-text.ts';
import { webAddress } from '../src/system/addresses.ts';

const many = (text) => text.repeat(2_000_000);
const ACCENTS = `a${'\u0301'.repeat(500_000)}${'\u0316'.repeat(500_000)}`;

test('a long number is escaped like a short one', () => {
  expect(plain(`${many('1')}. a.`).slice(-7)).toBe('11\\. a.');
});

test('a pile of accents is cut short before it is normalised', () => {
  expect(caseless(ACCENTS)).toHaveLength(30);
  expect(indexable(ACCENTS)).toHaveLength(30);
  expect(soundsLikeAnswer(ACCENTS)).toBe(false);
  expect(normalized(`ｶ${'\uff9e\u0301'.repeat(500_000)}`).length).toBeLessThan(32);
  expect(normalized('Vie\u0323\u0302t １')).toBe('Việt 1');
});

test('a long rule is read', () => {
  expect(tidyRule(`a${many(' ')}b ： c`).slice(-4)).toBe(' b:c');
  expect(faultIn(`a${many(':')}`)).toBeUndefined();
  expect(rulesFor('a', [`a:${many('*')}b:*`], String)[0].words[0].slice(-2)).toBe('*b');
});

test('a script with many empty lines gets its kind', () => {
  expect(scriptFileFor('node', `require('a')${many('\n')}b`).file).toBe('script.cjs');
  expect(scriptFileFor('node', `require('a')${many('\n')}  export {}`).file).toBe('script.mjs');
});

test('a very long address is refused before its host is encoded', () => {
  expect(() => webAddress(`https://${ACCENTS}`)).toThrow('Use a shorter one');
  expect(webAddress(`https://a.test/#${many('a')}`).host).toBe('a.test');
});
