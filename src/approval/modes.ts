// What each mode does about each kind of risk, before any rule or grant is applied.
import type { Risk, RiskKind } from './risks.ts';

/** `always-ask`: asks each time, whatever has been allowed for the session. */
export type Level = 'run' | 'ask' | 'always-ask' | 'refuse';

const COLUMN = { ask: 0, 'auto-edit': 1, 'full-auto': 2 } as const;

/** Strictest first: a card gives the reason of the first risk that asks. */
// biome-ignore format: a table
const TABLE: Record<RiskKind, [ask: Level, autoEdit: Level, fullAuto: Level]> = {
  'gateway-home':    ['refuse',     'refuse',     'refuse'],
  'gateway-port':    ['refuse',     'refuse',     'refuse'],
  protected:         ['refuse',     'refuse',     'refuse'],
  'read-only':       ['refuse',     'refuse',     'refuse'],
  question:          ['always-ask', 'always-ask', 'always-ask'],
  consent:           ['always-ask', 'always-ask', 'always-ask'],
  plan:              ['always-ask', 'always-ask', 'always-ask'],
  widen:             ['always-ask', 'always-ask', 'always-ask'],
  'show-secret':     ['always-ask', 'always-ask', 'always-ask'],
  automate:          ['always-ask', 'always-ask', 'always-ask'],
  credentials:       ['always-ask', 'always-ask', 'run'],
  'secret-write':    ['always-ask', 'always-ask', 'run'],
  'near-protected':  ['always-ask', 'always-ask', 'run'],
  'runs-later':      ['always-ask', 'always-ask', 'run'],
  'write-outside':   ['always-ask', 'always-ask', 'run'],
  'full-access':     ['always-ask', 'always-ask', 'always-ask'],
  'private-address': ['always-ask', 'always-ask', 'run'],
  'script-network':  ['always-ask', 'always-ask', 'run'],
  'made-up-address': ['always-ask', 'always-ask', 'run'],
  'link-over-limit': ['always-ask', 'always-ask', 'run'],
  background:        ['ask',        'ask',        'run'],
  command:           ['ask',        'ask',        'run'],
  external:          ['ask',        'ask',        'run'],
  control:           ['ask',        'ask',        'run'],
  'halt-other':      ['ask',        'ask',        'run'],
  install:           ['ask',        'ask',        'run'],
  settings:          ['ask',        'ask',        'run'],
  save:              ['ask',        'ask',        'run'],
  send:              ['ask',        'ask',        'run'],
  'read-outside':    ['ask',        'ask',        'run'],
  write:             ['ask',        'run',        'run'],
  machine:           ['ask',        'ask',        'ask'],
  script:            ['run',        'run',        'run'],
  delegate:          ['run',        'run',        'run'],
  halt:              ['run',        'run',        'run'],
  read:              ['run',        'run',        'run'],
};

const KINDS = Object.keys(TABLE);

export function levelIn(mode: keyof typeof COLUMN, { kind }: Risk): Level {
  return TABLE[kind][COLUMN[mode]];
}

/** Within one kind, reading a file's content ranks above seeing its name. */
export function strictestFirst(a: Risk, b: Risk): number {
  return KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || Number(!!a.namesOnly) - Number(!!b.namesOnly);
}
