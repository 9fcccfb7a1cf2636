// Changes a series as iCalendar, so that whatever else an imported event holds is kept.
import { randomUUID } from 'node:crypto';
import ICAL from 'ical.js';
import { messageOf } from '../../i18n/problem.ts';
import { wallAt } from '../../system/calendar.ts';
import type { Fields } from './input.ts';
import { calendarOf, copyOf, type Occurrence, ownOccurrence, Series } from './series.ts';
import { SOURCE_SEQUENCE, type Stamp, type VEvent } from './vevent.ts';
import { DAY, instantOf, MINUTE, readTime, writeTime } from './wall.ts';
import type { Component, Zones } from './zones.ts';

type Time = Pick<Stamp, 'wall' | 'allDay' | 'utc' | 'tzid'>;

const USUAL_LENGTH = 60 * MINUTE;

function addTime(component: Component, name: string, { wall, allDay, utc, tzid }: Time): void {
  const value = writeTime(wall, allDay) + (utc ? 'Z' : '');
  const parameters = tzid && !allDay && !utc ? { tzid } : {};
  component.addProperty(new ICAL.Property([name, parameters, allDay ? 'date' : 'date-time', value]));
}

function clear(component: Component, ...names: string[]): void {
  for (const name of names) component.removeAllProperties(name);
}

function setSpan(component: Component, start: Time, length: number): void {
  clear(component, 'dtstart', 'dtend', 'duration');
  addTime(component, 'dtstart', start);
  if (start.allDay) addTime(component, 'dtend', { ...start, wall: start.wall + length });
  else component.addPropertyWithValue('duration', ICAL.Duration.fromSeconds(length / 1000));
}

function lengthOf({ event, start, end }: Occurrence): number {
  return start.allDay ? event.length : end - start.at;
}

/** A new start keeps the length, unless an end comes with it. */
function setTimes(component: Component, fields: Fields, zones: Zones, old: Occurrence | undefined): void {
  const tzid = fields.zone ?? zones.home;
  const instant = ({ wall, utc }: Pick<Time, 'wall' | 'utc'>): number => (utc ? wall : zones.get(tzid, [])(wall));
  if (fields.zone && !fields.start) throw new Error('Give start together with zone.');
  const start = fields.start ? { ...readTime(fields.start), tzid } : old?.start;
  if (!start) throw new Error('An event needs a start.');
  const end = fields.end ? readTime(fields.end) : undefined;
  if (end && end.allDay !== start.allDay) throw new Error('Give start and end both as dates, or both with a time.');
  let length = old?.start.allDay === start.allDay ? lengthOf(old) : start.allDay ? DAY : USUAL_LENGTH;
  if (end?.allDay) length = end.wall + DAY - start.wall;
  else if (end) length = instant(end) - ('at' in start ? start.at : instant(start));
  if (end && length <= 0) throw new Error('The end must come after the start.');
  setSpan(component, start, length);
}

function setRule(component: Component, repeat: string): void {
  clear(component, 'rrule');
  if (!repeat) return;
  const text = repeat.toUpperCase().replace(/^RRULE:/, '');
  try {
    // The library would pass over a misspelt part, and the event would repeat in another way than was asked.
    const part =
      /^((FREQ|UNTIL|WKST|BY(MINUTE|HOUR|DAY|MONTHDAY|YEARDAY|WEEKNO|MONTH|SETPOS))=[\w,+-]+|(COUNT|INTERVAL)=[1-9]\d*)$/;
    const odd = text.split(';').find((each) => each && !part.test(each));
    if (odd) throw new Error(`${odd} is no part of a rule`);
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

function apply(component: Component, fields: Fields, zones: Zones, old?: Occurrence): void {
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
function rebuilt(series: Series, removed: VEvent[], added: Component[]): Series {
  const kept = series.calendar
    .getAllSubcomponents()
    .filter((each) => !removed.some(({ component }) => component === each));
  return new Series(calendarOf([...kept, ...added]), series.zones);
}

export function created(fields: Fields, zones: Zones): Series {
  if (!fields.title) throw new Error('An event needs a title.');
  const component = new ICAL.Component('vevent');
  component.addPropertyWithValue('uid', randomUUID());
  apply(component, fields, zones);
  return new Series(calendarOf([component]), zones);
}

/** A new start or rule drops the exceptions, which name occurrences that are no more. */
export function changed(series: Series, fields: Fields): Series {
  const { main, events, zones } = series;
  const component = copyOf(main.component);
  apply(component, fields, zones, series.first);
  const edited = rebuilt(series, [main], [component]);
  if (main.replaces) return edited;
  const later = events.filter(({ changesLater }) => changesLater);
  // Even the old start is a new one for the occurrences that were moved away from it.
  const sameStart = edited.main.start.at === main.start.at && !(fields.start && later.length > 0);
  if (!sameStart || `${edited.rules}` !== `${series.rules}`) {
    clear(component, 'exdate');
    return rebuilt(series, events, [component]);
  }
  const { title, location, notes, remind } = fields;
  const alike = later.map((event) => {
    const copy = copyOf(event.component);
    apply(copy, { title, location, notes, remind }, zones, ownOccurrence(event));
    if (fields.end && event.start.allDay === main.start.allDay) setSpan(copy, event.start, edited.main.length);
    return copy;
  });
  return rebuilt(series, [main, ...later], [component, ...alike]);
}

/** The events that stand for this occurrence and no other: one, or none. */
function onlyFor({ event }: Occurrence): VEvent[] {
  return event.replaces && !event.changesLater ? [event] : [];
}

/** A new event that stands for this occurrence alone. */
function detached(one: Occurrence): Component {
  const component = copyOf(one.event.component);
  if (onlyFor(one).length > 0) return component;
  clear(component, 'rrule', 'rdate', 'exdate', 'recurrence-id');
  addTime(component, 'recurrence-id', one.slot);
  setSpan(component, one.start, lengthOf(one));
  return component;
}

export function changedOnce(series: Series, one: Occurrence, fields: Fields): Series {
  if (fields.repeat !== undefined) throw new Error('One occurrence cannot repeat. Leave out occurrence or repeat.');
  const component = detached(one);
  apply(component, fields, series.zones, one);
  return rebuilt(series, onlyFor(one), [component]);
}

export function without(series: Series, one: Occurrence): Series {
  const { main } = series;
  const component = main.replaces ? detached(one) : copyOf(main.component);
  if (main.replaces) component.updatePropertyWithValue('status', 'CANCELLED');
  else addTime(component, 'exdate', one.slot);
  return rebuilt(series, main.replaces ? onlyFor(one) : [main, ...onlyFor(one)], [component]);
}

/** The occurrence that starts on a day, or at a time, in the gateway's zone. */
export function occurrenceOn(series: Series, text: string): Occurrence {
  const { wall, allDay } = readTime(text);
  const { home } = series.zones;
  const [from, to] = [instantOf(wall, home), instantOf(wall + (allDay ? DAY : MINUTE), home)];
  const [one, another] = series.between(from, to, 400).filter(({ start }) => start.at >= from);
  if (!one) throw new Error(`The event does not start on ${text}. List the range to see when it does.`);
  if (another)
    throw new Error(`It occurs more than once that day. Write ${writeTime(wallAt(one.start.at, home), false)}.`);
  return one;
}
