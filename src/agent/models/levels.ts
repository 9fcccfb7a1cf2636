import { THINKING_LEVELS, type ThinkingLevel } from '../../config/schema.ts';

/** The level that really applies when `level` is asked of this model. A tie goes to the higher one. */
export function nearestLevel(model: { levels: readonly ThinkingLevel[] }, level: ThinkingLevel): ThinkingLevel {
  const distance = (other: ThinkingLevel): number =>
    Math.abs(THINKING_LEVELS.indexOf(other) - THINKING_LEVELS.indexOf(level));
  return model.levels.reduce((best, other) => (distance(other) <= distance(best) ? other : best));
}
