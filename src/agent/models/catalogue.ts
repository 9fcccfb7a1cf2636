// What is known about models without asking the network. Nothing here loads an SDK.
import { type ProviderConfig, THINKING_LEVELS, type ThinkingLevel } from '../../config/schema.ts';
import { claudeLineup } from './anthropic/lineup.ts';
import type { Provider } from './contract.ts';
import type { Price } from './cost.ts';

export interface ModelFacts {
  /** Such as `Opus 5.6`. */
  label: string;
  contextTokens: number;
  seesImages: boolean;
  price: Price;
  /** The thinking levels that it really has, lowest first. */
  levels: readonly ThinkingLevel[];
}

export interface ModelInfo extends ModelFacts {
  /** `provider/model`. */
  id: string;
  /** Its key under `providers` in the config. */
  provider: string;
  /** The provider's own id of the model. */
  model: string;
}

export interface Lineup {
  /** The models to list. */
  offered(config: ProviderConfig): string[];
  /** The family to use when the config names no model. */
  everyday: string;
  /** Whether this is shaped like one of the vendor's own ids, listed or not. */
  isOwnId(model: string): boolean;
  /** Answers for any id, by guessing where it must. A guessed price is never zero. */
  facts(model: string): ModelFacts;
}

/** One kind of API, chosen by a provider's `type`. */
interface ProviderType extends Lineup {
  load(): Promise<{ connect(config: ProviderConfig): Promise<Provider> }>;
}

export const PROVIDER_TYPES: Record<ProviderConfig['type'], ProviderType> = {
  anthropic: { ...claudeLineup, load: () => import('./anthropic/provider.ts') },
};

export const PRACTICE: ModelInfo = {
  id: 'practice/practice',
  provider: 'practice',
  model: 'practice',
  label: 'Practice',
  contextTokens: 1_000_000,
  seesImages: false,
  price: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 },
  levels: THINKING_LEVELS,
};
