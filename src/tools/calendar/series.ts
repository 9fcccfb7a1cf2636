// All that shares a UID: an event, how it repeats, and the occurrences that were changed or left out.
import ICAL from 'ical.js';
import { assertUsable, type Rule, startsOf } from './rule.ts';
import type { Entry } from './store.ts';
import { type Stamp, VEvent } from './vevent.ts';
import { DAY } from './wall.ts';
import type { Component, Zones } from './zones.ts';

/** More than any two zones are apart. */
const SLACK = 2 * DAY;
const NEVER = Date.UTC(9999, 0);

export interface Occurrence {
  event: VEvent;
  start: Stamp;
  end: number;
}

export interface Reminder {
  at: number;
  of: Occurrence;
}

function occurrenceOf(event: VEvent, start: Stamp): Occurrence {
  return { event, start, end: start.allDay ? start.zone(start.wall + event.length) : start.at + event.length };
}

export function calendarOf(components: Component[]): Component {
  const calendar = new ICAL.Component('vcalendar');
  calendar.addPropertyWithValue('version', '2.0');
  calendar.addPropertyWithValue('prodid', '-//Nodgate//Calendar//EN');
  for (const each of components) calendar.addSubcomponent(copyOf(each));
  return calendar;
}

export function copyOf(component: Component): Component {
  return new ICAL.Component(structuredClone(component.toJSON()));
}

export class Series {
  readonly events: VEvent[];
  /** The event itself. An invitation to some occurrences of another's series has none, so its first stands in. */
  readonly main: VEvent;
  readonly rule: Rule | undefined;
  readonly #until: number;
  readonly #leftOut: Stamp[];

  static parse(ics: string, zones: Zones): Series {
    return new Series(ICAL.Component.fromString(ics), zones);
  }

  /** Throws, with the reason, if the events make no sense. */
  constructor(
    readonly calendar: Component,
    readonly zones: Zones,
  ) {
    const definitions = calendar.getAllSubcomponents('vtimezone');
    this.events = calendar.getAllSubcomponents('vevent').map((each) => new VEvent(each, zones, definitions));
    const main = this.events.find(({ replaces }) => !replaces) ?? this.events[0];
    if (!main) throw new Error('It holds no event.');
    this.main = main;
    const rule = main.component.getFirstPropertyValue('rrule');
    this.rule = rule instanceof ICAL.Recur && !main.replaces ? rule : undefined;
    if (this.rule) assertUsable(this.rule);
    const until = this.rule?.until?.toString().replace(/^.{10}$/, '$&T23:59:59');
    this.#until = until ? main.stamp(until, main.start.tzid).at : NEVER;
    this.#leftOut = [...main.stamps('exdate'), ...this.events.flatMap(({ replaces }) => replaces ?? [])];
  }

  get first(): Occurrence {
    return occurrenceOf(this.main, this.main.start);
  }

  /** The event that was written last, which after an edit is the edited one. */
  get latest(): Occurrence {
    const event = this.events.at(-1) ?? this.main;
    return occurrenceOf(event, event.start);
  }

  get recurs(): boolean {
    return this.rule !== undefined || this.events.length > 1 || this.main.component.hasProperty('rdate');
  }

  get hasExceptions(): boolean {
    return this.#leftOut.length > 0;
  }

  /** At most `limit` of the occurrences that touch this time, in order. */
  between(from: number, to: number, limit: number): Occurrence[] {
    const touches = ({ start, end }: Occurrence): boolean => start.at < to && (end > from || start.at >= from);
    const repeats: Occurrence[] = [];
    for (const each of this.#repeats(from - this.main.length)) {
      if (each.start.at >= to || repeats.length === limit) break;
      if (touches(each)) repeats.push(each);
    }
    return [...this.#singles().filter(touches), ...repeats].sort((a, b) => a.start.at - b.start.at).slice(0, limit);
  }

  /** The last reminder that fell due after `since`, and the first that is still to come. */
  reminders(since: number, now: number): { due: Reminder | undefined; next: Reminder | undefined } {
    const all = this.#singles().flatMap((of) => of.event.offsets.map((offset) => ({ at: of.start.at + offset, of })));
    for (const offset of this.main.offsets) {
      for (const of of this.#repeats(since - offset)) {
        all.push({ at: of.start.at + offset, of });
        if (of.start.at + offset > Math.max(since, now)) break;
      }
    }
    const open = all.filter(({ at }) => at > since).sort((a, b) => a.at - b.at);
    return { due: open.findLast(({ at }) => at <= now), next: open.find(({ at }) => at > now) };
  }

  /** What to store. Reminders before `now` are over. */
  entry(now: number): Entry {
    // This also refuses a rule that cannot be worked out, which would spoil every list.
    const isOver = this.#repeats(now).next().done;
    const singles = [this.first, ...this.#singles()];
    const lastRepeat = this.rule ? Math.min(this.#until, isOver ? now : NEVER) + this.main.length : 0;
    return {
      uid: this.main.text('uid'),
      ics: this.calendar.toString(),
      firstAt: Math.min(...singles.map(({ start }) => start.at)) - SLACK,
      lastAt: Math.max(lastRepeat, ...singles.map(({ end }) => end)) + SLACK,
      remindedTo: now,
      remindAt: this.reminders(now, now).next?.at,
      zone: this.zones.home,
    };
  }

  #isLeftOut({ at, wall }: Stamp): boolean {
    return this.#leftOut.some((out) => (out.allDay ? wall >= out.wall && wall < out.wall + DAY : out.at === at));
  }

  /** The occurrences that are written out: the first, the added and the changed. */
  #singles(): Occurrence[] {
    const { main, events } = this;
    if (main.cancelled && !main.replaces) return [];
    const starts = main.replaces ? [] : [main.start, ...main.stamps('rdate')];
    const distinct = [...new Map(starts.map((start) => [start.at, start])).values()];
    return [
      ...distinct.filter((start) => !this.#isLeftOut(start)).map((start) => occurrenceOf(main, start)),
      ...events.filter((each) => each.replaces && !each.cancelled).map((each) => occurrenceOf(each, each.start)),
    ];
  }

  /** The others, which the rule gives, from a little before `from` on. */
  *#repeats(from: number): Generator<Occurrence> {
    const { main, rule } = this;
    if (!rule || main.cancelled || from - SLACK > this.#until) return;
    const written = new Set([main.start, ...main.stamps('rdate')].map(({ at }) => at));
    for (const wall of startsOf(rule, main.start, from - SLACK)) {
      const start = { ...main.start, wall, at: main.start.zone(wall) };
      if (start.at > this.#until) return;
      if (!written.has(start.at) && !this.#isLeftOut(start)) yield occurrenceOf(main, start);
    }
  }
}
