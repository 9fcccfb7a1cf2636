import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fieldOf, labelsOf, readAnswer } from '../../../src/features/mcp-client/elicitation/field.ts';
import { serversIn } from '../../../src/features/mcp-client/pasted-block.ts';
import { Problem } from '../../../src/i18n/problem.ts';

const word = fc.string({ unit: fc.constantFrom(...'a"\\/*`{},中\n', '```', '//') }).map((text) => `a${text}z`);
const name = fc.oneof(word, fc.constantFrom('url', 'command', 'constructor'));
const server = fc.oneof(fc.record({ command: word, args: fc.array(word) }), fc.record({ url: word }));
const pastes = fc
  .record({
    entries: fc.uniqueArray(fc.tuple(name, server), { minLength: 1, selector: ([key]) => key }),
    place: fc.constantFrom(['mcpServers'], ['mcp', 'servers'], ['servers'], []),
    indent: fc.nat(2),
    hasBraces: fc.boolean(),
    fence: fc.constantFrom('', '```\n', '```json\r\n', '```json '),
  })
  .map(({ entries, place, indent, hasBraces, fence }) => {
    const block = place.reduceRight((inner, key) => ({ [key]: inner }), Object.fromEntries(entries));
    const json = JSON.stringify(block, null, indent).slice(...(hasBraces ? [] : [1, -1]));
    return { entries, text: fence ? `${fence}${json}\n\`\`\`\n` : json };
  });

test('a pasted block gives exactly its servers, in any of the usual wrappings', () => {
  fc.assert(fc.property(pastes, ({ entries, text }) => void expect(serversIn(text)).toEqual(entries)));
});

test('a damaged block gives servers or a Problem', () => {
  fc.assert(
    fc.property(pastes, fc.nat(), fc.nat(30), fc.oneof(word, fc.json()), ({ text }, place, length, put) => {
      const at = place % text.length;
      try {
        serversIn(text.slice(0, at) + put + text.slice(at + length));
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
      }
    }),
  );
});

test("a button of a server's form gives its own value, and any other answer a choice or nothing", () => {
  const text = fc.string({ unit: fc.constantFrom(...'aA12,是 '), maxLength: 3 });
  const options = fc.uniqueArray(fc.record({ const: text, title: text }), { minLength: 1, selector: (o) => o.const });
  fc.assert(
    fc.property(options, fc.boolean(), text, (anyOf, isList, typed) => {
      const field = fieldOf('a', isList ? { type: 'array', items: { anyOf } } : { type: 'string', oneOf: anyOf }, true);
      const values = anyOf.map((option) => option.const);
      expect(labelsOf(field, 'en').flatMap((label) => readAnswer(field, label))).toEqual(values);
      expect(values).toEqual(expect.arrayContaining([readAnswer(field, typed) ?? []].flat()));
    }),
  );
});
