import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PRESENT, testContent } from '../../../../src/features/automations/watches/content.ts';
import { visibleText } from '../../../../src/features/automations/watches/visible-text.ts';

test('a page gives all the words that are seen and no others, however its tags are nested', () => {
  const tag = fc.constantFrom('<p>', '</p>', '<td>', '</table>', '<b title=">no">', '</script>', '<br/>', '</div>');
  const hidden = fc.constantFrom(
    '<script>"<p>no"</script>',
    '<style>no</style>',
    '<!-- no -->',
    '<template>no</template>',
  );
  const piece = fc.oneof(
    fc.oneof(tag, hidden).map((html) => [html, '']),
    fc.constantFrom(['有货', '有货'], ['&amp;', '&'], ['&#x1F600;', '😀'], ['😀', '😀']),
  );
  return fc.assert(
    fc.asyncProperty(fc.array(piece, { size: 'large' }), async (pieces) => {
      const text = await visibleText(pieces.map(([html]) => html).join(''), new AbortController().signal);
      expect(text.replace(/\s/g, '')).toBe(pieces.map(([, seen]) => seen).join(''));
    }),
  );
});

test('a watched text is found at any place in a long output', () => {
  const wanted = fc.string({ unit: fc.constantFrom(...'aZ 有😀Ａ'), minLength: 1, maxLength: 100, size: 'max' });
  return fc.assert(
    fc.asyncProperty(wanted, fc.integer({ min: 31_800, max: 32_100 }), async (appears, at) => {
      const look = { isGood: true, text: `${'.'.repeat(at)}${appears}${'.'.repeat(3000)}` };
      expect((await testContent(look, { appears })).mark).toBe(PRESENT);
    }),
  );
});
