// Compares rights: modes, and lists of tools with their prefixes. Pure.
import type { AgentConfig, Config, Mode } from '../config/schema.ts';
import { namesTool } from './rules.ts';

/** The least first. */
export const PLAIN_MODES = ['ask', 'auto-edit', 'full-auto'] as const;
export type PlainMode = (typeof PLAIN_MODES)[number];

type Rules = Pick<Config['approval'], 'base' | 'allow' | 'ask'>;
type ToolLists = AgentConfig['tools'];

/** The most that a session in this mode can hand on. `ask` rules hold only in custom mode, so its base would slip past them. */
export function maxMode(mode: Mode, { base, ask }: Rules): PlainMode {
  return mode !== 'custom' ? mode : ask.length > 0 ? 'ask' : base;
}

export function modeWithin(mode: Mode, bound: Mode, rules: Rules): boolean {
  const widest = mode !== 'custom' ? mode : rules.allow.length > 0 ? 'full-auto' : rules.base;
  return mode === bound || PLAIN_MODES.indexOf(widest) <= PLAIN_MODES.indexOf(maxMode(bound, rules));
}

/** Two patterns either share no tool, or one holds the other. */
function intersection(these: string[], those: string[]): string[] {
  const common = these.flatMap((a) => those.flatMap((b) => (namesTool(a, b) ? [b] : namesTool(b, a) ? [a] : [])));
  return [...new Set(common)];
}

/** Lets through exactly what both do. */
export function narrowed(lists: ToolLists, bound: ToolLists | undefined): ToolLists {
  const allow = lists.allow && bound?.allow ? intersection(lists.allow, bound.allow) : (lists.allow ?? bound?.allow);
  return { allow, deny: [...new Set([...lists.deny, ...(bound?.deny ?? [])])] };
}

/** Whether `bound` lets through all that `lists` does, tools that do not exist yet included. */
export function listsWithin(lists: ToolLists, bound: ToolLists | undefined): boolean {
  const allowed = ({ allow }: ToolLists): string[] => (allow ? [...allow, 'find_tools'] : ['*']);
  const holds = (patterns: string[], pattern: string): boolean => patterns.some((each) => namesTool(each, pattern));
  const open = allowed(lists).filter((pattern) => !holds(lists.deny, pattern));
  return (
    !bound ||
    (open.every((pattern) => holds(allowed(bound), pattern)) &&
      intersection(open, bound.deny).every((pattern) => holds(lists.deny, pattern)))
  );
}
