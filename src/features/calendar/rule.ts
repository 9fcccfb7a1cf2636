// Expands an RRULE in local time, so that 09:00 stays 09:00 when the clocks change.
import ICAL from 'ical.js';
import { DAY, formatLocalTime, type LocalTime, parseLocalTime } from './local-time.ts';

export type Rule = InstanceType<typeof ICAL.Recur>;

const MAX_STEPS = 10_000;
const MAX_INTERVAL = 1000;
const PERIODS: Record<string, number> = { HOURLY: DAY / 24, DAILY: DAY, WEEKLY: 7 * DAY };

export function assertUsable(rule: Rule): void {
  if (!/^(HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY)$/.test(rule.freq) || rule.interval > MAX_INTERVAL) {
    throw new Error(
      `A repeat needs FREQ=HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY, and an INTERVAL up to ${MAX_INTERVAL}.`,
    );
  }
}

/** Skips whole periods before `from`, unless there is a COUNT. One is kept, as the library never checks its start. */
function skipAhead(rule: Rule, first: number, from: number): number {
  const period = (PERIODS[rule.freq] ?? 0) * rule.interval;
  if (!period || rule.count) return first;
  return first + Math.max(0, Math.floor((from - first) / period) - 1) * period;
}

/** The library moves a yearly 29 February to 1 March, where the standard leaves that year out. */
function isOverflowDay({ freq, parts }: Rule, firstDay: number, day: number): boolean {
  if (freq !== 'YEARLY' || parts.BYDAY || parts.BYYEARDAY || parts.BYWEEKNO) return false;
  return (parts.BYMONTHDAY ?? [firstDay]).every((monthDay) => monthDay > 0 && monthDay !== day);
}

/** The start times from `from` on, in order. The caller must apply UNTIL, which needs the zone. */
export function* startsOf(rule: Rule, first: LocalTime, from: number): Generator<number> {
  let steps = 0;
  const step = (): void => {
    if (++steps > MAX_STEPS) throw new Error('Its repeat rule takes too long to work out. Check the rule.');
  };
  // The library searches for ever for a day that never comes, such as a daily 30 February.
  class Bounded extends ICAL.RecurIterator {
    override check_contracting_rules(): boolean {
      step();
      return super.check_contracting_rules();
    }
    override increment_month(): void {
      step();
      super.increment_month();
    }
  }
  const endless = rule.clone();
  endless.until = null;
  endless.count = null;
  const dtstart = ICAL.Time.fromDateTimeString(formatLocalTime(skipAhead(rule, first.local, from), false));
  const iterator = new Bounded({ rule: endless, dtstart });
  let left = rule.count ?? Number.POSITIVE_INFINITY;
  for (let next = iterator.next(); next && left > 0; next = iterator.next()) {
    if (isOverflowDay(rule, dtstart.day, next.day)) continue;
    left--;
    const { local } = parseLocalTime(next.toString());
    if (local >= from) yield local;
  }
}
