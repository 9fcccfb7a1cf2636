// When an automation runs. Pure: the time is an argument.
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { wallClock } from '../../system/calendar.ts';
import { nextCronTime } from './cron.ts';
import { DAY, instantsOn, MINUTE, startOfDay } from './zones.ts';

export type Trigger =
  | { kind: 'once'; at: number }
  | { kind: 'cron'; pattern: string }
  /** Counted from `from`, so that a late or manual run shifts no other. */
  | { kind: 'interval'; ms: number; from: number }
  | { kind: 'webhook' };

interface TriggerInput {
  at?: string;
  cron?: string;
  every?: string;
  webhook?: boolean;
}

export const MIN_WATCH_INTERVAL_MS = 10_000;

const UNITS: Record<string, number> = { s: 1000, m: MINUTE, h: 60 * MINUTE, d: DAY, w: 7 * DAY };
const DURATION =
  /(\d{1,6}(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?/g;
const MAX_DURATION_MS = 3660 * DAY;
const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?$/;

/** Throws a `Problem` that says what is wrong with it. */
export function triggerFrom(
  { at, cron, every, webhook }: TriggerInput,
  zone: string,
  now: number,
  minIntervalMs = MINUTE,
): Trigger {
  if ([at, cron, every, webhook].filter(Boolean).length !== 1) {
    throw new Problem(
      t('Give exactly one of at, cron, every and webhook.', 'at、cron、every、webhook 须填且只填一个。'),
    );
  }
  if (at) return { kind: 'once', at: parseFutureTime(at, zone, now) };
  if (every) return { kind: 'interval', ms: parseInterval(every, minIntervalMs), from: now };
  if (!cron) return { kind: 'webhook' };
  nextCronTime(cron, zone, now);
  return { kind: 'cron', pattern: cron };
}

/** When it is next due. A one-off time stays due until it has run, however late that is. */
export function nextTime(trigger: Trigger, zone: string, after: number): number | undefined {
  switch (trigger.kind) {
    case 'once':
      return trigger.at;
    case 'cron':
      return nextCronTime(trigger.pattern, zone, after);
    case 'interval':
      return trigger.from + (Math.floor((after - trigger.from) / trigger.ms) + 1) * trigger.ms;
    case 'webhook':
      return undefined;
  }
}

export function formatDateTime(at: number, zone: string): string {
  const { date, time } = wallClock(at, zone);
  return `${date} ${time}`;
}

/** Reads `90m`, `1h30m` or `2 days`. */
function parseDuration(typed: string): number | undefined {
  const text = typed.toLowerCase();
  if (!text || text.replace(DURATION, '')) return undefined;
  const parts = [...text.matchAll(DURATION)].map(
    ([, count, unit = '']) => Number(count) * (UNITS[unit.charAt(0)] ?? 0),
  );
  const ms = Math.round(parts.reduce((sum, part) => sum + part, 0));
  return ms <= MAX_DURATION_MS ? ms : undefined;
}

function parseInterval(typed: string, minMs: number): number {
  const ms = parseDuration(typed);
  if (ms === undefined) {
    throw new Problem(
      t(`"${typed}" is no interval. Write 30m, 2h or 1d.`, `“${typed}”不是时间间隔，请写成 30m、2h 或 1d。`),
    );
  }
  if (ms < minMs) {
    throw new Problem(
      t(
        `"${typed}" is too short. The least is 1m, or 10s for a watch.`,
        `“${typed}”太短，间隔至少为 1m，监控至少为 10s。`,
      ),
    );
  }
  return ms;
}

function parseFutureTime(typed: string, zone: string, now: number): number {
  const delay = parseDuration(typed.replace(/^(\+|in )/i, ''));
  const at = delay === undefined ? parseDateTime(typed, zone) : now + delay;
  if (Number.isNaN(at)) {
    throw new Problem(
      t(
        `"${typed}" is no time. Write YYYY-MM-DD HH:MM, or a delay such as 20m.`,
        `“${typed}”不是有效的时间，请写成 YYYY-MM-DD HH:MM，或 20m 这样的时长。`,
      ),
    );
  }
  if (at > now) return at;
  const present = `${formatDateTime(now, zone)} (${zone})`;
  throw new Problem(t(`"${typed}" is in the past: it is now ${present}.`, `“${typed}”已经过去，现在是 ${present}。`));
}

function parseDateTime(typed: string, zone: string): number {
  const [, date, time, seconds = '', offset] = DATE_TIME.exec(typed) ?? [];
  const isoText = `${date}T${time}${seconds}`;
  const localTime = date ? Date.parse(`${isoText}Z`) : Number.NaN;
  // The parser would take 30 February for a day in March.
  if (Number.isNaN(localTime) || new Date(localTime).toISOString().slice(0, 10) !== date) return Number.NaN;
  return offset ? Date.parse(isoText + offset) : instantsOn(startOfDay(localTime), zone)(localTime)[0];
}
