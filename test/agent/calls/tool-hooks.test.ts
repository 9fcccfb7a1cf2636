import { expect, test } from 'vitest';
import { failure } from '../../../src/agent/calls/run-with-hooks.ts';
import { Problem } from '../../../src/i18n/problem.ts';
import { t } from '../../../src/i18n/text.ts';

test('an expected failure is told on the card as text, in both languages, and a bug only to the model', () => {
  const { text, onCard } = failure(new Problem(t('The disk at *x* is full.', '磁盘已满。')));
  expect(text).toBe('The disk at *x* is full.');
  expect(onCard.en).toContain('\\*x\\*');
  expect(onCard.zh).toBe('执行失败：磁盘已满。');
  expect(failure(new TypeError('x is undefined'))).toEqual({ text: 'x is undefined', failed: true });
});
