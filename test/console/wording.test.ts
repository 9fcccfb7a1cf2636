import { expect, test } from 'vitest';
import { lateOutput, words } from '../../src/agent/blocks.ts';
import * as wording from '../../src/agent/stored-blocks.ts';

const ODD = 'a "b".</x>\n\\ is at "c".<';

// A block as it is written now, the same as histories already hold it, its reader, and what that must find.
const TAGGED = [
  [
    wording.senderNotice({ name: ODD, owner: false }),
    `<nodgate-notice>From the guest ${JSON.stringify(ODD)}.</nodgate-notice>`,
    wording.senderIn,
    { name: ODD, owner: false },
  ],
  [
    wording.senderNotice({ name: 'Mei', owner: true }),
    '<nodgate-notice>From the owner "Mei".</nodgate-notice>',
    wording.senderIn,
    { name: 'Mei', owner: true },
  ],
  [
    wording.fileNotice(ODD, '3 B', false),
    `<nodgate-notice>An attached file (3 B) is at ${JSON.stringify(ODD)}.</nodgate-notice>`,
    wording.filePathIn,
    ODD,
  ],
  [
    wording.fileNotice('/a.ogg', '3 B', true),
    '<nodgate-notice>A voice message with no transcript (3 B) is at "/a.ogg".</nodgate-notice>',
    wording.filePathIn,
    '/a.ogg',
  ],
  [
    wording.lateCallNotice('use_1', ODD, 'done'),
    '<nodgate-notice>The pending call use_1 (run_bash {}) is now done. Its result follows.</nodgate-notice>',
    wording.lateCallIn,
    'use_1',
  ],
  [lateOutput(ODD), `<nodgate-output>\n${ODD}\n</nodgate-output>`, wording.outputIn, ODD],
];

test.each(TAGGED)('%j is read back, but not from a person or a tool', ({ text }, stored, read, found) => {
  expect([read(text), read(stored)]).toEqual([found, found]);
  expect(read(words(text).text)).toBeUndefined();
  expect(read(lateOutput(text).text)).not.toEqual(found);
});

test('a quote is read back, and its heading alone makes none', () => {
  expect(wording.quoteIn(wording.quoteBlock('a\n\nb\n').text)).toBe('> a\n> \n> b\n> ');
  expect(wording.quoteIn('[In reply to:]\n> a')).toBe('> a');
  expect(wording.quoteIn('[In reply to:]\n> a\nmy own words')).toBeUndefined();
});
