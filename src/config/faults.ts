// Error messages for an invalid config. They reach chats and logs, so they hold no secret.
import type { z } from 'zod';
import { clipped } from '../i18n/format.ts';
import { revealed } from '../i18n/markdown.ts';
import { Problem } from '../i18n/problem.ts';
import { both, joined, type Text, t } from '../i18n/text.ts';
import type { Advice } from './fields.ts';
import { nearest } from './nearest.ts';
import { looksGenerated } from './secrets.ts';
import { keysAt, type Path, secrecyAt } from './shape.ts';

const MAX_SHOWN = 5;
/** Each unknown key is compared with every known one, and some other JSON file may have thousands. */
const MAX_LOOKED_UP = 100;

export interface Fault {
  line: number | undefined;
  text: Text;
}

/** What is wrong with one setting, before its line is looked up. */
export interface Finding {
  path: Path;
  text: Text;
}

export function problemOf(faults: readonly Fault[]): Problem {
  const lines = faults
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .map(({ line, text }) =>
      line ? t(`config.json, line ${line}: ${text.en}`, `config.json 第 ${line} 行：${text.zh}`) : text,
    );
  const more = lines.length - MAX_SHOWN;
  return new Problem(joined([...lines.slice(0, MAX_SHOWN), more > 0 && t(`And ${more} more.`, `另有 ${more} 处。`)]));
}

/** Something from the file, unless it could be a secret that was pasted in the wrong place. */
function shown(value: string): string {
  const isRisky = looksGenerated(value) || /[\w-]{24}|:\/\/|:.*@|^sk-|^\d+:/.test(value);
  return isRisky ? '…' : revealed(clipped(value, 60).replace(/[\r\n]/g, ' '));
}

export function quoted(value: string): string {
  return `"${shown(value)}"`;
}

export function nameOf(path: Path): string {
  return path.flatMap((key) => (typeof key === 'string' ? shown(key) : [])).join('.') || 'config.json';
}

function didYouMean(name: string | undefined): Text | undefined {
  return name ? t(`Did you mean "${name}"?`, `是不是想写 "${name}"？`) : undefined;
}

function sentences(...parts: (Text | undefined)[]): Text {
  return both((language) => joined(parts, language === 'en' ? ' ' : '')[language]);
}

/** Where a key of this name belongs, for one that was put a level or two too high. */
function placeBelow(section: Path, key: string): string | undefined {
  return keysAt(section)
    .map((child) => {
      const rest = keysAt([...section, child]).includes(key) ? key : placeBelow([...section, child], key);
      return rest && `${child}.${rest}`;
    })
    .find(Boolean);
}

function unknownKey(section: Path, key: string): Finding {
  const [name, known, place] = [quoted(key), keysAt(section), placeBelow(section, key)];
  const subject = section.length
    ? t(`${name} is not a setting in ${nameOf(section)}.`, `${nameOf(section)} 里没有 ${name} 这个设置。`)
    : t(`${name} is not a setting.`, `没有 ${name} 这个设置。`);
  const advice = place
    ? t(`It belongs at ${place}.`, `它应该写在 ${place}。`)
    : (didYouMean(nearest(key, known)) ?? t(`There are: ${known.join(', ')}.`, `可用的有：${known.join('、')}。`));
  return { path: [...section, key], text: sentences(subject, advice) };
}

const KINDS: Record<string, Text> = {
  string: t('Give a text in double quotes.', '请填写用双引号括起的文本。'),
  number: t('Give a plain number, such as 30.', '请只填数字，例如 30。'),
  int: t('Give a whole number.', '请填写整数。'),
  boolean: t('Give true or false.', '请填写 true 或 false。'),
  array: t('Give a list in [ ].', '请填写用 [ ] 括起的列表。'),
};

function adviceFor(issue: z.core.$ZodIssue, typed: string): Text {
  switch (issue.code) {
    case 'invalid_value': {
      const names = issue.values.map(String);
      const choices = t(`Choose from: ${names.join(', ')}.`, `可选：${names.join('、')}。`);
      return sentences(didYouMean(nearest(typed, names)), choices);
    }
    case 'invalid_type':
      return KINDS[issue.expected] ?? t('Give settings in { }.', '请填写用 { } 括起的设置。');
    case 'too_small':
      return issue.inclusive
        ? t(`Give at least ${issue.minimum}.`, `不能小于 ${issue.minimum}。`)
        : t(`Give more than ${issue.minimum}.`, `必须大于 ${issue.minimum}。`);
    case 'too_big':
      return t(`Give at most ${issue.maximum}.`, `不能大于 ${issue.maximum}。`);
    case 'custom': {
      const { advice, suggest } = issue.params as Advice;
      return sentences(didYouMean(suggest?.(typed)), advice);
    }
    default:
      return t('See docs/reference/configuration.md.', '请参阅 docs/reference/configuration.md。');
  }
}

/** `written` is the config before its references were filled in, so that a variable's value is never shown. */
export function findingsOf(issue: z.core.$ZodIssue, written: unknown): Finding[] {
  const path = issue.path as Path;
  if (issue.code === 'unrecognized_keys') return issue.keys.slice(0, MAX_LOOKED_UP).map((key) => unknownKey(path, key));
  const name = nameOf(path);
  // One entry stands for a list of one, so a path can go on past a plain value.
  const value = path.reduce((at, key) => (typeof at === 'object' && at ? Reflect.get(at, key) : at), written);
  if (value === undefined) {
    const advice = issue.code === 'invalid_value' ? adviceFor(issue, '') : t('Add it.', '请补上。');
    return [{ path, text: sentences(t(`${name} is missing.`, `缺少 ${name}。`), advice) }];
  }
  const typed = typeof value === 'object' || secrecyAt(path) ? undefined : String(value);
  const subject =
    typed === undefined
      ? t(`${name} is not valid.`, `${name} 的值无效。`)
      : t(`${name} cannot be ${quoted(typed)}.`, `${name} 不能是 ${quoted(typed)}。`);
  return [{ path, text: sentences(subject, adviceFor(issue, typed ?? '')) }];
}
