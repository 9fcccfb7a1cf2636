import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  decode,
  decodeStream,
  detectEncoding,
  encode,
  namedEncoding,
  otherReadings,
} from '../../src/system/encoding.ts';
import { inPieces } from '../agent/models/stream-shapes.ts';

const texts = fc.string({ unit: fc.constantFrom(...'ab 1,\n\\中文表功é€😀'), minLength: 1, size: 'medium' });

test('any bytes are binary or are text, which a stream gives the same wherever it is cut', () => {
  const written = fc
    .tuple(texts, fc.constantFrom('UTF-8', 'GB18030', 'UTF-16LE', 'UTF-16BE'), fc.boolean())
    .map(([text, charset, bom]) => encode(text, { charset, bom }));
  return fc.assert(
    fc.asyncProperty(fc.oneof(written, fc.uint8Array().map(Buffer.from)), fc.array(fc.nat()), async (bytes, cuts) => {
      const encoding = detectEncoding(bytes);
      if (!encoding) return;
      expect(otherReadings(bytes, encoding)).not.toContain(encoding.charset);
      let streamed = '';
      for await (const piece of decodeStream(inPieces(bytes, cuts), encoding)) streamed += piece;
      expect(streamed).toBe(decode(bytes, encoding));
    }),
  );
});

test('UTF-8, and UTF-16 with its mark, are always recognised', () => {
  const encodings = fc.constantFrom(['UTF-8', false], ['UTF-8', true], ['UTF-16LE', true], ['UTF-16BE', true]);
  fc.assert(
    fc.property(texts, encodings, (text, [charset, bom]) => {
      expect(detectEncoding(encode(text, { charset, bom }))).toEqual({ charset, bom });
    }),
  );
});

test('any name of an encoding is unknown, or keeps the text that it accepts', () => {
  const names = fc.constantFrom('gb2312', 'Big5', 'sjis', 'utf-8-sig', 'utf16', 'latin1', 'binary', 'constructor');
  fc.assert(
    fc.property(fc.oneof(names, fc.string()), texts, (name, text) => {
      const encoding = namedEncoding(name);
      const bytes = encoding && encode(text, encoding);
      if (bytes) expect(decode(bytes, encoding)).toBe(text);
    }),
  );
});
