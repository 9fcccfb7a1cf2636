// Compares permissions: modes, and lists of tool names or prefixes. Pure.
import type { AgentConfig, Config, Mode } from '../config/schema.ts';
import { matchesTool } from './rules.ts';

/** Ordered from least to most permissive. */
export const PLAIN_MODES = ['ask', 'auto-edit', 'full-auto'] as const;
export type PlainMode = (typeof PLAIN_MODES)[number];

type Rules = Pick<Config['approval'], 'base' | 'allow' | 'ask'>;
type ToolLists = AgentConfig['tools'];

/**
 * The most permissive mode that a session in this mode may give to an agent or an automation. `ask` rules apply only in
 * custom mode, so handing on the base mode would bypass them.
 */
export function maxMode(mode: Mode, { base, ask }: Rules): PlainMode {
  return mode !== 'custom' ? mode : ask.length > 0 ? 'ask' : base;
}

/** Whether `mode` allows no more than `bound` does. */
export function modeWithin(mode: Mode, bound: Mode, rules: Rules): boolean {
  const widest = mode !== 'custom' ? mode : rules.allow.length > 0 ? 'full-auto' : rules.base;
  return mode === bound || PLAIN_MODES.indexOf(widest) <= PLAIN_MODES.indexOf(maxMode(bound, rules));
}

/** Two patterns either match no tool in common, or one matches all that the other does. */
function intersection(these: string[], those: string[]): string[] {
  const common = these.flatMap((a) => those.flatMap((b) => (matchesTool(a, b) ? [b] : matchesTool(b, a) ? [a] : [])));
  return [...new Set(common)];
}

/** Lists that allow only the tools that both allow. */
export function intersectToolLists(lists: ToolLists, bound: ToolLists | undefined): ToolLists {
  const allow = lists.allow && bound?.allow ? intersection(lists.allow, bound.allow) : (lists.allow ?? bound?.allow);
  return { allow, deny: [...new Set([...lists.deny, ...(bound?.deny ?? [])])] };
}

/** Whether `bound` allows every tool that `lists` allows, including tools that do not exist yet. */
export function toolListsWithin(lists: ToolLists, bound: ToolLists | undefined): boolean {
  const allowed = ({ allow }: ToolLists): string[] => (allow ? [...allow, 'find_tools'] : ['*']);
  const holds = (patterns: string[], pattern: string): boolean => patterns.some((each) => matchesTool(each, pattern));
  const open = allowed(lists).filter((pattern) => !holds(lists.deny, pattern));
  return (
    !bound ||
    (open.every((pattern) => holds(allowed(bound), pattern)) &&
      intersection(open, bound.deny).every((pattern) => holds(lists.deny, pattern)))
  );
}
