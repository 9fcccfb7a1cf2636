import { THINKING_LEVELS, type ThinkingLevel } from '../../../config/schema.ts';
import type { Price } from '../cost.ts';

export interface ModelFacts {
  /** Such as `Opus 5.6`. */
  label: string;
  contextTokens: number;
  /** The longest reply, where that is known. */
  outputTokens?: number;
  seesImages: boolean;
  price: Price;
  /** The thinking levels that it really has, lowest first. */
  levels: readonly ThinkingLevel[];
  /** How a level is asked for: by name, by turning thinking on (Claude: with a budget) or off, or not at all. */
  control: 'effort' | 'switch' | 'none';
  /** The thinking type that stands for `off` in Anthropic's API, if not `disabled`. */
  off?: 'between_tools';
  /** Through chat completions, it takes tools only with thinking off. */
  thinksOnlyInResponses?: boolean;
}

export interface ModelInfo extends ModelFacts {
  /** `provider/model`. */
  id: string;
  /** Its key under `providers` in the config. */
  provider: string;
  /** The provider's own id of the model. */
  model: string;
}

export const FREE: Price = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

/** For a model whose thinking level cannot be set. */
export const NO_THINKING_CONTROL = { control: 'none', levels: ['medium'] } as const;

/** The price is high on purpose, so that a spending limit stops too early rather than too late. */
export const UNKNOWN: Omit<ModelFacts, 'label'> = {
  ...NO_THINKING_CONTROL,
  contextTokens: 128_000,
  seesImages: false,
  price: { input: 3, cacheRead: 0.3, cacheWrite: 3.75, output: 15 },
};

export const PRACTICE: ModelInfo = {
  id: 'practice/practice',
  provider: 'practice',
  model: 'practice',
  label: 'Practice',
  contextTokens: 1_000_000,
  seesImages: false,
  price: FREE,
  levels: THINKING_LEVELS,
  control: 'none',
};
