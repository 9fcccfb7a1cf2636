// From a name as a person says it to one model, or to the few that it could mean.
import type { ModelInfo } from './facts.ts';
import { CLAUDE, MAKERS, makerOf } from './makers.ts';
import { baseModelOf, matchingModels, newestOfEach, type ParsedName, parseName, parseRoughName } from './names.ts';
import type { ProviderCatalogue } from './provider-catalogue.ts';

export type Resolution = { model: ModelInfo } | { candidates: ModelInfo[] };

const MAX_CANDIDATES = 10;

/** No candidates means that nothing is like the name. */
export function resolveAmong(catalogues: readonly ProviderCatalogue[], name: string): Resolution {
  const offered = catalogues.flatMap((catalogue) => catalogue.offered);
  const all = [...offered, ...catalogues.flatMap((catalogue) => catalogue.others)];
  const direct = (models: ModelInfo[]): ModelInfo[] => withoutRelayed(models, catalogues);

  const [exact, twin] = direct(all.filter(({ model }) => model.toLowerCase() === name.toLowerCase()));
  if (exact && !twin) return { model: exact };

  const wanted = parseRoughName(name);
  // The rest of a long list is searched only if no offered model matches.
  for (const models of [offered, all]) {
    const newest = newestOfEach(direct(matchingModels(models, wanted.words, wanted.version)));
    const model = baseModelOf(inDefaultFamily(newest, wanted)) ?? baseModelOf(newest);
    if (model) return { model };
    if (newest.length) return { candidates: newest.slice(0, MAX_CANDIDATES) };
  }
  return { candidates: nearest(all, wanted).slice(0, MAX_CANDIDATES) };
}

/** The same series, else other versions, else whatever shares a word: `deepseek-chat` is still about DeepSeek. */
function nearest(models: ModelInfo[], { words, version }: ParsedName): ModelInfo[] {
  const related = matchingModels(models, words);
  const series = related.filter(({ model }) => parseName(model).version[0] === version[0]);
  if (related.length) return series.length ? series : related;
  return newestOfEach(words.flatMap((word) => matchingModels(models, [word])));
}

/** Prefers a maker's own provider to a relay that serves the same maker's models. */
function withoutRelayed(models: ModelInfo[], catalogues: readonly ProviderCatalogue[]): ModelInfo[] {
  const isDirect = ({ provider, model }: ModelInfo): boolean =>
    catalogues.some((catalogue) => catalogue.name === provider && catalogue.isMakerOf(model));
  const covered = new Set(models.filter(isDirect).map(({ model }) => makerOf(model)));
  return models.filter((each) => isDirect(each) || !covered.has(makerOf(each.model)));
}

/** A maker's name alone means its default family. Claude is the exception, since people name its families. */
function inDefaultFamily(models: ModelInfo[], { family, version }: ParsedName): ModelInfo[] {
  const maker = MAKERS.find(({ idPrefix, vendor }) => family === idPrefix || family === vendor);
  return maker && maker !== CLAUDE && !version.length ? matchingModels(models, maker.defaultFamily.split(' ')) : [];
}
