import { expect, test } from 'vitest';
import { Secrets } from '../../../src/config/secrets.ts';
import { FileSender, MAX_BYTES } from '../../../src/tools/chat/file-sender.ts';
import { ENCODINGS } from '../files/workspace.ts';

const KEY = 'sk-live-4eC39HqLyjWDarjtT1zdp7dc';
const PASSWORD = '芝麻开门-pässword-2468';
const UNICODE = Object.entries(ENCODINGS).filter(([name]) => name.startsWith('UTF'));

function holdsSecret(data, onSearch = () => {}) {
  const secrets = new Secrets();
  secrets.learn([KEY, PASSWORD]);
  const mask = (text) => {
    onSearch(text);
    return secrets.mask(text);
  };
  return new FileSender(undefined, undefined, { has: () => false, mask }).holdsSecret({ path: '/notes.txt', data });
}

test.each(UNICODE)('a secret is found in a file in %s', (_, encode) => {
  expect(holdsSecret(encode(`key: ${KEY}\r\n`))).toBe(true);
  expect(holdsSecret(encode(`密码：${PASSWORD}\r\n`))).toBe(true);
  expect(holdsSecret(encode(`${'a line of a long log\r\n'.repeat(100_000)}${KEY}\r\n`))).toBe(true);
  expect(holdsSecret(encode('key: none\r\n'))).toBe(false);
});

test('a NUL does not hide a secret', () => {
  expect(holdsSecret(Buffer.from(`SQLite format 3\0${'\0'.repeat(4096)}${KEY}\0`))).toBe(true);
  expect(holdsSecret(Buffer.from(`\0${'a line of a long log\n'.repeat(100_000)}${KEY}\n`))).toBe(true);
});

test('a secret is found in UTF-16 that was appended to a UTF-8 file, as PowerShell does', () => {
  for (const start of ['odd\r\n', 'even\r\n']) {
    expect(holdsSecret(Buffer.concat([Buffer.from(start), Buffer.from(`key: ${KEY}\r\n`, 'utf16le')]))).toBe(true);
  }
});

test('only the start of a large binary file is searched', () => {
  const video = Buffer.alloc(MAX_BYTES, '00000118ff80', 'hex');
  let searched = 0;
  expect(holdsSecret(video, (text) => (searched += text.length))).toBe(false);
  expect(searched).toBeLessThan(MAX_BYTES / 10);
});
