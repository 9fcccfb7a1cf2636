import { mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openHome } from '../../src/config/home.ts';
import { scratchFolder } from '../support/util.ts';
import { problemFrom } from './support.ts';

test.each([
  [undefined, '.nodgate'],
  ['~/deep/state', 'deep/state'],
])('NODGATE_HOME=%s makes the private folder ~/%s', (NODGATE_HOME, expected) => {
  const HOME = scratchFolder();
  expect(openHome({ HOME, NODGATE_HOME })).toBe(join(HOME, expected));
  expect(statSync(join(HOME, expected)).mode & 0o777).toBe(0o700);
});

test('an open folder behind a link is closed, and known by its real path', () => {
  const [real, link] = [join(scratchFolder(), 'real'), join(scratchFolder(), 'link')];
  mkdirSync(real, { mode: 0o755 });
  symlinkSync(real, link);
  expect(openHome({ NODGATE_HOME: link })).toBe(real);
  expect(statSync(real).mode & 0o777).toBe(0o700);
});

test('a file in its place is explained', () => {
  const file = join(scratchFolder(), 'file');
  writeFileSync(file, '');
  expect(problemFrom(() => openHome({ NODGATE_HOME: file })).en).toContain('Set NODGATE_HOME');
});
