// A model's name, exact or rough, is read as words and a version: `claude-opus-5-6` and `Opus 5.6` alike.
interface Named {
  provider: string;
  model: string;
}

const FILLER = new Set(['latest', 'newest', 'model', 'the']);

export function parseName(name: string): { words: string[]; version: number[] } {
  const plain = name.normalize('NFKC').toLowerCase();
  return {
    words: (plain.match(/[a-z]+/g) ?? []).filter((word) => !FILLER.has(word)),
    // A long number is a snapshot's date.
    version: (plain.match(/\d+/g) ?? []).filter((digits) => digits.length < 6).map(Number),
  };
}

/** Positive when `a` is the newer. */
export function compareVersions(a: readonly number[], b: readonly number[]): number {
  for (let place = 0; place < Math.max(a.length, b.length); place++) {
    const difference = (a[place] ?? 0) - (b[place] ?? 0);
    if (difference) return difference;
  }
  return 0;
}

/** The newest model of each family, per provider, in the order in which the families first appear. */
export function newestOfEach<T extends Named>(models: readonly T[]): T[] {
  const newest = new Map<string, T>();
  for (const model of models) {
    const { words, version } = parseName(model.model);
    const family = `${model.provider}/${words.join('-')}`;
    const rival = newest.get(family);
    if (!rival || compareVersions(version, parseName(rival.model).version) > 0) newest.set(family, model);
  }
  return [...newest.values()];
}

/** One model when the name is clear. Otherwise the likeliest ones, even if that is only one. */
export function matchName<T extends Named>(name: string, models: readonly T[]): { model: T } | { candidates: T[] } {
  const { words, version } = parseName(name);
  const related = models.filter(({ provider, model }) => {
    const own = parseName(`${provider} ${model}`).words;
    return words.every((word) => own.includes(word));
  });
  if (!related.length || !(words.length || version.length)) return { candidates: newestOfEach(models) };

  // Compared without separators, so that `opus55` is `opus 5.5`.
  const fitting = version.length
    ? related.filter(({ model }) => parseName(model).version.join('') === version.join(''))
    : related;
  if (!fitting.length) return { candidates: words.length ? related : newestOfEach(models) };

  const newest = newestOfEach(fitting);
  const model = newest.find((plain) => newest.every((other) => other === plain || isVariant(other, plain)));
  return model ? { model } : { candidates: newest };
}

/** As `claude-haiku-thinking` is of the same provider's `claude-haiku`. */
function isVariant(model: Named, plain: Named): boolean {
  const { words } = parseName(model.model);
  return model.provider === plain.provider && parseName(plain.model).words.every((word) => words.includes(word));
}
