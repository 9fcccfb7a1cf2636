// The Claude models, and a careful guess for one that is not listed.
import { THINKING_LEVELS } from '../../../config/schema.ts';
import type { Price } from '../cost.ts';
import type { ModelFacts } from './facts.ts';
import { compareVersions, parseName } from './names.ts';

/** What the models of one generation share. */
type Traits = Omit<ModelFacts, 'label' | 'seesImages' | 'price'>;

const OPTIONAL: Traits = {
  contextTokens: 1_000_000,
  outputTokens: 128_000,
  levels: THINKING_LEVELS,
  control: 'effort',
};
const ALWAYS_ON: Traits = { ...OPTIONAL, levels: ['low', 'medium', 'high', 'xhigh', 'max'] };
const BETWEEN_TOOLS: Traits = { ...OPTIONAL, off: 'between_tools' };
const NO_XHIGH: Traits = { ...OPTIONAL, levels: ['off', 'low', 'medium', 'high', 'max'] };
const BUDGET: Traits = {
  contextTokens: 200_000,
  outputTokens: 64_000,
  levels: ['off', 'low', 'medium', 'high'],
  control: 'switch',
};

function usd(input: number, output: number, cacheRead: number): Price {
  return { input, output, cacheRead, cacheWrite: input * 1.25 };
}

type LineupEntry = readonly [family: string, version: number[], traits: Traits, price: Price];

/** Newest first within a family. */
const LINEUP: readonly LineupEntry[] = [
  ['opus', [5, 6], ALWAYS_ON, usd(4, 20, 0.2)],
  ['opus', [5, 5], ALWAYS_ON, usd(4, 20, 0.2)],
  ['opus', [5], OPTIONAL, usd(5, 25, 0.5)],
  ['opus', [4, 8], OPTIONAL, usd(5, 25, 0.5)],
  ['opus', [4, 7], OPTIONAL, usd(5, 25, 0.5)],
  ['opus', [4, 6], NO_XHIGH, usd(5, 25, 0.5)],
  ['opus', [4, 5], BUDGET, usd(5, 25, 0.5)],
  ['sonnet', [5, 6], ALWAYS_ON, usd(2, 10, 0.1)],
  ['sonnet', [5, 5], BETWEEN_TOOLS, usd(2, 10, 0.1)],
  ['sonnet', [5], OPTIONAL, usd(2, 10, 0.2)],
  ['sonnet', [4, 6], NO_XHIGH, usd(3, 15, 0.3)],
  ['haiku', [5, 5], OPTIONAL, { ...usd(0.1, 0.5, 0.01), longPrompt: { overTokens: 100_000, factor: 5 } }],
  ['haiku', [4, 5], BUDGET, usd(1, 5, 0.1)],
  ['fable', [5, 2], ALWAYS_ON, usd(8, 40, 0.2)],
  ['fable', [5, 1], ALWAYS_ON, usd(10, 50, 0.25)],
  ['fable', [5], ALWAYS_ON, usd(10, 50, 1)],
];

/** High on purpose, so that a spending limit stops too early rather than too late. */
const UNKNOWN_CLAUDE_PRICE = usd(10, 50, 1);

export const CLAUDE_IDS = LINEUP.map(([family, version]) => `claude-${family}-${version.join('-')}`);

export function isClaude(model: string): boolean {
  return parseName(model).words.some((word) => word === 'claude' || LINEUP.some(([family]) => family === word));
}

/** Whether its remarks between calls come as thinking blocks, and not as text. */
export function writesNotes(model: string): boolean {
  const { words, version } = parseName(model);
  return words.includes('fable') || (!words.includes('haiku') && compareVersions(version, [5, 5]) >= 0);
}

export function claudeFacts(model: string): ModelFacts {
  const { words, version } = parseName(model);
  const family = LINEUP.filter(([name]) => words.includes(name));
  const claude = { label: labelOf(model), seesImages: true };
  const notNewer = family.find((row) => !version.length || compareVersions(row[1], version) <= 0);
  const nearest = notNewer ?? family.at(-1);
  if (!nearest) return { ...claude, ...ALWAYS_ON, price: UNKNOWN_CLAUDE_PRICE };
  const [, known, traits, price] = nearest;
  if (!notNewer) return { ...claude, ...BUDGET, price };
  // A newer model may have lost the way to turn thinking off, and every adaptive one accepts it on.
  const isNewest = nearest === family[0] && compareVersions(version, known) !== 0;
  return { ...claude, ...(isNewest ? ALWAYS_ON : traits), price };
}

const OWN_ID = /^claude-([a-z])([a-z]+)-(\d{1,2}(?:-\d{1,2})?)(?:-\d{8})?$/;

/** A relay's own spelling is left as it is: what it adds may be all that tells two models apart. */
function labelOf(model: string): string {
  const [, initial, rest, version] = OWN_ID.exec(model) ?? [];
  return initial && version ? `${initial.toUpperCase()}${rest} ${version.replace('-', '.')}` : model;
}
