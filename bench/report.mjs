import { arch, availableParallelism, cpus, release, totalmem, type } from 'node:os';
import { CHATS, median, REPLIES } from './round.mjs';

const ms = (value) => `${value.toFixed(value < 100 ? 1 : 0)} ms`;
const megabytes = (bytes) => `${(bytes / 1024 ** 2).toFixed(0)} MB`;
const kilobytes = (bytes) => `${(bytes / 1024).toFixed(1)} KB`;
const count = (value) => String(Number(value.toFixed(2)));

const within = (times) => ({ label: `<= ${times}x`, isMet: (ours, bare) => ours <= bare * times });

const ROWS = [
  { title: 'Start to first poll', key: 'startMs', show: ms, aim: within(1.25) },
  { title: `Memory after ${REPLIES + 1} replies`, key: 'memoryBytes', show: megabytes, aim: within(1.5) },
  { title: 'Message to reply', key: 'replyMs', show: ms, aim: within(3) },
  { title: `${CHATS} chats at once`, key: 'crowdMs', show: ms, aim: within(3) },
  { title: 'First reply', key: 'firstReplyMs', show: ms },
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

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const padded = (cell, column) => (column === 0 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]));
  return rows.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}

/** `measured` and `yardstick` are each `{ name, rounds }`. `alone` holds `[title, milliseconds, aim]` with no twin. */
export function report(measured, yardstick, alone) {
  const rows = ROWS.map(({ title, key, show, aim, absolute }) => {
    const [ours, bare] = [measured, yardstick].map(({ rounds }) => median(rounds.map((round) => round[key])));
    const verdict = aim ? [aim.label, aim.isMet(ours, bare) ? 'met' : 'MISSED'] : ['', ''];
    return [title, show(ours), show(bare), absolute ? '' : `${(ours / bare).toFixed(2)}x`, ...verdict];
  });
  for (const [title, value, aim] of alone)
    rows.push([title, `${value.toFixed(2)} ms`, '', '', `< ${aim} ms`, value < aim ? 'met' : 'MISSED']);
  const processor = `${cpus()[0]?.model.trim() ?? 'unknown processor'}, ${availableParallelism()} cores`;
  return [
    table([['', measured.name, yardstick.name, 'Ratio', 'Aim', ''], ...rows]),
    '',
    `Medians of ${measured.rounds.length} interleaved rounds, against instant servers on loopback.`,
    `${processor}, ${(totalmem() / 1024 ** 3).toFixed(0)} GB; ${type()} ${release()} ${arch()}; Node ${process.version}`,
  ].join('\n');
}
