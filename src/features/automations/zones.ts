// Converts between instants and local times. A local time is what a clock shows, counted as if the zone were UTC.
import { wallAt } from '../../system/calendar.ts';

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

export function offsetAt(at: number, zone: string): number {
  return wallAt(at, zone) - at;
}

/**
 * For the day that begins at the local time `day`: the instants, in order, at which the clock shows a given time.
 * A time that a clock change repeats has two. One that it skips is moved on by the length of the gap.
 */
export function instantsOn(day: number, zone: string): (localTime: number) => [number, ...number[]] {
  const [before, after] = [offsetAt(day - DAY, zone), offsetAt(day + 2 * DAY, zone)];
  return (localTime) => {
    if (before === after) return [localTime - before];
    const [first = localTime - before, ...rest] = [localTime - before, localTime - after].filter(
      (at) => at + offsetAt(at, zone) === localTime,
    );
    return [first, ...rest];
  };
}

export function startOfDay(localTime: number): number {
  return Math.floor(localTime / DAY) * DAY;
}
