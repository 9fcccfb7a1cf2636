import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { unquoted, withoutBlanks } from '../../../src/agent/calls/input-repair.ts';

const schema = z.object({ text: z.string(), count: z.number().optional(), list: z.array(z.string()).optional() });
const repaired = (input) => unquoted(withoutBlanks(input, schema), schema);

test('a repair recovers what was put in quotes, and changes no text, even one that looks like JSON', () => {
  const text = fc.oneof(fc.json({ maxDepth: 1 }), fc.constantFrom('', '0', 'null'));
  const inputs = fc.record({ text, count: fc.integer({ min: 1 }), list: fc.array(text) }, { requiredKeys: ['text'] });
  fc.assert(
    fc.property(inputs, fc.subarray(['count', 'list']), (input, keys) => {
      const quoted = Object.fromEntries(keys.map((key) => [key, JSON.stringify(input[key]) ?? null]));
      expect(repaired({ ...input, ...quoted })).toEqual(input);
    }),
  );
});
