// Prepares each action without changing anything. Importing this file loads the iCalendar library.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import ICAL from 'ical.js';
import type { Address } from '../../channels/contract.ts';
import { clipped } from '../../i18n/format.ts';
import { code } from '../../i18n/markdown.ts';
import { joined, type Text, t, verbatim } from '../../i18n/text.ts';
import { wallAt } from '../../system/calendar.ts';
import { tildePath } from '../../system/paths.ts';
import { yieldIfDue } from '../../system/time-slicer.ts';
import type { Preview, ToolResult } from '../../tools/contract.ts';
import { entryAt, snapshotAt, versionOf } from '../../tools/files/disk.ts';
import { fileProblem, MISSING } from '../../tools/files/problems.ts';
import { commaList, detailLines, listLine, occurrenceLines, whenText } from './describe.ts';
import { createSeries, occurrenceOn, removeOccurrence, updateOccurrence, updateSeries } from './edit.ts';
import { calendarForExport, calendarWithZones, faultLine, quoted, readIcs } from './ics-file.ts';
import type { CalendarInput } from './input.ts';
import { DAY, formatLocalTime, instantOf, parseLocalTime } from './local-time.ts';
import { type MergeResult, mergeSeries } from './merge.ts';
import { repeatText } from './repeat-text.ts';
import { type Occurrence, Series } from './series.ts';
import type { EventRecord, EventStore, StoredEvent } from './store.ts';
import { forEachEvent, withEventTimeLimit } from './time-limits.ts';
import { type Component, Zones } from './zones.ts';

const MAX_LISTED = 100;
const MAX_FAULTS = 20;
const MAX_IMPORTED = 10_000;
const MAX_IMPORT_MS = 120_000;
/** Each event is stored with a copy of its zones, so this can be far more than the file. */
const MAX_IMPORTED_LENGTH = 128 * 1024 * 1024;
const TOO_LARGE = 'It is too much to import at once. Export a shorter range.';

export interface PreparedAction {
  preview: Preview;
  finish(signal: AbortSignal): ToolResult | Promise<ToolResult>;
}

interface ListedOccurrence {
  id: number;
  occurrence: Occurrence;
  rule: string;
}

function faultsNote(heading: string, faults: string[]): string[] {
  return faults.length > 0 ? [`${heading} (${faults.length}):`, ...faults.slice(0, MAX_FAULTS)] : [];
}

/** A function of its own, or the timer would keep all of an import in memory until it fires. */
function importDeadline(): AbortSignal {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(new Error(TOO_LARGE)), MAX_IMPORT_MS).unref();
  return deadline.signal;
}

export class CalendarActions {
  readonly #zones: Zones;

  constructor(
    private readonly events: EventStore,
    private readonly address: Address,
    private readonly zone: string,
  ) {
    this.#zones = new Zones(zone);
  }

  list(input: CalendarInput): PreparedAction {
    const { zone } = this;
    const first = parseLocalTime(input.from ?? formatLocalTime(wallAt(Date.now(), zone), true)).local;
    const last = input.to ? parseLocalTime(input.to) : { local: first + 6 * DAY, allDay: true };
    const [from, to] = [instantOf(first, zone), instantOf(last.local + (last.allDay ? DAY : 0), zone)];
    if (to <= from) throw new Error('The range ends before it starts.');
    const range = `${formatLocalTime(first, true)} – ${formatLocalTime(last.local, true)}`;
    const finish = async (signal: AbortSignal): Promise<ToolResult> => {
      const inRange = ({ id, ics }: StoredEvent): ListedOccurrence[] => {
        const series = Series.parse(ics, this.#zones);
        return series
          .between(from, to, MAX_LISTED + 1)
          .map((occurrence) => ({ id, occurrence, rule: series.rules.join(' and ') }));
      };
      const faults: string[] = [];
      const found: ListedOccurrence[] = [];
      for await (const each of forEachEvent(this.events.around(from, to), inRange, signal)) {
        if ('error' in each) faults.push(faultLine(`id ${each.item.id}`, each.error));
        else found.push(...each.value);
      }
      const shown = found.sort((a, b) => a.occurrence.start.at - b.occurrence.start.at).slice(0, MAX_LISTED);
      const lines = shown.map(({ id, occurrence, rule }) => listLine(id, occurrence, rule, zone));
      if (found.length > shown.length) lines.push('There are more. List a shorter range.');
      return {
        text: [`${range} (${zone}):`, lines.join('\n') || 'No events.', ...faultsNote('Not shown', faults)].join('\n'),
      };
    };
    return { preview: { lines: [verbatim(range)] }, finish };
  }

  add(input: CalendarInput): PreparedAction {
    return withEventTimeLimit(() => {
      const series = createSeries(input, this.#zones);
      return this.#prepareSave(series, series.first, input, []);
    });
  }

  update(input: CalendarInput): PreparedAction {
    const { ics } = this.#requireEvent(input.id);
    return withEventTimeLimit(() => this.#prepareUpdate(ics, input));
  }

  #prepareUpdate(ics: string, input: CalendarInput): PreparedAction {
    const old = Series.parse(ics, this.#zones);
    const occurrence = input.occurrence && old.recurs ? occurrenceOn(old, input.occurrence) : undefined;
    const series = occurrence ? updateOccurrence(old, occurrence, input) : updateSeries(old, input);
    const previous = joined(occurrenceLines(occurrence ?? old.first, this.zone), ' · ');
    const notes = [t(`Was: ${previous.en}`, `原为：${previous.zh}`)];
    if (occurrence) notes.push(t('Only this occurrence.', '仅修改这一次。'));
    if (old.hasExceptions && !series.hasExceptions) {
      notes.push(t('Changes to single occurrences are dropped.', '对单次日程的修改将被清除。'));
    }
    const { preview, finish } = this.#prepareSave(series, occurrence ? series.latest : series.first, input, notes);
    return { preview: { ...preview, fingerprint: versionOf(Buffer.from(ics)) }, finish };
  }

  delete(input: CalendarInput): PreparedAction {
    const { id, ics } = this.#requireEvent(input.id);
    // No time limit here, so that an event that is too slow to list can still be deleted.
    const series = Series.parse(ics, this.#zones);
    const { occurrence: day } = input;
    const occurrence = day ? withEventTimeLimit(() => occurrenceOn(series, day)) : undefined;
    const rest =
      occurrence && series.recurs
        ? withEventTimeLimit(() => removeOccurrence(series, occurrence).toRecord(Date.now()))
        : undefined;
    const lines = occurrenceLines(occurrence ?? series.first, this.zone);
    if (series.recurs)
      lines.push(
        occurrence ? t('Only this occurrence.', '仅删除这一次。') : t('With every repeat.', '连同所有重复日程。'),
      );
    const commit = (): void => (rest ? this.events.put(rest, this.address) : this.events.remove(id));
    return {
      preview: { lines, fingerprint: versionOf(Buffer.from(ics)) },
      finish: () => ({ text: 'Deleted.', commit }),
    };
  }

  async import(path: string): Promise<PreparedAction> {
    const snapshot = snapshotAt(path);
    if (!snapshot) throw fileProblem(path, MISSING);
    if (!snapshot.whole) throw new Error(`${path} is over 8 MB. Export a shorter range.`);
    const deadline = importDeadline();
    const { groups, definitions, faults, tasks } = await readIcs(snapshot.bytes, deadline);
    if (groups.size > MAX_IMPORTED) throw new Error(`It has over ${MAX_IMPORTED} events. Export a shorter range.`);
    const incoming = [...groups].map(([uid, group]) => ({ uid, group, ics: this.events.byUid(uid)?.ics }));
    const prepareRecord = ({
      group,
      ics,
    }: (typeof incoming)[number]): MergeResult & { record: EventRecord | undefined } => {
      const result = this.#merge(ics, group, definitions);
      return { ...result, record: result.series?.toRecord(Date.now()) };
    };
    const records: EventRecord[] = [];
    const [outdated, partial]: [string[], string[]] = [[], []];
    let length = 0;
    for await (const outcome of forEachEvent(incoming, prepareRecord, deadline)) {
      const title = String(outcome.item.group[0]?.getFirstPropertyValue('summary') ?? outcome.item.uid);
      if ('error' in outcome) faults.push(faultLine(title, outcome.error));
      else {
        const { series, record, keptNewer } = outcome.value;
        if (record) records.push(record);
        if (keptNewer) outdated.push(quoted(title));
        if (series?.main.replaces && series.events.some((each) => each.changesLater)) partial.push(quoted(title));
        length += record?.ics.length ?? 0;
      }
      if (length > MAX_IMPORTED_LENGTH) throw new Error(TOO_LARGE);
    }
    const notes = [
      ...faultsNote('Left out, as they cannot be read', faults),
      ...faultsNote('Tasks and journal entries, left out as the calendar holds only events', tasks.map(quoted)),
      ...faultsNote('The calendar has a newer version, which was kept. To go back, delete the event first', outdated),
      ...faultsNote('Only one date was added: the file changes later ones too, of a series that is not here', partial),
    ];
    if (records.length === 0) throw new Error(['It has no usable event.', ...notes].join('\n'));
    const known = records.filter(({ uid }) => this.events.byUid(uid)).length;
    const fresh = records.length - known;
    const counts = commaList(
      [
        t(
          `${fresh} new, ${known} replaced, ${faults.length} unreadable`,
          `新增 ${fresh} 项，覆盖 ${known} 项，${faults.length} 项无法读取`,
        ),
        ...(outdated.length > 0
          ? [t(`${outdated.length} kept as newer`, `${outdated.length} 项保留现有的较新版本`)]
          : []),
        ...(tasks.length > 0
          ? [t(`${tasks.length} left out as tasks or notes`, `${tasks.length} 项待办或日志不导入`)]
          : []),
      ],
      '，',
    );
    return {
      preview: { lines: [verbatim(code(tildePath(path))), counts], fingerprint: snapshot.version },
      finish: () => ({
        text: [`Imported: ${counts.en}.${notes.length > 0 ? ' Tell the person the following.' : ''}`, ...notes].join(
          '\n',
        ),
        commit: () => {
          for (const record of records) this.events.put(record, this.address);
        },
      }),
    };
  }

  export(id: number | undefined, path: string): PreparedAction {
    const stored = id === undefined ? this.events.all() : [this.#requireEvent(id)];
    if (stored.length === 0) throw new Error('The calendar is empty.');
    const finish = async (signal: AbortSignal): Promise<ToolResult> => {
      const calendars: Component[] = [];
      for (const { ics } of stored) {
        await yieldIfDue(signal);
        calendars.push(ICAL.Component.fromString(ics));
      }
      const all = (name: string): Component[] => calendars.flatMap((each) => each.getAllSubcomponents(name));
      const calendar = await calendarForExport(all('vevent'), all('vtimezone'));
      if (entryAt(path)) throw new Error(`${path} exists already. Export again.`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${calendar}\r\n`, { flag: 'wx' });
      return { text: `Wrote ${stored.length} events to ${path}. It is sent with your answer.` };
    };
    return {
      preview: {
        lines: [t(`Events: ${stored.length}`, `共 ${stored.length} 项日程`), verbatim(code(tildePath(path)))],
      },
      finish,
    };
  }

  #requireEvent(id: number | undefined): StoredEvent {
    const stored = id === undefined ? undefined : this.events.byId(id);
    if (!stored) throw new Error('Give the id of an event. The action list shows them.');
    return stored;
  }

  #merge(ics: string | undefined, group: Component[], definitions: Component[]): MergeResult {
    const stored = ics === undefined ? undefined : Series.parse(ics, this.#zones);
    const known = [...definitions, ...(stored?.calendar.getAllSubcomponents('vtimezone') ?? [])];
    return mergeSeries(new Series(calendarWithZones(group, known), this.#zones), stored);
  }

  #prepareSave(series: Series, shown: Occurrence, input: CalendarInput, notes: Text[]): PreparedAction {
    const record = series.toRecord(Date.now());
    if (input.remind?.length && record.remindAt === undefined) {
      const now = formatLocalTime(wallAt(Date.now(), this.zone), false);
      throw new Error(`Every reminder would be in the past: it is ${now} in ${this.zone}. Check start and remind.`);
    }
    const zone = input.zone ?? this.zone;
    const rules = shown.event.replaces ? [] : series.rules.map((rule) => repeatText(rule, zone));
    const repeat = rules.length > 0 ? commaList(rules, '，') : undefined;
    const lines = [...occurrenceLines(shown, zone), ...detailLines(shown, repeat), ...notes];
    const past = !repeat && shown.end < Date.now() ? ' That is in the past.' : '';
    const title = JSON.stringify(clipped(shown.event.text('summary'), 200));
    return {
      preview: { lines, block: input.notes ? { language: '', text: input.notes } : undefined },
      finish: () => ({
        text: `Saved ${title}: ${whenText(shown, this.zone).en} (${this.zone}).${past}`,
        commit: () => this.events.put(record, this.address),
      }),
    };
  }
}
