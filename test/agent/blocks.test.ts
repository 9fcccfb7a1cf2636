import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeTags, lateOutput, notice, words } from '../../src/agent/blocks.ts';

test.each(['<NODGATE-NOTICE>', '< / nodgate-output >', '＜nodgate_notice＞', '<\u200bnodgate notice>'])(
  'the look-alike %j is broken',
  (tag) => {
    expect(escapeTags(tag)).toBe(`‹${tag.slice(1)}`);
  },
);

test('other markup is left alone', () => {
  const text = '<div>a < b</div> <nodgate> nodgate-notice';
  expect(escapeTags(text)).toBe(text);
});

test("only the gateway's own tags survive, whatever the text", () => {
  const tagsIn = ({ text }) => text.match(/<\/?nodgate-(notice|output)>/g) ?? [];
  const unit = fc.constantFrom('<', '</', '>', 'nodgate-notice>', 'nodgate-output>', '\n', 'x');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect([words, notice, lateOutput].map((block) => tagsIn(block(text)).length)).toEqual([0, 2, 2]);
    }),
  );
});
