import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDateTime, nextTime, triggerFrom } from '../../../src/features/automations/trigger.ts';
import { Problem } from '../../../src/i18n/problem.ts';

const NOW = Date.parse('2026-03-01T12:00Z');
const NEW_YORK = 'America/New_York';

function runs(cron, zone, from, count) {
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = nextTime({ kind: 'cron', pattern: cron }, zone, at);
    return new Date(at).toISOString().slice(5, 16);
  });
}

test.each([
  [
    '8:00 in Shanghai is midnight UTC',
    '0 8 * * *',
    'Asia/Shanghai',
    '2026-03-01T12:00Z',
    ['03-02T00:00', '03-03T00:00'],
  ],
  ['9:00 stays 9:00 in spring', '0 9 * * *', NEW_YORK, '2026-03-07T00:00Z', ['03-07T14:00', '03-08T13:00']],
  ['9:00 stays 9:00 in autumn', '0 9 * * *', NEW_YORK, '2026-10-31T00:00Z', ['10-31T13:00', '11-01T14:00']],
  ['a skipped 2:30 runs once', '30 2 * * *', NEW_YORK, '2026-03-08T00:00Z', ['03-08T07:30', '03-09T06:30']],
  ['a repeated 1:30 runs once', '30 1 * * *', NEW_YORK, '2026-11-01T00:00Z', ['11-01T05:30', '11-02T06:30']],
  [
    'hourly runs go on through a repeated hour',
    '0 * * * *',
    NEW_YORK,
    '2026-11-01T04:30Z',
    ['11-01T05:00', '11-01T06:00'],
  ],
  ['hourly runs are not doubled by a gap', '0 * * * *', NEW_YORK, '2026-03-08T06:30Z', ['03-08T07:00', '03-08T08:00']],
  ['weekdays are those of the zone', '0 7 * * 1', 'Asia/Shanghai', '2026-03-01T00:00Z', ['03-01T23:00', '03-08T23:00']],
  ['the last day of the month', '0 0 L * *', 'UTC', '2026-02-01T00:00Z', ['02-28T00:00', '03-31T00:00']],
  ['the first Monday', '0 9 * * 1#1', 'UTC', '2026-03-01T00:00Z', ['03-02T09:00', '04-06T09:00']],
  ['a leap day', '0 0 29 2 *', 'UTC', '2026-03-01T00:00Z', ['02-29T00:00']],
])('%s', (_name, cron, zone, from, expected) => {
  expect(runs(cron, zone, from, expected.length)).toEqual(expected);
});

test('a daily time runs once on each day around any clock change', () => {
  const changes = fc.constantFrom(
    [NEW_YORK, '2026-03-06'],
    [NEW_YORK, '2026-10-30'],
    ['Australia/Lord_Howe', '2026-04-02'],
    ['Australia/Lord_Howe', '2026-10-01'],
    ['America/Santiago', '2026-09-03'],
  );
  fc.assert(
    fc.property(changes, fc.nat(4), fc.nat(59), ([zone, from], hour, minute) => {
      const times = runs(`${minute} ${hour} * * *`, zone, from, 5).map((each) => Date.parse(`2026-${each}Z`));
      const days = times.map((at) => Date.parse(formatDateTime(at, zone).slice(0, 10)) / 86_400_000);
      expect(days.map((day) => day - days[0])).toEqual([0, 1, 2, 3, 4]);
    }),
    { numRuns: 40 },
  );
});

test.each([
  ['2026-03-02 08:00', '2026-03-02T00:00Z'],
  ['2026-03-02T08:00:30+01:00', '2026-03-02T07:00:30Z'],
  ['in 1h30m', '2026-03-01T13:30Z'],
  ['20 minutes', '2026-03-01T12:20Z'],
])('reads the time %s', (at, expected) => {
  expect(triggerFrom({ at }, 'Asia/Shanghai', NOW)).toEqual({ kind: 'once', at: Date.parse(expected) });
});

test.each([
  [{ cron: '61 * * * *' }, /61 .*minute/],
  [{ cron: 'nightly' }, /5 or 6 fields/],
  [{ cron: '0 0 30 2 *' }, /impossible/],
  [{ cron: '* * * * * *' }, /more than once a minute/],
  [{ cron: '0 9 13 * 5' }, /both the day and the weekday/],
  [{ every: '5s' }, /too short/],
  [{ every: '1 month' }, /no interval/],
  [{ at: '2026-03-01 19:59' }, /in the past: it is now 2026-03-01 20:00/],
  [{ at: '2027-02-30 08:00' }, /no time/],
  [{ at: 'soon' }, /no time/],
  [{ at: '5m', every: '5m' }, /exactly one/],
  [{}, /exactly one/],
])('refuses %j with the reason', (asked, reason) => {
  expect(() => triggerFrom(asked, 'Asia/Shanghai', NOW)).toThrow(reason);
});

test.each([
  '0-99999999999 * * * *',
  '9007199254740992-9007199254740993 * * * *',
  '*99999999999 * * * *',
  '* * * 1-decnovoctsepaugjuljun *',
])('refuses the huge range in %s without listing it', (cron) => {
  expect(() => runs(cron, 'UTC', '2026-03-01T12:00Z', 1)).toThrow('a range in it is not valid');
});

test.each([
  ['0 09-17/4 * january-september MON-friday', '03-02T09:00'],
  ['*/120 22-2 L-3 * *', '03-28T00:00'],
  [`${'*,'.repeat(200)}* ${'*,'.repeat(200)}* * * *`, '03-01T12:01'],
])('reads ranges and lists: %#', (cron, first) => {
  expect(runs(cron, 'UTC', '2026-03-01T12:00Z', 1)).toEqual([first]);
});

test('whatever is typed as a time, a pattern or an interval is due later, or gets a Problem', () => {
  const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 6 });
  const field = fc.oneof(fc.constantFrom('*', '1'), textOf(...'*/-,#?LW0159', '31', 'mon', 'feb'));
  const span = textOf(...'019.smhdw +', '999999', 'in ');
  const date = fc.stringMatching(/^(2026|2027|9999)-[01]\d-[0-3]\d[T ][0-2]\d:[0-6]\d(:[056]\d)?(Z|[+-]\d\d:?\d\d)?$/);
  const cron = fc.tuple(field, fc.nat(4)).map(([odd, at]) => ['0', '9', '*', '*', '*'].with(at, odd).join(' '));
  const typed = fc.oneof(fc.record({ at: fc.oneof(span, date) }), fc.record({ every: span }), fc.record({ cron }));
  fc.assert(
    fc.property(typed, (input) => {
      try {
        expect(nextTime(triggerFrom(input, NEW_YORK, NOW), NEW_YORK, NOW)).toBeGreaterThan(NOW);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
      }
    }),
  );
});
