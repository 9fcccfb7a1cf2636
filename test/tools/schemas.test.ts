import { expect, test } from 'vitest';
import { inputOf as mcpInput } from '../../src/features/mcp-client/schema.ts';
import { inputOf as pluginInput } from '../../src/features/plugins/schema.ts';

const objectOf = (a, more = {}) => ({ type: 'object', properties: { a }, ...more });
const ref = (level) => ({ $ref: `#/$defs/d${level}` });
const branching = objectOf(ref(0), {
  $defs: {
    ...Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`d${at}`, { allOf: [ref(at + 1), ref(at + 1)] }])),
    d60: { type: 'string' },
  },
});
const INPUT = { a: `${'a'.repeat(100)}!` };

test.each([
  ['references that branch', branching],
  ['a pattern in a list', objectOf({ type: 'string', pattern: ['^(a+)+$'] })],
])('an MCP schema with %s is left to its server', (_, schema) => {
  expect(mcpInput(schema).parse(INPUT)).toEqual(INPUT);
});

test('a plugin gets only input that was checked, with its defaults', () => {
  const input = pluginInput(objectOf({ type: 'string', pattern: '^(a+)+$', default: 'a' }));
  expect(input.safeParse(INPUT).error.message).toContain('takes too long');
  expect(input.safeParse({ a: 'b' }).error.issues).toMatchObject([{ path: ['a'] }]);
  expect(input.parse({})).toEqual({ a: 'a' });
});
