// Changes a series as iCalendar, so that whatever else an imported event holds is kept.
import { randomUUID } from 'node:crypto';
import ICAL from 'ical.js';
import { messageOf } from '../../i18n/problem.ts';
import { wallAt } from '../../system/calendar.ts';
import type { EventFields } from './input.ts';
import { DAY, formatLocalTime, instantOf, MINUTE, parseLocalTime } from './local-time.ts';
import { calendarOf, copyOf, type Occurrence, ownOccurrence, Series } from './series.ts';
import { SOURCE_SEQUENCE, type VEvent, type ZonedTime } from './vevent.ts';
import type { Component, Zones } from './zones.ts';

type Time = Pick<ZonedTime, 'local' | 'allDay' | 'utc' | 'tzid'>;

const DEFAULT_LENGTH = 60 * MINUTE;

function addTime(component: Component, name: string, { local, allDay, utc, tzid }: Time): void {
  const value = formatLocalTime(local, allDay) + (utc ? 'Z' : '');
  const parameters = tzid && !allDay && !utc ? { tzid } : {};
  component.addProperty(new ICAL.Property([name, parameters, allDay ? 'date' : 'date-time', value]));
}

function clear(component: Component, ...names: string[]): void {
  for (const name of names) component.removeAllProperties(name);
}

function setSpan(component: Component, start: Time, length: number): void {
  clear(component, 'dtstart', 'dtend', 'duration');
  addTime(component, 'dtstart', start);
  if (start.allDay) addTime(component, 'dtend', { ...start, local: start.local + length });
  else component.addPropertyWithValue('duration', ICAL.Duration.fromSeconds(length / 1000));
}

function lengthOf({ event, start, end }: Occurrence): number {
  return start.allDay ? event.length : end - start.at;
}

/** A new start keeps the length, unless an end comes with it. */
function setTimes(component: Component, fields: EventFields, zones: Zones, old: Occurrence | undefined): void {
  const tzid = fields.zone ?? zones.home;
  const instant = ({ local, utc }: Pick<Time, 'local' | 'utc'>): number => (utc ? local : zones.get(tzid, [])(local));
  if (fields.zone && !fields.start) throw new Error('Give start together with zone.');
  const start = fields.start ? { ...parseLocalTime(fields.start), tzid } : old?.start;
  if (!start) throw new Error('An event needs a start.');
  const end = fields.end ? parseLocalTime(fields.end) : undefined;
  if (end && end.allDay !== start.allDay) throw new Error('Give start and end both as dates, or both with a time.');
  let length = old?.start.allDay === start.allDay ? lengthOf(old) : start.allDay ? DAY : DEFAULT_LENGTH;
  if (end?.allDay) length = end.local + DAY - start.local;
  else if (end) length = instant(end) - ('at' in start ? start.at : instant(start));
  if (end && length <= 0) throw new Error('The end must come after the start.');
  setSpan(component, start, length);
}

function setRule(component: Component, repeat: string): void {
  clear(component, 'rrule');
  if (!repeat) return;
  const text = repeat.toUpperCase().replace(/^RRULE:/, '');
  try {
    // The library ignores a misspelt part, so the event would repeat in another way than was asked.
    const part =
      /^((FREQ|UNTIL|WKST|BY(MINUTE|HOUR|DAY|MONTHDAY|YEARDAY|WEEKNO|MONTH|SETPOS))=[\w,+-]+|(COUNT|INTERVAL)=[1-9]\d*)$/;
    const invalid = text.split(';').find((each) => each && !part.test(each));
    if (invalid) throw new Error(`${invalid} is no part of a rule`);
    component.addPropertyWithValue('rrule', ICAL.Recur.fromString(text));
  } catch (error) {
    throw new Error(`Bad repeat: ${messageOf(error)}. Write an RRULE such as FREQ=WEEKLY;BYDAY=MO,WE.`);
  }
}

function setReminders(component: Component, minutes: number[]): void {
  component.removeAllSubcomponents('valarm');
  for (const before of minutes) {
    const alarm = new ICAL.Component('valarm');
    alarm.addPropertyWithValue('action', 'DISPLAY');
    alarm.addPropertyWithValue('description', 'Reminder');
    alarm.addPropertyWithValue('trigger', ICAL.Duration.fromSeconds(-before * 60));
    component.addSubcomponent(alarm);
  }
}

function apply(component: Component, fields: EventFields, zones: Zones, old?: Occurrence): void {
  const texts = { summary: fields.title, location: fields.location, description: fields.notes };
  for (const [name, value] of Object.entries(texts)) {
    if (value !== undefined) clear(component, name);
    if (value) component.addPropertyWithValue(name, value.replace(/\r\n?/g, '\n'));
  }
  if (!old || fields.start || fields.end || fields.zone) setTimes(component, fields, zones, old);
  if (fields.repeat !== undefined) setRule(component, fields.repeat);
  if (fields.remind) setReminders(component, fields.remind);
  if (old) {
    component.updatePropertyWithValue(SOURCE_SEQUENCE, String(old.event.revision));
    component.updatePropertyWithValue('sequence', Number(old.event.text('sequence')) + 1);
  }
  component.updatePropertyWithValue('dtstamp', ICAL.Time.fromJSDate(new Date(), true));
}

/** `series` with `removed` taken out and `added` put in. */
function replaceEvents(series: Series, removed: VEvent[], added: Component[]): Series {
  const kept = series.calendar
    .getAllSubcomponents()
    .filter((each) => !removed.some(({ component }) => component === each));
  return new Series(calendarOf([...kept, ...added]), series.zones);
}

export function createSeries(fields: EventFields, zones: Zones): Series {
  if (!fields.title) throw new Error('An event needs a title.');
  const component = new ICAL.Component('vevent');
  component.addPropertyWithValue('uid', randomUUID());
  apply(component, fields, zones);
  return new Series(calendarOf([component]), zones);
}

/** A new start or rule drops the exceptions, because the occurrences that they refer to no longer exist. */
export function updateSeries(series: Series, fields: EventFields): Series {
  const { main, events, zones } = series;
  const component = copyOf(main.component);
  apply(component, fields, zones, series.first);
  const edited = replaceEvents(series, [main], [component]);
  if (main.replaces) return edited;
  const later = events.filter(({ changesLater }) => changesLater);
  // If later occurrences were moved, giving the old start again also counts as a change.
  const sameStart = edited.main.start.at === main.start.at && !(fields.start && later.length > 0);
  if (!sameStart || `${edited.rules}` !== `${series.rules}`) {
    clear(component, 'exdate');
    return replaceEvents(series, events, [component]);
  }
  const { title, location, notes, remind } = fields;
  const updatedLater = later.map((event) => {
    const copy = copyOf(event.component);
    apply(copy, { title, location, notes, remind }, zones, ownOccurrence(event));
    if (fields.end && event.start.allDay === main.start.allDay) setSpan(copy, event.start, edited.main.length);
    return copy;
  });
  return replaceEvents(series, [main, ...later], [component, ...updatedLater]);
}

/** The events that override only this occurrence: one, or none. */
function overridesOf({ event }: Occurrence): VEvent[] {
  return event.replaces && !event.changesLater ? [event] : [];
}

/** A new event that overrides only this occurrence. */
function overrideFor(occurrence: Occurrence): Component {
  const component = copyOf(occurrence.event.component);
  if (overridesOf(occurrence).length > 0) return component;
  clear(component, 'rrule', 'rdate', 'exdate', 'recurrence-id');
  addTime(component, 'recurrence-id', occurrence.slot);
  setSpan(component, occurrence.start, lengthOf(occurrence));
  return component;
}

export function updateOccurrence(series: Series, occurrence: Occurrence, fields: EventFields): Series {
  if (fields.repeat !== undefined) throw new Error('One occurrence cannot repeat. Leave out occurrence or repeat.');
  const component = overrideFor(occurrence);
  apply(component, fields, series.zones, occurrence);
  return replaceEvents(series, overridesOf(occurrence), [component]);
}

export function removeOccurrence(series: Series, occurrence: Occurrence): Series {
  const { main } = series;
  const component = main.replaces ? overrideFor(occurrence) : copyOf(main.component);
  if (main.replaces) component.updatePropertyWithValue('status', 'CANCELLED');
  else addTime(component, 'exdate', occurrence.slot);
  return replaceEvents(series, main.replaces ? overridesOf(occurrence) : [main, ...overridesOf(occurrence)], [
    component,
  ]);
}

/** The occurrence that starts on a day, or at a time, in the gateway's zone. */
export function occurrenceOn(series: Series, text: string): Occurrence {
  const { local, allDay } = parseLocalTime(text);
  const { home } = series.zones;
  const [from, to] = [instantOf(local, home), instantOf(local + (allDay ? DAY : MINUTE), home)];
  const [occurrence, another] = series.between(from, to, 400).filter(({ start }) => start.at >= from);
  if (!occurrence) throw new Error(`The event does not start on ${text}. List the range to see when it does.`);
  if (another)
    throw new Error(
      `It occurs more than once that day. Write ${formatLocalTime(wallAt(occurrence.start.at, home), false)}.`,
    );
  return occurrence;
}
