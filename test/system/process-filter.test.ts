import { expect, test } from 'vitest';
import { filtered } from '../../src/system/process-filter.ts';

const options = { env: process.env, signal: new AbortController().signal, timeoutMs: 20_000, maxBytes: 1000 };

test('a program that never ends, or never stops writing, is ended', async () => {
  const spin = [process.execPath, '-e', 'for (;;);'];
  expect(await filtered(spin, '', { ...options, timeoutMs: 200 })).toMatchObject({ how: 'timed-out' });
  expect(await filtered(['yes'], '', options)).toMatchObject({ how: 'too-large' });
});
