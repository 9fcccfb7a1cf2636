// A model's name, exact or rough, is read as words and a version: `claude-opus-5-6` and `Opus 5.6` alike.
import { caseless } from '../../../i18n/format.ts';

interface Named {
  provider: string;
  model: string;
}

export interface ParsedName {
  words: string[];
  /** The words together: the same for every version of a model. */
  family: string;
  version: number[];
}

const FILLER = new Set(['latest', 'newest', 'model', 'the', 'v']);
const SNAPSHOT_DATE = /\d{4}-\d\d-\d\d|\d{4,}/g;

const NICKNAMES: [RegExp, string][] = [
  [/深度求索|(?<![a-z])(ds|deep seek)(?![a-z])/g, 'deepseek'],
  [/通义|千问|tongyi|qianwen/g, 'qwen'],
  [/月之暗面|moonshot(ai)?/g, 'kimi'],
  [/智谱|zhipu(ai)?|chatglm/g, 'glm'],
  [/海螺|稀宇/g, 'minimax'],
  [/克劳德/g, 'claude'],
  [/chatgpt/g, 'gpt'],
  [/谷歌|双子座?/g, 'gemini'],
];

export function parseName(name: string): ParsedName {
  const plain = caseless(name).replace(SNAPSHOT_DATE, ' ');
  // A size, such as `27b`, is a word.
  const parts = plain.match(/\d+b\b|[a-z]+|\d+/g) ?? [];
  const words = [...new Set(parts.filter((part) => /\D/.test(part) && !FILLER.has(part)))];
  return { words, family: words.join(' '), version: parts.filter((part) => /^\d+$/.test(part)).map(Number) };
}

/** For a name as a person says it. */
export function parseRoughName(name: string): ParsedName {
  return parseName(NICKNAMES.reduce((text, [said, word]) => text.replace(said, ` ${word} `), name.toLowerCase()));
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
    const { family, version } = parseName(model.model);
    const key = `${model.provider}/${family}`;
    const current = newest.get(key);
    const currentVersion = current && parseName(current.model).version;
    // An id with no version, such as `deepseek-flash`, is the vendor's own name for its newest.
    if (!currentVersion || (currentVersion.length && compareVersions(version, currentVersion) > 0))
      newest.set(key, model);
  }
  return [...newest.values()];
}

/** The models that have every word of the name, in their own or their provider's, and its version if it has one. */
export function matchingModels<T extends Named>(models: readonly T[], words: string[], version: number[] = []): T[] {
  if (!words.length && !version.length) return [];
  return models.filter(({ provider, model }) => {
    const own = parseName(model);
    const known = [...parseName(provider).words, ...own.words];
    // Compared without separators, so that `opus55` is `opus 5.5`.
    const isVersion = !version.length || own.version.join('') === version.join('');
    return isVersion && words.every((word) => known.includes(word));
  });
}

/** The one of which all the others are variants, as `claude-haiku-thinking` is of the same provider's `claude-haiku`. */
export function baseModelOf<T extends Named>(models: readonly T[]): T | undefined {
  return models.find((plain) => {
    const { words } = parseName(plain.model);
    return models.every(
      ({ provider, model }) =>
        provider === plain.provider && words.every((word) => parseName(model).words.includes(word)),
    );
  });
}
