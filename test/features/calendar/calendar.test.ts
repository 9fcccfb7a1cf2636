import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import ICAL from 'ical.js';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { calendar } from '../../../src/features/calendar/index.ts';
import { DAY, instantOf } from '../../../src/features/calendar/local-time.ts';
import { repeatText } from '../../../src/features/calendar/repeat-text.ts';
import { startsOf } from '../../../src/features/calendar/rule.ts';
import { Outbox } from '../../../src/outbox/outbox.ts';
import { noteTime } from '../../../src/store/clock.ts';
import { Database } from '../../../src/store/database.ts';
import { Alarms } from '../../../src/system/alarms.ts';
import { wallAt } from '../../../src/system/calendar.ts';
import { scratchFolder, silentLog } from '../../support/util.ts';

const CHAT = { channel: 'telegram', chat: '1' };

beforeEach(() => {
  vi.useFakeTimers({ now: Date.parse('2027-03-01T00:00Z'), toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  return () => vi.useRealTimers();
});

function setUp(timezone = 'Asia/Shanghai') {
  const folder = scratchFolder();
  const db = new Database(join(folder, 'db'));
  const alarms = new Alarms(expect.unreachable);
  const config = { timezone };
  const people = { hasOwner: () => true };
  const parts = { db, alarms, outbox: new Outbox(db, String), log: silentLog, people, config: () => config };
  let feature = calendar(parts);
  onTestFinished(() => db.close());
  const context = { address: CHAT, cwd: folder, folder, callId: 1, audience: 'private' };
  const call = async (input) => {
    const [tool] = feature.tools;
    const plan = tool.plan(tool.input.parse(input), context);
    const { lines } = await plan.preview();
    const { text, commit } = await plan.run(new AbortController().signal);
    db.transaction(() => commit?.());
    return { text, card: lines.map(({ en }) => en).join('\n'), effects: plan.effects.map(({ kind }) => kind) };
  };
  return {
    ...{ call, folder, config },
    add: (fields) => call({ action: 'add', title: 'A', ...fields }),
    list: async (from, to) => (await call({ action: 'list', from, to })).text.split('\n').slice(1),
    import: (content) => {
      writeFileSync(join(folder, 'in.ics'), content);
      return call({ action: 'import', path: 'in.ics' });
    },
    /** The clock has been to `wrong`, and is back at `right`. */
    setBack: (wrong, right) => {
      noteTime(db, Date.parse(wrong), true);
      vi.setSystemTime(Date.parse(right));
      feature.onClockSetBack(Date.parse(wrong) - Date.now());
    },
    /** Stops, and starts again at `time`. Returns every message so far. */
    startAt: async (time) => {
      feature.close();
      alarms.clear();
      vi.setSystemTime(Date.parse(time));
      feature = calendar(parts);
      feature.start();
      await vi.advanceTimersByTimeAsync(1);
      await vi.dynamicImportSettled();
      return db.all('SELECT content FROM outbox').map(({ content }) => JSON.parse(content).text.en);
    },
  };
}

const event = (uid, ...lines) => ['BEGIN:VEVENT', `UID:${uid}`, ...lines, 'END:VEVENT'];
const file = (...lines) => ['BEGIN:VCALENDAR', 'VERSION:2.0', ...lines.flat(), 'END:VCALENDAR', ''].join('\r\n');
const alarm = (...lines) => ['BEGIN:VALARM', ...lines, 'END:VALARM'];
const times = (lines) => lines.map((line) => /\d\d-\d\d \d\d:\d\d/.exec(line)?.[0]);

describe('events', () => {
  test('the card shows title, weekday, time and zone, and the list shows local time', async () => {
    const { add, list } = setUp();
    const saved = await add({ title: '*Call*', start: '2027-03-02T09:00', zone: 'Asia/Tokyo', remind: [15] });
    expect(saved.card).toBe('**\\*Call\\***\nTue 2027-03-02 09:00–10:00 (Asia/Tokyo)\nReminder: 15 min before');
    expect(saved.effects).toEqual(['save']);
    await add({ title: 'Trip', start: '2027-03-03', end: '2027-03-04' });
    expect(times(await list('2027-03-02', '2027-03-02'))).toEqual(['03-02 08:00']);
    expect(await list('2027-03-04')).toEqual(['id 2: Wed 2027-03-03 – Thu 2027-03-04, all day "Trip"']);
    expect(await list('2027-03-05')).toEqual(['No events.']);
  });

  test('a repeat keeps its hour when the clocks change, and single occurrences move and go', async () => {
    const { add, list, call } = setUp('America/New_York');
    await add({ start: '2027-03-12T09:00', repeat: 'FREQ=DAILY;UNTIL=20270316' });
    await call({ action: 'delete', id: 1, occurrence: '2027-03-12' });
    await call({ action: 'update', id: 1, occurrence: '2027-03-15', start: '2027-03-18T11:00' });
    await call({ action: 'update', id: 1, title: 'B' });
    expect(times(await list('2027-03-12'))).toEqual(['03-13 09:00', '03-14 09:00', '03-16 09:00', '03-18 11:00']);
    await call({ action: 'delete', id: 1, occurrence: '2027-03-18' });
    expect(await list('2027-03-12')).toHaveLength(3);
    expect((await call({ action: 'update', id: 1, start: '2027-03-16T10:00' })).card).toContain('are dropped');
    expect((await call({ action: 'delete', id: 1 })).card).toContain('every repeat');
    expect(await list('2027-03-12')).toEqual(['No events.']);
  });

  test.each([
    ['2027-01-31', 'FREQ=MONTHLY;COUNT=3', ['2027-01-31', '2027-03-31', '2027-05-31']],
    ['2027-03-26', 'FREQ=MONTHLY;BYDAY=-1FR;COUNT=2', ['2027-03-26', '2027-04-30']],
    ['2028-02-29', 'FREQ=YEARLY;COUNT=2', ['2028-02-29', '2032-02-29']],
  ])('from %s, %s falls only on days that exist', async (start, repeat, days) => {
    const { add, list } = setUp();
    await add({ start, repeat });
    expect((await list('2027-01-01', '2040-01-01')).map((line) => /\d{4}-\d\d-\d\d/.exec(line)[0])).toEqual(days);
  });

  test('an endless repeat is listed only so far', async () => {
    const { add, list } = setUp();
    await add({ start: '2001-01-01T00:00', repeat: 'FREQ=HOURLY' });
    const lines = await list('2027-01-01', '2999-01-01');
    expect(lines).toHaveLength(101);
    expect(lines.at(-1)).toContain('There are more');
  });

  test.each([
    [{ start: '2027-02-30' }, 'no date or time'],
    [{ start: 'tomorrow' }, 'no date or time'],
    [{ end: '2027-03-02T08:00' }, 'after the start'],
    [{ end: '2027-03-03' }, 'both as dates'],
    [{ zone: 'Mars/Base' }, 'is unknown'],
    [{ repeat: 'FREQ=WEEKLY;DAY=MO' }, 'DAY=MO is no part'],
    [{ repeat: 'FREQ=SECONDLY' }, 'needs FREQ'],
    [{ repeat: 'FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30' }, 'takes too long'],
    [{ start: '2026-03-02T09:00', remind: [5] }, 'in the past'],
  ])('%j is refused with the reason', async (fields, reason) => {
    await expect(setUp().add({ start: '2027-03-02T09:00', ...fields })).rejects.toThrow(reason);
  });

  test('a skipped time moves on, and a repeated one is its first', () => {
    const at = (local) => new Date(instantOf(Date.parse(`${local}Z`), 'America/New_York')).toISOString();
    expect(at('2027-03-14T02:30')).toBe('2027-03-14T07:30:00.000Z');
    expect(at('2027-11-07T01:30')).toBe('2027-11-07T05:30:00.000Z');
    expect(wallAt(Date.parse('2027-03-14T07:30Z'), 'America/New_York')).toBe(Date.parse('2027-03-14T03:30Z'));
  });

  test('skipping ahead in a rule gives what walking there gives', () => {
    const parts = fc.constantFrom('', ';BYDAY=MO,TH', ';BYDAY=SU,TU;WKST=SU', ';BYMONTH=3,4');
    const rules = fc.tuple(fc.constantFrom('DAILY', 'WEEKLY'), fc.integer({ min: 1, max: 3 }), parts);
    const property = fc.property(rules, fc.nat(6), fc.nat(200), ([freq, interval, more], day, ahead) => {
      const rule = ICAL.Recur.fromString(`FREQ=${freq};INTERVAL=${interval}${more}`);
      const first = { local: Date.UTC(2027, 2, 1 + day, 9) };
      const from = first.local + ahead * DAY;
      const three = (starts) => {
        const found = [];
        for (const local of starts) if (local >= from && found.push(local) === 3) break;
        return found;
      };
      expect(three(startsOf(rule, first, from))).toEqual(three(startsOf(rule, first, first.local)));
    });
    fc.assert(property);
  });
});

describe('files', () => {
  const custom = ['BEGIN:VTIMEZONE', 'TZID:Customized Time Zone', 'BEGIN:STANDARD', 'DTSTART:16010101T000000'];
  const mixed = file(
    [...custom, 'TZOFFSETFROM:+0300', 'TZOFFSETTO:+0300', 'END:STANDARD', 'END:VTIMEZONE'],
    event('a', 'SUMMARY:Windows', 'DTSTART;TZID="Pacific Standard Time":20270301T170000'),
    event('b', 'SUMMARY:Own zone', 'DTSTART;TZID=Customized Time Zone:20270302T050000'),
    event('c', 'SUMMARY:Floating', 'DTSTART:20270302T110000'),
    event('d', 'SUMMARY:Month 13', 'DTSTART:20271301T110000'),
    event('e', 'SUMMARY:Torn', 'no colon here'),
    ['BEGIN:VEVENT', 'SUMMARY:Unended'],
    event('f', 'SUMMARY:Daily', 'DTSTART:20270302T040000Z', 'RRULE:FREQ=DAILY;COUNT=3', 'EXDATE:20270303T040000Z'),
    event('f', 'SUMMARY:Moved', 'RECURRENCE-ID:20270304T040000Z', 'DTSTART:20270304T060000Z'),
    event('g', 'SUMMARY:Off', 'DTSTART:20270302T040000Z', 'STATUS:CANCELLED'),
  );
  const expected = ['03-02 09:00', '03-02 10:00', '03-02 11:00', '03-02 12:00', '03-04 14:00'];

  test('corrupt events are named, the rest go in, and a second import makes no doubles', async () => {
    const own = setUp();
    const { text, effects } = await own.import(`\ufeff${mixed}`);
    expect(effects).toEqual(['save', 'read']);
    expect(text).toContain('5 new, 0 replaced, 3 unreadable');
    for (const name of ['Month 13', 'Torn', 'Unended']) expect(text).toContain(name);
    expect((await own.import(Buffer.from(`\ufeff${mixed}`, 'utf16le'))).text).toContain('0 new, 5 replaced');
    expect(times(await own.list())).toEqual(expected);
    await own.import(file(event('f', 'RECURRENCE-ID:20270304T040000Z', 'DTSTART:20270304T070000Z')));
    expect(times(await own.list())).toEqual(expected.with(-1, '03-04 15:00'));
    await expect(own.import('hello')).rejects.toThrow('not an iCalendar file');
  });

  test('a line folded inside a character is read whole', async () => {
    const own = setUp();
    const bytes = Buffer.from(file(event('a', 'SUMMARY:周会\\, 二楼', 'DTSTART:20270302')));
    const cut = bytes.indexOf('会') + 1;
    await own.import(Buffer.concat([bytes.subarray(0, cut), Buffer.from('\r\n '), bytes.subarray(cut)]));
    expect(await own.list()).toEqual(['id 1: Tue 2027-03-02, all day "周会, 二楼"']);
    await own.call({ action: 'export' });
    expect(readFileSync(join(own.folder, 'output/calendar-1.ics'), 'utf8')).toContain(
      'DTSTART;VALUE=DATE:20270302\r\n',
    );
  });

  test('an export defines its zones, and imports as the same calendar', async () => {
    const [own, other] = [setUp(), setUp()];
    await own.import(mixed);
    await own.add({ title: 'Summer', start: '2027-07-01T09:00', zone: 'Europe/Berlin', notes: 'a;b\nEND:VEVENT' });
    await own.call({ action: 'export' });
    const text = readFileSync(join(own.folder, 'output/calendar-1.ics'), 'utf8');
    const summer = ICAL.Component.fromString(text).getAllSubcomponents('vevent').at(-1);
    expect(summer.getFirstPropertyValue('dtstart').toJSDate()).toEqual(new Date('2027-07-01T07:00Z'));
    await other.import(text);
    expect(await other.list('2027-01-01', '2027-12-31')).toEqual(await own.list('2027-01-01', '2027-12-31'));
  });
});

describe('an imported series', () => {
  const berlin = (name, time) => `${name};TZID=Europe/Berlin:2027${time}00`;
  const weekly = (...lines) =>
    event('s', 'SUMMARY:Team', berlin('DTSTART', '0308T0900'), 'DURATION:PT1H', 'RRULE:FREQ=WEEKLY;COUNT=5', ...lines);
  const once = (slot, start, ...lines) =>
    event('s', 'SUMMARY:Once', berlin('RECURRENCE-ID', slot), berlin('DTSTART', start), ...lines);
  const onward = (slot, start, ...lines) =>
    event('s', 'SUMMARY:Later', berlin('RECURRENCE-ID;RANGE=THISANDFUTURE', slot), berlin('DTSTART', start), ...lines);
  const moved = onward('0315T0900', '0316T1400', 'DURATION:PT30M');
  const MOVED = ['03-08 09:00', '03-16 14:00', '03-23 14:00', '03-30 14:00', '04-06 14:00'];
  const imported = async (...files) => {
    const own = setUp('Europe/Berlin');
    let last;
    for (const each of files) last = await own.import(each);
    const all = () => own.list('2027-01-01', '2027-12-31');
    return { ...own, ...last, all, times: async () => times(await all()) };
  };

  test.each([
    ['in one file', [file(weekly(), moved)]],
    ['in a later invitation', [file(weekly()), file(moved)]],
    [
      'written in UTC',
      [
        file(
          weekly(),
          event(
            's',
            'SUMMARY:Later',
            'RECURRENCE-ID;RANGE=THISANDFUTURE:20270315T080000Z',
            'DTSTART:20270316T130000Z',
            'DURATION:PT30M',
          ),
        ),
      ],
    ],
  ])('a change to this and future occurrences, %s, holds across a clock change', async (_, files) => {
    const own = await imported(...files);
    expect(await own.times()).toEqual(MOVED);
    expect((await own.list('2027-04-06', '2027-04-06'))[0]).toContain('14:00–14:30 "Later"');
  });

  test('a second such change takes over, a cancelled one ends the series, and single changes stand', async () => {
    const own = await imported(file(weekly(), moved, once('0322T0900', '0322T0700'), onward('0329T0900', '0324T1000')));
    expect(await own.times()).toEqual(['03-08 09:00', '03-16 14:00', '03-22 07:00', '03-24 10:00', '03-31 10:00']);
    await own.import(file(onward('0329T0900', '0329T0900', 'STATUS:CANCELLED')));
    expect(await own.times()).toEqual(['03-08 09:00', '03-16 14:00', '03-22 07:00']);
  });

  test('moved occurrences are edited one by one or with the whole, remind at their time, and export', async () => {
    const own = await imported(file(weekly(), moved));
    await own.call({ action: 'update', id: 1, title: 'All', remind: [0] });
    await own.call({ action: 'update', id: 1, occurrence: '2027-03-16', start: '2027-03-17T08:00' });
    await own.call({ action: 'delete', id: 1, occurrence: '2027-03-23' });
    expect(await own.times()).toEqual(['03-08 09:00', '03-17 08:00', '03-30 14:00', '04-06 14:00']);
    await own.call({ action: 'delete', id: 1, occurrence: '2027-03-17' });
    expect(await own.times()).toEqual(['03-08 09:00', '03-30 14:00', '04-06 14:00']);
    await own.call({ action: 'export' });
    const other = await imported(readFileSync(join(own.folder, 'output/calendar-1.ics')));
    expect(await other.all()).toEqual(await own.all());
    expect(await own.startAt('2027-03-30T12:00Z')).toEqual([expect.stringMatching(/Reminder\n.*All.*03-30 14:00/s)]);
    await own.call({ action: 'update', id: 1, start: '2027-03-08T09:00' });
    expect((await own.times()).at(-1)).toBe('04-05 09:00');
  });

  test('every rule gives its dates, each once, and a period has its own length', async () => {
    const rule = 'RRULE:FREQ=DAILY;INTERVAL=14;UNTIL=20270420T000000Z';
    const own = await imported(file(weekly(rule, 'RDATE;VALUE=PERIOD:20270310T080000Z/PT3H')));
    const days = ['03-08', '03-10', '03-15', '03-22', '03-29', '04-05', '04-19'];
    expect(await own.times()).toEqual(days.map((day) => `${day} 09:00`));
    expect((await own.all())[1]).toMatch(/09:00–12:00.*FREQ=WEEKLY.* and FREQ=DAILY/);
    expect(times(await own.list('2027-04-19'))).toEqual(['04-19 09:00']);
  });

  test('a day that is named by its midnight in another zone is replaced, not doubled', async () => {
    const days = event('s', 'DTSTART:20270308', 'RRULE:FREQ=WEEKLY;COUNT=2');
    const own = await imported(
      file(days, event('s', 'RECURRENCE-ID;TZID=Asia/Tokyo:20270315T000000', 'DTSTART:20270316')),
    );
    expect((await own.all()).map((line) => /03-\d\d/.exec(line)[0])).toEqual(['03-08', '03-16']);
  });

  test('what the calendar cannot hold is named', async () => {
    const odd = (title, ...lines) => event(title, `SUMMARY:${title}`, 'DTSTART:20270302T040000Z', ...lines);
    const task = ['BEGIN:VTODO', 'SUMMARY:Pay rent', 'END:VTODO'];
    const lunar = odd('Lunar', 'RRULE:RSCALE=CHINESE;FREQ=YEARLY');
    const except = odd('Except', 'RRULE:FREQ=DAILY', 'EXRULE:FREQ=WEEKLY');
    const prior = odd('Prior', 'RECURRENCE-ID;RANGE=THISANDPRIOR:20270302T040000Z');
    const own = await imported(file(task, lunar, except, prior, moved));
    expect(own.card).toContain('1 new, 0 replaced, 3 unreadable, 1 left out as tasks or notes');
    expect(own.text).toMatch(/"Lunar".*RSCALE.*"Except".*EXRULE.*"Prior".*"Pay rent".*Only one date.*"Later"/s);
    expect(await own.times()).toEqual(['03-16 14:00']);
    await expect(own.import(file(task))).rejects.toThrow('"Pay rent"');
  });

  const invitation = (sequence, start) => event('s', 'SUMMARY:Talk', `SEQUENCE:${sequence}`, berlin('DTSTART', start));

  test('an older invitation does not replace a newer one, and edits here do not make the next look old', async () => {
    const own = await imported(file(invitation(2, '0309T1000'), invitation(1, '0308T1000')));
    await expect(own.import(file(invitation(1, '0308T1000')))).rejects.toThrow(/newer version.*"Talk"/s);
    expect(await own.times()).toEqual(['03-09 10:00']);
    for (const title of ['B', 'C']) await own.call({ action: 'update', id: 1, title });
    await own.import(file(invitation(3, '0310T1000')));
    expect(await own.times()).toEqual(['03-10 10:00']);
  });

  test('a moved occurrence outlives older invitations, but not a new revision of its series', async () => {
    const own = await imported(file(weekly()), file(once('0308T0900', '0309T0900', 'SEQUENCE:2')), file(weekly()));
    expect(own.card).toContain('1 kept as newer');
    await expect(own.import(file(once('0308T0900', '0310T0900', 'SEQUENCE:1')))).rejects.toThrow('newer version');
    expect((await own.times()).slice(0, 2)).toEqual(['03-09 09:00', '03-15 09:00']);
    await own.import(file(weekly('SEQUENCE:3')));
    expect((await own.times())[0]).toBe('03-08 09:00');
  });

  test('a proposed time changes nothing, and a cancellation cancels', async () => {
    const own = await imported(file(invitation(0, '0308T1000')));
    await expect(own.import(file('METHOD:COUNTER', invitation(0, '0309T1000')))).rejects.toThrow('METHOD:COUNTER');
    await own.import(file('METHOD:CANCEL', invitation(1, '0308T1000')));
    expect(await own.all()).toEqual(['No events.']);
  });
});

describe('reminders', () => {
  test('each goes once across restarts, and those that were missed catch up as one, marked late', async () => {
    const { add, startAt } = setUp();
    await add({ start: '2027-03-02T09:00', repeat: 'FREQ=DAILY', remind: [10] });
    expect(await startAt('2027-03-02T00:49Z')).toEqual([]);
    const first = '⏰ Reminder\n**A**\nTue 2027-03-02 09:00–10:00 (Asia/Shanghai)';
    expect(await startAt('2027-03-02T00:50Z')).toEqual([first]);
    expect(await startAt('2027-03-02T00:51Z')).toEqual([first]);
    expect(await startAt('2027-03-08T05:00Z')).toEqual([first, expect.stringMatching(/\(late\).*2027-03-08/s)]);
    expect(await startAt('2027-03-08T06:00Z')).toHaveLength(2);
    expect(await startAt('2027-03-09T00:50Z')).toHaveLength(3);
  });

  test("a file's alarms ring, but not past ones, Apple's placeholder or a deleted event's", async () => {
    const own = setUp();
    const timed = (uid, day, ...lines) =>
      event(uid, `SUMMARY:${uid}`, `DTSTART:${day}T040000Z`, 'DURATION:PT1H', ...lines);
    await own.import(
      file(
        timed('end', 20270302, ...alarm('TRIGGER;RELATED=END:-PT5M')),
        timed('gone', 20270302, ...alarm('TRIGGER:-PT5M')),
        timed('past', 20270202, ...alarm('TRIGGER:-PT5M')),
        timed('none', 20270302, ...alarm('ACTION:NONE', 'TRIGGER:-PT5M')),
        timed('fixed', 20270309, ...alarm('TRIGGER;VALUE=DATE-TIME:20270302T045500Z')),
      ),
    );
    await own.call({ action: 'delete', id: 2 });
    expect(await own.startAt('2027-03-02T04:54Z')).toEqual([]);
    const titles = (await own.startAt('2027-03-02T04:55Z')).map((text) => text.split('\n')[1]);
    expect(titles).toEqual(['**end**', '**fixed**']);
  });

  test("an all-day event's reminder follows a change of zone", async () => {
    const { add, startAt, config } = setUp('UTC');
    await add({ start: '2027-03-03', remind: [-540] });
    config.timezone = 'Asia/Shanghai';
    expect(await startAt('2027-03-03T00:59Z')).toEqual([]);
    expect(await startAt('2027-03-03T01:00Z')).toEqual([expect.stringContaining('Reminder\n')]);
  });
});

describe('a repeat rule on a card', () => {
  test.each([
    ['FREQ=DAILY;COUNT=3', 'every day, 3 times', '每天，共 3 次'],
    ['FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,WE', 'every 2 weeks, on Mon, Wed', '每 2 周，周一、周三'],
    ['FREQ=MONTHLY;BYDAY=-1FR,2TU', 'every month, on the last Fri, the second Tue', '每月，最后一个周五、第二个周二'],
    [
      'FREQ=MONTHLY;INTERVAL=3;BYMONTHDAY=15,-1',
      'every 3 months, on day 15, the last day',
      '每 3 个月，15 日、最后一天',
    ],
    ['FREQ=YEARLY;UNTIL=20301231T200000Z', 'every year, until 2031-01-01', '每年，到 2031-01-01 为止'],
  ])('%s is put in words', (rule, en, zh) => {
    expect(repeatText(ICAL.Recur.fromString(rule), 'Asia/Shanghai')).toEqual({ en, zh });
  });

  test.each(['FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=1', 'FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13', 'FREQ=MONTHLY;BYDAY=-2FR'])(
    '%s is shown whole, since words would leave some of it out',
    (rule) => expect(repeatText(ICAL.Recur.fromString(rule), 'UTC').zh).toBe(`\`${rule}\``),
  );

  test('the card has the words, and the model the rule', async () => {
    const { add, list } = setUp();
    expect((await add({ start: '2027-03-02T09:00', repeat: 'FREQ=WEEKLY' })).card).toContain('Repeats: every week');
    expect((await list('2027-03-02', '2027-03-02')).join()).toContain('Repeats: FREQ=WEEKLY');
  });
});

test('a daily reminder goes on after the clock has leapt years ahead and come back', async () => {
  const { add, startAt, setBack } = setUp('UTC');
  await add({ start: '2027-03-02 09:00', repeat: 'FREQ=DAILY', remind: [0] });
  expect(await startAt('2030-01-01T12:00Z')).toHaveLength(1);
  setBack('2030-01-01T12:00Z', '2027-03-01T01:00Z');
  expect(await startAt('2027-03-02T09:00Z')).toHaveLength(2);
});

const START = 'DTSTART:20270302T090000';
const YEARLY_CHANGE = [
  ...['BEGIN:STANDARD', 'DTSTART:16010101T000000', 'TZOFFSETFROM:+0100', 'TZOFFSETTO:+0200'],
  ...['RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU', 'END:STANDARD'],
];

test.each([
  ['a line of a million parameters', event('slow', START, `X${';a=b'.repeat(1_000_000)}:c`)],
  [
    'a zone of thousands of rules',
    [
      ...['BEGIN:VTIMEZONE', 'TZID:X', ...Array(3000).fill(YEARLY_CHANGE).flat(), 'END:VTIMEZONE'],
      ...event('slow', 'DTSTART;TZID=X:99900101T090000'),
    ],
  ],
])('an event with %s costs only itself', async (_, slow) => {
  const calendar = setUp();
  const { text } = await calendar.import(file(event('a', START), slow, event('b', START)));
  expect(text).toMatch(/2 new, 0 replaced, 1 unreadable.*takes too long/s);
  expect(await calendar.list('2027-03-02')).toHaveLength(2);
});

test('a damaged event is imported or named, and costs no other event', async () => {
  const lines = [
    'SUMMARY:Odd',
    'DTSTART;TZID=Asia/Tokyo:20270302T090000',
    'DURATION:PT1H',
    'RRULE:FREQ=WEEKLY;BYDAY=TU;INTERVAL=2;COUNT=3',
    'EXDATE;TZID=Asia/Tokyo:20270316T090000',
    'BEGIN:VALARM\nTRIGGER:-PT10M\nEND:VALARM',
  ].join('\n');
  const damage = fc.tuple(fc.nat(lines.length), fc.nat(8), fc.constantFrom('', '0', '-', '99', ';', ':', '\n', '='));
  const { import: add, list } = setUp();
  let count = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 3 }), async (changes) => {
      const odd = changes.reduce((text, [at, length, put]) => text.slice(0, at) + put + text.slice(at + length), lines);
      const whole = event('whole', `SUMMARY:Whole ${++count}.`, 'DTSTART:20270302T090000Z');
      const { text } = await add(['BEGIN:VCALENDAR', ...event('odd', odd), ...whole, 'END:VCALENDAR'].join('\n'));
      const listed = (await list('2027-03-01', '2027-04-30')).join('\n');
      expect(listed).toContain(`Whole ${count}.`);
      expect(text + listed).not.toMatch(/NaN|undefined|Cannot read|is not a function/);
    }),
  );
});
