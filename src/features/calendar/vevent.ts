// Reads one VEVENT. Times are taken as they are written, since the library would turn a 13th month into January.
import ICAL from 'ical.js';
import { clipped } from '../../i18n/format.ts';
import { DAY, type LocalTime, parseLocalTime } from './local-time.ts';
import type { Rule } from './rule.ts';
import type { Component, Zone, Zones } from './zones.ts';

const MAX_REMINDERS = 10;
/** An edit here raises SEQUENCE. This keeps the organiser's own, to compare their next invitation with. */
export const SOURCE_SEQUENCE = 'x-nodgate-source-sequence';

export interface ZonedTime extends LocalTime {
  tzid: string | undefined;
  zone: Zone;
  at: number;
}

/** The same instant, in the zone of `template`. */
export function inZoneOf(template: ZonedTime, { at }: ZonedTime): ZonedTime {
  const usingOffsetAt = (local: number): number => at + local - template.zone(local);
  return { ...template, local: usingOffsetAt(usingOffsetAt(at)), at };
}

export class VEvent {
  readonly start: ZonedTime;
  /** In milliseconds. For an all-day event, whole days of 24 hours. */
  readonly length: number;
  /** Which occurrence of its series it replaces. */
  readonly replaces: ZonedTime | undefined;
  /** When to remind, in milliseconds after the start. */
  readonly offsets: number[];

  constructor(
    readonly component: Component,
    private readonly zones: Zones,
    private readonly definitions: Component[],
  ) {
    const [start] = this.times('dtstart');
    if (!start) throw new Error('It has no start.');
    this.start = start;
    this.length = this.#length();
    if (this.length < 0) throw new Error('It ends before it starts.');
    [this.replaces] = this.times('recurrence-id');
    const offsets = component.getAllSubcomponents('valarm').flatMap((alarm) => this.#offset(alarm));
    this.offsets = [...new Set(offsets)].slice(0, MAX_REMINDERS);
  }

  get cancelled(): boolean {
    return this.text('status').toUpperCase() === 'CANCELLED';
  }

  /** THISANDFUTURE if it also changes the occurrences after the one that it replaces. */
  get range(): string {
    return String(this.component.getFirstProperty('recurrence-id')?.getParameter('range') ?? '').toUpperCase();
  }

  get changesLater(): boolean {
    return this.range === 'THISANDFUTURE';
  }

  /** Which revision its organiser says it is. */
  get revision(): number {
    return Number(this.text(SOURCE_SEQUENCE) || this.text('sequence')) || 0;
  }

  get rules(): Rule[] {
    const values = this.component.getAllProperties('rrule').map((each) => each.getFirstValue());
    return values.filter((value) => value instanceof ICAL.Recur);
  }

  /** The dates of RDATE. One that is a period has a length of its own. */
  get added(): { start: ZonedTime; length: number | undefined }[] {
    return this.#values('rdate').map(({ parts: [first, end], tzid }) => {
      const start = this.parseTime(String(first), tzid);
      if (!end) return { start, length: undefined };
      const isDuration = ICAL.Duration.isValueString(end);
      const length = isDuration
        ? ICAL.Duration.fromString(end).toSeconds() * 1000
        : this.parseTime(end, tzid).at - start.at;
      return { start, length };
    });
  }

  text(name: string): string {
    return clipped(String(this.component.getFirstPropertyValue(name) ?? '').trim(), 2000);
  }

  times(name: string): ZonedTime[] {
    return this.#values(name).map(({ parts, tzid }) => this.parseTime(String(parts[0]), tzid));
  }

  parseTime(text: string, named: string | undefined): ZonedTime {
    const written = parseLocalTime(text);
    const tzid = written.allDay || written.utc ? undefined : named;
    const zone = this.zones.get(written.utc ? 'UTC' : (tzid ?? this.zones.home), this.definitions);
    return { ...written, tzid, zone, at: zone(written.local) };
  }

  #values(name: string): { parts: string[]; tzid: string | undefined }[] {
    return this.component.getAllProperties(name).flatMap((property) => {
      const [, { tzid }, , ...values] = property.toJSON();
      return values.map((value: unknown) => ({ parts: [value].flat().map(String), tzid }));
    });
  }

  #length(): number {
    const [end] = this.times('dtend');
    const duration = this.component.getFirstPropertyValue('duration');
    const stated = duration instanceof ICAL.Duration ? duration.toSeconds() * 1000 : 0;
    if (!this.start.allDay) return end ? end.at - this.start.at : stated;
    return (end ? end.local - this.start.local : stated) || DAY;
  }

  #offset(alarm: Component): number[] {
    const trigger = alarm.getFirstProperty('trigger');
    // Apple writes an alarm of this kind to say that there is none.
    if (!trigger || alarm.getFirstPropertyValue('action') === 'NONE') return [];
    const [, { related }, type, value] = trigger.toJSON();
    if (type !== 'duration') return [this.parseTime(value, undefined).at - this.start.at];
    return [ICAL.Duration.fromString(value).toSeconds() * 1000 + (related === 'END' ? this.length : 0)];
  }
}
