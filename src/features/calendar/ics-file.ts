// Reads a file event by event, so that a corrupt event does not affect the others.
import { createHash } from 'node:crypto';
import ICAL from 'ical.js';
import { clipped } from '../../i18n/format.ts';
import { messageOf } from '../../i18n/problem.ts';
import { decode, detectEncoding, UTF8 } from '../../system/encoding.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import { calendarOf } from './series.ts';
import { forEachEvent } from './time-limits.ts';
import { byZoneName, type Component, isKnown, writeDefinition } from './zones.ts';

const FOLD = /\r?\n[ \t]/g;
/** A date that is not marked as one, which the library would read as a broken time. */
const BARE_DATE = /^(DTSTART|DTEND|EXDATE|RECURRENCE-ID)(?:;TZID=[^:;\n]{0,200})?:(?=\d{8}(?:,|$))/gim;
const YEARS_DEFINED = 20;
/** Such a file holds an answer, a proposed time or one more date. It must not replace the event. */
const PARTIAL_METHODS = ['REPLY', 'COUNTER', 'DECLINECOUNTER', 'REFRESH', 'ADD'];

export interface IcsFile {
  /** The VEVENTs of each UID. */
  groups: Map<string, Component[]>;
  definitions: Component[];
  faults: string[];
  /** The titles of its tasks and journal entries, which a calendar of events cannot hold. */
  tasks: string[];
}

function unfold(bytes: Buffer): string {
  const wide = detectEncoding(bytes);
  if (wide?.charset.startsWith('UTF-16')) return decode(bytes, wide).replace(FOLD, '');
  // Before decoding, since some programs fold a line in the middle of a character.
  const whole = Buffer.from(bytes.toString('latin1').replace(FOLD, ''), 'latin1');
  return decode(whole, detectEncoding(whole) ?? UTF8);
}

function blocksOf(text: string, name: string): string[] {
  const end = new RegExp(`(?<=^END:${name})`, 'im');
  const [, ...pieces] = text.split(new RegExp(`^BEGIN:${name}`, 'im'));
  return pieces.map((piece) => `BEGIN:${name}${piece.split(end, 1)[0]}`);
}

function titleIn(block: string): string {
  return /^(?:SUMMARY|TZID).*?:(.*)/im.exec(block)?.[1] ?? 'Untitled';
}

export function quoted(title: string): string {
  return JSON.stringify(clipped(title, 60));
}

export function faultLine(name: string, error: unknown): string {
  return `${quoted(name)}: ${clipped(messageOf(error), 160)}`;
}

/** An event with no UID gets one from its title and start, so that it too is the same on the next import. */
function uidOf(event: Component): string {
  if (!event.getFirstPropertyValue('uid')) {
    const identity = JSON.stringify(['summary', 'dtstart'].map((name) => event.getFirstProperty(name)));
    event.updatePropertyWithValue('uid', createHash('sha256').update(identity).digest('hex').slice(0, 32));
  }
  return String(event.getFirstPropertyValue('uid'));
}

/** A zone's definition has no `uid`. */
function parseBlock(block: string): { component: Component; uid: string | undefined } {
  const component = ICAL.Component.fromString(block.replace(BARE_DATE, '$1;VALUE=DATE:'));
  return { component, uid: component.name === 'vtimezone' ? undefined : uidOf(component) };
}

export async function readIcs(bytes: Buffer, signal: AbortSignal): Promise<IcsFile> {
  const text = unfold(bytes);
  if (!/^\W*BEGIN:VCALENDAR/i.test(text)) throw new Error('That is not an iCalendar file. Export one as .ics.');
  const method = /^METHOD:(\w+)/im.exec(text)?.[1]?.toUpperCase() ?? '';
  if (PARTIAL_METHODS.includes(method)) {
    throw new Error(`That is a message about an event (METHOD:${method}), not the event. Import the full invitation.`);
  }
  const tasks = [...blocksOf(text, 'VTODO'), ...blocksOf(text, 'VJOURNAL')].map(titleIn);
  const file: IcsFile = { groups: new Map(), definitions: [], faults: [], tasks };
  const blocks = [...blocksOf(text, 'VTIMEZONE'), ...blocksOf(text, 'VEVENT')];
  for await (const read of forEachEvent(blocks, parseBlock, signal)) {
    if ('error' in read) {
      file.faults.push(faultLine(titleIn(read.item), read.error));
      continue;
    }
    const { component, uid } = read.value;
    if (uid === undefined) file.definitions.push(component);
    else {
      if (method === 'CANCEL') component.updatePropertyWithValue('status', 'CANCELLED');
      const group = file.groups.get(uid) ?? [];
      group.push(component);
      file.groups.set(uid, group);
    }
  }
  return file;
}

function zonesNamedBy(events: Component[]): string[] {
  return [
    ...new Set(events.flatMap((event) => event.getAllProperties().flatMap((each) => each.toJSON()[1].tzid ?? []))),
  ];
}

/** A calendar of these events and the zones that they name. */
export function calendarWithZones(events: Component[], definitions: Component[]): Component {
  const defined = byZoneName(definitions);
  return calendarOf([...zonesNamedBy(events).flatMap((tzid) => defined.get(tzid) ?? []), ...events]);
}

/** The standard wants every zone defined in the file, also one that is stored by its name alone. */
export async function calendarForExport(events: Component[], definitions: Component[]): Promise<Component> {
  const year = new Date().getUTCFullYear();
  const starts = events.map((event) => Number.parseInt(event.getFirstProperty('dtstart')?.toJSON()[3], 10));
  const [from, to] = [Date.UTC(Math.max(1970, Math.min(year, ...starts) - 1), 0), Date.UTC(year + YEARS_DEFINED, 0)];
  const defined = byZoneName(definitions);
  for (const tzid of zonesNamedBy(events)) {
    await yieldIfDue();
    if (!defined.has(tzid) && isKnown(tzid)) defined.set(tzid, writeDefinition(tzid, from, to));
  }
  return calendarWithZones(events, [...defined.values()]);
}
