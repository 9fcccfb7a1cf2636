// The models that the config makes usable. Every answer follows the config as it is now.
import type { Logger } from 'pino';
import type { Config, ProviderConfig } from '../../config/schema.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { type ModelInfo, PRACTICE, PROVIDER_TYPES } from './catalogue.ts';
import type { Provider } from './contract.ts';
import { matchName, newestOfEach, parseName } from './names.ts';

export type { ModelInfo } from './catalogue.ts';
export { nearestLevel } from './levels.ts';

function describe(provider: string, settings: ProviderConfig, model: string): ModelInfo {
  const { label, contextTokens, seesImages, price, levels } = PROVIDER_TYPES[settings.type].facts(model);
  return { id: `${provider}/${model}`, provider, model, label, contextTokens, seesImages, price, levels };
}

function offeredBy(provider: string, settings: ProviderConfig): ModelInfo[] {
  const models = new Set(PROVIDER_TYPES[settings.type].offered(settings));
  return [...models].map((model) => describe(provider, settings, model));
}

/** Splits at the first slash: a model's own id can hold more. */
function splitId(id: string): [provider: string, model: string] {
  const slash = id.indexOf('/');
  return slash < 0 ? ['', id] : [id.slice(0, slash), id.slice(slash + 1)];
}

export class Models {
  readonly #connected = new Map<string, { fingerprint: string; provider: Provider }>();

  constructor(
    private readonly config: () => Config,
    private readonly log: Logger,
  ) {}

  /** Every model on offer, the newest of each family first. */
  list(): ModelInfo[] {
    const all = this.#configured().flatMap(([name, settings]) => offeredBy(name, settings));
    return all.length ? [...new Set([...newestOfEach(all), ...all])] : [PRACTICE];
  }

  /** The few that are worth a button. */
  featured(): ModelInfo[] {
    return newestOfEach(this.list());
  }

  /** Reads a name as a person would say it. A model that is not listed needs its exact `provider/model`. */
  resolve(roughName: string): { model: ModelInfo } | { candidates: ModelInfo[] } {
    const name = roughName.normalize('NFKC').trim().toLowerCase();
    const [prefix, rest] = splitId(name);
    const named = this.#configured().find(([provider]) => provider.toLowerCase() === prefix.trim());
    const wanted = named ? rest.trim() : name;
    const models = named ? offeredBy(...named) : this.list();

    const [exact, twin] = models.filter(({ model }) => model.toLowerCase() === wanted);
    if (exact && !twin) return { model: exact };
    const match = matchName(wanted, models);
    if ('candidates' in match && named && PROVIDER_TYPES[named[1].type].isOwnId(wanted)) {
      return { model: describe(...named, wanted) };
    }
    return match;
  }

  /** For an exact `provider/model`, listed or not. Nothing when that provider is not configured. */
  info(id: string): ModelInfo | undefined {
    if (id === PRACTICE.id) return this.#configured().length ? undefined : PRACTICE;
    const [provider, model] = splitId(id);
    const settings = this.#settingsOf(provider);
    return settings && model ? describe(provider, settings, model) : undefined;
  }

  /** The model to use when the config names none. */
  fallback(): ModelInfo {
    const [first] = this.#configured();
    if (!first) return PRACTICE;
    const { everyday } = PROVIDER_TYPES[first[1].type];
    const newest = newestOfEach(offeredBy(...first));
    return newest.find(({ model }) => parseName(model).words.includes(everyday)) ?? newest[0] ?? PRACTICE;
  }

  /** Loads the SDK on first use. Rejects with a `Problem` when the provider is gone or its settings are unusable. */
  async provider(model: ModelInfo): Promise<Provider> {
    if (model.id === PRACTICE.id) return (await import('./practice.ts')).practiceProvider;
    const name = model.provider;
    const settings = this.#settingsOf(name);
    if (!settings) {
      throw new Problem(
        t(
          `The provider "${name}" is no longer in the config. Pick another model with /model.`,
          `配置中已没有服务商“${name}”。请用 /model 换一个模型。`,
        ),
      );
    }
    const fingerprint = JSON.stringify(settings);
    const known = this.#connected.get(name);
    if (known?.fingerprint === fingerprint) return known.provider;
    const { connect } = await PROVIDER_TYPES[settings.type].load();
    const provider = await connect(settings);
    this.#connected.set(name, { fingerprint, provider });
    this.log.debug({ provider: name }, 'model provider loaded');
    return provider;
  }

  /** Loads the default model's SDK ahead of the first message, which would otherwise wait for it. */
  warmUp(): void {
    const found = this.resolve(this.config().defaults.model ?? '');
    // Whatever is wrong is told when a message needs the model.
    this.provider('model' in found ? found.model : this.fallback()).catch(() => {});
  }

  #configured(): [name: string, settings: ProviderConfig][] {
    return Object.entries(this.config().providers);
  }

  #settingsOf(provider: string): ProviderConfig | undefined {
    return this.#configured().find(([name]) => name === provider)?.[1];
  }
}
