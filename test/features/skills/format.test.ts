import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { formatSkill, parseSkill } from '../../../src/features/skills/format.ts';

const words = fc
  .string({ unit: fc.constantFrom(...'ab1 中😀:#"\'\\-[{>|&*'), maxLength: 20 })
  .map((text) => text.replace(/ +/g, ' ').trim())
  .filter(Boolean);

test.each([
  ['a BOM and CRLF', '\ufeff---\r\nname: a\r\ndescription: b c\r\n---\r\nOne\r\n', 'b c'],
  ['a folded description', '---\nname: a\ndescription: >\n  b\n  c\nmetadata:\n  x: 1\n---\nOne', 'b c'],
  ['a comment', '---\nname: a\ndescription: b # c\n---\nOne', 'b'],
  ['a colon that strict YAML refuses', '---\nname: a\ndescription: Use when: b\n---\nOne', 'Use when: b'],
])('reads %s', (_, source, description) => {
  expect(parseSkill(source)).toEqual({ name: 'a', description, body: 'One' });
});

test.each([
  ['# Only a body', 'must start with front matter'],
  ['---\nname: a\ndescription: b', 'must start with front matter'],
  ['---\nname: [a\n---', 'not valid YAML'],
  ['---\n---', 'needs a name'],
  ['---\nname: a\ndescription:\n  - b\n---', 'needs a name'],
])('says what is wrong with %j', (source, fault) => {
  expect(() => parseSkill(source)).toThrow(fault);
});

test('reads whatever the YAML library writes', () => {
  fc.assert(
    fc.property(words, words, (name, description) => {
      expect(parseSkill(`---\n${stringify({ name, description })}---`)).toEqual({ name, description, body: '' });
    }),
  );
});

test('writes what it and the YAML library read back the same', () => {
  fc.assert(
    fc.property(words, words, (name, description) => {
      const skill = { name, description, body: '---\nname: other\n---\nSteps' };
      const text = formatSkill(skill);
      expect(parseSkill(text)).toEqual(skill);
      expect(parse(text.split('\n').slice(1, 3).join('\n'))).toEqual({ name, description });
    }),
  );
});

test('refuses YAML that is too long, or whose aliases multiply', () => {
  const skill = (lines) => `---\nname: a\ndescription: b\n${lines.join('\n')}\n---\nOne`;
  const keys = Array.from({ length: 300_000 }, (_, at) => `k${at}: []`);
  expect(() => parseSkill(skill(keys))).toThrow('over 10000 characters');
  const aliases = Array.from({ length: 60 }, (_, at) => `k${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  expect(() => parseSkill(skill(['k0: &a0 [x]', ...aliases]))).toThrow('not valid YAML');
});
