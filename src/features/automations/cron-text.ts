// Puts common cron patterns into words, since few people can check `0 9 * * 1-5` at a glance. Pure.
import { type Text, t } from '../../i18n/text.ts';

const SINGLE_TIME_PATTERN = /^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|[0-7](?:[,-][0-7])*)$/;
const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const WEEKDAYS_ZH = '日一二三四五六';

function daysOf(day: string, weekdays: string): Text {
  if (day !== '*') return t(`monthly on day ${Number(day)}`, `每月 ${Number(day)} 日`);
  if (weekdays === '*' || weekdays.includes('0-7')) return t('every day', '每天');
  const en = weekdays.replace(/\d/g, (digit) => WEEKDAYS[Number(digit) % 7] ?? digit);
  const zh = weekdays.replace(/\d/g, (digit) => `周${WEEKDAYS_ZH[Number(digit) % 7]}`);
  return t(
    `every ${en.replaceAll('-', '–').replaceAll(',', ', ')}`,
    `每${zh.replaceAll('-', '至').replaceAll(',', '、')}`,
  );
}

/** Undefined unless the valid `pattern` is one time of day: daily, on some weekdays, or on one day of the month. */
export function cronText(pattern: string): Text | undefined {
  const [, minute, hour, day, weekdays] = SINGLE_TIME_PATTERN.exec(pattern) ?? [];
  if (!minute || !hour || !day || !weekdays) return undefined;
  const [days, time] = [daysOf(day, weekdays), `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`];
  return t(`${days.en} at ${time}`, `${days.zh} ${time}`);
}
