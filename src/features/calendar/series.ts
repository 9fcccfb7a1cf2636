// All that shares a UID: an event, how it repeats, and the occurrences that were changed or left out.
import ICAL from 'ical.js';
import { assertUsable, type Rule, startsOf } from './rule.ts';
import type { Entry } from './store.ts';
import { inZoneOf, type Stamp, VEvent } from './vevent.ts';
import { DAY } from './wall.ts';
import type { Component, Zones } from './zones.ts';

/** More than any two zones are apart. */
const SLACK = 2 * DAY;
const NEVER = Date.UTC(9999, 0);
/** Each rule is worked out once for each stretch. */
const MAX_EXPANSIONS = 50;

export interface Occurrence {
  event: VEvent;
  start: Stamp;
  end: number;
  /** Where the series put it before any change. RECURRENCE-ID and EXDATE name it by this. */
  slot: Stamp;
}

/** The slots from `from` to `to` take after `event`: the series' own, or one with RANGE=THISANDFUTURE. */
interface Stretch {
  event: VEvent;
  from: number;
  to: number;
  /** How far they are moved, in wall time. */
  shift: number;
  /** Gives them their zone, and says whether they are all day. */
  like: Stamp;
}

export interface Reminder {
  at: number;
  of: Occurrence;
}

function occurrenceOf(event: VEvent, start: Stamp, slot: Stamp, length = event.length): Occurrence {
  return { event, start, slot, end: start.allDay ? start.zone(start.wall + length) : start.at + length };
}

export function ownOccurrence(event: VEvent): Occurrence {
  return occurrenceOf(event, event.start, event.replaces ?? event.start);
}

function placed({ event, shift, like }: Stretch, slot: Stamp, length?: number): Occurrence {
  if (!event.replaces) return occurrenceOf(event, slot, slot, length);
  const wall = slot.wall + shift;
  return occurrenceOf(event, { ...like, wall, at: like.zone(wall) }, slot);
}

/** Whether an EXDATE or a RECURRENCE-ID means this slot. Some programs name a day by its midnight in their own zone. */
export function names(name: Stamp, slot: Stamp): boolean {
  if (name.allDay) return slot.wall >= name.wall && slot.wall < name.wall + DAY;
  return name.at === slot.at || (slot.allDay && name.wall === slot.wall);
}

function stretchesOf(main: VEvent, events: VEvent[]): Stretch[] {
  const { start } = main;
  const later = events.flatMap((event) => {
    const { replaces } = event;
    if (!replaces || !event.changesLater) return [];
    const byDate = replaces.allDay || (start.allDay && replaces.wall % DAY === 0);
    const timeOfDay = start.wall - Math.floor(start.wall / DAY) * DAY;
    const slot = byDate ? replaces.wall + timeOfDay : inZoneOf(start, replaces).wall;
    const like = start.allDay || event.start.allDay ? event.start : inZoneOf(start, event.start);
    return [{ event, from: start.zone(slot), shift: like.wall - slot, like }];
  });
  const all = [{ event: main, from: -NEVER, shift: 0, like: start }, ...later.sort((a, b) => a.from - b.from)];
  return all.map((each, index) => ({ ...each, to: all[index + 1]?.from ?? NEVER }));
}

function distinct(occurrences: Occurrence[]): Occurrence[] {
  return [...new Map(occurrences.map((one) => [one.slot.at, one])).values()];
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
  readonly rules: Rule[];
  readonly #stretches: Stretch[];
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
    this.rules = main.replaces ? [] : main.rules;
    this.#stretches =
      main.replaces || main.cancelled ? [] : stretchesOf(main, this.events).filter(({ event }) => !event.cancelled);
    this.#leftOut = [...main.stamps('exdate'), ...this.events.flatMap(({ replaces }) => replaces ?? [])];
  }

  get first(): Occurrence {
    return ownOccurrence(this.main);
  }

  /** The event that was written last, which after an edit is the edited one. */
  get latest(): Occurrence {
    return ownOccurrence(this.events.at(-1) ?? this.main);
  }

  get recurs(): boolean {
    return this.rules.length > 0 || this.events.length > 1 || this.main.component.hasProperty('rdate');
  }

  get hasExceptions(): boolean {
    return this.#leftOut.length > 0;
  }

  /** At most `limit` of the occurrences that touch this time, in order. */
  between(from: number, to: number, limit: number): Occurrence[] {
    const touches = ({ start, end }: Occurrence): boolean => start.at < to && (end > from || start.at >= from);
    const repeats: Occurrence[] = [];
    for (const { stretch, rule } of this.#expansions()) {
      const full = repeats.length + limit;
      for (const each of this.#repeats(stretch, rule, from - stretch.event.length)) {
        if (each.start.at >= to || repeats.length === full) break;
        if (touches(each)) repeats.push(each);
      }
    }
    return [...this.#singles().filter(touches), ...distinct(repeats)]
      .sort((a, b) => a.start.at - b.start.at)
      .slice(0, limit);
  }

  /** The last reminder that fell due after `since`, and the first that is still to come. */
  reminders(since: number, now: number): { due: Reminder | undefined; next: Reminder | undefined } {
    const all = this.#singles().flatMap((of) => of.event.offsets.map((offset) => ({ at: of.start.at + offset, of })));
    for (const { stretch, rule } of this.#expansions()) {
      for (const offset of stretch.event.offsets) {
        for (const of of this.#repeats(stretch, rule, since - offset)) {
          all.push({ at: of.start.at + offset, of });
          if (of.start.at + offset > Math.max(since, now)) break;
        }
      }
    }
    const open = all.filter(({ at }) => at > since).sort((a, b) => a.at - b.at);
    return { due: open.findLast(({ at }) => at <= now), next: open.find(({ at }) => at > now) };
  }

  /** What to store. Reminders before `now` are over. */
  entry(now: number): Entry {
    for (const rule of this.rules) assertUsable(rule);
    const expansions = this.#expansions();
    if (expansions.length > MAX_EXPANSIONS) throw new Error('It has too many repeat rules, or changes to them.');
    const lastRepeats = expansions.map(({ stretch, rule }) => {
      // This also refuses a rule that cannot be worked out, which would spoil every list.
      const isOver = this.#repeats(stretch, rule, now).next().done;
      return Math.min(this.#lastSlot(stretch, rule) + stretch.shift, isOver ? now : NEVER) + stretch.event.length;
    });
    const singles = [this.first, ...this.#singles()];
    return {
      uid: this.main.text('uid'),
      ics: this.calendar.toString(),
      firstAt:
        Math.min(
          ...[...singles.map(({ start }) => start), ...this.#stretches.map(({ like }) => like)].map(({ at }) => at),
        ) - SLACK,
      lastAt: Math.max(0, ...lastRepeats, ...singles.map(({ end }) => end)) + SLACK,
      remindedTo: now,
      remindAt: this.reminders(now, now).next?.at,
      zone: this.zones.home,
    };
  }

  #isLeftOut(slot: Stamp): boolean {
    return this.#leftOut.some((name) => names(name, slot));
  }

  #expansions(): { stretch: Stretch; rule: Rule }[] {
    return this.#stretches.flatMap((stretch) => this.rules.map((rule) => ({ stretch, rule })));
  }

  #lastSlot({ to }: Stretch, rule: Rule): number {
    const until = rule.until?.toString().replace(/^.{10}$/, '$&T23:59:59');
    return Math.min(to - 1, until ? this.main.stamp(until, this.main.start.tzid).at : NEVER);
  }

  /** The occurrences that are written out: the first, the added and the changed. */
  #singles(): Occurrence[] {
    const { main, events } = this;
    if (main.cancelled && !main.replaces) return [];
    const written = [{ start: main.start, length: undefined }, ...main.added].flatMap(({ start, length }) => {
      const stretch = this.#stretches.find(({ from, to }) => start.at >= from && start.at < to);
      if (!stretch || this.#isLeftOut(start)) return [];
      return [placed(stretch, stretch.shift && !start.allDay ? inZoneOf(main.start, start) : start, length)];
    });
    // The first occurrence of a stretch can be changed or deleted alone, as any other can.
    const alone = [
      ...main.stamps('exdate'),
      ...events.flatMap((each) => (each.changesLater ? [] : (each.replaces ?? []))),
    ];
    const changed = events.filter((each) => each.replaces && !each.cancelled).map(ownOccurrence);
    return [
      ...distinct(written),
      ...changed.filter(({ event, slot }) => !event.changesLater || !alone.some((name) => names(name, slot))),
    ];
  }

  /** The others, which a rule gives, from a little before `from` on. */
  *#repeats(stretch: Stretch, rule: Rule, from: number): Generator<Occurrence> {
    const { main } = this;
    const [first, last] = [Math.max(from - stretch.shift, stretch.from) - SLACK, this.#lastSlot(stretch, rule)];
    if (first > last) return;
    const written = new Set([main.start, ...main.stamps('rdate')].map(({ at }) => at));
    for (const wall of startsOf(rule, main.start, first)) {
      const slot = { ...main.start, wall, at: main.start.zone(wall) };
      if (slot.at > last) return;
      if (slot.at >= stretch.from && !written.has(slot.at) && !this.#isLeftOut(slot)) yield placed(stretch, slot);
    }
  }
}
