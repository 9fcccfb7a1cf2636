// When DeepSeek charges its full price.

const HOURS_UTC = [1, 2, 3, 6, 7, 8, 9];
/** The days that are off every year, and the movable ones that are known. Any other weekday counts as a working day. */
const HOLIDAYS = /-(01-01|05-0[12]|10-0[1-7])$|^2027-(02-0[5-8]|04-05|06-09|09-15)$/;

/** At these hours, China has the same date as UTC. */
export function isChineseOfficeHour(at: Date): boolean {
  const isWeekend = at.getUTCDay() % 6 === 0;
  return HOURS_UTC.includes(at.getUTCHours()) && !isWeekend && !HOLIDAYS.test(at.toISOString().slice(0, 10));
}
