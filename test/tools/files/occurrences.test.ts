import fc from 'fast-check';
import { expect, test } from 'vitest';
import { occurrences } from '../../../src/tools/files/occurrences.ts';
import { openWorkspace } from './workspace.ts';

test('finds every place that a comparison at each index finds', () => {
  const textOf = (maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'ab', 'a'.repeat(120), 'ab'.repeat(60)), minLength: 1, maxLength });
  let long = 0;
  const property = fc.property(textOf(20), textOf(4), (text, wanted) => {
    const expected = [...text].flatMap((_, at) => (text.startsWith(wanted, at) ? [at] : []));
    expect([...occurrences(text, wanted)]).toEqual(expected);
    if (wanted.length > 200 && expected.length > 1) long++;
  });
  fc.assert(property, { numRuns: 2000 });
  expect(long).toBeGreaterThan(10);
});

test('an edit looks for a long text in a repetitive file', async () => {
  const workspace = openWorkspace({ 'zeros.csv': '0,'.repeat(2_000_000) });
  const old_text = `${'0,'.repeat(200_000)}1,${'0,'.repeat(200_000)}`;
  await expect(workspace.call('edit_file', { path: 'zeros.csv', old_text, new_text: '' })).rejects.toThrow(
    'does not contain old_text',
  );
});
