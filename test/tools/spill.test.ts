import * as fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { fitResult } from '../../src/tools/spill.ts';
import { scratchFolder } from '../support/util.ts';
import { spillPath } from './shell/support.ts';

// The real functions, except where a test fills the disk or fixes the file's name.
vi.mock('node:fs', async (original) => {
  const real = await original();
  return { ...real, writeFileSync: vi.fn(real.writeFileSync) };
});
vi.mock('node:crypto', async (original) => {
  const real = await original();
  return { ...real, randomBytes: vi.fn(real.randomBytes) };
});

const LONG = `start${'x'.repeat(5000)}end`;
const place = () => ({ folder: scratchFolder(), callId: 7 });

test('a text that fits is unchanged, and touches no file', () => {
  const context = place();
  expect(fitResult(LONG, LONG.length, context)).toBe(LONG);
  expect(fs.readdirSync(context.folder)).toEqual([]);
});

test('a longer one keeps its ends within the limit, cuts no character, and is saved whole', () => {
  const context = place();
  const texts = fc.string({ unit: fc.constantFrom('a', '中', '😀', '\n'), minLength: 700, maxLength: 2000 });
  fc.assert(
    fc.property(texts, fc.integer({ min: 300, max: 699 }), (text, limit) => {
      const fitted = fitResult(text, limit, context);
      const [head, tail] = fitted.split(/\n\[….*…\]\n/);
      expect(fitted.length).toBeLessThanOrEqual(limit);
      expect(fitted.length).toBeGreaterThanOrEqual(limit - 1);
      expect(fitted.isWellFormed() && text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(spillPath(fitted).startsWith(join(context.folder, 'tmp'))).toBe(true);
      expect(fs.readFileSync(spillPath(fitted), 'utf8')).toBe(text);
    }),
  );
});

test('with no room at all, the path is still given', () => {
  expect(fs.readFileSync(spillPath(fitResult(LONG, 0, place())), 'utf8')).toBe(LONG);
});

test("a link at the file's name is not followed", async () => {
  const { randomBytes } = await import('node:crypto');
  randomBytes.mockReturnValueOnce(Buffer.alloc(3)).mockReturnValueOnce(Buffer.alloc(3));
  const context = place();
  const elsewhere = scratchFolder();
  const path = spillPath(fitResult(LONG, 1000, context));
  fs.rmSync(path);
  fs.symlinkSync(join(elsewhere, 'notes.txt'), path);
  expect(fitResult(LONG, 1000, context)).toMatch(/could not be saved: EEXIST/);
  expect(fs.readdirSync(elsewhere)).toEqual([]);
});

test('nor is a link in place of tmp/', () => {
  const context = place();
  const elsewhere = scratchFolder();
  fs.symlinkSync(elsewhere, join(context.folder, 'tmp'));
  expect(fitResult(LONG, 1000, context)).toMatch(/could not be saved: .*tmp is a link/);
  expect(fs.readdirSync(elsewhere)).toEqual([]);
});

test('a full disk is named, and no partial file stays', () => {
  const context = place();
  fs.writeFileSync.mockImplementationOnce(() => {
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  });
  expect(fitResult(LONG, 1000, context)).toMatch(/^startx+\n.*the disk is full …\]\nx+end$/);
  expect(fs.readdirSync(join(context.folder, 'tmp'))).toEqual([]);
});
