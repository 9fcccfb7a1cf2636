// When DeepSeek charges its full price.

const HOURS_UTC = [1, 2, 3, 6, 7, 8, 9];
/** The public holidays that have a fixed date. The others are counted at the full price, so no limit is passed. */
const HOLIDAYS = /-(01-01|05-0[12]|10-0[1-3])$/;

/** At these hours, China has the same date as UTC. */
export function isChineseOfficeHour(at: Date): boolean {
  const isWeekend = at.getUTCDay() % 6 === 0;
  return HOURS_UTC.includes(at.getUTCHours()) && !isWeekend && !HOLIDAYS.test(at.toISOString().slice(0, 10));
}
