// Who makes which models, and what is known of them, whichever provider serves them.
import type { Preset, ThinkingLevel } from '../../../config/schema.ts';
import type { Price } from '../cost.ts';
import { CLAUDE_IDS, claudeFacts, isClaude } from './claude.ts';
import { type ModelFacts, NO_THINKING_CONTROL, UNKNOWN } from './facts.ts';
import { compareVersions, parseName } from './names.ts';
import { isChineseOfficeHour } from './peak-hours.ts';

type Thinking = Pick<ModelFacts, 'control' | 'levels'>;
type ModelEntry = readonly [id: string, price: Price, traits: Thinking & Partial<ModelFacts>];

export interface Maker {
  /** The maker's own provider. */
  vendor: Preset | 'anthropic';
  /** What its ids start with. */
  idPrefix: string;
  ids: readonly string[];
  /** The words of the family to use when none is named. */
  defaultFamily: string;
  /** Accepts any id, and guesses for an unknown one. A guessed price is never zero. */
  facts(model: string): ModelFacts;
}

const SWITCH: Thinking = { control: 'switch', levels: ['off', 'medium'] };
const effort = (...levels: ThinkingLevel[]): Thinking => ({ control: 'effort', levels });
const ALWAYS_ON = effort('low', 'high', 'max');

const LOW_TO_HIGH = effort('low', 'medium', 'high');
const LOW_TO_XHIGH = effort('low', 'medium', 'high', 'xhigh');
const LOW_TO_MAX = effort('low', 'medium', 'high', 'xhigh', 'max');

/** They read more than this, but at twice the price. */
const GPT_5 = { ...effort('off', ...LOW_TO_XHIGH.levels), contextTokens: 272_000, thinksOnlyInResponses: true };
const GPT = { ...GPT_5, ...effort('off', ...LOW_TO_MAX.levels) };
const GPT_ALWAYS_ON = { ...GPT_5, ...LOW_TO_MAX };
const KIMI_2 = { contextTokens: 262_144 };

function usd(input: number, output: number, cacheRead: number, more?: Partial<Price>): Price {
  return { input, output, cacheRead, cacheWrite: input, ...more };
}

function doubled({ input, output, cacheRead, cacheWrite, ...rules }: Price): Price {
  return { input: input * 2, output: output * 2, cacheRead: cacheRead * 2, cacheWrite: cacheWrite * 2, ...rules };
}

const OFF_PEAK = { offPeak: { isPeak: isChineseOfficeHour, factor: 0.5 } };
const long = (overTokens: number, factor: number): Partial<Price> => ({ longPrompt: { overTokens, factor } });

/** The first row is the default model. Within a family, the newest model comes first. */
function maker(vendor: Preset, idPrefix: string, rows: readonly [ModelEntry, ...ModelEntry[]]): Maker {
  return {
    vendor,
    idPrefix,
    ids: rows.map(([id]) => id),
    defaultFamily: parseName(rows[0][0]).family,
    facts(model) {
      const base = model.replace(/-highspeed$/i, '');
      const { family, version } = parseName(base);
      const nearest = rows.find(([id]) => {
        const row = parseName(id);
        return row.family === family && (!version.length || compareVersions(row.version, version) <= 0);
      });
      if (!nearest) return { ...UNKNOWN, label: model };
      const [, usual, traits] = nearest;
      const price = base === model ? usual : doubled(usual);
      return { label: model, contextTokens: 1_000_000, outputTokens: 64_000, seesImages: true, price, ...traits };
    },
  };
}

export const CLAUDE: Maker = {
  vendor: 'anthropic',
  idPrefix: 'claude',
  ids: CLAUDE_IDS,
  defaultFamily: 'claude sonnet',
  facts: claudeFacts,
};

export const MAKERS: readonly Maker[] = [
  CLAUDE,
  maker('deepseek', 'deepseek', [
    ['deepseek-flash', usd(0.3, 1.2, 0.006, OFF_PEAK), effort('off', 'low', 'high', 'max')],
    ['deepseek-v4-pro', usd(1.32, 3.96, 0.044, OFF_PEAK), { ...effort('off', 'high', 'max'), seesImages: false }],
  ]),
  // Alibaba's prices differ by region. These are resellers', rounded up.
  maker('qwen', 'qwen', [
    ['qwen4-max', usd(2, 6, 0.25), effort('off', 'low', 'high', 'xhigh')],
    ['qwen3.8-max', usd(2, 6, 0.25), effort('off', 'low', 'medium', 'xhigh')],
    ['qwen3.8-flash', usd(0.15, 0.5, 0.02), effort('off', 'low', 'medium', 'xhigh')],
    ['qwen3.7-plus', usd(0.4, 1.6, 0.08, long(256_000, 3)), SWITCH],
  ]),
  maker('kimi', 'kimi', [
    ['kimi-k3.1-pro', usd(2, 10, 0.2), ALWAYS_ON],
    ['kimi-k3', usd(3, 15, 0.3), ALWAYS_ON],
    ['kimi-k2.7-code', usd(0.95, 4, 0.19), { ...NO_THINKING_CONTROL, ...KIMI_2 }],
    ['kimi-k2.6', usd(0.95, 4, 0.16), { ...SWITCH, ...KIMI_2 }],
  ]),
  maker('glm', 'glm', [
    ['glm-5.4', usd(1.4, 4.4, 0.26), ALWAYS_ON],
    ['glm-5.3', usd(1.4, 4.4, 0.26), { ...ALWAYS_ON, seesImages: false }],
    ['glm-5.3-flash', usd(0.15, 0.5, 0.03), ALWAYS_ON],
  ]),
  maker('minimax', 'minimax', [
    ['MiniMax-M4', usd(0.8, 3.1, 0.05), LOW_TO_MAX],
    ['MiniMax-M3', usd(0.3, 1.2, 0.06, long(512_000, 2)), SWITCH],
    ['MiniMax-M3.1-Flash', usd(0.15, 0.6, 0.015), LOW_TO_MAX],
  ]),
  maker('openai', 'gpt', [
    ['gpt-6.2-sol', usd(2, 10, 0.1, { cacheWrite: 2.5 }), GPT_ALWAYS_ON],
    ['gpt-6.2-astra', usd(8, 40, 0.4, { cacheWrite: 10 }), GPT_ALWAYS_ON],
    ['gpt-6.1-sol', usd(2, 10, 0.1, { cacheWrite: 2.5 }), GPT_ALWAYS_ON],
    ['gpt-6-sol', usd(2, 10, 0.2, { cacheWrite: 2.5 }), GPT],
    ['gpt-6.1-terra', usd(1, 5, 0.05, { cacheWrite: 1.25 }), GPT],
    ['gpt-6-luna', usd(0.1, 0.5, 0.01, { cacheWrite: 0.125 }), GPT],
    ['gpt-6-astra', usd(10, 50, 1, { cacheWrite: 12.5 }), GPT_ALWAYS_ON],
    ['gpt-5.6-sol', usd(4, 20, 0.4, { cacheWrite: 5 }), GPT],
    ['gpt-5.6-terra', usd(2, 12, 0.2, { cacheWrite: 2.5 }), GPT],
    ['gpt-5.6-luna', usd(0.2, 1.2, 0.02, { cacheWrite: 0.25 }), GPT],
    ['gpt-5.5', usd(5, 30, 0.5), GPT_5],
    ['gpt-5.4', usd(2.5, 15, 0.25), GPT_5],
    ['gpt-5.2', usd(1.75, 14, 0.175), { ...GPT_5, thinksOnlyInResponses: false }],
  ]),
  maker('gemini', 'gemini', [
    ['gemini-3.8-flash', usd(1.5, 7.5, 0.15), LOW_TO_HIGH],
    ['gemini-4-neon', usd(3, 15, 0.15), LOW_TO_HIGH],
    ['gemini-4-hydrogen', usd(1.5, 7.5, 0.075), LOW_TO_HIGH],
    ['gemini-4-carbon', usd(4, 20, 0.2), { ...LOW_TO_HIGH, outputTokens: 32_000 }],
    ['gemini-3.5-flash', usd(1.5, 9, 0.15), LOW_TO_HIGH],
    ['gemini-3.5-flash-lite', usd(0.3, 2.5, 0.03), LOW_TO_HIGH],
    ['gemini-3.1-pro-preview', usd(2, 12, 0.2, long(200_000, 2)), LOW_TO_HIGH],
  ]),
];

/** A relay often puts the maker's name and a slash before an id. */
const bare = (model: string): string => model.slice(model.lastIndexOf('/') + 1);

export function makerOf(model: string): Maker | undefined {
  const { words } = parseName(bare(model));
  return isClaude(model) ? CLAUDE : MAKERS.find(({ idPrefix }) => words.includes(idPrefix));
}

export function builtInFacts(model: string): ModelFacts {
  const made = makerOf(model);
  return made === CLAUDE ? made.facts(model) : { ...(made?.facts(bare(model)) ?? UNKNOWN), label: model };
}
