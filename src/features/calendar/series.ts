// The events that share a UID: the main event, its repeat rules, and the changed or excluded occurrences.
import ICAL from 'ical.js';
import { DAY } from './local-time.ts';
import { assertUsable, type Rule, startsOf } from './rule.ts';
import type { EventRecord } from './store.ts';
import { inZoneOf, VEvent, type ZonedTime } from './vevent.ts';
import type { Component, Zones } from './zones.ts';

/** More than the difference between any two time zones. */
const ZONE_MARGIN = 2 * DAY;
const NEVER = Date.UTC(9999, 0);
/** Each rule is expanded once for each segment. */
const MAX_EXPANSIONS = 50;

export interface Occurrence {
  event: VEvent;
  start: ZonedTime;
  end: number;
  /** Its original start, before any change. RECURRENCE-ID and EXDATE refer to this. */
  slot: ZonedTime;
}

/** The slots from `from` to `to`, which follow `event`: the main event, or one with RANGE=THISANDFUTURE. */
interface Segment {
  event: VEvent;
  from: number;
  to: number;
  /** How far the slots are moved, in local time. */
  shift: number;
  /** Gives them their zone, and says whether they are all day. */
  template: ZonedTime;
}

export interface Reminder {
  at: number;
  occurrence: Occurrence;
}

function occurrenceOf(event: VEvent, start: ZonedTime, slot: ZonedTime, length = event.length): Occurrence {
  return { event, start, slot, end: start.allDay ? start.zone(start.local + length) : start.at + length };
}

export function ownOccurrence(event: VEvent): Occurrence {
  return occurrenceOf(event, event.start, event.replaces ?? event.start);
}

function occurrenceIn({ event, shift, template }: Segment, slot: ZonedTime, length?: number): Occurrence {
  if (!event.replaces) return occurrenceOf(event, slot, slot, length);
  const local = slot.local + shift;
  return occurrenceOf(event, { ...template, local, at: template.zone(local) }, slot);
}

/** Whether an EXDATE or a RECURRENCE-ID means this slot. Some programs name a day by its midnight in their own zone. */
export function refersTo(reference: ZonedTime, slot: ZonedTime): boolean {
  if (reference.allDay) return slot.local >= reference.local && slot.local < reference.local + DAY;
  return reference.at === slot.at || (slot.allDay && reference.local === slot.local);
}

function segmentsOf(main: VEvent, events: VEvent[]): Segment[] {
  const { start } = main;
  const later = events.flatMap((event) => {
    const { replaces } = event;
    if (!replaces || !event.changesLater) return [];
    const byDate = replaces.allDay || (start.allDay && replaces.local % DAY === 0);
    const timeOfDay = start.local - Math.floor(start.local / DAY) * DAY;
    const slot = byDate ? replaces.local + timeOfDay : inZoneOf(start, replaces).local;
    const template = start.allDay || event.start.allDay ? event.start : inZoneOf(start, event.start);
    return [{ event, from: start.zone(slot), shift: template.local - slot, template }];
  });
  const all = [{ event: main, from: -NEVER, shift: 0, template: start }, ...later.sort((a, b) => a.from - b.from)];
  return all.map((each, index) => ({ ...each, to: all[index + 1]?.from ?? NEVER }));
}

function distinct(occurrences: Occurrence[]): Occurrence[] {
  return [...new Map(occurrences.map((occurrence) => [occurrence.slot.at, occurrence])).values()];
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
  /** The main event. An invitation to only some occurrences has none, so its first event is used. */
  readonly main: VEvent;
  readonly rules: Rule[];
  readonly #segments: Segment[];
  readonly #excluded: ZonedTime[];

  static parse(ics: string, zones: Zones): Series {
    return new Series(ICAL.Component.fromString(ics), zones);
  }

  /** Throws, with the reason, if the events are not valid. */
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
    this.#segments =
      main.replaces || main.cancelled ? [] : segmentsOf(main, this.events).filter(({ event }) => !event.cancelled);
    this.#excluded = [...main.times('exdate'), ...this.events.flatMap(({ replaces }) => replaces ?? [])];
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
    return this.#excluded.length > 0;
  }

  /** At most `limit` of the occurrences that overlap this range, in order. */
  between(from: number, to: number, limit: number): Occurrence[] {
    const overlaps = ({ start, end }: Occurrence): boolean => start.at < to && (end > from || start.at >= from);
    const repeats: Occurrence[] = [];
    for (const { segment, rule } of this.#expansions()) {
      const full = repeats.length + limit;
      for (const each of this.#ruleOccurrences(segment, rule, from - segment.event.length)) {
        if (each.start.at >= to || repeats.length === full) break;
        if (overlaps(each)) repeats.push(each);
      }
    }
    return [...this.#explicitOccurrences().filter(overlaps), ...distinct(repeats)]
      .sort((a, b) => a.start.at - b.start.at)
      .slice(0, limit);
  }

  /** The last reminder that fell due after `since`, and the first that is still to come. */
  reminders(since: number, now: number): { due: Reminder | undefined; next: Reminder | undefined } {
    const all = this.#explicitOccurrences().flatMap((occurrence) =>
      occurrence.event.offsets.map((offset) => ({ at: occurrence.start.at + offset, occurrence })),
    );
    for (const { segment, rule } of this.#expansions()) {
      for (const offset of segment.event.offsets) {
        for (const occurrence of this.#ruleOccurrences(segment, rule, since - offset)) {
          all.push({ at: occurrence.start.at + offset, occurrence });
          if (occurrence.start.at + offset > Math.max(since, now)) break;
        }
      }
    }
    const open = all.filter(({ at }) => at > since).sort((a, b) => a.at - b.at);
    return { due: open.findLast(({ at }) => at <= now), next: open.find(({ at }) => at > now) };
  }

  /** The record to store. Reminders before `now` count as sent. */
  toRecord(now: number): EventRecord {
    for (const rule of this.rules) assertUsable(rule);
    const expansions = this.#expansions();
    if (expansions.length > MAX_EXPANSIONS) throw new Error('It has too many repeat rules, or changes to them.');
    const lastRepeats = expansions.map(({ segment, rule }) => {
      // This also throws for a rule that cannot be expanded, which would break every later list.
      const isOver = this.#ruleOccurrences(segment, rule, now).next().done;
      return Math.min(this.#lastSlot(segment, rule) + segment.shift, isOver ? now : NEVER) + segment.event.length;
    });
    const singles = [this.first, ...this.#explicitOccurrences()];
    return {
      uid: this.main.text('uid'),
      ics: this.calendar.toString(),
      firstAt:
        Math.min(
          ...[...singles.map(({ start }) => start), ...this.#segments.map(({ template }) => template)].map(
            ({ at }) => at,
          ),
        ) - ZONE_MARGIN,
      lastAt: Math.max(0, ...lastRepeats, ...singles.map(({ end }) => end)) + ZONE_MARGIN,
      remindedTo: now,
      remindAt: this.reminders(now, now).next?.at,
      zone: this.zones.home,
    };
  }

  #isExcluded(slot: ZonedTime): boolean {
    return this.#excluded.some((reference) => refersTo(reference, slot));
  }

  #expansions(): { segment: Segment; rule: Rule }[] {
    return this.#segments.flatMap((segment) => this.rules.map((rule) => ({ segment, rule })));
  }

  #lastSlot({ to }: Segment, rule: Rule): number {
    const until = rule.until?.toString().replace(/^.{10}$/, '$&T23:59:59');
    return Math.min(to - 1, until ? this.main.parseTime(until, this.main.start.tzid).at : NEVER);
  }

  /** The occurrences that need no rule: the first, those of RDATE, and the changed ones. */
  #explicitOccurrences(): Occurrence[] {
    const { main, events } = this;
    if (main.cancelled && !main.replaces) return [];
    const explicit = [{ start: main.start, length: undefined }, ...main.added].flatMap(({ start, length }) => {
      const segment = this.#segments.find(({ from, to }) => start.at >= from && start.at < to);
      if (!segment || this.#isExcluded(start)) return [];
      return [occurrenceIn(segment, segment.shift && !start.allDay ? inZoneOf(main.start, start) : start, length)];
    });
    // The first occurrence of a segment can be changed or deleted alone, as any other can.
    const overridden = [
      ...main.times('exdate'),
      ...events.flatMap((each) => (each.changesLater ? [] : (each.replaces ?? []))),
    ];
    const changed = events.filter((each) => each.replaces && !each.cancelled).map(ownOccurrence);
    return [
      ...distinct(explicit),
      ...changed.filter(
        ({ event, slot }) => !event.changesLater || !overridden.some((reference) => refersTo(reference, slot)),
      ),
    ];
  }

  /** The occurrences that a rule generates, starting a little before `from`. */
  *#ruleOccurrences(segment: Segment, rule: Rule, from: number): Generator<Occurrence> {
    const { main } = this;
    const [first, last] = [Math.max(from - segment.shift, segment.from) - ZONE_MARGIN, this.#lastSlot(segment, rule)];
    if (first > last) return;
    const explicit = new Set([main.start, ...main.times('rdate')].map(({ at }) => at));
    for (const local of startsOf(rule, main.start, first)) {
      const slot = { ...main.start, local, at: main.start.zone(local) };
      if (slot.at > last) return;
      if (slot.at >= segment.from && !explicit.has(slot.at) && !this.#isExcluded(slot))
        yield occurrenceIn(segment, slot);
    }
  }
}
