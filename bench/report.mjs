import { arch, availableParallelism, cpus, release, totalmem, type } from 'node:os';
import { PICTURES } from './heavy.mjs';
import { MESSAGES, SESSIONS } from './large-database.mjs';
import { LOAD_CHATS, WAVES } from './load.mjs';
import { TURNS } from './long-session.mjs';
import { CHATS, median, REPLIES } from './round.mjs';

const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
const megabytes = (bytes) => `${(bytes / 1024 ** 2).toFixed(0)} MB`;
const kilobytes = (bytes) => `${(bytes / 1024).toFixed(1)} KB`;
const count = (value) => String(Number(value.toFixed(2)));

const within = (times) => ({ label: `<= ${times}x`, isMet: (ours, bare) => ours <= bare * times });

const ROWS = [
  { title: 'Start to first poll', key: 'startMs', show: ms, aim: within(1.25) },
  { title: `Memory after ${REPLIES + 1} replies`, key: 'memoryBytes', show: megabytes, aim: within(1.5) },
  { title: 'Message to reply', key: 'replyMs', show: ms, aim: within(1.75) },
  { title: `${CHATS} chats at once`, key: 'concurrentMs', show: ms, aim: within(2) },
  { title: 'Start to first reply', key: 'coldReplyMs', show: ms, aim: within(1.4) },
  {
    title: 'First model request',
    key: 'firstRequestBytes',
    show: kilobytes,
    aim: { label: '< 12 KB', isMet: (ours) => ours < 12 * 1024 },
    absolute: true,
  },
  {
    title: 'Model requests a message',
    key: 'requestsPerMessage',
    show: count,
    aim: { label: '= 1', isMet: (ours) => ours === 1 },
    absolute: true,
  },
];

const LARGE_DATABASE_ROWS = ROWS.filter(({ key }) => ['startMs', 'replyMs'].includes(key)).map((row) => ({
  ...row,
  aim: within(1.2),
}));

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const padded = (cell, column) => (column === 0 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]));
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

const verdict = (label, isMet) => [label, isMet ? 'met' : 'MISSED'];
const times = (ours, other) => `${(ours / other).toFixed(2)}x`;

function comparisonRows(rows, measured, baseline) {
  return rows.map(({ title, key, show, aim, absolute }) => {
    const [ours, other] = [measured, baseline].map(({ rounds }) => median(rounds.map((round) => round[key])));
    const met = aim ? verdict(aim.label, aim.isMet(ours, other)) : ['', ''];
    return [title, show(ours), show(other), absolute ? '' : times(ours, other), ...met];
  });
}

function loadRows({ concurrentMs, earlyBytes, lateBytes, restingBytes, idleCpuMs, idleRequests }) {
  const level = verdict('<= 1.1x', lateBytes <= earlyBytes * 1.1);
  const all = LOAD_CHATS * WAVES;
  return [
    [`${LOAD_CHATS} chats at once, all answered`, ms(concurrentMs), '', ''],
    [`Memory near ${all / 2} messages`, megabytes(earlyBytes), '', ''],
    [`Memory near ${all} messages`, `${megabytes(lateBytes)}, ${times(lateBytes, earlyBytes)}`, ...level],
    ['Memory at rest afterwards', megabytes(restingBytes), '', ''],
    ['CPU a second at rest', `${idleCpuMs.toFixed(2)} ms`, ...verdict('< 1 ms', idleCpuMs < 1)],
    ['Model requests at rest', count(idleRequests), ...verdict('= 0', idleRequests === 0)],
  ];
}

export function heavyReport(service, terminal, edit, pictures, session) {
  const ratio = (title, value, base, aim, show = ms) => [
    title,
    `${show(value)}, ${times(value, base)}`,
    ...verdict(`<= ${aim}x`, value <= base * aim),
  ];
  const figure = (title, value) => [title, value, '', ''];
  const percent = (share) => `${(share * 100).toFixed(1)}%`;
  const { last, worst } = pictures;
  return [
    table([
      ['Longest hold on the event loop', 'Service, terminal', 'Aim', ''],
      ...service.holds.map(([title], at) => {
        const both = [service, terminal].map(({ holds }) => holds[at][1]);
        return [title, both.map(ms).join(', '), ...verdict('<= 100 ms', Math.max(...both) <= 100)];
      }),
      figure('Memory before all that', [service, terminal].map(({ idleBytes }) => megabytes(idleBytes)).join(', ')),
      ratio('A minute after it, as a service', service.restedBytes, service.idleBytes, 1.3, megabytes),
      ratio('A minute after it, in a terminal', terminal.restedBytes, terminal.idleBytes, 1.3, megabytes),
    ]),
    '',
    table([
      ["The event loop's CPU, against a plain message's", '', 'Aim', ''],
      figure('A plain message', ms(edit.plainMs)),
      ratio('A one-line edit of 7.4 MB, with its card', edit.editMs, edit.plainMs, 20),
      figure('Stored by the first edit', kilobytes(edit.firstBytes)),
      figure('Stored by each later one', kilobytes(edit.laterBytes)),
      ratio(`A plain message after ${PICTURES} pictures (${kilobytes(last.bytes)})`, last.ms, pictures.plainMs, 4),
      ratio(`The worst on the way there (${kilobytes(worst.bytes)})`, worst.ms, pictures.plainMs, 4),
    ]),
    '',
    table([
      figure(`A session of ${TURNS} turns`, `${session.requests} requests, up to ${kilobytes(session.lastBytes)}`),
      figure('Bytes that repeat the request before', percent(session.share)),
      figure('The least in one request', percent(session.lowestShare)),
      ['Requests that changed what came before', String(session.breaks), ...verdict('= 0', session.breaks === 0)],
      figure("A plain message's CPU, early and late", `${ms(session.earlyMs)}, ${ms(session.lateMs)}`),
    ]),
  ].join('\n');
}

/** `taps` is by job, and `costs` holds one result for each of `sizes`. */
export function projectsReport(taps, sizes, costs) {
  return [
    table([
      ['Taps', 'Only Approve', 'First time', 'After'],
      ...Object.entries(taps).map(([job, counts]) => [job, ...counts.map(String)]),
    ]),
    '',
    table([
      ['', ...sizes.map((size) => `${size} files`)],
      ...Object.keys(costs[0]).map((title) => [title, ...costs.map((cost) => ms(cost[title]))]),
    ]),
  ].join('\n');
}

/** The first two are rounds with and without a past to index. `sizes` are the home's, in bytes and rows. */
export function sessionsReport(indexing, empty, { searches, indexMs, stepMs, indexBytes, forgetMs }, sizes) {
  const rows = LARGE_DATABASE_ROWS.map((row) => (row.key === 'startMs' ? row : { ...row, aim: undefined }));
  const { month, year } = sizes;
  const growth = year.bytes / month.bytes;
  return [
    table([
      [`While ${MESSAGES} messages are indexed`, 'Indexing', 'Empty', 'Ratio', 'Aim', ''],
      ...comparisonRows(rows, { rounds: indexing }, { rounds: empty }),
    ]),
    '',
    table([
      ['Indexing them all', ms(indexMs), '', ''],
      ['One step of that (median)', ms(stepMs), '', ''],
      ['The index', megabytes(indexBytes), '', ''],
      ...searches.map(([title, value]) => [`Search: ${title}`, ms(value), ...verdict('< 100 ms', value < 100)]),
      ['Erasing one session, rewriting the index, and scrubbing', ms(forgetMs), '', ''],
      ['Home after a month of a 5-minute task', `${month.rows} rows, ${kilobytes(month.bytes)}`, '', ''],
      ['Rows after a year', String(year.rows), ...verdict('no more', year.rows <= month.rows)],
      ['Size after a year', `${kilobytes(year.bytes)}, ${growth.toFixed(3)}x`, ...verdict('<= 1.01x', growth <= 1.01)],
    ]),
  ].join('\n');
}

/** The first three are each `{ name, rounds }`. `standalone` holds `[title, milliseconds, aim]`, with no baseline. */
export function report(measured, baseline, withLargeDatabase, load, standalone) {
  const single = standalone.map(([title, value, aim]) => [
    title,
    `${value.toFixed(2)} ms`,
    ...verdict(`< ${aim} ms`, value < aim),
  ]);
  const size = `${SESSIONS} sessions, ${MESSAGES} messages`;
  const processor = `${cpus()[0]?.model.trim() ?? 'unknown processor'}, ${availableParallelism()} cores`;
  return [
    table([['', measured.name, baseline.name, 'Ratio', 'Aim', ''], ...comparisonRows(ROWS, measured, baseline)]),
    '',
    table([
      [size, withLargeDatabase.name, 'Empty', 'Ratio', 'Aim', ''],
      ...comparisonRows(LARGE_DATABASE_ROWS, withLargeDatabase, measured),
    ]),
    '',
    table([...loadRows(load), ...single]),
    '',
    `Medians of ${measured.rounds.length} interleaved rounds, against instant servers on loopback.`,
    `${processor}, ${(totalmem() / 1024 ** 3).toFixed(0)} GB; ${type()} ${release()} ${arch()}; Node ${process.version}`,
  ].join('\n');
}
