import { clipped } from '../../i18n/format.ts';
import { plain } from '../../i18n/markdown.ts';
import { both, joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { wallAt } from '../../system/calendar.ts';
import { DAY, formatLocalTime, MINUTE } from './local-time.ts';
import type { Occurrence } from './series.ts';

const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

export function commaList(texts: Text[], zhMark: '、' | '，'): Text {
  return t(joined(texts, ', ').en, joined(texts, zhMark).zh);
}

/** Sunday is 0. */
export function weekdayText(day: number): Text {
  return t(`${WEEKDAYS[day]}`, `周${'日一二三四五六'[day]}`);
}

function dayText(local: number): Text {
  const [date, weekday] = [formatLocalTime(local, true), weekdayText(new Date(local).getUTCDay())];
  return t(`${weekday.en} ${date}`, `${date} ${weekday.zh}`);
}

/** "Mon 2027-03-01 09:30–10:30", as the clock in `zone` shows it. */
export function whenText({ event, start, end }: Occurrence, zone: string): Text {
  if (start.allDay) {
    const days = joined([dayText(start.local), event.length > DAY && dayText(start.local + event.length - DAY)], ' – ');
    return joined([days, t(', all day', '，全天')], '');
  }
  const [from, to] = [wallAt(start.at, zone), wallAt(end, zone)];
  const clock = (local: number): string => formatLocalTime(local, false).slice(11, 16);
  const sameDay = formatLocalTime(from, true) === formatLocalTime(to, true);
  return both((language) => {
    const until = sameDay ? `–${clock(to)}` : ` – ${dayText(to)[language]} ${clock(to)}`;
    return `${dayText(from)[language]} ${clock(from)}${end > start.at ? until : ''}`;
  });
}

/** The title, time and place. */
export function occurrenceLines(occurrence: Occurrence, zone: string): Text[] {
  const [title, location] = ['summary', 'location'].map((name) => plain(clipped(occurrence.event.text(name), 200)));
  return [
    title ? verbatim(`**${title}**`) : t('**Untitled**', '**无标题**'),
    joined([whenText(occurrence, zone), !occurrence.start.allDay && verbatim(`(${plain(zone)})`)], ' '),
    ...(location ? [verbatim(`📍 ${location}`)] : []),
  ];
}

function offsetText(offset: number): Text {
  const minutes = Math.round(Math.abs(offset) / MINUTE);
  if (minutes === 0) return t('at the start', '开始时');
  const { en, zh } =
    minutes % 60 ? t(`${minutes} min`, `${minutes} 分钟`) : t(`${minutes / 60} h`, `${minutes / 60} 小时`);
  return offset < 0 ? t(`${en} before`, `提前 ${zh}`) : t(`${en} after the start`, `开始后 ${zh}`);
}

export function detailLines({ event }: Occurrence, repeat: Text | undefined): Text[] {
  const reminders = commaList(event.offsets.map(offsetText), '、');
  return [
    ...(repeat ? [t(`Repeats: ${repeat.en}`, `重复：${repeat.zh}`)] : []),
    ...(reminders.en ? [t(`Reminder: ${reminders.en}`, `提醒：${reminders.zh}`)] : []),
  ];
}

/** One line for the model. What came from a file is quoted. */
export function listLine(id: number, occurrence: Occurrence, rule: string | undefined, zone: string): string {
  const quoted = (name: string): string => JSON.stringify(clipped(occurrence.event.text(name), 200));
  const labelled = ['location', 'description'].filter((name) => occurrence.event.text(name));
  return [
    `id ${id}: ${whenText(occurrence, zone).en} ${quoted('summary')}`,
    ...labelled.map((name) => `${name}: ${quoted(name)}`),
    ...detailLines(occurrence, rule ? verbatim(rule) : undefined).map(({ en }) => en),
  ].join(' | ');
}
