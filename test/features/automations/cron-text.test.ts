import { expect, test } from 'vitest';
import { cronText } from '../../../src/features/automations/cron-text.ts';

test.each([
  ['0 2 * * *', 'every day at 02:00', '每天 02:00'],
  ['0 9 * * 0-7', 'every day at 09:00', '每天 09:00'],
  ['5 9 * * 1-5', 'every Mon–Fri at 09:05', '每周一至周五 09:05'],
  ['30 18 * * 0,3,6-7', 'every Sun, Wed, Sat–Sun at 18:30', '每周日、周三、周六至周日 18:30'],
  ['0 8 01 * *', 'monthly on day 1 at 08:00', '每月 1 日 08:00'],
])('%s is said in words', (pattern, en, zh) => {
  expect(cronText(pattern)).toEqual({ en, zh });
});

test.each(['*/5 * * * *', '0 9,18 * * *', '0 9 1 1 *', '0 9 * * 1#1', '0 9 L * *', '0 0 9 * * *', '@daily'])(
  '%s is left as it is',
  (pattern) => expect(cronText(pattern)).toBeUndefined(),
);
