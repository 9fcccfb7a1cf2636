// Puts an RRULE into words for a card. A rule that the words cannot fully describe is shown as it is. Pure.
import { code } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { wallAt } from '../../system/calendar.ts';
import { commaList, weekdayText } from './describe.ts';
import { formatLocalTime, parseLocalTime } from './local-time.ts';
import type { Rule } from './rule.ts';

const UNITS: Record<string, Text> = {
  HOURLY: t('hour', '小时'),
  DAILY: t('day', '天'),
  WEEKLY: t('week', '周'),
  MONTHLY: t('month', '月'),
  YEARLY: t('year', '年'),
};
const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];
const ORDINALS: Record<string, Text> = {
  '': t('', ''),
  1: t('the first ', '第一个'),
  2: t('the second ', '第二个'),
  3: t('the third ', '第三个'),
  4: t('the fourth ', '第四个'),
  '-1': t('the last ', '最后一个'),
};

function dayText(part: string, value: string | number): Text | undefined {
  if (part === 'BYMONTHDAY') {
    if (value === -1) return t('the last day', '最后一天');
    return Number(value) > 0 ? t(`day ${value}`, `${value} 日`) : undefined;
  }
  const ordinal = part === 'BYDAY' ? ORDINALS[String(value).slice(0, -2)] : undefined;
  return ordinal && joined([ordinal, weekdayText(WEEKDAYS.indexOf(String(value).slice(-2)))], '');
}

function endText({ count, until }: Rule, zone: string): Text[] {
  const ends = count ? [t(count === 1 ? 'once' : `${count} times`, `共 ${count} 次`)] : [];
  if (!until) return ends;
  const { local, utc } = parseLocalTime(until.toString());
  const day = formatLocalTime(utc ? wallAt(local, zone) : local, true);
  return [...ends, t(`until ${day}`, `到 ${day} 为止`)];
}

export function repeatText(rule: Rule, zone: string): Text {
  const { freq, interval } = rule;
  const parts = Object.entries<(string | number)[]>(rule.parts);
  const days = parts.flatMap(([part, values]) => values.map((value) => dayText(part, value)));
  const unit = UNITS[freq];
  if (!unit || parts.length > (freq === 'YEARLY' ? 0 : 1) || !days.every((day) => day !== undefined)) {
    return verbatim(code(rule.toString()));
  }
  const every =
    interval > 1
      ? t(`every ${interval} ${unit.en}s`, `每 ${interval} ${freq === 'MONTHLY' ? '个' : ''}${unit.zh}`)
      : t(`every ${unit.en}`, `每${unit.zh}`);
  const on = commaList(days, '、');
  return commaList([every, ...(days.length > 0 ? [t(`on ${on.en}`, on.zh)] : []), ...endText(rule, zone)], '，');
}
