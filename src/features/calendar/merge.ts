// Merges a file's events for one UID with the stored ones. Invitations arrive in any order, so SEQUENCE decides.
import { calendarWithZones } from './ics-file.ts';
import { refersTo, Series } from './series.ts';
import type { VEvent } from './vevent.ts';

export interface MergeResult {
  /** Undefined if all of the file's events are out of date. */
  series: Series | undefined;
  /** Whether something stored was kept because it is newer than the file. */
  keptNewer: boolean;
}

/** Throws if the series uses a feature that would make it show at wrong times. */
function assertSupported({ events, main }: Series): void {
  for (const event of events) {
    if (event.component.hasProperty('exrule'))
      throw new Error('It leaves dates out by EXRULE, which is not supported.');
    if (event.range && !event.changesLater) throw new Error(`RANGE=${event.range} is not supported.`);
    if (
      event.component
        .getAllProperties('rrule')
        .some((rule) => /RSCALE=(?!GREGORIAN;)|SKIP=(?!OMIT)/i.test(`${rule.toICALString()};`))
    ) {
      throw new Error('It repeats by RSCALE, as a lunar date does, which is not supported.');
    }
    if (event.changesLater && event.rules.length > 0 && `${event.rules}` !== `${main.rules}`) {
      throw new Error('Its repeat rule changes partway, which is not supported.');
    }
  }
}

/** Whether both are the series' own event, or both change the same occurrence. */
function sameSlot({ replaces: a }: VEvent, { replaces: b }: VEvent): boolean {
  return a && b ? refersTo(a, b) || refersTo(b, a) : a === b;
}

/** Of two versions of an event, the higher revision stays, and of two equal ones the later. */
function newest(events: VEvent[]): VEvent[] {
  const keyOf = ({ replaces, changesLater }: VEvent): string => `${replaces?.at} ${changesLater}`;
  return [...new Map(events.toSorted((a, b) => a.revision - b.revision).map((each) => [keyOf(each), each])).values()];
}

/** The stored events that stay even if the file does not have them. */
function eventsToKeep(stored: Series, main: VEvent | undefined): VEvent[] {
  // An updated invitation may hold only the occurrences that changed.
  if (!main) return stored.events;
  // A higher revision of the whole series replaces everything. The same revision may be older than a moved occurrence.
  if (!stored.main.replaces && main.revision > stored.main.revision) return [];
  const deleted = main.times('exdate');
  return stored.events.filter(
    ({ replaces, revision }) =>
      replaces && revision > main.revision && !deleted.some((reference) => refersTo(reference, replaces)),
  );
}

export function mergeSeries(incoming: Series, stored: Series | undefined): MergeResult {
  const given = newest(incoming.events);
  const main = given.find(({ replaces }) => !replaces);
  const storedMain = stored?.events.find(({ replaces }) => !replaces);
  if (main && storedMain && main.revision < storedMain.revision) return { series: undefined, keptNewer: true };
  const old = stored ? eventsToKeep(stored, main) : [];
  const taken = given.filter((event) => {
    const existing = old.find((each) => sameSlot(each, event)) ?? (main ? undefined : storedMain);
    return event.revision >= (existing?.revision ?? 0);
  });
  if (taken.length === 0) return { series: undefined, keptNewer: true };
  // A change to one occurrence does not undo a change to all that follow it.
  const kept = old.filter(
    (each) => !taken.some((event) => sameSlot(each, event) && (event.changesLater || !each.changesLater)),
  );
  const definitions = [incoming, stored].flatMap((each) => each?.calendar.getAllSubcomponents('vtimezone') ?? []);
  const components = [...kept, ...taken].map(({ component }) => component);
  const series = new Series(calendarWithZones(components, definitions), incoming.zones);
  assertSupported(series);
  return { series, keptNewer: taken.length < given.length || (main !== undefined && kept.length > 0) };
}
