// Finds the value of an engine's option for what a person asked for. Pure.
import { THINKING_LEVELS, type ThinkingLevel } from '../../config/schema.ts';
import { caseless } from '../../i18n/format.ts';
import type { Choice } from './acp/protocol.ts';

const LEVELS: readonly string[] = THINKING_LEVELS;
const LOWEST = ['off', 'none', 'minimal'];

function letters(text: string): string {
  return caseless(text).replace(/[^\p{L}\p{N}]/gu, '');
}

/** The one that is named exactly, or else all that hold the words. */
export function choicesNamed(choices: Choice[], typed: string): Choice[] {
  const wanted = letters(typed);
  const exact = choices.find(
    ({ value, name }) => value === typed || letters(value) === wanted || letters(name) === wanted,
  );
  return exact ? [exact] : choices.filter(({ value, name }) => wanted && letters(`${value} ${name}`).includes(wanted));
}

/** A tie goes upward. */
export function nearestThinking(choices: Choice[], level: ThinkingLevel): Choice | undefined {
  const rankOf = ({ value }: Choice): number => (LOWEST.includes(value) ? 0 : LEVELS.indexOf(value));
  const distance = (choice: Choice): number => Math.abs(rankOf(choice) - LEVELS.indexOf(level) - 0.1);
  return choices.filter((choice) => rankOf(choice) >= 0).sort((a, b) => distance(a) - distance(b))[0];
}
