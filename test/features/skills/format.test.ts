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
  ['another key that is not YAML', '---\nname: a\nargument-hint: [a] [b]\ndescription: >\n  b\n---\nOne', 'b'],
  [
    'a colon beside a nested key',
    '---\nname: a\ndescription: When: b\n  c\nmetadata:\n  name: x\n---\nOne',
    'When: b c',
  ],
  ['no-break spaces', '---\u00a0\nname:\u00a0a\ndescription:\u00a0|\n\u00a0\u00a0b\n---\u00a0\nOne', 'b'],
  ['a Chinese colon', '---\nname：a\ndescription：发布\n---\nOne', '发布'],
  ['words that begin like YAML', '---\nname: a\ndescription: [beta] "b" c\n---\nOne', '[beta] "b" c'],
  ['indented keys', '---\n  name: a\n  description: b\n---\nOne', 'b'],
])('reads %s', (_, source, description) => {
  expect(parseSkill(source)).toEqual({ name: 'a', description, body: 'One' });
});

test.each([
  ['# Only a body', 'must start with front matter'],
  ['---\nname: a\ndescription: b', 'must start with front matter'],
  ['---\nname: [a\n---', 'needs a name'],
  ['---\n---', 'needs a name'],
  ['---\nname: a\ndescription:\n  - b\n---', 'needs a name'],
])('says what is wrong with %j', (source, fault) => {
  expect(() => parseSkill(source)).toThrow(fault);
});

test("a skill with no name has its folder's", () => {
  expect(parseSkill('---\ndescription: b\n---', 'folder').name).toBe('folder');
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

test('refuses YAML that is too long, and expands no aliases that multiply', () => {
  const skill = (lines) => `---\nname: a\ndescription:\n  _: []\n  ${lines.join('\n  ')}\n---\nOne`;
  const keys = Array.from({ length: 300_000 }, (_, at) => `k${at}: []`);
  expect(() => parseSkill(skill(keys))).toThrow('over 10000 characters');
  const aliases = Array.from({ length: 60 }, (_, at) => `k${at + 1}: &a${at + 1} [*a${at}, *a${at}]`);
  expect(parseSkill(skill(['k0: &a0 [x]', ...aliases])).description).toContain('[*a59, *a59]');
});
