// Gives the model a project's instruction files, such as AGENTS.md.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { instructionsContext } from './context.ts';

export function instructions(core: Core): Feature {
  const context = instructionsContext(core);
  return { context, services: { instructions: context } };
}
