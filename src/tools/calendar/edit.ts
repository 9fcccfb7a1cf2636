// Changes a series as iCalendar, so that whatever else an imported event holds is kept.
import { randomUUID } from 'node:crypto';
import ICAL from 'ical.js';
import { messageOf } from '../../i18n/problem.ts';
import { wallAt } from '../../system/calendar.ts';
import type { Fields } from './input.ts';
import { calendarOf, copyOf, type Occurrence, Series } from './series.ts';
import type { Stamp, VEvent } from './vevent.ts';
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

/** A new start keeps the length, unless an end comes with it. */
function setTimes(component: Component, fields: Fields, zones: Zones, old: Occurrence | undefined): void {
  const tzid = fields.zone ?? zones.home;
  const instant = ({ wall, utc }: Pick<Time, 'wall' | 'utc'>): number => (utc ? wall : zones.get(tzid, [])(wall));
  if (fields.zone && !fields.start) throw new Error('Give start together with zone.');
  const start = fields.start ? { ...readTime(fields.start), tzid } : old?.start;
  if (!start) throw new Error('An event needs a start.');
  const end = fields.end ? readTime(fields.end) : undefined;
  if (end && end.allDay !== start.allDay) throw new Error('Give start and end both as dates, or both with a time.');
  let length = old?.start.allDay === start.allDay ? old.event.length : start.allDay ? DAY : USUAL_LENGTH;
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
  if (old) component.updatePropertyWithValue('sequence', Number(old.event.text('sequence')) + 1);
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
  if (main.replaces || (edited.main.start.at === main.start.at && `${edited.rule}` === `${series.rule}`)) return edited;
  clear(component, 'exdate');
  return rebuilt(series, events, [component]);
}

export function changedOnce(series: Series, one: Occurrence, fields: Fields): Series {
  if (fields.repeat !== undefined) throw new Error('One occurrence cannot repeat. Leave out occurrence or repeat.');
  const { event, start } = one;
  const component = copyOf(event.component);
  if (!event.replaces) {
    clear(component, 'rrule', 'rdate', 'exdate');
    addTime(component, 'recurrence-id', start);
    setSpan(component, start, event.length);
  }
  apply(component, fields, series.zones, one);
  return rebuilt(series, event.replaces ? [event] : [], [component]);
}

export function without(series: Series, { event, start }: Occurrence): Series {
  const { main } = series;
  const component = copyOf(main.replaces ? event.component : main.component);
  if (main.replaces) component.updatePropertyWithValue('status', 'CANCELLED');
  else addTime(component, 'exdate', event.replaces ?? start);
  return rebuilt(series, main.replaces ? [event] : [main, event], [component]);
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
