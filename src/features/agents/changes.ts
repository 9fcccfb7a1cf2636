// Checks a model's changes to an agent. The agent never gets more rights than the session has, or than it had before.
import { z } from 'zod';
import {
  intersectToolLists,
  maxMode,
  modeWithin,
  PLAIN_MODES,
  toolListsWithin,
} from '../../approval/compare-rights.ts';
import type { Rights } from '../../approval/gate.ts';
import { type AgentConfig, type Config, THINKING_LEVELS } from '../../config/schema.ts';
import { expandHome, isWithin, realPath } from '../../system/paths.ts';

const line = (maxLength: number): z.ZodOptional<z.ZodString> => z.string().trim().min(1).max(maxLength).optional();
const patterns = z
  .array(z.string().regex(/^([\w.-]{1,128}\*?|\*)$/, 'Give the name of a tool, or a prefix that ends in *'))
  .max(40)
  .optional();

export const agentInput = z.strictObject({
  action: z.enum(['list', 'create', 'update', 'delete']),
  name: line(60).describe('With list, shows that one in full'),
  description: line(100).describe("What it is for, in one line of the person's language"),
  persona: line(3000).describe('Added to its system prompt'),
  model: line(100),
  thinking: z.enum(THINKING_LEVELS).optional(),
  mode: z.enum(PLAIN_MODES).optional().describe("Default ask. At most this session's"),
  allow: patterns.describe('Its only tools: names, or prefixes that end in *. Default all that this session has'),
  deny: patterns,
});

export type AgentChanges = Omit<z.output<typeof agentInput>, 'action' | 'name'>;

export interface Bounds {
  rights: Pick<Rights, 'mode' | 'tools' | 'scope'>;
  rules: Config['approval'];
}

/** Returns `current` with the changes, or a new agent. Throws an error for the model if the session cannot grant it. */
export function applyChanges(
  changes: AgentChanges,
  current: AgentConfig | undefined,
  { rights, rules }: Bounds,
): AgentConfig {
  // The mode is always stored. Otherwise it would follow the config's default, which may be looser than this session.
  const mode = changes.mode ?? maxMode(current?.mode ?? 'ask', rules);
  if (!modeWithin(mode, rights.mode, rules))
    throw new Error(`The mode ${mode} is more than this session has. Use ${maxMode(rights.mode, rules)}.`);
  const requested = { allow: changes.allow ?? current?.tools.allow, deny: changes.deny ?? current?.tools.deny ?? [] };
  return {
    ...current,
    description: changes.description ?? current?.description,
    persona: changes.persona ?? current?.persona,
    model: changes.model ?? current?.model,
    thinking: changes.thinking ?? current?.thinking,
    mode,
    tools: intersectToolLists(requested, rights.tools),
  };
}

export function isNoLooser(next: AgentConfig, previous: AgentConfig, rules: Bounds['rules']): boolean {
  return modeWithin(next.mode ?? 'ask', previous.mode ?? 'ask', rules) && toolListsWithin(next.tools, previous.tools);
}

/** A persona controls its agent, so a session may not change an agent that has more rights than the session. */
export function isWithinBounds({ mode = 'ask', tools, workspace }: AgentConfig, { rights, rules }: Bounds): boolean {
  const folder = workspace && realPath(expandHome(workspace), '/');
  return (
    modeWithin(mode, rights.mode, rules) &&
    toolListsWithin(tools, rights.tools) &&
    (!folder || rights.scope.some(({ path, readOnly }) => !readOnly && isWithin(folder, path)))
  );
}
