// node-cron parses a pattern and says which days match. Its own next run leaves out a time that a clock change skips,
// so the times of day are converted to the zone here.
import { createRequire } from 'node:module';
import type { NodeCron, ParsedFields } from 'node-cron';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { DAY, instantsOn, offsetAt, startOfDay } from './zones.ts';

/** Two leap days can be eight years apart. */
const MAX_DAYS = 8 * 366;

/** node-cron expands a range before it checks it, so `0-999999999` uses up the memory. It reads `*9` as `0-599`. */
const HUGE_RANGE = /\*[^\s,/]|-(?!(?:0*\d\d?|[a-z]{3,9})(?![a-z\d]))/i;

/** Loaded on first use, and synchronously, since times are computed inside transactions. */
function nodeCron(): NodeCron {
  return createRequire(import.meta.url)('node-cron');
}

function cronProblem(pattern: string, en: string, zh: string): Problem {
  return new Problem(t(`The cron pattern "${pattern}" cannot be used: ${en}`, `cron 表达式“${pattern}”不可用：${zh}`));
}

function fieldsOf(pattern: string): ParsedFields {
  if (HUGE_RANGE.test(pattern)) {
    throw cronProblem(
      pattern,
      'a range in it is not valid. Write one like 1-5.',
      '其中的范围无效。请写成 1-5 这样的形式。',
    );
  }
  const { fields, errors } = nodeCron().validateDetailed(pattern);
  if (!fields) {
    const why = errors.map(({ message }) => message).join('; ');
    throw cronProblem(pattern, `${why}. Write minute hour day month weekday.`, `${why}。格式为：分 时 日 月 星期。`);
  }
  if (fields.second.length > 1) throw cronProblem(pattern, 'it runs more than once a minute.', '每分钟最多运行一次。');
  // crontab runs when either field matches, and node-cron only when both do, so the pattern is ambiguous.
  if (fields.dayOfMonth.length < 31 && new Set(fields.dayOfWeek).size < 7) {
    throw cronProblem(
      pattern,
      'it limits both the day and the weekday. Make two schedules, or write a weekday such as 1#1 (the first Monday).',
      '不能同时限定日期和星期。请拆成两个，或把星期写成 1#1（第一个周一）这样的形式。',
    );
  }
  // A list such as `*,*` names each value many times.
  return { ...fields, hour: [...new Set(fields.hour)], minute: [...new Set(fields.minute)] };
}

/** The first run after `after`. Throws a `Problem` if the pattern is bad or never matches. */
export function nextCronTime(pattern: string, zone: string, after: number): number {
  const { hour, minute, second, month } = fieldsOf(pattern);
  const times = hour.flatMap((h) => minute.map((m) => ((h * 60 + m) * 60 + (second[0] ?? 0)) * 1000));
  // A pattern for all 24 hours runs in both passes of an hour that a clock change repeats. Any other runs once.
  const repeats = hour.length === 24 ? 2 : 1;
  const calendar = nodeCron().createTask(pattern, () => {}, { timezone: 'UTC' });
  try {
    const today = startOfDay(after + offsetAt(after, zone));
    // Start with yesterday: a clock change may have moved its last hour into today.
    for (let day = today - DAY; day < today + MAX_DAYS * DAY; day += DAY) {
      const probe = new Date(day + (times[0] ?? 0));
      if (!month.includes(probe.getUTCMonth() + 1) || !calendar.match(probe)) continue;
      const instants = instantsOn(day, zone);
      const upcoming = times.flatMap((time) => instants(day + time).slice(0, repeats)).filter((at) => at > after);
      if (upcoming.length > 0) return Math.min(...upcoming);
    }
  } finally {
    void calendar.destroy();
  }
  throw cronProblem(pattern, 'no date in the next eight years matches it.', '未来八年内没有符合的日期。');
}
