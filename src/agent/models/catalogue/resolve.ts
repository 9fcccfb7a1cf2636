// From a name as a person says it to one model, or to the few that it could mean.
import type { ModelInfo } from './facts.ts';
import { CLAUDE, MAKERS, makerOf } from './makers.ts';
import { fitting, newestOfEach, type ParsedName, parseName, parseRoughName, plainest } from './names.ts';
import type { Shelf } from './shelf.ts';

export type Resolution = { model: ModelInfo } | { candidates: ModelInfo[] };

const MAX_CANDIDATES = 10;

/** No candidates means that nothing is like the name. */
export function resolveAmong(shelves: readonly Shelf[], name: string): Resolution {
  const offered = shelves.flatMap((shelf) => shelf.offered);
  const all = [...offered, ...shelves.flatMap((shelf) => shelf.others)];
  const direct = (models: ModelInfo[]): ModelInfo[] => withoutRelayed(models, shelves);

  const [exact, twin] = direct(all.filter(({ model }) => model.toLowerCase() === name.toLowerCase()));
  if (exact && !twin) return { model: exact };

  const wanted = parseRoughName(name);
  // The rest of a long list is looked at only when nothing on offer fits.
  for (const models of [offered, all]) {
    const newest = newestOfEach(direct(fitting(models, wanted.words, wanted.version)));
    const model = plainest(everydayOnes(newest, wanted)) ?? plainest(newest);
    if (model) return { model };
    if (newest.length) return { candidates: newest.slice(0, MAX_CANDIDATES) };
  }
  return { candidates: nearest(all, wanted).slice(0, MAX_CANDIDATES) };
}

/** The same series, else other versions, else whatever shares a word: `deepseek-chat` is still about DeepSeek. */
function nearest(models: ModelInfo[], { words, version }: ParsedName): ModelInfo[] {
  const kin = fitting(models, words);
  const series = kin.filter(({ model }) => parseName(model).version[0] === version[0]);
  if (kin.length) return series.length ? series : kin;
  return newestOfEach(words.flatMap((word) => fitting(models, [word])));
}

/** A maker's own provider beats one that passes its models on. */
function withoutRelayed(models: ModelInfo[], shelves: readonly Shelf[]): ModelInfo[] {
  const isDirect = ({ provider, model }: ModelInfo): boolean =>
    shelves.some((shelf) => shelf.name === provider && shelf.isHomeOf(model));
  const covered = new Set(models.filter(isDirect).map(({ model }) => makerOf(model)));
  return models.filter((each) => isDirect(each) || !covered.has(makerOf(each.model)));
}

/** A maker's bare name means its everyday model. Not so Claude, whose families people know by name. */
function everydayOnes(models: ModelInfo[], { family, version }: ParsedName): ModelInfo[] {
  const maker = MAKERS.find(({ word, home }) => family === word || family === home);
  return maker && maker !== CLAUDE && !version.length ? fitting(models, maker.everyday.split(' ')) : [];
}
