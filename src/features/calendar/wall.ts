// A wall time is what a clock shows, held as the milliseconds that it would be in UTC.
import { wallAt } from '../../system/calendar.ts';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export interface Written {
  wall: number;
  allDay: boolean;
  utc: boolean;
}

/** Reads `2027-03-01`, `2027-03-01T09:30` or `2027-03-01T09:30:00Z`. A day that does not exist is refused. */
export function readTime(text: string): Written {
  const [, date, time, seconds = ':00', utc] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(Z)?)?$/.exec(text) ?? [];
  const wall = Date.parse(`${date}T${time ?? '00:00'}${seconds}Z`);
  if (Number.isNaN(wall) || writeTime(wall, true) !== date) {
    throw new Error(`${JSON.stringify(text.slice(0, 40))} is no date or time. Write 2027-03-01 or 2027-03-01T09:30.`);
  }
  return { wall, allDay: time === undefined, utc: utc !== undefined };
}

export function writeTime(wall: number, allDay: boolean): string {
  return new Date(wall).toISOString().slice(0, allDay ? 10 : 19);
}

/** As RFC 5545 has it: a repeated time is its first, and a skipped one uses the offset from before the gap. */
export function instantOf(wall: number, zone: string): number {
  const usingOffsetAt = (near: number): number => wall - (wallAt(near, zone) - near);
  const [before, after] = [usingOffsetAt(wall - DAY), usingOffsetAt(wall + DAY)];
  return before === after || wallAt(before, zone) === wall || wallAt(after, zone) !== wall ? before : after;
}
