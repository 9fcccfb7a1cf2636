// The models that the config makes usable. Every answer follows the config as it is now, and none waits on the network.
import type { Logger } from 'pino';
import type { Health } from '../../channels/contract.ts';
import type { Config, ProviderConfig } from '../../config/schema.ts';
import { normalized } from '../../i18n/format.ts';
import { Problem } from '../../i18n/problem.ts';
import { t } from '../../i18n/text.ts';
import { type Endpoint, endpointOf } from './catalogue/endpoint.ts';
import { type ModelFacts, type ModelInfo, PRACTICE } from './catalogue/facts.ts';
import type { ListedModel } from './catalogue/listing.ts';
import { ModelLists } from './catalogue/lists.ts';
import { newestOfEach } from './catalogue/names.ts';
import { ProviderCatalogue } from './catalogue/provider-catalogue.ts';
import { type Resolution, resolveAmong } from './catalogue/resolve.ts';
import type { Provider } from './contract.ts';

export type { ModelInfo } from './catalogue/facts.ts';
export { nearestLevel } from './levels.ts';

type Connect = (endpoint: Endpoint, factsOf: (model: string) => ModelFacts) => Promise<Provider>;

const PROVIDER_TYPES: Record<ProviderConfig['type'], () => Promise<{ connect: Connect }>> = {
  anthropic: () => import('./anthropic/provider.ts'),
  openai: () => import('./openai/provider.ts'),
};

const DAY_MS = 86_400_000;
const MAX_FEATURED = 10;
const MAX_FEATURED_EACH = 4;

/** Splits at the first slash: a model's own id can hold more. */
function splitId(id: string): [provider: string, model: string] {
  const slash = id.indexOf('/');
  return slash < 0 ? ['', id] : [id.slice(0, slash), id.slice(slash + 1)];
}

export class Models {
  /** How the latest request to each provider went. */
  readonly health = new Map<string, Health>();
  readonly #lists: ModelLists;
  readonly #cache = new Map<
    string,
    { fingerprint: string; listed: readonly ListedModel[]; catalogue: ProviderCatalogue }
  >();
  readonly #connected = new WeakMap<ProviderCatalogue, Provider>();

  /** `listsPath` is the file that keeps the providers' lists of models between runs. */
  constructor(
    private readonly config: () => Config,
    private readonly log: Logger,
    listsPath?: string,
  ) {
    this.#lists = new ModelLists(listsPath, log);
  }

  /** Every model on offer, the newest of each family first. */
  list(): ModelInfo[] {
    const all = this.#catalogues().flatMap(({ offered }) => offered);
    return all.length ? [...new Set([...newestOfEach(all), ...all])] : [PRACTICE];
  }

  /** The few models that get a button, divided evenly among the providers. */
  featured(): ModelInfo[] {
    const catalogues = this.#catalogues().filter(({ offered }) => offered.length);
    const share = Math.max(1, Math.min(MAX_FEATURED_EACH, Math.floor(MAX_FEATURED / catalogues.length)));
    return catalogues.length ? catalogues.flatMap(({ offered }) => newestOfEach(offered).slice(0, share)) : [PRACTICE];
  }

  /** Reads a name as a person would say it. A model that is not listed needs its exact `provider/model`. */
  resolve(roughName: string): Resolution {
    const name = normalized(roughName).trim();
    if (/^(practice\/)?practice$/i.test(name) && this.info(PRACTICE.id)) return { model: PRACTICE };
    const [prefix, rest] = splitId(name);
    const catalogues = this.#catalogues();
    const named = catalogues.find((catalogue) => catalogue.name.toLowerCase() === prefix.trim().toLowerCase());
    const wanted = named ? rest.trim() : name;

    const found = resolveAmong(named ? [named] : catalogues, wanted);
    if ('model' in found) return found;
    if (named?.couldServe(wanted)) return { model: named.describe(wanted) };
    if (found.candidates.length) return found;
    return {
      candidates: named?.offered.length ? newestOfEach(named.offered).slice(0, MAX_FEATURED) : this.featured(),
    };
  }

  /** For an exact `provider/model`, listed or not. Nothing when that provider is not configured. */
  info(id: string): ModelInfo | undefined {
    if (id === PRACTICE.id) return this.fallback() === PRACTICE ? PRACTICE : undefined;
    const [provider, model] = splitId(id);
    return model ? this.#catalogueOf(provider)?.describe(model) : undefined;
  }

  /** The model to use when the config names none. */
  fallback(): ModelInfo {
    const first = this.#catalogues().find(({ offered }) => offered.length);
    return first?.defaultModel() ?? PRACTICE;
  }

  /** Loads the SDK on first use. Rejects with a `Problem` when the provider is gone or its settings are unusable. */
  async provider(model: ModelInfo): Promise<Provider> {
    if (model.id === PRACTICE.id) return (await import('./practice.ts')).practiceProvider;
    const name = model.provider;
    const catalogue = this.#catalogueOf(name);
    if (!catalogue) {
      throw new Problem(
        t(
          `The provider "${name}" is no longer in the config. Pick another model with /model.`,
          `配置中已没有服务商“${name}”。请用 /model 换一个模型。`,
        ),
      );
    }
    const known = this.#connected.get(catalogue);
    if (known) return known;
    const { connect } = await PROVIDER_TYPES[catalogue.endpoint.type]();
    const provider = await connect(catalogue.endpoint, (id) => catalogue.describe(id));
    this.#connected.set(catalogue, provider);
    this.log.debug({ provider: name }, 'model provider loaded');
    return provider;
  }

  /** Loads the default model's SDK ahead of the first message, and any list of models that is a day old. */
  warmUp(): void {
    const found = this.resolve(this.config().defaults.model ?? '');
    // Any error is reported later, when a message needs the model.
    this.provider('model' in found ? found.model : this.fallback()).catch(() => {});
    void this.#refresh(DAY_MS);
  }

  /** Asks every provider for its list now, as when a name does not resolve. Takes seconds at most, and never rejects. */
  async refresh(): Promise<void> {
    await this.#refresh(0);
  }

  #refresh(maxAgeMs: number): Promise<void> {
    const endpoints = this.#catalogues().map(({ endpoint }) => endpoint);
    return this.#lists.refresh(endpoints, maxAgeMs);
  }

  #catalogues(): ProviderCatalogue[] {
    return Object.entries(this.config().providers).map(([name, settings]) => {
      const fingerprint = JSON.stringify(settings);
      const known = this.#cache.get(name);
      const endpoint = known?.fingerprint === fingerprint ? known.catalogue.endpoint : endpointOf(name, settings);
      const listed = this.#lists.of(endpoint);
      if (known?.catalogue.endpoint === endpoint && known.listed === listed) return known.catalogue;
      const catalogue = new ProviderCatalogue(name, endpoint, listed);
      this.#cache.set(name, { fingerprint, listed, catalogue });
      return catalogue;
    });
  }

  #catalogueOf(provider: string): ProviderCatalogue | undefined {
    return this.#catalogues().find(({ name }) => name === provider);
  }
}
