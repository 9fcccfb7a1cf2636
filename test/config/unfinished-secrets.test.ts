import { expect, test } from 'vitest';
import { Secrets } from '../../src/config/secrets.ts';

test('no part of a secret shows at any point of a text that is being written', () => {
  const secrets = new Secrets();
  secrets.learn(['ZZ-123456-Z', 'QUIET WORDS 密码 OK']);
  const text = 'a ZZ-123456-Z, b=QUIET WORDS 密码 OK end';
  const frames = [...text].map((_, at) => secrets.maskUnfinished(text.slice(0, at + 1)));
  expect(frames.filter((frame) => /[A-Z\d密]/.test(frame))).toEqual([]);
  expect(frames.at(-1)).toBe('a [redacted], b=[redacted] end');
  expect(secrets.maskUnfinished('ZZ-9 internationalisation')).toBe('ZZ-9 internationalisation');
});
