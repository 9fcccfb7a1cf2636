// Runs Python, Node and bash scripts in a sandbox.
import type { Facts } from '../../agent/sessions/history.ts';
import type { Core } from '../../gateway/core.ts';
import type { Feature } from '../../gateway/feature.ts';
import { isSandboxKnownMissing } from '../../system/sandbox/probe.ts';
import { forgetDrafts } from './drafts.ts';
import { pythonEnv } from './python/python-env.ts';
import { runScript } from './run-script.ts';

/** The prompt and the tool's description are fixed, and promise a sandbox. */
const NO_SANDBOX = 'This computer has no sandbox: run_script needs approval like any command, and can change files.';

export function scripts(core: Core): Feature {
  return {
    tools: [runScript(core), pythonEnv(core)],
    context: (): Facts => (isSandboxKnownMissing() ? { sandbox: NO_SANDBOX } : {}),
    onTurnEnded: ({ id }) => forgetDrafts(core, id),
  };
}
