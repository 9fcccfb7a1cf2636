// A local time is what a clock shows, held as the milliseconds that it would be in UTC.
import { wallAt } from '../../system/calendar.ts';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export interface LocalTime {
  local: number;
  allDay: boolean;
  utc: boolean;
}

/** Reads `2027-03-01`, `2027-03-01T09:30` or `2027-03-01T09:30:00Z`. A day that does not exist is refused. */
export function parseLocalTime(text: string): LocalTime {
  const [, date, time, seconds = ':00', utc] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(Z)?)?$/.exec(text) ?? [];
  const local = Date.parse(`${date}T${time ?? '00:00'}${seconds}Z`);
  if (Number.isNaN(local) || formatLocalTime(local, true) !== date) {
    throw new Error(`${JSON.stringify(text.slice(0, 40))} is no date or time. Write 2027-03-01 or 2027-03-01T09:30.`);
  }
  return { local, allDay: time === undefined, utc: utc !== undefined };
}

export function formatLocalTime(local: number, allDay: boolean): string {
  return new Date(local).toISOString().slice(0, allDay ? 10 : 19);
}

/** As in RFC 5545: a repeated time means its first instant, and a skipped one uses the offset from before the gap. */
export function instantOf(local: number, zone: string): number {
  const usingOffsetAt = (near: number): number => local - (wallAt(near, zone) - near);
  const [before, after] = [usingOffsetAt(local - DAY), usingOffsetAt(local + DAY)];
  return before === after || wallAt(before, zone) === local || wallAt(after, zone) !== local ? before : after;
}
