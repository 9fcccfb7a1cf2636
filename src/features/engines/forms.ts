// An agent's form, as questions for `ask_user`, and their answers as the form's content. Pure.
import { clipped } from '../../i18n/format.ts';
import type { FormField, FormRequest } from './acp/protocol.ts';
import type { MatchedCall } from './matching.ts';

const MAX_CHOICES = 8;
const MAX_CHOICE_LENGTH = 100;
const MAX_QUESTION_LENGTH = 800;
/** Takes a typed answer that is none of its field's choices. */
const OWN_WORDS = ['_custom', '_other'];

function choicesOf(field: FormField): { label: string; value: unknown }[] {
  if (field.type === 'boolean')
    return [
      { label: '✓', value: true },
      { label: '✗', value: false },
    ];
  const { oneOf, anyOf, enum: plain } = field.type === 'array' ? field.items : field;
  return [...oneOf, ...anyOf, ...plain.map((value) => ({ const: value, title: value }))].map((each) => ({
    label: clipped((each.title ?? each.const).trim(), MAX_CHOICE_LENGTH),
    value: field.type === 'array' ? [each.const] : each.const,
  }));
}

function askedFields({ requestedSchema: { properties } }: FormRequest): [string, FormField][] {
  const isCompanion = (key: string): boolean =>
    OWN_WORDS.some((end) => key.endsWith(end) && key.slice(0, -end.length) in properties);
  return Object.entries(properties).filter(([key]) => !isCompanion(key));
}

export function questionsOf(form: FormRequest): MatchedCall[] {
  const asked = askedFields(form);
  return asked.map(([key, field]) => {
    const lines = asked.length === 1 ? [form.message, field.description] : [field.description ?? field.title ?? key];
    const question = clipped([...new Set(lines)].filter(Boolean).join('\n') || key, MAX_QUESTION_LENGTH);
    const choices = choicesOf(field).map(({ label }) => label);
    return { name: 'ask_user', input: { question, choices: choices.slice(0, MAX_CHOICES) } };
  });
}

/** `answers` are in the order of the questions. One that was skipped is missing. */
export function contentOf(form: FormRequest, answers: (string | undefined)[]): Record<string, unknown> {
  const entries = askedFields(form).flatMap(([key, field], at): [string, unknown][] => {
    const answer = answers[at];
    if (answer === undefined) return [];
    const chosen = choicesOf(field).find(({ label }) => label === answer);
    if (chosen) return [[key, chosen.value]];
    const companion = OWN_WORDS.map((end) => key + end).find((each) => each in form.requestedSchema.properties);
    const isNumber = (field.type === 'number' || field.type === 'integer') && Number.isFinite(Number(answer));
    return [[companion ?? key, isNumber ? Number(answer) : answer]];
  });
  return Object.fromEntries(entries);
}
