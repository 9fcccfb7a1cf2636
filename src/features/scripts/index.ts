// Runs Python, Node and bash scripts in a sandbox.
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { forgetDrafts } from './drafts.ts';
import { pythonEnv } from './python/python-env.ts';
import { runScript } from './run-script.ts';

export function scripts(core: Core): Feature {
  return { tools: [runScript(core), pythonEnv(core)], onTurnEnded: ({ id }) => forgetDrafts(core, id) };
}
