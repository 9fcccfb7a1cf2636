// One field of a server's form: how it is described to a person, and how their answer is read. Pure.
import type { PrimitiveSchemaDefinition } from '@modelcontextprotocol/sdk/types.js';
import { fromJSONSchema } from 'zod/v4';
import { normalised } from '../../../approval/answers.ts';
import { normalized } from '../../../i18n/format.ts';
import { joined, type Language, type Text, t } from '../../../i18n/text.ts';

export type Value = string | number | boolean | string[];

export interface Field {
  key: string;
  title: string;
  required: boolean;
  schema: PrimitiveSchemaDefinition;
  /** Empty unless it is a choice among strings. */
  options: { label: string; value: string }[];
}

const YES = t('Yes', '是');
const NO = t('No', '否');
const BOOLEAN_WORDS = new Map<string, boolean>([
  ...['yes', 'y', 'true', 'ok', '是', '是的', '好', '好的', '同意', '可以'].map((word) => [word, true] as const),
  ...['no', 'n', 'false', '否', '不', '不是', '不要', '不同意'].map((word) => [word, false] as const),
]);
const FORMATS = {
  email: t('An email address', '电子邮箱地址'),
  uri: t('A web address, with https://', '网址，以 https:// 开头'),
  date: t('A date, such as 2027-01-31', '日期，例如 2027-01-31'),
  'date-time': t('A time, such as 2027-01-31T09:00:00+08:00', '时间，例如 2027-01-31T09:00:00+08:00'),
};

function optionsOf(schema: PrimitiveSchemaDefinition): Field['options'] {
  const choice = schema.type === 'array' ? schema.items : schema;
  const titled = 'oneOf' in choice ? choice.oneOf : 'anyOf' in choice ? choice.anyOf : [];
  const names: string[] = 'enumNames' in choice && Array.isArray(choice.enumNames) ? choice.enumNames : [];
  const options =
    'enum' in choice
      ? choice.enum.map((value, at) => ({ label: (names[at] || value).trim(), value }))
      : titled.map((option) => ({ label: (option.title || option.const).trim(), value: option.const }));
  // A button's answer is its label, so no two may be the same.
  const labels = new Set(options.map(({ label }) => label));
  return labels.size === options.length
    ? options
    : options.map(({ label, value }) => ({ label: `${label} (${value})`.trim(), value }));
}

export function fieldOf(key: string, schema: PrimitiveSchemaDefinition, required: boolean): Field {
  return { key, title: schema.title || key, required, schema, options: optionsOf(schema) };
}

function range(min: number | undefined, max: number | undefined): Text | undefined {
  if (min !== undefined && max !== undefined) return t(`${min} to ${max}`, `${min} 到 ${max}`);
  if (min !== undefined) return t(`at least ${min}`, `至少 ${min}`);
  return max === undefined ? undefined : t(`at most ${max}`, `至多 ${max}`);
}

/** What a valid answer looks like, where that is not plain. */
export function hintFor({ schema }: Field): Text | undefined {
  const limited = (kind: Text, limits: Text | undefined): Text =>
    limits ? t(`${kind.en} (${limits.en})`, `${kind.zh}（${limits.zh}）`) : kind;
  if (schema.type === 'array') {
    const count = range(schema.minItems, schema.maxItems);
    const how = t('For several, reply with their numbers, as in 1, 2.', '多选请回复序号，例如 1, 2。');
    return count ? t(`Pick ${count.en}. ${how.en}`, `请选 ${count.zh} 项。${how.zh}`) : how;
  }
  if (schema.type === 'number' || schema.type === 'integer')
    return limited(
      schema.type === 'integer' ? t('A whole number', '整数') : t('A number', '数字'),
      range(schema.minimum, schema.maximum),
    );
  const length = range(
    'minLength' in schema ? schema.minLength : undefined,
    'maxLength' in schema ? schema.maxLength : undefined,
  );
  const format = 'format' in schema && schema.format && FORMATS[schema.format];
  return format || length
    ? joined([format, length && t(`${length.en} characters`, `${length.zh} 个字符`)], ', ')
    : undefined;
}

/** By its label, by its value, or by its number in the list. */
function optionFor({ options }: Field, typed: string): Value | undefined {
  const word = normalised(typed);
  const found =
    options.find(({ label }) => label === typed) ??
    options.find(({ label }) => normalised(label) === word) ??
    (/^\d+$/.test(word) ? options[Number(word) - 1] : options.find(({ value }) => normalised(value) === word));
  return found?.value;
}

function candidate(field: Field, typed: string): unknown {
  const { schema, options } = field;
  if (schema.type === 'boolean') return BOOLEAN_WORDS.get(normalised(typed));
  if (schema.type === 'array') {
    const whole = optionFor(field, typed);
    const parts = normalized(typed).split(/^[\d\s,、]+$/.test(normalized(typed)) ? /[\s,、]/ : /[,、;\n]/);
    return whole !== undefined
      ? [whole]
      : [...new Set(parts.filter((part) => part.trim()).map((part) => optionFor(field, part)))];
  }
  if (options.length > 0) return optionFor(field, typed);
  if (schema.type === 'string') return 'format' in schema && schema.format ? normalized(typed) : typed;
  const digits = normalized(typed).replace(/^([-+]?\d{1,3})((?:,\d{3})+)/, (all) => all.replaceAll(',', ''));
  return /^[-+]?(\d+|\d*\.\d+)$/.test(digits) ? Number(digits) : undefined;
}

/** Undefined if the answer does not fit. */
export function readAnswer(field: Field, answer: string): Value | undefined {
  const value = candidate(field, answer.trim());
  // The SDK has reduced the schema to the protocol's keywords, which hold no pattern.
  const isValid =
    value !== undefined && fromJSONSchema(JSON.parse(JSON.stringify(field.schema))).safeParse(value).success;
  return isValid ? (value as Value) : undefined;
}

/** The choices to show. */
export function labelsOf({ schema, options }: Field, language: Language): string[] {
  return schema.type === 'boolean' ? [YES[language], NO[language]] : options.map(({ label }) => label);
}

export function labelOf({ options }: Field, value: Value, language: Language): string {
  if (typeof value === 'boolean') return (value ? YES : NO)[language];
  return [value]
    .flat()
    .map((each) => options.find((option) => option.value === each)?.label ?? String(each))
    .join(', ');
}
