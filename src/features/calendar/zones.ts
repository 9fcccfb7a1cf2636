import ICAL from 'ical.js';
import { wallAt, wallClock } from '../../system/calendar.ts';
import { DAY, formatLocalTime, instantOf, MINUTE } from './local-time.ts';

export type Component = InstanceType<typeof ICAL.Component>;

/** Turns a local time into an instant. */
export type Zone = (local: number) => number;

/** The most common Windows zone names, without " Standard Time". Any other is read from the file's own definition. */
const WINDOWS_ZONES: Record<string, string> = {
  China: 'Asia/Shanghai',
  Taipei: 'Asia/Taipei',
  Singapore: 'Asia/Singapore',
  Tokyo: 'Asia/Tokyo',
  Korea: 'Asia/Seoul',
  India: 'Asia/Kolkata',
  'SE Asia': 'Asia/Bangkok',
  Arabian: 'Asia/Dubai',
  'AUS Eastern': 'Australia/Sydney',
  'New Zealand': 'Pacific/Auckland',
  GMT: 'Europe/London',
  'W. Europe': 'Europe/Berlin',
  Romance: 'Europe/Paris',
  'Central Europe': 'Europe/Budapest',
  'Central European': 'Europe/Warsaw',
  Russian: 'Europe/Moscow',
  Eastern: 'America/New_York',
  Central: 'America/Chicago',
  Mountain: 'America/Denver',
  Pacific: 'America/Los_Angeles',
  'E. South America': 'America/Sao_Paulo',
};

function standardName(tzid: string): string {
  return tzid.replace(/^(.+) Standard Time$/, (whole, short: string) => WINDOWS_ZONES[short] ?? whole);
}

export function isKnown(tzid: string): boolean {
  try {
    return Boolean(wallClock(0, standardName(tzid)));
  } catch {
    return false;
  }
}

function definedBy(component: Component): Zone {
  const rules = component.getAllSubcomponents().flatMap((part) => part.getAllProperties('rrule'));
  // The library expands these rules without a limit, which is safe only for a yearly rule.
  if (rules.some((rule) => rule.toJSON()[3].freq !== 'YEARLY')) throw new Error('Its time zone is badly defined.');
  const zone = new ICAL.Timezone(component);
  return (local) => local - 1000 * zone.utcOffset(ICAL.Time.fromDateTimeString(formatLocalTime(local, false)));
}

/** Of two definitions with one name, the first counts. */
export function byZoneName(definitions: Component[]): Map<unknown, Component> {
  return new Map(definitions.toReversed().map((each) => [each.getFirstPropertyValue('tzid'), each]));
}

/** Writes out a known zone's clock changes within a time, for programs that do not know it by name. */
export function writeDefinition(tzid: string, from: number, to: number): Component {
  const offsetAt = (instant: number): number => wallAt(instant, standardName(tzid)) - instant;
  const definition = new ICAL.Component('vtimezone');
  definition.addPropertyWithValue('tzid', tzid);
  const addChange = (at: number, before: number, after: number): void => {
    const change = new ICAL.Component(after > before ? 'daylight' : 'standard');
    change.addPropertyWithValue('dtstart', ICAL.Time.fromDateTimeString(formatLocalTime(at + before, false)));
    change.addPropertyWithValue('tzoffsetfrom', ICAL.UtcOffset.fromSeconds(before / 1000));
    change.addPropertyWithValue('tzoffsetto', ICAL.UtcOffset.fromSeconds(after / 1000));
    definition.addSubcomponent(change);
  };
  let offset = offsetAt(from);
  addChange(from, offset, offset);
  for (let at = from; at < to; ) {
    const stride = [14 * DAY, DAY, 60 * MINUTE, MINUTE].find((each) => offsetAt(at + each) === offset);
    at += stride ?? MINUTE;
    if (stride) continue;
    addChange(at, offset, offsetAt(at));
    offset = offsetAt(at);
  }
  return definition;
}

/** A cache of zones for one operation, because reading a definition is slow. */
export class Zones {
  readonly #named = new Map<string, Zone | undefined>();
  readonly #defined = new Map<string, Zone>();

  /** `home` is the zone of dates and of floating times. */
  constructor(readonly home: string) {}

  get(tzid: string, definitions: Component[]): Zone {
    if (!this.#named.has(tzid)) {
      const name = standardName(tzid);
      this.#named.set(tzid, isKnown(tzid) ? (local) => instantOf(local, name) : undefined);
    }
    return this.#named.get(tzid) ?? this.#fromFile(tzid, definitions);
  }

  #fromFile(tzid: string, definitions: Component[]): Zone {
    const definition = byZoneName(definitions).get(tzid);
    if (!definition) throw new Error(`The time zone ${JSON.stringify(tzid)} is unknown. Use one like Asia/Shanghai.`);
    const key = definition.toString();
    const zone = this.#defined.get(key) ?? definedBy(definition);
    this.#defined.set(key, zone);
    return zone;
  }
}
