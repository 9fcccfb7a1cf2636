// Where `*`, `_` and `~` are marks. The rules are stricter than CommonMark's, which takes the stars out of `30*40*50`,
// and looser for Chinese, which has no spaces around `**注意：**`. In doubt a mark is text: a stray star loses nothing.

/** A run of one repeated character, such as `**`, and the text on each side of it. */
export interface Run {
  marks: string;
  before: string;
  after: string;
}

const CJK = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}\uff00-\uffef\u2018\u2019\u201c\u201d`;
const ENDS_IN_CJK = new RegExp(`[${CJK}]$`, 'u');
const STARTS_WITH_CJK = new RegExp(`^[${CJK}]`, 'u');

/** `_config.yml`, `_build/`, `_my_var` and `__init__`, seen from after their first underscores. `__Note__` is none. */
const NAME = /^(?:[A-Za-z\d-]*(?:_+[A-Za-z\d]|[/\\]|\.[A-Za-z]{2})|[a-z\d]+__|[A-Z\d]+__)/;

function endsInOperand(before: string): boolean {
  return /[\p{L}\p{N})\]]$/u.test(before) && !ENDS_IN_CJK.test(before);
}

function startsWithWord(after: string): boolean {
  return /^[\p{L}\p{N}]/u.test(after) && !STARTS_WITH_CJK.test(after);
}

/** Underscores and a single star count only around whole words, in Chinese too: `长*宽*高` is a product. */
function needsWholeWords({ marks }: Run, size: number): boolean {
  return size === 1 || marks.startsWith('_');
}

/** Stars that begin a pattern for files, or an argument in Python. */
function startsCode({ before, after }: Run): boolean {
  const isArgument = /(?:\w\(|,)$/.test(before) && /^\w+[,)]/.test(after);
  return isArgument || /^(?:\/\*|\/[^\s*]*\/\*|(?:kw)?args[,)])/.test(after);
}

/** Whether `size` marks of the run, one or two, can start emphasis. */
export function opens(run: Run, size: number): boolean {
  const { marks, before, after } = run;
  if (!/^\S/.test(after) || before.endsWith('\\') || startsCode(run)) return false;
  if (needsWholeWords(run, size)) {
    const startsWord = /(?:^|[\s([*~—–“‘«（【「《，。、；：！？…\p{Extended_Pictographic}]|\ufe0f)$/u.test(before);
    return startsWord && !/^[-./\\_,;:)\]=?+|，。、；：）]/.test(after) && !(marks.startsWith('_') && NAME.test(after));
  }
  if (!/\S$/.test(before)) return true;
  if (/^[,;)\]，。、；：！？）]/.test(after) || /^(["'])\1$/.test(before.slice(-1) + after[0])) return false;
  if (before.endsWith('/')) return !/^[./]/.test(after);
  return !endsInOperand(before) || STARTS_WITH_CJK.test(after);
}

/** Whether `size` marks of `run` end the emphasis that `opening` started. `inside` is what lies between them. */
export function closes(run: Run, size: number, opening: Run, inside: string): boolean {
  const { before, after } = run;
  if (!/\S$/.test(before)) return false;
  if (needsWholeWords(run, size)) {
    return !/[-/\\([_=,]$/.test(before) && !/^(?:[\p{L}\p{N}(（/\\]|\.[a-z\d]|_+[a-z\d])/iu.test(after);
  }
  // Patterns: `src/**/*.ts` and `**/node_modules/**`.
  if (/[/\\]$/.test(before) && (/^(?:[/\\]|\.\w)/.test(after) || /\*\/\S*$/.test(inside.slice(-64)))) return false;
  // Powers: `x**-1` and `长**2+宽**2`.
  if (!startsWithWord(after)) return !(/^-\d/.test(after) && endsInOperand(before));
  if (/^\d/.test(after) && /^\d/.test(opening.after) && /\p{L}$/u.test(opening.before)) return false;
  // `**S**ingle` and `**5**GB`.
  const isStartOfWord = inside.length <= 20 && /^(?:[a-z]+|[\d.,]+)$/i.test(inside) && /^[a-z]/i.test(after);
  return isStartOfWord || ENDS_IN_CJK.test(before) || /[:.!?%`]$/.test(before);
}
