// What each mode does about each concern, before any rule or grant.
import type { Concern, Row } from './concerns.ts';

/** `each`: asks each time, whatever has been allowed for the session. */
export type Level = 'run' | 'ask' | 'each' | 'refuse';

const COLUMN = { ask: 0, 'auto-edit': 1, 'full-auto': 2 } as const;

/** Strictest first: a card gives the reason of the first row that asks. */
// biome-ignore format: a table
const TABLE: Record<Row, [ask: Level, autoEdit: Level, fullAuto: Level]> = {
  'gateway-home':    ['refuse', 'refuse', 'refuse'],
  'gateway-port':    ['refuse', 'refuse', 'refuse'],
  protected:         ['refuse', 'refuse', 'refuse'],
  'read-only':       ['refuse', 'refuse', 'refuse'],
  question:          ['each',   'each',   'each'],
  consent:           ['each',   'each',   'each'],
  plan:              ['each',   'each',   'each'],
  widen:             ['each',   'each',   'each'],
  automate:          ['each',   'each',   'each'],
  credentials:       ['each',   'each',   'run'],
  'secret-write':    ['each',   'each',   'run'],
  'near-protected':  ['each',   'each',   'run'],
  'runs-later':      ['each',   'each',   'run'],
  'write-outside':   ['each',   'each',   'run'],
  'private-address': ['each',   'each',   'run'],
  'script-network':  ['each',   'each',   'run'],
  'made-up-address': ['each',   'each',   'run'],
  'link-over-limit': ['each',   'each',   'run'],
  background:        ['ask',    'ask',    'run'],
  command:           ['ask',    'ask',    'run'],
  external:          ['ask',    'ask',    'run'],
  control:           ['ask',    'ask',    'run'],
  install:           ['ask',    'ask',    'run'],
  settings:          ['ask',    'ask',    'run'],
  save:              ['ask',    'ask',    'run'],
  send:              ['ask',    'ask',    'run'],
  'read-outside':    ['ask',    'ask',    'run'],
  write:             ['ask',    'run',    'run'],
  machine:           ['ask',    'ask',    'ask'],
  script:            ['run',    'run',    'run'],
  delegate:          ['run',    'run',    'run'],
  halt:              ['run',    'run',    'run'],
  look:              ['run',    'run',    'run'],
};

const ROWS = Object.keys(TABLE);

export function levelIn(mode: keyof typeof COLUMN, { row }: Concern): Level {
  return TABLE[row][COLUMN[mode]];
}

/** Within a row, reading what files hold is graver than seeing their names. */
export function strictestFirst(a: Concern, b: Concern): number {
  return ROWS.indexOf(a.row) - ROWS.indexOf(b.row) || Number(!!a.namesOnly) - Number(!!b.namesOnly);
}
