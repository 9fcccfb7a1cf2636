// One provider's models. Facts in the config override the provider's list, which overrides the built-in facts.
import { type ModelConfig, THINKING_LEVELS } from '../../../config/schema.ts';
import type { Endpoint } from './endpoint.ts';
import type { ModelFacts, ModelInfo } from './facts.ts';
import type { ListedModel } from './listing.ts';
import { builtInFacts, CLAUDE, MAKERS, type Maker, makerOf } from './makers.ts';
import { matchingModels, newestOfEach, parseName } from './names.ts';
import { dialectOf, VENDORS, type Vendor } from './vendors.ts';

export class ProviderCatalogue {
  /** What people are shown. */
  readonly offered: ModelInfo[];
  /** The rest of the provider's list, which can run to hundreds: these are found only by name. */
  readonly others: ModelInfo[];
  readonly #maker: Maker | undefined;
  readonly #vendor: Vendor | undefined;
  readonly #listed: Map<string, ListedModel>;

  constructor(
    readonly name: string,
    readonly endpoint: Endpoint,
    listed: readonly ListedModel[],
  ) {
    const { vendor, type } = endpoint;
    this.#vendor = vendor && vendor !== 'anthropic' ? VENDORS[vendor] : undefined;
    this.#maker = MAKERS.find((maker) => maker.vendor === (vendor ?? (type === 'anthropic' ? type : undefined)));
    this.#listed = new Map(listed.map((each) => [each.id, each]));
    const ids = new Set(this.#offeredIds());
    this.offered = [...ids].map((id) => this.describe(id));
    this.others = [...this.#listed.keys()].filter((id) => !ids.has(id)).map((id) => this.describe(id));
  }

  /** Accepts any id, listed or not. */
  describe(model: string): ModelInfo {
    const { endpoint, name } = this;
    const builtIn = builtInFacts(model);
    const served =
      endpoint.type === 'openai' ? dialectOf(endpoint.vendor, model).factOverrides?.(builtIn, endpoint) : {};
    const { id: _, ...listed } = this.#listed.get(model) ?? {};
    const own = overridesOf(endpoint.models.find(({ id }) => id === model));
    return { ...builtIn, ...served, ...listed, ...own, id: `${name}/${model}`, provider: name, model };
  }

  /** The model to use when none is named. */
  defaultModel(): ModelInfo | undefined {
    const newest = newestOfEach(this.offered);
    const isChosen = this.#maker !== CLAUDE && this.endpoint.models.length > 0;
    return (isChosen ? undefined : matchingModels(newest, this.#maker?.defaultFamily.split(' ') ?? [])[0]) ?? newest[0];
  }

  isMakerOf(model: string): boolean {
    return this.endpoint.vendor !== undefined && makerOf(model)?.vendor === this.endpoint.vendor;
  }

  /** Whether this is shaped like an id that it could serve, rather than like a rough name. */
  couldServe(model: string): boolean {
    if (!/^(?=\S+$).+[-:/\d]/.test(model)) return false;
    if (!this.#maker) return true;
    const makers = this.endpoint.isOfficial ? [this.#maker] : MAKERS;
    return makers.some(({ idPrefix }) => model.toLowerCase().startsWith(idPrefix));
  }

  #offeredIds(): string[] {
    const { models, isOfficial } = this.endpoint;
    const chosen = models.map(({ id }) => id);
    const listed = [...this.#listed.keys()];
    const usual = this.#vendor?.offeredModels ?? this.#maker?.ids ?? [];
    if (!isOfficial && chosen.length) return chosen;
    const families = new Set(usual.map((id) => parseName(id).family));
    const related = listed.filter((id) => families.has(parseName(id).family));
    // A relay may serve only some of what its maker has.
    const served = isOfficial || !listed.length ? [...usual, ...related] : related;
    const known = served.filter((id) => this.#canCallTools(id));
    const all = this.#maker === CLAUDE ? [...known, ...chosen] : [...chosen, ...known];
    return all.length ? all : listed;
  }

  /**
   * A family means a model that needs the Responses API only where that is sure to work: a relay may lack the API, and
   * a key may be limited to older models.
   */
  #canCallTools(model: string): boolean {
    const { thinksOnlyInResponses, levels } = this.describe(model);
    if (!thinksOnlyInResponses || levels.includes('off')) return true;
    return this.endpoint.api === 'responses' && (this.#listed.size === 0 || this.#listed.has(model));
  }
}

function overridesOf(entry: ModelConfig | undefined): Partial<ModelFacts> {
  if (!entry) return {};
  const { id: _, price, levels, ...plain } = entry;
  return {
    ...plain,
    ...(price && { price: { cacheRead: price.input, cacheWrite: price.input, ...price } }),
    ...(levels?.length && {
      control: 'effort',
      levels: THINKING_LEVELS.filter((level) => levels.includes(level)),
      thinksOnlyInResponses: false,
    }),
  };
}
